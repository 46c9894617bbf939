// One period's tally, from all of its sources, counted in one way.

import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { Warning } from "../../core/warnings.ts";
import { listed } from "../../core/words.ts";
import { TooManyRows } from "../../records/scan-rows.ts";
import { SLA } from "../../records/spec.ts";
import { Tally } from "./cells.ts";
import { flowFromRows, flowOnInstance } from "./count-flow.ts";
import { holdersFromRows } from "./count-holders.ts";
import { incidentsFromRows, incidentsOnInstance } from "./count-incidents.ts";
import { slasFromRows, slasNeedRows, slasOnInstance } from "./count-slas.ts";
import { DIMENSIONS } from "./dimensions.ts";
import type { MetricName, Source } from "./metrics.ts";
import type { CountContext, CountRequest, SourceCount } from "./request.ts";
import { asks, metricsOf } from "./request.ts";

/** Counts on the instance include the incidents that access rules hide, and rows do not, so no answer has both. */
export type Strategy = "instance" | "rows";

const uses = (request: CountRequest, source: Source) => metricsOf(request, source).length > 0;

/** The Aggregate API can neither group by a time's parts, nor subtract two times, nor read a history. */
export const needsRows = (request: CountRequest) =>
  request.groupBy.some((name) => DIMENSIONS.has(name)) ||
  asks(request, "resolveTime") ||
  uses(request, "holders") ||
  (uses(request, "slas") && slasNeedRows(request));

export const requestsOnInstance = (request: CountRequest) =>
  request.spans.length *
  (1 + Number(asks(request, "firstFix")) + metricsOf(request, "flow").length + Number(uses(request, "slas")));

export interface Tallied {
  tally: Tally;
  caveats: Warning[];
  /** Those that were asked for, without any whose source is closed. */
  metrics: MetricName[];
  /** How many of the selected incidents were left out, as access rules hide them. */
  hidden: number;
  /** Whether any source left one out. */
  hasHidden: boolean;
}

export async function tallyAll(
  context: CountContext,
  request: CountRequest,
  strategy: Strategy,
): Promise<Tallied> {
  const rows = strategy === "rows" ? incidentsFromRows(context, request) : undefined;
  /** A source that cannot answer costs only its own metrics. */
  const optional = async (source: Source, count: () => Promise<SourceCount>) => {
    if (!uses(request, source)) return undefined;
    const failure = await orFailure(count());
    if (!(failure instanceof Failure)) return failure;
    context.budget.assertRunning();
    // Unless the table is closed, the rows may answer where the instance does not.
    if (
      !rows &&
      isRefusal(failure) &&
      !((await orFailure(context.lookups.probeTable(SLA.table))) instanceof Failure)
    )
      throw failure;
    if (failure instanceof TooManyRows) throw failure;
    return { tally: new Tally(), caveats: [], withheld: { metrics: metricsOf(request, source), failure } };
  };
  const sources: (SourceCount | undefined)[] = await Promise.all([
    rows ?? incidentsOnInstance(context, request),
    uses(request, "flow") ? (rows ? flowFromRows : flowOnInstance)(context, request) : undefined,
    optional("slas", async () =>
      rows ? slasFromRows(context, request, await rows) : slasOnInstance(context, request),
    ),
    optional("holders", () => holdersFromRows(context, request)),
  ]);
  const parts = sources.flatMap((part) => part ?? []);
  const tally = new Tally();
  for (const cell of parts.flatMap((part) => part.tally.cells)) tally.at(cell.place).absorb(cell);
  const withheld = parts
    .flatMap((part) => part.withheld ?? [])
    .map(({ metrics, failure }) => {
      const trap = metrics.includes("sla_met") ? ", and made_sla is no substitute" : "";
      return {
        metrics,
        failure,
        message: `${listed(metrics)} cannot be worked out${trap}. ${failure.message}`,
      };
    });
  const metrics = request.metrics.filter((name) => !withheld.some((part) => part.metrics.includes(name)));
  const [first] = withheld;
  if (first && metrics.length === 0)
    throw new Failure(
      first.failure.code,
      withheld.map(({ message }) => message).join(" "),
      first.failure.details,
    );
  return {
    tally,
    metrics,
    caveats: [
      ...parts.flatMap((part) => part.caveats),
      ...withheld.map(({ message, failure }) => ({
        code: "unreadable" as const,
        message,
        reasons: unreadPart(failure),
      })),
    ],
    hidden: parts[0]?.hidden ?? 0,
    hasHidden: parts.some(({ hidden }) => hidden),
  };
}
