import type { Sla } from "../core/results.ts";
import { allOf, where } from "../servicenow/query/query.ts";
import type { Row } from "../servicenow/row.ts";
import type { Identifier } from "./input/identifier.ts";
import type { Reader } from "./reader.ts";
import type { Found, Records } from "./records.ts";
import { findSlas, TIME_TAKEN, toSla } from "./slas.ts";

const MAX_SLAS = 50;

export const slaRowsOf = (slas: Records, { field, value }: Identifier) =>
  findSlas(slas, allOf(where(field === "number" ? "task.number" : "task", "=", value)), MAX_SLAS, [
    "active",
    TIME_TAKEN,
  ]);

/** `reading` may have begun before the task was found, and by number, so its rows are held to the task's sys_id. */
export async function slasOf(
  { metadata, warnings }: Reader,
  task: Row,
  reading: Promise<Found>,
): Promise<Sla[]> {
  const { rows, hidden } = await reading;
  if (hidden) warnings.add("hidden_rows", "An access rule hides some of its SLAs.");
  return rows.filter(({ values }) => values.task === task.id).map((sla) => toSla(sla, metadata.now()));
}
