import { Failure, orFailure } from "../../core/failure.ts";
import { inChunks, withIds } from "../../records/local-filter/read.ts";
import type { Reader } from "../../records/reader.ts";
import { otherTask } from "../../records/spec.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";

export const REQUESTED_FOR = "requested_for";
const OF_REQUEST = `request.${REQUESTED_FOR}`;

/**
 * Whom the requests and items among these tasks are for, by sys_id. `task` lacks the column, and an item may leave it
 * to its request.
 */
export async function orderedFor(
  { policy, recordsOf, warnings }: Reader,
  ids: string[],
): Promise<Map<string, { id: string; name: string }>> {
  if (policy.hides(REQUESTED_FOR)) return new Map();
  const read = async (table: string, some: string[]): Promise<Row[]> => {
    const mayWalk = table === "sc_req_item" && policy.coversTable("sc_request") && !policy.hides("request");
    const fields = [REQUESTED_FOR, ...(mayWalk ? [OF_REQUEST] : [])];
    const page = await orFailure(
      recordsOf(otherTask(table)).find({ query: withIds(some), fields, limit: some.length }),
    );
    if (!(page instanceof Failure)) return page.rows;
    warnings.add("unreadable", `Whom a record of ${table} is for cannot be read (${page.code}).`);
    return [];
  };
  const tables = ["sc_request", "sc_req_item"].filter((table) => policy.taskTables.includes(table));
  const pages = await Promise.all(tables.flatMap((table) => inChunks(ids).map((some) => read(table, some))));
  return new Map(
    pages.flat().flatMap((row) => {
      const field = row.values[OF_REQUEST] && !row.values[REQUESTED_FOR] ? OF_REQUEST : REQUESTED_FOR;
      const id = row.values[field];
      return id === undefined ? [] : [[row.id, { id, name: shown(row, field) }] as const];
    }),
  );
}
