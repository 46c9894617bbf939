// One period's answer: its tally, narrowed to the top groups, with its quantiles.
import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { unique } from "../../core/words.ts";
import { PivotCell, type Tally } from "./cells.ts";
import { METRICS } from "./metrics.ts";
import { askQuantiles } from "./quantiles.ts";
import type { CountContext, CountRequest } from "./request.ts";
import { type Strategy, type Tallied, tallyAll } from "./sources.ts";
import { withOthers } from "./top.ts";

export interface Figures extends Tallied {
  overall: PivotCell;
  /** The values of the first field that have rows of their own, where the rest are merged. */
  kept?: string[];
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

/** `choose` names the values that keep a row of their own, if not all do. */
export async function figuresOf(
  context: CountContext,
  request: CountRequest,
  strategy: Strategy,
  choose: (tally: Tally) => Promise<string[] | undefined>,
): Promise<Figures> {
  const tallied = await tallyAll(context, request, strategy);
  const kept = await choose(tallied.tally);
  const tally = kept ? withOthers(tallied.tally, request.groupBy[0] ?? "", kept) : tallied.tally;
  const figures = { ...tallied, tally, kept, overall: overallOf(tally, request.spans.length - 1) };
  if (tallied.scanned) return figures;

  const shares = unique(request.metrics.flatMap((name) => METRICS[name].share ?? []));
  const isGrouped = request.groupBy.length > 0 || request.spans.length > 1;
  // The mean is checked against the median, which is not worth failing for.
  const [asked] = await Promise.all([
    shares.length > 0 &&
      orFailure(
        askQuantiles(context, request, [figures.overall, ...(isGrouped ? tally.cells : [])], shares, kept),
      ),
    request.metrics.includes("mttr") &&
      !shares.includes(0.5) &&
      orFailure(askQuantiles(context, request, [figures.overall], [0.5])),
  ]);
  if (asked instanceof Failure)
    return isRefusal(asked) ? figuresOf(context, request, "rows only", choose) : Promise.reject(asked);
  if (!isGrouped)
    for (const [share, value] of figures.overall.quantiles) tally.cells[0]?.quantiles.set(share, value);
  return figures;
}
