import { Failure, orFailure, startInBackground } from "../../core/failure.ts";
import { orUnknown } from "../../core/or-unknown.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { Incident } from "../../core/results.ts";
import type { TaskBrief } from "../../core/task-results.ts";
import { JOURNALS } from "../../instance/stock.ts";
import { attachmentsOf } from "../../records/attachments.ts";
import { type Identifier, parseIdentifier } from "../../records/input/identifier.ts";
import { readWindow } from "../../records/input/window.ts";
import { journalOf } from "../../records/journal/page.ts";
import { kindOf, TASK_KINDS } from "../../records/kinds.ts";
import { presentIncident } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { readSubtasks, TASK_BRIEF_FIELDS, taskBriefOf } from "../../records/subtasks.ts";
import { slaRowsOf, slasOf } from "../../records/task-slas.ts";
import { locateTask, readFrom, type Task } from "../../records/tasks.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { answersFor } from "../forms/answers.ts";
import { approvalsOf } from "./approvers.ts";

/** `parent` may lead to a task of any class, so its class is asked for before anything else of it. */
async function locateParent(reader: Reader, identifier: Identifier, table?: string): Promise<Row> {
  const found = table ? { table } : await reader.lookups.findTaskTable(identifier);
  if (!found) throw new Failure("not_found", "The parent is missing or hidden.");
  if (found === "outside") throw new Failure("policy", "The parent is outside SERVICENOW_TASK_TABLES.");
  if (found.table === INCIDENT.table) return reader.incidents.locate(identifier, TASK_BRIEF_FIELDS);
  return (
    await readFrom(reader, found.table, identifier, [
      ...TASK_BRIEF_FIELDS,
      ...(found.table === "sc_req_item" ? ["stage"] : []),
    ])
  ).row;
}

async function parentOf(
  reader: Reader,
  { table, row }: Task,
): Promise<{ brief: TaskBrief; owner?: Row } | undefined> {
  const { owner } = kindOf(table);
  const link = owner && row.values[owner.column] ? owner : { column: "parent", table: undefined };
  const value = row.values[link.column];
  if (!value) return undefined;
  const parent = await orFailure(locateParent(reader, { field: "sys_id", value }, link.table));
  if (!(parent instanceof Failure))
    return { brief: taskBriefOf(parent), owner: link.table?.startsWith("sc_") ? parent : undefined };
  reader.warnings.add(
    "unreadable",
    `The record in \`${link.column}\` cannot be read (${parent.code}).`,
    unreadPart(parent, "related"),
  );
  return { brief: { number: shown(row, link.column) || value } };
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
  const { table, row } = task;
  const parent = startInBackground(parentOf(reader, task));
  const [record, journal, tasks, answers, approvals, slas, attachments] = await Promise.all([
    presentIncident(reader, row, undefined, table),
    orUnknown(warnings, "its notes", journalOf(reader, row, JOURNALS, window)),
    subtasksOf(reader, task),
    orUnknown(warnings, "the form's answers", answersFor(reader, task)),
    parent.then((found) => orUnknown(warnings, "its approvals", approvalsOf(reader, row, found?.owner))),
    orUnknown(
      warnings,
      "its SLAs",
      slasOf(reader, row, slaRowsOf(reader.slas, { field: "sys_id", value: row.id })),
    ),
    orUnknown(warnings, "its attachments", attachmentsOf(reader.lookups, row, table)),
  ]);
  const parts = { journal, tasks, answers, approvals, slas, attachments };
  const unreadable = Object.entries(parts).flatMap(([part, value]) => (value === null ? [part] : []));
  return {
    ...record,
    ...journal,
    // A stage is of the type `workflow`, whose labels are not among a table's choices.
    _labels: { ...record._labels, ...(row.labels.stage && { stage: row.labels.stage }) },
    _parent: (await parent)?.brief,
    _tasks: tasks ?? undefined,
    _answers: answers ?? undefined,
    _approvals: approvals ?? undefined,
    _slas: slas ?? undefined,
    _attachments: attachments ?? undefined,
    _unreadable: unreadable.length > 0 ? unreadable : undefined,
  };
}
