import { canReadRow } from "../access.ts";
import { displayValue } from "../display.ts";
import { type Path, resolvePath } from "../query/path.ts";
import type { Row, Table } from "../table.ts";
import { type Call, listParam } from "./call.ts";

function presentField(call: Call, { column }: Path, owner: Row): unknown {
  const value = owner[column.name] ?? "";
  const mode = call.params.sysparm_display_value?.toLowerCase();
  // The domain looks like a reference although it leads to no record.
  const target =
    column.type === "domain_id" ? "sys_user_group" : column.type === "reference" && column.reference;
  const hasLink = target && value !== "" && call.params.sysparm_exclude_reference_link !== "true";
  const link = hasLink ? `${call.url.origin}/api/now/table/${target}/${value}` : undefined;
  if (mode !== "true" && mode !== "all") return link ? { link, value } : value;
  const display_value = displayValue(call, column, owner);
  if (mode === "all") return { display_value, link, value };
  return link ? { display_value, link } : display_value;
}

/** Shapes rows as the request asks. Unknown and unreadable fields are left out without a word. */
export function presenter(call: Call, table: Table): (row: Row) => Record<string, unknown> {
  const requested = listParam(call, "sysparm_fields");
  const paths = (requested.length > 0 ? requested : [...table.columns.keys()])
    .map((name) => resolvePath(call, table, name))
    .filter((path): path is Path => path?.isReadable === true);
  return (row) => {
    const record: Record<string, unknown> = {};
    for (const path of paths) {
      const owner = path.owner(row);
      if (owner && owner !== row && !canReadRow(call, path.table, owner)) continue;
      record[path.name] = presentField(call, path, owner ?? {});
    }
    return record;
  };
}
