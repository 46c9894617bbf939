import type { Zone } from "luxon";
import type { Values } from "../../core/results.ts";
import type { Warning } from "../../core/warnings.ts";
import type { Reader } from "../../records/reader.ts";
import { narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { toStoredTime } from "../../servicenow/row.ts";
import type { Measure, Tally } from "./cells.ts";
import { METRICS, type MetricName, RESOLVE_SECONDS } from "./metrics.ts";
import type { Scanned } from "./scan-rows.ts";
import type { TimeBudget } from "./time-budget.ts";

/** A stretch of time in milliseconds; `to` is exclusive. Either end may be infinite. */
export interface Span {
  from: number;
  to: number;
}

/** count_incidents' arguments, checked and resolved. */
export interface CountRequest {
  /** The incidents, without the time window. */
  query: Query;
  dateField: string;
  /** The buckets in order, cut to the window. With no `bucket`, the one window. */
  spans: Span[];
  groupBy: string[];
  metrics: MetricName[];
  zone: Zone;
  now: number;
}

export interface CountContext extends Reader {
  budget: TimeBudget;
}

/** What one source adds to the answer. Its caveats are given only if its strategy is the one that is used. */
export interface SourceCount {
  tally: Tally;
  caveats: Warning[];
  /** Set where rows were read and counted here. */
  scanned?: Scanned;
}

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

export const withResolveTime = (query: Query) =>
  narrowed(query, where("resolved_at", "ISNOTEMPTY"), where(RESOLVE_SECONDS, "ISNOTEMPTY"));

export const only = (cells: Values, fields: string[], path = (field: string) => field): Values =>
  Object.fromEntries(fields.map((field) => [field, cells[path(field)] ?? ""]));
