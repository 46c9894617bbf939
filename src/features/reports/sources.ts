// Chooses, for each source of a count, between counting on the instance and reading the rows.
import { Failure, failedWith, isRefusal, orFailure } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import { listed } from "../../core/words.ts";
import { Tally } from "./cells.ts";
import { flowFromRows, flowOnInstance, flowRequestsPerBucket } from "./count-flow.ts";
import { incidentRequestsPerBucket, incidentsFromRows, incidentsOnInstance } from "./count-incidents.ts";
import { slasFromRows, slasNeedRows, slasOnInstance } from "./count-slas.ts";
import { METRICS, type MetricName, type Source } from "./metrics.ts";
import type { CountContext, CountRequest, SourceCount } from "./request.ts";
import { ROWS_PER_PAGE, SCAN } from "./scan-rows.ts";

/** About as many rows are sent in the time that one more request adds. */
const ROWS_PER_REQUEST = 250;
const SLAS_PER_INCIDENT = 2;
const GROUPS_PER_FIELD = 10;

/** Which is tried first: the Aggregate API, or reading the rows. With `rows only` there is no fallback. */
export type Strategy = "instance" | "rows" | "rows only";

const metricsOf = ({ metrics }: CountRequest, source: Source) =>
  metrics.filter((name) => METRICS[name].source === source);
const uses = (request: CountRequest, source: Source) => metricsOf(request, source).length > 0;

export function requestsOnInstance(request: CountRequest): number {
  const quantiles =
    request.metrics.filter((name) => METRICS[name].share).length * GROUPS_PER_FIELD ** request.groupBy.length;
  const perBucket =
    incidentRequestsPerBucket(request) +
    flowRequestsPerBucket(request) +
    Number(uses(request, "slas")) +
    quantiles;
  return request.spans.length * perBucket;
}

/** A year by week with two metrics is 159 counts on the instance, or two pages of 5,000 incidents' rows. */
export function cheaperStrategy(request: CountRequest, incidents: number): Strategy {
  const rows =
    incidents * (1 + Number(uses(request, "flow")) + SLAS_PER_INCIDENT * Number(uses(request, "slas")));
  const cost = Math.ceil(rows / ROWS_PER_PAGE) + rows / ROWS_PER_REQUEST;
  return incidents <= SCAN.maxRows && cost < requestsOnInstance(request) ? "rows" : "instance";
}

/** Each strategy is the fallback for the other. */
async function countBy(
  strategy: Strategy,
  onInstance: () => Promise<SourceCount>,
  fromRows: () => Promise<SourceCount>,
): Promise<SourceCount> {
  if (strategy === "rows only") return fromRows();
  const [first, second] = strategy === "rows" ? [fromRows, onInstance] : [onInstance, fromRows];
  return first().catch((error) => {
    if (!isRefusal(error) && !failedWith(error, "unexpected_response")) throw error;
    return second();
  });
}

export interface Tallied extends SourceCount {
  /** Those that were asked for, without any whose source is closed. */
  metrics: MetricName[];
}

export async function tallyAll(
  context: CountContext,
  request: CountRequest,
  strategy: Strategy,
): Promise<Tallied> {
  const rows = once(() => incidentsFromRows(context, request));
  const [incidents, flow, slas] = await Promise.all([
    countBy(strategy, () => incidentsOnInstance(context, request), rows),
    uses(request, "flow")
      ? countBy(
          strategy,
          () => flowOnInstance(context, request),
          () => flowFromRows(context, request),
        )
      : undefined,
    uses(request, "slas")
      ? orFailure(
          countBy(
            slasNeedRows(request) ? "rows only" : strategy,
            () => slasOnInstance(context, request),
            async () => slasFromRows(context, request, await rows()),
          ),
        )
      : undefined,
  ]);
  const parts = [incidents, flow ?? [], slas instanceof Failure ? [] : (slas ?? [])].flat();
  const tally = new Tally();
  for (const cell of parts.flatMap((part) => part.tally.cells)) tally.at(cell.place).absorb(cell);
  const caveats = parts.flatMap((part) => part.caveats);
  const lost = slas instanceof Failure ? metricsOf(request, "slas") : [];
  if (slas instanceof Failure) {
    context.budget.assertRunning();
    const message = `${listed(lost)} cannot be worked out, and made_sla is no substitute. ${slas.message}`;
    if (lost.length === request.metrics.length) throw new Failure(slas.code, message, slas.details);
    caveats.push({ code: "unreadable", message });
  }
  return {
    tally,
    caveats,
    scanned: incidents.scanned,
    metrics: request.metrics.filter((name) => !lost.includes(name)),
  };
}
