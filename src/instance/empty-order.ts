// MariaDB sorts empty values before all others, and PostgreSQL after them. A cursor must know which.
import type { ListRequest, Page } from "../servicenow/page.ts";
import { allOf, anyOf, sorted } from "../servicenow/query/query.ts";
import { emptyAndNot } from "./filter-probes.ts";

/** In an ascending order. */
export type EmptyOrder = "first" | "last";

export const SOMETIMES_EMPTY = ["resolved_at", "assigned_to", "cmdb_ci", "category"];
/** Access rules may hide the first few. */
const ROWS_ASKED = 20;

/** Has the instance sort an incident with a value and one without, both ways. Undefined if no column shows it. */
export async function emptyOrderOf(
  list: (request: ListRequest) => Promise<Page>,
  columns = SOMETIMES_EMPTY,
): Promise<EmptyOrder | undefined> {
  for (const column of columns) {
    const pages = await Promise.all(
      emptyAndNot(column).map((term) => list({ query: allOf(term), fields: [column], limit: ROWS_ASKED })),
    );
    const rows = pages.flatMap((page) => page.rows);
    const empty = rows.find(({ values }) => values[column] === "");
    const filled = rows.find(({ values }) => values[column]);
    if (!empty || !filled) continue;
    const both = allOf(anyOf("sys_id", [empty.id, filled.id]));
    const leads = async (sort: string) => {
      // The order by sys_id is the same both ways, and so shows a sort that is dropped.
      const [first] = (await list({ query: sorted(both, sort), fields: [], limit: 2 })).rows;
      return first?.id === empty.id;
    };
    const [ascending, descending] = await Promise.all([leads(column), leads(`-${column}`)]);
    if (ascending !== descending) return ascending ? "first" : "last";
  }
  return undefined;
}
