import { Failure, failedWith, orFailure } from "../core/failure.ts";
import type { Policy } from "../policy/policy.ts";
import type { Api } from "../servicenow/api.ts";
import { allOf, where } from "../servicenow/query/query.ts";
import type { Identifier } from "./input/identifier.ts";
import { INCIDENT } from "./spec.ts";
import { isTableRefusal } from "./table-refusals.ts";

/** Where a record lives. Of a task outside SERVICENOW_TASK_TABLES, not even its class or number leaves this file. */
export type TaskTable = { table: string; number: string } | "outside";

/** Reads nothing but a record's class and number. */
export async function findClassIn(api: Api, table: string, { field, value }: Identifier) {
  const query = allOf(where(field, "=", value));
  const { rows } = await api.list(table, { query, fields: ["number", "sys_class_name"], limit: 1 });
  const meant = rows.find(({ values }) => values[field]?.toUpperCase() === value.toUpperCase());
  return meant && { table: meant.values.sys_class_name || table, number: meant.values.number ?? value };
}

/** What kind of task an identifier belongs to, if it is one that the account can see. */
export async function findTaskTable(
  api: Api,
  policy: Policy,
  identifier: Identifier,
): Promise<TaskTable | undefined> {
  const known = [INCIDENT.table, ...policy.taskTables];
  const seek = (table: string) => orFailure(findClassIn(api, table, identifier));
  const first = await seek("task");
  // An instance may close `task` itself, and leave the tables that extend it open.
  const answers = isTableRefusal(first) ? await Promise.all(known.map(seek)) : [first];
  const [found] = answers.flatMap((answer) => (answer instanceof Failure ? [] : (answer ?? [])));
  if (found) return known.includes(found.table) ? found : "outside";
  // A table that could not be asked may be the one that holds it.
  const outage = answers.find((answer) => answer instanceof Failure && !isTableRefusal(answer));
  if (outage) throw outage;
  const closed = known.filter((_, index) => failedWith(answers[index], "forbidden"));
  if (closed.length > 0)
    throw new Failure(
      "forbidden",
      `${identifier.value} is in no table that this account can read. These are closed to it: task, ${closed.join(", ")}.`,
    );
  return undefined;
}
