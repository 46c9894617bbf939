// The answer for a period and the one before: their tallies, narrowed to the top groups.

import { Failure, failedWith, isRefusal, orFailure } from "../../core/failure.ts";
import { SCAN, TooManyRows } from "../../records/scan-rows.ts";
import { PivotCell, type Tally } from "./cells.ts";
import type { Span } from "./periods.ts";
import type { CountContext, CountRequest } from "./request.ts";
import { needsRows, requestsOnInstance, type Strategy, type Tallied, tallyAll } from "./sources.ts";
import { commonest, withOthers } from "./top.ts";

/** About as many counts on the instance take as long as reading `SCAN.preferredRows` rows. */
const REQUESTS_LIKE_A_SCAN = 20;

export interface Figures extends Tallied {
  overall: PivotCell;
}

/** The backlog is a level and not a flow, so its overall figure is that of the last bucket. */
function overallOf({ cells }: Tally, lastBucket: number): PivotCell {
  const overall = new PivotCell({ bucket: -1, values: {}, labels: {} });
  for (const cell of cells) overall.absorb(cell);
  overall.totals.delete("backlog");
  for (const cell of cells)
    if (cell.place.bucket === lastBucket) overall.add("backlog", 0, cell.countOf("backlog"));
  return overall;
}

export interface Counted {
  strategy: Strategy;
  current: Figures;
  earlier?: Figures;
}

async function countBy(
  context: CountContext,
  strategy: Strategy,
  request: CountRequest,
  top?: number,
  before?: Span[],
): Promise<Counted> {
  const [current, earlier] = await Promise.all([
    tallyAll(context, request, strategy),
    before && tallyAll(context, { ...request, spans: before }, strategy),
  ]);
  const [field = ""] = request.groupBy;
  const kept = top ? commonest(current.tally, field, top) : undefined;
  const figuresOf = (tallied: Tallied, spans: Span[]): Figures => {
    const tally = kept ? withOthers(tallied.tally, field, kept) : tallied.tally;
    return { ...tallied, tally, overall: overallOf(tally, spans.length - 1) };
  };
  return {
    strategy,
    current: figuresOf(current, request.spans),
    earlier: earlier && before && figuresOf(earlier, before),
  };
}

/**
 * Only the rows show for certain which incidents the account may open, so they are read unless there are many.
 * Then the instance counts, and if it cannot, the rows are read after all.
 */
export async function countPeriods(
  context: CountContext,
  request: CountRequest,
  top?: number,
  before?: Span[],
): Promise<Counted> {
  const fromRows = (maxRows: number) => countBy({ ...context, maxRows }, "rows", request, top, before);
  if (needsRows(request)) return fromRows(context.maxRows);
  const affordable = SCAN.preferredRows * Math.max(1, requestsOnInstance(request) / REQUESTS_LIKE_A_SCAN);
  const read = await orFailure(fromRows(Math.min(context.maxRows, affordable)));
  if (!(read instanceof Failure)) return read;
  const mayRetry = (failure: Failure) => isRefusal(failure) || failedWith(failure, "unexpected_response");
  if (!mayRetry(read)) throw read;
  const counted = await orFailure(countBy(context, "instance", request, top, before));
  if (!(counted instanceof Failure)) return counted;
  if (!mayRetry(counted)) throw counted;
  if (read instanceof TooManyRows) return fromRows(context.maxRows);
  throw read;
}
