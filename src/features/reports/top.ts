import { type PivotCell, Tally } from "./cells.ts";

/** The value of the row that holds all groups past `top`. */
export const OTHERS = "(others)";

const sizeOf = (cell: PivotCell) => cell.count + cell.countOf("backlog") / 1e9;

/** The commonest values of a field over all buckets; the backlog breaks ties. */
export function commonest({ cells }: Tally, field: string, top: number): string[] {
  const sizes = new Map<string, number>();
  for (const cell of cells)
    sizes.set(
      cell.place.values[field] ?? "",
      (sizes.get(cell.place.values[field] ?? "") ?? 0) + sizeOf(cell),
    );
  const ranked = [...sizes].sort(([a, first], [b, second]) => second - first || a.localeCompare(b));
  return ranked.slice(0, top).map(([value]) => value);
}

/** The tally with all other values of the field merged. Its metrics come from sums, so they stay exact. */
export function withOthers({ cells }: Tally, field: string, kept: string[]): Tally {
  const merged = new Tally();
  for (const cell of cells) {
    const { bucket, values, labels } = cell.place;
    const others = {
      bucket,
      values: { ...values, [field]: OTHERS },
      labels: { ...labels, [field]: "Others" },
    };
    merged.at(kept.includes(values[field] ?? "") ? cell.place : others).absorb(cell);
  }
  return merged;
}
