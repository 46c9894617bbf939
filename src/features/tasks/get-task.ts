import { Failure, orFailure } from "../../core/failure.ts";
import { orUnknown } from "../../core/or-unknown.ts";
import type { Incident } from "../../core/results.ts";
import type { TaskBrief } from "../../core/task-results.ts";
import { JOURNALS } from "../../instance/stock.ts";
import { type Identifier, parseIdentifier } from "../../records/input/identifier.ts";
import { readWindow } from "../../records/input/window.ts";
import { journalOf } from "../../records/journal/page.ts";
import { kindOf, TASK_KINDS } from "../../records/kinds.ts";
import { presentIncident } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { readSubtasks, TASK_BRIEF_FIELDS, taskBriefOf } from "../../records/subtasks.ts";
import { locateTask, readFrom, type Task } from "../../records/tasks.ts";
import { recordUrl } from "../../servicenow/links.ts";
import { type Row, shown } from "../../servicenow/row.ts";

/** `parent` may lead to a task of any class, so its class is asked for before anything else of it. */
async function locateParent(reader: Reader, identifier: Identifier, table?: string): Promise<Row> {
  const found = table ? { table } : await reader.lookups.findTaskTable(identifier);
  if (!found) throw new Failure("not_found", "The parent is missing or hidden.");
  if (found === "outside") throw new Failure("policy", "The parent is outside SERVICENOW_TASK_TABLES.");
  if (found.table === INCIDENT.table) return reader.incidents.locate(identifier, TASK_BRIEF_FIELDS);
  return (await readFrom(reader, found.table, identifier, TASK_BRIEF_FIELDS)).row;
}

async function parentOf(reader: Reader, { table, row }: Task): Promise<TaskBrief | undefined> {
  const { owner } = kindOf(table);
  const link = owner && row.values[owner.column] ? owner : { column: "parent", table: undefined };
  const value = row.values[link.column];
  if (!value) return undefined;
  const parent = await orFailure(locateParent(reader, { field: "sys_id", value }, link.table));
  if (!(parent instanceof Failure)) return taskBriefOf(parent);
  reader.warnings.add("unreadable", `The record in \`${link.column}\` cannot be read (${parent.code}).`);
  return { number: shown(row, link.column) || value };
}

/** A request's items, an item's catalog tasks, and so on. Undefined for a kind that has none that may be read. */
function subtasksOf(reader: Reader, { table, row }: Task) {
  const kind = TASK_KINDS.find(({ owner }) => owner?.table === table);
  if (!kind?.owner || !reader.policy.taskTables.includes(kind.table)) return undefined;
  return orUnknown(reader.warnings, "its tasks", readSubtasks(reader, row, kind.table, kind.owner.column));
}

export async function getTask(
  reader: Reader,
  given: { identifier: string; until?: string },
): Promise<Incident> {
  const { metadata, warnings } = reader;
  const identifier = parseIdentifier(given.identifier, metadata.origin, "task");
  metadata.prefetch();
  const task = await locateTask(reader, identifier);
  const window = await readWindow(metadata, given);
  const [record, journal, parent, tasks] = await Promise.all([
    presentIncident(reader, task.row),
    orUnknown(warnings, "its notes", journalOf(reader, task.row, JOURNALS, window)),
    parentOf(reader, task),
    subtasksOf(reader, task),
  ]);
  const unreadable = [...(journal ? [] : ["journal"]), ...(tasks === null ? ["tasks"] : [])];
  return {
    ...record,
    ...journal,
    _url: recordUrl(metadata.origin, task.table, task.row.id),
    _parent: parent,
    _tasks: tasks ?? undefined,
    _unreadable: unreadable.length > 0 ? unreadable : undefined,
  };
}
