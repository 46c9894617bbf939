import { Failure, orFailure } from "../../core/failure.ts";
import { counted, listed } from "../../core/words.ts";
import { STATE } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import { relatedTask } from "../../records/spec.ts";
import { isAbsentTable } from "../../records/table-refusals.ts";
import { allOf, anyOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Planned } from "../planned.ts";
import { plannedValue } from "../planned.ts";

const TABLE = "incident_task";
const LIMIT = 500;

export interface OpenTasks {
  rows: Row[];
  /** Some may be missing: the table is closed, the filter was dropped, or rows are hidden or past the limit. */
  isUncertain: boolean;
}

/** Resolved, closed or canceled. */
export const isEndState = ({ metadata }: Reader, state = "") =>
  [...metadata.resolvedStates, STATE.closed, STATE.canceled].includes(state);

export const asksToEnd = (reader: Reader, plan: Planned[]) => isEndState(reader, plannedValue(plan, "state"));

/**
 * Needs only identifiers, so it can go out beside the read of the incident. It looks past SERVICENOW_GROUPS, as
 * a task is usually another group's; those outside are counted and never named.
 */
export async function fetchOpenTasks(reader: Reader, identifiers: Identifier[]): Promise<OpenTasks> {
  if (!reader.policy.taskTables.includes(TABLE)) return { rows: [], isUncertain: false };
  // Several are always given by sys_id.
  const path = identifiers[0]?.field === "number" ? "incident.number" : "incident";
  const values = identifiers.map(({ value }) => value);
  const page = await orFailure(
    reader.recordsOf(relatedTask(TABLE)).find({
      query: allOf(anyOf(path, values), where("active", "=", "true")),
      expected: allOf(),
      fields: ["number", "incident", "assignment_group"],
      limit: LIMIT,
    }),
  );
  if (page instanceof Failure) return { rows: [], isUncertain: !isAbsentTable(page) };
  const cells = (row: Row) => unredacted(row).values;
  const isFiltered = page.rows.every((row) => values.includes(cells(row)[path] ?? "") && cells(row).incident);
  return {
    rows: page.rows.filter((row) => cells(row).active !== "false"),
    isUncertain: !isFiltered || page.hidden > 0 || page.rows.length >= LIMIT,
  };
}

/** Resolving leaves an incident's tasks open, and closing it then ends them unfinished without a word. */
export async function warnOfOpenTasks(
  reader: Reader,
  incident: Row,
  state = "",
  fetched?: OpenTasks,
): Promise<void> {
  const { policy, warnings } = reader;
  const { rows, isUncertain } =
    fetched ?? (await fetchOpenTasks(reader, [{ field: "sys_id", value: incident.id }]));
  const open = rows.filter((row) => unredacted(row).values.incident === incident.id);
  if (isUncertain)
    warnings.add(
      "unchecked",
      `It may have open tasks that could not be checked: ${TABLE} is not fully readable.`,
      [{ code: "tasks_unchecked" }],
    );
  if (open.length === 0) return;
  const named: string[] = [];
  for (const row of open)
    if (await policy.covers(row.values.assignment_group)) named.push(row.values.number ?? row.id);
  const tasks = `It has ${counted(open.length, "open incident task")}${named.length > 0 ? ` (${listed(named.sort())})` : ""}.`;
  const reasons = [{ code: "open_tasks" as const, text: named.join(", ") }];
  if (reader.metadata.resolvedStates.includes(state))
    warnings.add(
      "remark",
      `${tasks} Resolving ends no task; on a stock instance, closing ends them unfinished.`,
      reasons,
    );
  else
    warnings.add(
      "surprising",
      `${tasks} On a stock instance, closing or canceling ends them unfinished.`,
      reasons,
    );
}
