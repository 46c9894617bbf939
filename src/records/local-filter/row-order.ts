import { fold } from "../../core/words.ts";
import type { EmptyOrder } from "../../instance/empty-order.ts";
import { fieldOf, type Schema } from "../../instance/schema.ts";
import type { Sort } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";

function sortKey(schema: Schema, row: Row, field: string, emptyOrder: EmptyOrder): string | number {
  const { kind } = fieldOf(schema, field);
  const value = row.values[field] ?? "";
  if (value === "" && emptyOrder === "last") return kind === "number" ? Number.POSITIVE_INFINITY : "\uffff";
  if (kind === "number") return value === "" ? Number.NEGATIVE_INFINITY : Number(value);
  return fold(kind === "reference" ? shown(row, field) : value);
}

/** Sorts as the instance would: numbers by size, and references by their names. */
export function inOrder(schema: Schema, rows: Row[], sorts: Sort[], emptyOrder: EmptyOrder = "first"): Row[] {
  const keyed = rows.map((row) => ({
    row,
    keys: sorts.map(({ field }) => sortKey(schema, row, field, emptyOrder)),
  }));
  keyed.sort((first, second) => {
    const index = first.keys.findIndex((key, place) => key !== second.keys[place]);
    if (index < 0) return 0;
    const isBefore = (first.keys[index] ?? "") < (second.keys[index] ?? "");
    return isBefore === sorts[index]?.descending ? 1 : -1;
  });
  return keyed.map(({ row }) => row);
}
