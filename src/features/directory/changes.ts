import { DAY } from "../../core/clock.ts";
import { orUnknown } from "../../core/or-unknown.ts";
import type { CiChange } from "../../core/results.ts";
import { BRIEF_FIELDS, briefOf } from "../../records/brief.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { findTasks } from "../../records/tasks.ts";
import { allOf, anyOf, type Clause, sorted, where } from "../../servicenow/query/query.ts";
import { type Row, shown, toStoredTime } from "../../servicenow/row.ts";

const TABLE = "change_request";
export const RECENT_DAYS = 30;
const MAX_CHANGES = 15;
const MAX_AFFECTING = 50;
const FIELDS = [...BRIEF_FIELDS, "close_code", "start_date", "end_date", "work_start", "work_end"];

/** Times are the actual ones where they are known, and otherwise the planned ones. */
export interface Change extends CiChange {
  close_code?: string;
}

const changeOf = (row: Row): Change => ({
  ...briefOf(row),
  start: row.values.work_start || row.values.start_date || "",
  end: row.values.work_end || row.values.end_date || "",
  close_code: shown(row, "close_code") || undefined,
});

/** A change has one main CI, and lists any others in task_ci. Gives the sys_ids of those that are open or were updated since. */
async function changesAffecting({ lookups, warnings }: Reader, ciId: string, since: string) {
  const query = sorted(
    allOf(where("ci_item", "=", ciId), where("task.sys_class_name", "=", TABLE), [
      where("task.active", "=", "true"),
      where("task.sys_updated_on", ">=", since),
    ]),
    "-sys_created_on",
  );
  const request = {
    query,
    fields: ["task", "ci_item", "task.sys_class_name", "task.active", "task.sys_updated_on"],
    limit: MAX_AFFECTING,
  };
  const { rows, isPartial } = await readLinkedRows(lookups, "task_ci", request);
  if (isPartial)
    warnings.add(
      "incomplete",
      `More changes list it as affected: before the latest ${MAX_AFFECTING}, or hidden by access rules.`,
    );
  return rows.flatMap(({ values }) => values.task || []);
}

/**
 * Gives a function that reads the changes on this CI or service, and those that list it as affected and were
 * open or updated after `since`. `which` names them in a warning.
 */
export async function changeReader(reader: Reader, id: string, since: string, isService = false) {
  const affecting = await orUnknown(
    reader.warnings,
    "changes that list it as affected",
    changesAffecting(reader, id, since),
  );
  const onIt = [
    ...["cmdb_ci", ...(isService ? ["business_service"] : [])].map((field) => where(field, "=", id)),
    ...(affecting?.length ? anyOf("sys_id", affecting) : []),
  ];
  return async (which: string, order: string, ...clauses: Clause[]) => {
    const request = { query: sorted(allOf(onIt, ...clauses), order), fields: FIELDS, limit: MAX_CHANGES };
    const { tasks, isPartial } = await findTasks(reader, TABLE, request);
    if (isPartial)
      reader.warnings.add(
        "incomplete",
        `There are more ${which} changes: past the first ${MAX_CHANGES}, or hidden by access rules.`,
      );
    return tasks.map(({ row }) => changeOf(row));
  };
}

/** The two lists are read apart, so that neither crowds out the other. */
export async function changesOn(reader: Reader, id: string, isService: boolean) {
  const at = await reader.metadata.currentTime();
  const [now, since] = [toStoredTime(at), toStoredTime(at - RECENT_DAYS * DAY)];
  const find = await changeReader(reader, id, since, isService);
  const isActive = where("active", "=", "true");
  const notBegun = where("work_start", "ISEMPTY");
  const [recent, upcoming] = await Promise.all([
    find(
      "recent",
      "-start_date",
      [where("work_start", "ISNOTEMPTY"), where("start_date", "<=", now), where("active", "=", "false")],
      [isActive, ...["work_end", "end_date", "closed_at"].map((field) => where(field, ">=", since))],
    ),
    find(
      "upcoming",
      "start_date",
      [isActive],
      [notBegun],
      [where("start_date", ">", now), where("start_date", "ISEMPTY")],
    ),
  ]);
  return { recent, upcoming };
}
