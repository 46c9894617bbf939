import { canReadField } from "../access.ts";
import { findRow, type Viewer } from "../instance.ts";
import type { Column } from "../schema/column.ts";
import type { Row, Table } from "../table.ts";

/** A field, possibly dot-walked through references. */
export interface Path {
  name: string;
  column: Column;
  /** The table that holds the last field. */
  table: string;
  isReadable: boolean;
  /** The row that holds the last field, unless a reference on the way is empty. */
  owner(row: Row): Row | undefined;
  read(row: Row): string;
}

export function resolvePath(viewer: Viewer, start: Table, name: string): Path | undefined {
  const { instance } = viewer;
  const fields = name.split(".");
  const last = fields.pop() ?? "";
  const hops: { field: string; target: string }[] = [];
  let table: Table | undefined = start;
  let isReadable = true;
  for (const field of fields) {
    // `task.ref_incident.caller_id` reaches a field that only the subclass has.
    if (table?.name === "task" && field.startsWith("ref_")) {
      table = instance.tables.get(field.slice("ref_".length));
      hops.push({ field: "sys_id", target: table?.name ?? "" });
      continue;
    }
    const step: Column | undefined = table?.columns.get(field);
    if (!table || step?.type !== "reference" || !step.reference) return undefined;
    isReadable &&= canReadField(viewer, table.name, field);
    hops.push({ field, target: step.reference });
    table = instance.tables.get(step.reference);
  }
  const column = table?.columns.get(last);
  if (!table || !column) return undefined;

  const owner = (row: Row) => {
    let current: Row | undefined = row;
    for (const hop of hops) current = current && findRow(instance, hop.target, current[hop.field]);
    return current;
  };
  return {
    name,
    column,
    table: table.name,
    isReadable: isReadable && canReadField(viewer, table.name, last),
    owner,
    read: hops.length === 0 ? (row) => row[last] ?? "" : (row) => owner(row)?.[last] ?? "",
  };
}
