import type { Zone } from "luxon";
import type { Failure } from "../../core/failure.ts";
import type { Values } from "../../core/results.ts";
import type { Warning } from "../../core/warnings.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import type { Reader } from "../../records/reader.ts";
import { narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { toStoredTime } from "../../servicenow/row.ts";
import type { Measure, Tally } from "./cells.ts";
import type { Source } from "./metrics.ts";
import { METRICS, type MetricName } from "./metrics.ts";
import type { Bucket, Span } from "./periods.ts";
import type { TimeBudget } from "./time-budget.ts";

export interface CountArguments extends Filters {
  query?: string;
  group_by?: string[];
  bucket?: Bucket;
  metrics?: MetricName[];
  top?: number;
  compare?: boolean;
}

/** count_incidents' arguments, checked and resolved. */
export interface CountRequest {
  /** The incidents, without the time window. */
  query: Query;
  /** The same for `backlog`, `resolved` and `cancelled`, on which `date_field` has no bearing. */
  flowQuery: Query;
  dateField: string;
  /** The buckets in order, cut to the window. With no `bucket`, the one window. */
  spans: Span[];
  groupBy: string[];
  metrics: MetricName[];
  /** Set where hand-offs go by the group that held the incident. With no `groupIds`, every group counts. */
  holders?: { query: Query; groupIds?: string[] };
  zone: Zone;
  now: number;
}

export interface CountContext extends Reader {
  budget: TimeBudget;
  /** The most incidents that one scan may read. */
  maxRows: number;
  isForView: boolean;
}

/** Only a view needs the numbers of the incidents that are counted. */
export const numberField = ({ isForView }: CountContext) => (isForView ? ["number"] : []);

/** What one source adds to the answer. Its caveats are given only if its strategy is the one that is used. */
export interface SourceCount {
  tally: Tally;
  caveats: Warning[];
  /** How many of the incidents that it would have read are hidden by access rules. */
  hidden?: number;
  /** Metrics for which it has no right figure, and why. */
  withheld?: { metrics: MetricName[]; failure: Failure };
}

export const sourceOf = ({ holders }: CountRequest, name: MetricName): Source =>
  holders && METRICS[name].byHolder ? "holders" : METRICS[name].source;

export const metricsOf = (request: CountRequest, source: Source) =>
  request.metrics.filter((name) => sourceOf(request, name) === source);

export const asks = ({ metrics }: CountRequest, measure: Measure) =>
  metrics.some((name) => METRICS[name].measure === measure);

export const wholeSpan = ({ spans }: CountRequest): Span => ({
  from: spans[0]?.from ?? 0,
  to: spans.at(-1)?.to ?? 0,
});

export const within = (query: Query, field: string, { from, to }: Span) =>
  narrowed(
    query,
    ...(Number.isFinite(from) ? [where(field, ">=", toStoredTime(from))] : []),
    ...(Number.isFinite(to) ? [where(field, "<", toStoredTime(to))] : []),
  );

export const only = (cells: Values, fields: string[], path = (field: string) => field): Values =>
  Object.fromEntries(fields.map((field) => [field, cells[path(field)] ?? ""]));
