// An exact quantile of any number of incidents: the instance sorts them, and skips to the one in that position.
import { Failure } from "../../core/failure.ts";
import { type Clause, narrowed, sorted, where } from "../../servicenow/query/query.ts";
import type { PivotCell } from "./cells.ts";
import { between, quantilePosition, RESOLVE_SECONDS } from "./metrics.ts";
import { type CountContext, type CountRequest, wholeSpan, within, withResolveTime } from "./request.ts";
import { OTHERS } from "./top.ts";

const equalTo = (field: string, value: string) =>
  value ? where(field, "=", value) : where(field, "ISEMPTY");

/** A negation leaves out empty values, so they are let back in unless they have a row of their own. */
function noneOf(field: string, values: string[]): Clause[] {
  const orEmpty = values.includes("") ? [] : [where(field, "ISEMPTY")];
  return values.map((value) =>
    value ? [where(field, "!=", value), ...orEmpty] : [where(field, "ISNOTEMPTY")],
  );
}

/** Fills in each cell's quantiles. `kept` is the values that are not among the Others; a bucket of -1 is the whole window. */
export async function askQuantiles(
  { incidents, metadata, budget }: CountContext,
  request: CountRequest,
  cells: PivotCell[],
  shares: number[],
  kept: string[] = [],
) {
  const cannot = () => new Failure("forbidden", "The incident in that position cannot be read.");
  const isUnsorted = metadata.instance.ignoredAmong("incident", [where(RESOLVE_SECONDS, "<", "1")]);
  const wanted = cells
    .filter((cell) => cell.countOf("resolveTime") > 0)
    .flatMap((cell) => shares.map((share) => ({ cell, share })));
  await budget.each(wanted, async ({ cell, share }) => {
    const { bucket, values } = cell.place;
    const group = Object.entries(values).flatMap(([field, value]) =>
      value === OTHERS ? noneOf(field, kept) : [[equalTo(field, value)]],
    );
    const selected = within(
      narrowed(request.query, ...group),
      request.dateField,
      request.spans[bucket] ?? wholeSpan(request),
    );
    const count = cell.countOf("resolveTime");
    const { index, fraction } = quantilePosition(count, share);
    const limit = Math.min(2, count - index);
    const query = sorted(withResolveTime(selected), RESOLVE_SECONDS);
    const { rows, total, ignored } = await incidents.find({
      query,
      fields: [RESOLVE_SECONDS],
      limit,
      offset: index,
    });
    const [low, high] = rows.map((row) => Number.parseFloat(row.values[RESOLVE_SECONDS] ?? ""));
    const quantile = between(low, high, fraction);
    if (
      ignored ||
      rows.length < limit ||
      (total ?? count) !== count ||
      Number.isNaN(quantile) ||
      (await isUnsorted).length > 0
    )
      throw cannot();
    cell.quantiles.set(share, quantile);
  });
}
