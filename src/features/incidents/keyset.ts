// Keyset pagination: a page is asked for as the rows that sort after a known row, wherever that row is now.
import type { EmptyOrder } from "../../instance/empty-order.ts";
import { directoryOf } from "../../instance/references.ts";
import { fieldOf, type Schema } from "../../instance/schema.ts";
import { type Clause, SCRIPT, type Sort, where } from "../../servicenow/query/query.ts";
import { isSysId, type Row } from "../../servicenow/row.ts";

const MAX_KEY_LENGTH = 60;

/** A reference sorts by its record's name, and so that is what is compared. */
export function keyPath(schema: Schema, field: string): string {
  const { kind, target, targetName } = fieldOf(schema, field);
  return kind === "reference" && target ? `${field}.${directoryOf(target, targetName).keys[0]}` : field;
}

/** Whether a query would read this text as the very value that it is. */
const isLiteral = (key: string) =>
  key.length <= MAX_KEY_LENGTH && key === key.trim() && !/^null$|\p{Cc}/iu.test(key) && !SCRIPT.test(key);

function keyOf(schema: Schema, { id, values, labels }: Row, field: string): string | undefined {
  if (field === "sys_id") return id;
  const { kind } = fieldOf(schema, field);
  const path = keyPath(schema, field);
  const key = values[path];
  if (key === undefined || !isLiteral(key) || kind === "journal" || kind === "list") return undefined;
  if (path !== field)
    return key === labels[field] && Boolean(key) === Boolean(values[field]) ? key : undefined;
  // A sys_id here is a reference that no metadata describes, which sorts by a name in an unknown column.
  return isSysId(key) ? undefined : key;
}

/** The row's place in the order; undefined if a query could not state it. */
export function keysOf(schema: Schema, row: Row, sorts: Sort[]): string[] | undefined {
  const keys = sorts.map(({ field }) => keyOf(schema, row, field));
  return keys.every((key) => key !== undefined) ? keys : undefined;
}

/** Empty values meet no comparison, so they are asked for by name where they are still to come. */
function beyond(path: string, key: string, descending: boolean, emptyOrder: EmptyOrder): Clause {
  const endsWithEmpty = descending === (emptyOrder === "first");
  if (key === "") return endsWithEmpty ? [] : [where(path, "ISNOTEMPTY")];
  return [
    where(path, descending ? "<" : ">", key),
    ...(endsWithEmpty && path !== "sys_id" ? [where(path, "ISEMPTY")] : []),
  ];
}

/**
 * The rows after these keys, in conjunctive normal form, as a query has no parentheses. With B for "beyond the
 * key" and E for "equal to it", B1 or (E1 and rest) is (B1 or E1) and (B1 or rest). So after priority 2 and
 * sys_id 9d… come `priority>2^ORpriority=2^priority>2^ORsys_id>9d…`. The last key is unique, and has no E.
 */
export function afterKeys(schema: Schema, sorts: Sort[], keys: string[], emptyOrder: EmptyOrder): Clause[] {
  const earlier: Clause = [];
  return keys.map((key, index) => {
    const { field = "sys_id", descending = false } = sorts[index] ?? {};
    const path = keyPath(schema, field);
    earlier.push(...beyond(path, key, descending, emptyOrder));
    const equal = key === "" ? where(path, "ISEMPTY") : where(path, "=", key);
    return field === "sys_id" ? [...earlier] : [...earlier, equal];
  });
}

/** No sort after the unique one can matter. */
export const decidingSorts = (sorts: Sort[]) =>
  sorts.slice(0, sorts.findIndex(({ field }) => field === "sys_id") + 1);
