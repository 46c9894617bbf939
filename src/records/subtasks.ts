import type { TaskBrief } from "../core/task-results.ts";
import { allOf, sorted, where } from "../servicenow/query/query.ts";
import { type Row, shown } from "../servicenow/row.ts";
import { BRIEF_FIELDS, briefOf } from "./brief.ts";
import type { Reader } from "./reader.ts";
import { findTasks } from "./tasks.ts";

export const TASK_BRIEF_FIELDS = [...BRIEF_FIELDS, "active", "assignment_group", "assigned_to"];
const MAX_SUBTASKS = 50;

export const taskBriefOf = (row: Row): TaskBrief => ({
  ...briefOf(row),
  open: row.values.active === undefined ? undefined : row.values.active === "true",
  stage: shown(row, "stage") || undefined,
  assignment_group: shown(row, "assignment_group") || undefined,
  assigned_to: shown(row, "assigned_to") || undefined,
});

/** The tasks in `table` whose `column` names the owner, which must come from `Records`. Open ones come first. */
export async function readSubtasks(
  reader: Reader,
  owner: Row,
  table: string,
  column: string,
): Promise<TaskBrief[]> {
  const { policy, warnings } = reader;
  const query = sorted(allOf(where(column, "=", owner.id)), ...policy.visible(["-active", "number"]));
  const request = { query, fields: TASK_BRIEF_FIELDS, limit: MAX_SUBTASKS };
  const { tasks, isPartial } = await findTasks(reader, table, request);
  if (isPartial)
    warnings.add(
      "incomplete",
      `It has more tasks: past the first ${MAX_SUBTASKS}, or hidden by access rules.`,
    );
  return tasks.map(({ row }) => taskBriefOf(row));
}
