// Only records/, tables/ and writes/ may import this file; test/layers.test.ts holds that.
import { isSupportingTable, REFERENCES } from "../instance/stock.ts";
import type { Row } from "../servicenow/row.ts";
import type { Policy } from "./policy.ts";

const originals = new WeakMap<Row, Row>();

/** The row as the instance gave it, for a decision that rests on a hidden field. Never put it in a result. */
export const unredacted = (row: Row): Row => originals.get(row) ?? row;

function keeping(row: Row, isKept: (path: string) => boolean, isLabelKept = isKept): Row {
  const filtered = (cells: Row["values"], test: typeof isKept) =>
    Object.fromEntries(Object.entries(cells).filter(([path]) => test(path)));
  const redacted = {
    id: row.id,
    values: filtered(row.values, isKept),
    labels: filtered(row.labels, isLabelKept),
  };
  originals.set(redacted, unredacted(row));
  return redacted;
}

/**
 * The row without the fields that the policy hides, apart from `kept`. A reference to a task is labelled with its
 * number on a stock instance. Where it has words instead, they may be the title of a task outside the scope.
 */
export function redact(row: Row, policy: Policy, kept?: string): Row {
  const titled = Object.entries(REFERENCES).flatMap(([field, table = ""]) =>
    row.labels[field]?.includes(" ") && !isSupportingTable(table) && !policy.coversTable(table)
      ? [field]
      : [],
  );
  if (!policy.hidesAnyField && titled.length === 0) return row;
  const isVisible = (path: string) => path === kept || !policy.hides(path);
  return keeping(row, isVisible, (path) => isVisible(path) && !titled.includes(path));
}

/** All that shows of a record outside the scope: its identity, and the fields by which it was asked for. */
export const identityOnly = (row: Row, askedBy: string[] = []): Row =>
  keeping(row, (path) => ["sys_id", "number", ...askedBy].includes(path));
