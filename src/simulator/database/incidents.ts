import { type Instance, tableOf } from "../instance.ts";
import { isActiveState, STATES } from "../profiles.ts";
import type { Row } from "../table.ts";
import { toStored } from "../time.ts";
import { recordAudit } from "./audit.ts";
import { insertRow } from "./insert.ts";
import { appendJournal, JOURNAL_FIELDS } from "./journal.ts";
import { measureChange, measureSeeded } from "./metrics.ts";
import { applyRules, cascadingFields, type Write } from "./rules.ts";
import { advanceSlas, startSlas } from "./slas.ts";
import { endOpenTasks } from "./tasks.ts";

/** Runs the rules and returns the fields that would change. Journal fields are never stored on the row. */
function changedFields(write: Write): Row {
  applyRules(write);
  const next = { ...write.next, comments: "", work_notes: "" };
  return Object.fromEntries(Object.entries(next).filter(([field, value]) => value !== write.previous[field]));
}

function notesIn(sent: Row) {
  return JOURNAL_FIELDS.map((field) => ({ field, text: sent[field] ?? "" })).filter(({ text }) =>
    text.trim(),
  );
}

function recountChildren(instance: Instance, parentId: string | undefined): void {
  const table = tableOf(instance, "incident");
  const parent = table.get(parentId);
  if (parent)
    table.change(parent, { child_incidents: String(table.where("parent_incident", parentId).length) });
}

export function createIncident(instance: Instance, sent: Row, user: Row): Row {
  const previous = tableOf(instance, "incident").snapshot({});
  const time = toStored(instance.now());
  const userName = user.user_name ?? "";
  const next = { ...previous, opened_at: time, opened_by: user.sys_id ?? "", ...sent };
  const changed = changedFields({ instance, previous, next, sent, user, isInsert: true });
  const incident = insertRow(instance, "incident", {
    priority: previous.priority ?? "",
    ...changed,
    sys_created_on: time,
    sys_created_by: userName,
  });
  for (const note of notesIn(sent))
    appendJournal(instance, incident.sys_id ?? "", { ...note, userName, time });
  recountChildren(instance, incident.parent_incident);
  startSlas(instance, incident);
  measureChange(instance, incident.sys_id ?? "", tableOf(instance, "incident").snapshot(incident), time);
  return incident;
}

/** Tables whose rows in the simulator all belong to an incident. */
const INCIDENT_TABLES = [
  "incident",
  "task_sla",
  "sys_journal_field",
  "sys_audit",
  "sys_attachment",
  "metric_instance",
  "incident_task",
  "task_ci",
  "task_cmdb_ci_service",
  "task_outage",
];

export function replaceIncidents(instance: Instance, rows: Iterable<Row>): void {
  for (const name of INCIDENT_TABLES) tableOf(instance, name).remove(() => true);
  instance.unmeasured.clear();
  for (const row of rows)
    tableOf(instance, "incident").skipPastNumber(insertRow(instance, "incident", row).number ?? "");
}

function cascade(write: Write, visited: Set<Row>): void {
  const { instance, previous, next, sent, user } = write;
  const hasMoved = previous.state !== next.state || previous.hold_reason !== next.hold_reason;
  const reopenedByAgent = previous.state === STATES.resolved && user.sys_id !== next.caller_id;
  const notes = Object.fromEntries(notesIn(sent).map(({ field, text }) => [field, text]));
  for (const child of [...tableOf(instance, "incident").where("parent_incident", next.sys_id)]) {
    if (visited.has(child) || !isActiveState(child.state)) continue;
    const follows = hasMoved && (child.state !== STATES.resolved || reopenedByAgent);
    updateIncident(instance, child, { ...notes, ...(follows && cascadingFields(next)) }, user, visited);
  }
}

/** `visited` stops a cascade from circling when incidents are each other's parents. */
export function updateIncident(
  instance: Instance,
  incident: Row,
  sent: Row,
  user: Row,
  visited = new Set<Row>(),
): void {
  const table = tableOf(instance, "incident");
  const previous = table.snapshot(incident);
  const write = { instance, previous, next: { ...previous, ...sent }, sent, user, isInsert: false };
  const changed = changedFields(write);
  const notes = notesIn(sent);
  if (notes.length === 0 && Object.keys(changed).length === 0) return;

  measureSeeded(instance, [incident]);
  const id = incident.sys_id ?? "";
  const stamp = { userName: user.user_name ?? "", time: toStored(instance.now()) };
  const update = String(Number(previous.sys_mod_count) + 1);
  table.change(incident, {
    sys_updated_on: stamp.time,
    sys_updated_by: stamp.userName,
    sys_mod_count: update,
    ...changed,
  });
  for (const [field, to] of Object.entries(changed)) {
    recordAudit(instance, id, { ...stamp, update, field, from: previous[field] ?? "", to });
  }
  for (const note of notes) {
    appendJournal(instance, id, { ...stamp, ...note });
    recordAudit(instance, id, {
      ...stamp,
      update,
      field: note.field,
      from: "JOURNAL FIELD ADDITION",
      to: note.text,
    });
  }
  if ("parent_incident" in changed) {
    recountChildren(instance, previous.parent_incident);
    recountChildren(instance, incident.parent_incident);
  }
  advanceSlas(instance, incident);
  measureChange(instance, id, changed, stamp.time);
  if (changed.active === "false") endOpenTasks(instance, id, user);
  cascade(write, visited.add(incident));
}
