// Only records/ and writes/ may import this file; the linter holds that.
import type { Row } from "../servicenow/row.ts";
import type { Policy } from "./policy.ts";

const originals = new WeakMap<Row, Row>();

/** The row without the fields that the policy hides, apart from `kept`. */
export function redact(row: Row, policy: Policy, kept?: string): Row {
  if (policy.hidden.size === 0) return row;
  const visible = (cells: Row["values"]) =>
    Object.fromEntries(Object.entries(cells).filter(([path]) => path === kept || !policy.hides(path)));
  const redacted = { id: row.id, values: visible(row.values), labels: visible(row.labels) };
  originals.set(redacted, row);
  return redacted;
}

/** The row as the instance gave it, for a decision that rests on a hidden field. Never put it in a result. */
export const unredacted = (row: Row): Row => originals.get(row) ?? row;
