import type { Values } from "../../core/results.ts";

/** What is added up. A metric is the mean, the number or a quantile of one of these. */
export type Measure =
  | "resolveTime"
  | "reopened"
  | "reassigned"
  | "firstFix"
  | "sla"
  | "responseSla"
  | "resolutionSla"
  | "respondTime"
  | "backlog"
  | "resolved"
  | "cancelled";

/** Where a record is counted: the index of its bucket, and its values for the grouping. */
export interface CellKey {
  bucket: number;
  values: Values;
  labels: Values;
}

/** The most incidents of one figure that a view lists by their numbers. */
export const MAX_NUMBERS = 200;

/** One bucket of one group, as in a pivot table. It holds sums and counts, never averages, so cells merge exactly. */
export class PivotCell {
  count = 0;
  readonly totals = new Map<Measure, { count: number; sum: number }>();
  /** Each time to resolve, for the quantiles. */
  times: number[] = [];
  /** The numbers of the incidents behind a figure, up to one more than MAX_NUMBERS. Blank where none was read. */
  readonly numbers = new Map<Measure | "count", Set<string>>();

  constructor(readonly place: CellKey) {}

  /** A sum of NaN stands for records to which the measure does not apply. */
  add(measure: Measure, sum: number, count = 1) {
    if (Number.isNaN(sum)) return;
    const held = this.totals.get(measure) ?? { count: 0, sum: 0 };
    this.totals.set(measure, { count: held.count + count, sum: held.sum + sum });
  }

  addNumber(figure: Measure | "count", number = "") {
    const held = this.numbers.get(figure) ?? new Set();
    if (held.size <= MAX_NUMBERS) this.numbers.set(figure, held.add(number));
  }

  /** Adds one record of the incident that has this number. */
  addOne(measure: Measure, amount: number, number?: string) {
    this.add(measure, amount);
    if (!Number.isNaN(amount)) this.addNumber(measure, number);
  }

  countOf(measure: Measure): number {
    return this.totals.get(measure)?.count ?? 0;
  }

  absorb(other: PivotCell) {
    this.count += other.count;
    for (const [measure, { count, sum }] of other.totals) this.add(measure, sum, count);
    for (const time of other.times) this.times.push(time);
    for (const [figure, numbers] of other.numbers)
      for (const number of numbers) this.addNumber(figure, number);
  }
}

const keyOf = ({ bucket, values }: CellKey) => JSON.stringify([bucket, ...Object.values(values)]);

export class Tally {
  readonly #cells = new Map<string, PivotCell>();

  at(place: CellKey): PivotCell {
    const key = keyOf(place);
    const cell = this.#cells.get(key) ?? new PivotCell(place);
    this.#cells.set(key, cell);
    return cell;
  }

  find(place: CellKey): PivotCell | undefined {
    return this.#cells.get(keyOf(place));
  }

  get cells(): PivotCell[] {
    return [...this.#cells.values()];
  }
}
