import { displayReference } from "../display.ts";
import type { Instance } from "../instance.ts";
import { isNumeric } from "../schema/column.ts";
import type { Row } from "../table.ts";
import { type Key, keyMaker } from "./comparisons.ts";
import type { Selection } from "./compile.ts";
import type { Path } from "./path.ts";

interface Ranked {
  row: Row;
  keys: Key[];
}

/** References sort by their display value. */
function sortKey(instance: Instance, path: Path): (row: Row) => Key {
  const { type, reference = "" } = path.column;
  const keyOf =
    type === "reference"
      ? (id: string) => displayReference(instance, reference, id).toLowerCase()
      : keyMaker(path.column);
  const [lowest, highest] = isNumeric(path.column)
    ? [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]
    : ["", "\uffff"];
  const empty = instance.behaviours.emptyValuesSort === "first" ? lowest : highest;
  return (row) => {
    const stored = path.read(row);
    return stored === "" ? empty : keyOf(stored);
  };
}

/** One page of a selection. Ties fall differently on every call, as a database is free to let them. */
export function pageOf(instance: Instance, selection: Selection, offset: number, limit: number): Row[] {
  if (selection.isSorted) {
    // How later ties fall must not depend on whether an index answered this call.
    instance.noise.skip(selection.rows.length);
    return selection.rows.slice(offset, offset + limit);
  }
  const criteria = selection.sorts.map(({ path, descending }) => ({
    key: sortKey(instance, path),
    descending,
  }));
  if (criteria.length === 0 && selection.relevance)
    criteria.push({ key: selection.relevance, descending: true });
  criteria.push({ key: () => instance.noise.next(), descending: false });

  const compare = (first: Ranked, second: Ranked) => {
    for (let position = 0; position < criteria.length; position++) {
      const left = first.keys[position] ?? "";
      const right = second.keys[position] ?? "";
      if (left !== right) return left < right === criteria[position]?.descending ? 1 : -1;
    }
    return 0;
  };

  // Only the best rows so far are kept, which spares sorting a large table for one page.
  const needed = offset + limit;
  let best: Ranked[] = [];
  let cutOff: Ranked | undefined;
  for (const row of selection.rows) {
    const ranked = { row, keys: criteria.map(({ key }) => key(row)) };
    if (cutOff && compare(ranked, cutOff) > 0) continue;
    if (best.push(ranked) > 2 * needed) {
      best = best.sort(compare).slice(0, needed);
      cutOff = best.at(-1);
    }
  }
  return best
    .sort(compare)
    .slice(offset, needed)
    .map(({ row }) => row);
}
