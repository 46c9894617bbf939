// Writes to the tables, other than incident, that a plain itil user may change.
import { findRow, type Instance, tableOf } from "../instance.ts";
import { derivePriority } from "../profiles.ts";
import type { Row, Table } from "../table.ts";
import { toStored } from "../time.ts";
import { insertRow } from "./insert.ts";
import { appendJournal, JOURNAL_FIELDS } from "./journal.ts";

export const INSERTABLE_TABLES = ["problem", "incident_task", "m2m_kb_task"];
export const UPDATABLE_TABLES = [
  ...INSERTABLE_TABLES,
  "sc_task",
  "sc_req_item",
  "sc_request",
  "change_request",
  "sysapproval_approver",
];

/** The Table API skips these without a word. */
export const READ_ONLY_COLUMNS: Record<string, string[]> = {
  problem: ["state"],
  change_request: ["state"],
  sc_req_item: ["stage"],
  sc_task: ["request"],
};

const [CLOSED_COMPLETE, CLOSED_INCOMPLETE] = ["3", "4"];
/** The record that a task's end can close, and the column that names it. */
const OWNERS: Record<string, [table: string, column: string]> = {
  sc_task: ["sc_req_item", "request_item"],
  sc_req_item: ["sc_request", "request"],
};

function endsOf({ profile }: Instance, table: string): string[] {
  if (table === "problem") return ["107"];
  return table === "sc_task" ? profile.catalogTaskEnds : [CLOSED_COMPLETE, CLOSED_INCOMPLETE, "7"];
}

/** What is stored for the fields that were sent. Only a problem derives its priority. */
function withRules(instance: Instance, table: Table, previous: Row, sent: Row, time: string): Row {
  const { comments: _, work_notes: __, ...fields } = sent;
  const next = { ...previous, ...fields };
  if (table.name === "problem")
    fields.priority = derivePriority(instance.profile, next.impact, next.urgency) ?? previous.priority ?? "";
  if (next.state === previous.state || !table.columns.has("active")) return fields;
  const hasEnded = endsOf(instance, table.name).includes(next.state ?? "");
  return { ...fields, active: String(!hasEnded), closed_at: hasEnded ? time : "" };
}

function addNotes(instance: Instance, table: Table, row: Row, sent: Row): void {
  const stamp = { userName: row.sys_updated_by ?? "", time: row.sys_updated_on ?? "" };
  for (const field of JOURNAL_FIELDS) {
    const text = sent[field];
    if (text?.trim()) appendJournal(instance, row.sys_id ?? "", { ...stamp, field, text }, table.name);
  }
}

export function createTask(instance: Instance, table: Table, { sys_id, ...sent }: Row, user: Row): Row {
  const time = toStored(instance.now());
  const row = insertRow(instance, table.name, {
    ...(sys_id && { sys_id }),
    ...(table.columns.has("opened_at") && { opened_at: time, opened_by: user.sys_id ?? "" }),
    ...withRules(instance, table, table.snapshot({}), sent, time),
    sys_created_on: time,
    sys_created_by: user.user_name ?? "",
  });
  addNotes(instance, table, row, sent);
  return row;
}

/** The last task to end closes its item, and the last item its request. One that is incomplete makes the owner so. */
function closeOwner(instance: Instance, table: Table, row: Row, user: Row): void {
  const [ownerTable, column] = OWNERS[table.name] ?? [];
  const owner = ownerTable && column && findRow(instance, ownerTable, row[column]);
  if (!owner || owner.active === "false") return;
  const siblings = table.where(column, owner.sys_id);
  if (siblings.some(({ active }) => active === "true")) return;
  const isIncomplete = siblings.some(({ state }) => state === endsOf(instance, table.name)[1]);
  const stage: Row = ownerTable === "sc_req_item" ? { stage: "complete" } : {};
  updateTask(
    instance,
    tableOf(instance, ownerTable),
    owner,
    { state: isIncomplete ? CLOSED_INCOMPLETE : CLOSED_COMPLETE, ...stage },
    user,
  );
}

/** One rejection ends what was asked for, and it is approved once nobody is left to ask. */
function settleApproval(instance: Instance, approvals: Table, { sysapproval, state }: Row, user: Row): void {
  const task = findRow(instance, "task", sysapproval);
  const waiting = approvals.where("sysapproval", sysapproval).filter((other) => other.state === "requested");
  if (!task || (state !== "rejected" && (state !== "approved" || waiting.length > 0))) return;
  for (const other of waiting) approvals.change(other, { state: "not_required" });
  const table = tableOf(instance, task.sys_class_name ?? "");
  const next: Row =
    state === "rejected"
      ? { state: CLOSED_INCOMPLETE }
      : table.columns.has("stage")
        ? { stage: "fulfillment" }
        : {};
  updateTask(instance, table, task, { approval: state, ...next }, user);
}

export function updateTask(instance: Instance, table: Table, row: Row, sent: Row, user: Row): void {
  const time = toStored(instance.now());
  table.change(row, {
    ...withRules(instance, table, table.snapshot(row), sent, time),
    sys_updated_on: time,
    sys_updated_by: user.user_name ?? "",
    sys_mod_count: String(Number(row.sys_mod_count) + 1),
  });
  addNotes(instance, table, row, sent);
  if (row.active === "false") closeOwner(instance, table, row, user);
  if (table.name === "sysapproval_approver" && sent.state) settleApproval(instance, table, row, user);
}

/** Closing or cancelling an incident ends its open tasks. Resolving it does not. */
export function endOpenTasks(instance: Instance, incidentId: string, user: Row): void {
  const table = tableOf(instance, "incident_task");
  for (const task of table.where("incident", incidentId).filter(({ active }) => active === "true"))
    updateTask(instance, table, task, { state: CLOSED_INCOMPLETE }, user);
}
