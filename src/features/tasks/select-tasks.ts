// Which tasks a call is about: the classes, the conditions of each, and the selection that they share.
import { invalid } from "../../core/failure.ts";
import { fold, quoted, unique } from "../../core/words.ts";
import { meansMe } from "../../instance/choice-words.ts";
import type { Selection } from "../../records/filters/selection.ts";
import { select } from "../../records/filters/selection.ts";
import type { WindowArguments } from "../../records/input/window.ts";
import { windowConditions } from "../../records/input/window.ts";
import type { Reader } from "../../records/reader.ts";
import type { TaskClass } from "../../records/task-set.ts";
import { openTaskSet, type TaskSet } from "../../records/task-set.ts";
import { testedFields } from "../../servicenow/query/match.ts";
import type { Sort } from "../../servicenow/query/query.ts";
import { where } from "../../servicenow/query/query.ts";
import { awaitingMe } from "./awaiting-me.ts";
import type { ClassFilter } from "./class-filters.ts";
import { ORDER_TABLES, requestedForFilter, stateFilter } from "./class-filters.ts";
import { listableTables, meansApproval, tablesMeant } from "./kind-words.ts";
import { plannedWithin, windowAhead } from "./planned-window.ts";

export const TASK_DATE_FIELDS = ["opened", "updated", "closed", "due", "planned"] as const;

export interface TaskFilters extends WindowArguments {
  kind?: string[];
  state?: string[];
  priority?: string[];
  assigned_to?: string;
  group?: string;
  requested_for?: string;
  text?: string;
  date_field?: (typeof TASK_DATE_FIELDS)[number];
  query?: string;
}

const CHANGE = "change_request";

function tablesOf({ policy }: Reader, kinds: string[], given: TaskFilters): string[] {
  if (kinds.length > 0) return unique(kinds.flatMap((kind) => tablesMeant(policy, kind)));
  if (given.date_field === "planned") return tablesMeant(policy, CHANGE);
  if (!given.requested_for) return listableTables(policy);
  const orders = ORDER_TABLES.filter((table) => policy.taskTables.includes(table));
  if (orders.length === 0) throw policy.outOfClasses("Requests are");
  return orders;
}

/** The classes that every filter leaves, each with the conditions of them all. */
function classesLeft(tables: string[], filters: ClassFilter[]): TaskClass[] {
  const classes = tables.flatMap((table) => {
    const own = filters.map(({ classes }) => classes.find((one) => one.table === table));
    return own.every(Boolean) ? { table, clauses: own.flatMap((one) => one?.clauses ?? []) } : [];
  });
  if (classes.length === 0)
    throw invalid("No kind has both that `state` and a `requested_for` that can be read.");
  return classes;
}

/** Beside `kind: approval`, these words are about the approval and not its task, whose state Pending is something else. */
function statesBesideApproval(typed: string[] = []): string[] | undefined {
  const decided = typed.find((word) => /^(approved|rejected|(aprovad|rejeitad)[oa]s?)$/.test(fold(word)));
  if (decided)
    throw invalid(
      `\`kind: approval\` lists only what still waits, and nothing ${quoted(decided)}. get_task shows who decided a task, and the query \`approval=approved\` finds approved ones.`,
    );
  const isWaiting = (word: string) => /^(requested|pend|a?waiting|aguardando|solicitad)/.test(fold(word));
  return typed.length === 0 || typed.some(isWaiting) ? undefined : typed;
}

/** `reader` is the given one, with the tasks as its subject. `awaiting` are the sys_ids of those that I am to approve. */
export async function selectTasks(
  base: Reader,
  given: TaskFilters,
  sorts: Sort[],
): Promise<{ reader: Reader; tasks: TaskSet; selection: Selection; awaiting?: string[] }> {
  const { kind = [], requested_for, priority, group, text, query, period, since, until } = given;
  const isApproval = kind.some(meansApproval);
  const kinds = kind.filter((word) => !meansApproval(word));
  if (isApproval && kinds.length > 0) throw invalid("Ask for `kind: approval` in a call of its own.");
  const state = isApproval ? statesBesideApproval(given.state) : given.state;
  const tables = tablesOf(base, kinds, given);
  const isChanges = tables.join() === CHANGE;
  const hasWindow = Boolean(period || since || until);
  const date_field = given.date_field ?? (isChanges && hasWindow ? "planned" : "opened");
  if (date_field === "planned" && !isChanges)
    throw invalid("Only changes have a planned time. Give `kind: change`, or another `date_field`.");
  const asksEnded = state?.every((word) => /^(closed|fulfil|complete|done|encerrad|conclu)/.test(fold(word)));
  if (asksEnded && hasWindow && !given.date_field && !isChanges)
    base.warnings.add(
      "assumed",
      "The period is when they were opened. For those that ended in it, give `date_field: closed`.",
    );
  const isAhead = date_field === "planned" || date_field === "due";

  const [own, approvals, window] = await Promise.all([
    Promise.all([
      ...(state ? [stateFilter(base, tables, state)] : []),
      ...(requested_for ? [requestedForFilter(base, tables, requested_for)] : []),
    ]),
    isApproval ? awaitingMe(base) : undefined,
    // What is due by some time includes what is overdue.
    isAhead && hasWindow
      ? windowAhead(base.metadata, given, date_field === "planned" ? "now" : undefined)
      : undefined,
  ]);
  const dateField = date_field === "due" ? "due_date" : "start_date";
  const shared = [
    ...(approvals?.clauses ?? []),
    ...(window
      ? date_field === "due"
        ? windowConditions(dateField, window).map((one) => [one])
        : plannedWithin(window)
      : []),
    // A task that was reopened can keep the time of its earlier closing.
    ...(date_field === "closed" && hasWindow ? [[where("active", "=", "false")]] : []),
  ];
  const classes = classesLeft(tables, own).map(({ table, clauses }) => ({
    table,
    clauses: [...clauses, ...shared],
  }));
  const tasks = await openTaskSet(base, classes);
  const reader = { ...base, subject: tasks };

  // "My approvals" are mine as their approver, whoever the tasks are assigned to.
  const assigned_to = isApproval && meansMe(given.assigned_to ?? "") ? undefined : given.assigned_to;
  const past = isAhead ? {} : { period, since, until, date_field: hasWindow ? date_field : undefined };
  const selection = await select(reader, { assigned_to, group, priority, text, query, ...past }, sorts);
  const usesState = [...testedFields(selection.query), ...sorts.map(({ field }) => field)].includes("state");
  if (usesState && classes.length > 1)
    base.warnings.add(
      "surprising",
      "`query` and `sort` go by the stored state, which means different things in different kinds. The `state` argument goes by each kind's labels.",
    );
  const descriptions = [
    `kind: ${classes.map(({ table }) => table).join(", ")}`,
    ...[...own, ...(approvals ? [approvals] : [])].map(({ description }) => description),
    ...selection.descriptions,
    ...(window && date_field === "planned" ? ["planned to run at any time in the period"] : []),
  ];
  return {
    reader,
    tasks,
    awaiting: approvals?.ids,
    selection: { ...selection, descriptions, ...(isAhead && { window: window ?? {}, dateField }) },
  };
}
