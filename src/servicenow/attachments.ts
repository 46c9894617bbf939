import type { Api } from "./api.ts";
import { allOf, printQuery, sorted, where } from "./query/query.ts";
import { type Row, toRow, unexpected } from "./row.ts";

const MAX_LISTED = 1000;

/** Newest first. */
export async function listAttachments(api: Api, incidentId: string): Promise<Row[]> {
  const query = sorted(
    allOf(where("table_name", "=", "incident"), where("table_sys_id", "=", incidentId)),
    "-sys_created_on",
  );
  const { result } = await api.request({
    path: "/api/now/attachment",
    params: { sysparm_query: printQuery(query), sysparm_limit: MAX_LISTED },
  });
  if (!Array.isArray(result)) throw unexpected("something other than a list came back");
  const rows = result.map(toRow);
  if (rows.some(({ values }) => values.table_sys_id !== incidentId))
    throw unexpected("another record's attachments came back");
  return rows;
}
