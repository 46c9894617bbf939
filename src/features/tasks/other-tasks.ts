import { Failure, failedWith, orFailure } from "../../core/failure.ts";
import { orUnknown } from "../../core/or-unknown.ts";
import type { OtherTasks } from "../../core/task-results.ts";
import type { Reader } from "../../records/reader.ts";
import { isTableRefusal } from "../../records/table-refusals.ts";
import { findTasks, type Task } from "../../records/tasks.ts";
import { anyOf, narrowed, type Query, sorted, where } from "../../servicenow/query/query.ts";

const MAX_COUNTED = 200;
const NAMED = 5;

async function openTasks(reader: Reader, assigned: Query): Promise<{ tasks: Task[]; isPartial: boolean }> {
  const { policy, warnings } = reader;
  const open = sorted(
    narrowed(assigned, where("active", "=", "true")),
    ...policy.visible(["priority", "number"]),
  );
  const find = (table: string, query: Query) =>
    orFailure(findTasks(reader, table, { query, fields: ["number"], limit: MAX_COUNTED }));
  const together = policy.hides("sys_class_name")
    ? undefined
    : await find("task", narrowed(open, anyOf("sys_class_name", policy.taskTables)));
  if (together instanceof Failure) {
    if (!isTableRefusal(together)) throw together;
  } else if (together && (together.tasks.length > 0 || !together.isPartial)) return together;

  // An instance may close `task` itself or hide the class, and leave the tables that extend it open.
  const answers = await Promise.all(policy.taskTables.map((table) => find(table, open)));
  const pages = answers.flatMap((answer) => (answer instanceof Failure ? [] : answer));
  // A table that the instance lacks holds nobody's tasks.
  const failures = answers.flatMap((answer) =>
    answer instanceof Failure && !failedWith(answer as unknown, "not_found") ? answer : [],
  );
  if (pages.length === 0 && failures[0]) throw failures[0];
  for (const { message } of failures)
    warnings.add("unreadable", `Some other tasks are not counted. ${message}`);
  return {
    tasks: [...new Map(pages.flatMap(({ tasks }) => tasks).map((task) => [task.row.id, task])).values()],
    isPartial: failures.length > 0 || pages.some(({ isPartial }) => isPartial),
  };
}

/** One person's open tasks that are no incidents. `assigned` may test only columns of `task`. */
export async function countOtherTasks(reader: Reader, assigned: Query): Promise<OtherTasks | undefined> {
  if (reader.policy.taskTables.length === 0) return undefined;
  const found = await orUnknown(reader.warnings, "other tasks", openTasks(reader, assigned));
  const by_table: OtherTasks["by_table"] = {};
  for (const { table } of found?.tasks ?? []) by_table[table] = (by_table[table] ?? 0) + 1;
  return {
    total: found?.tasks.length ?? null,
    at_least: found?.isPartial || undefined,
    by_table,
    top: found?.tasks.slice(0, NAMED).map(({ row }) => row.values.number ?? row.id) ?? [],
  };
}
