// An account with no role: it has its own tickets, and few of their fields.
import { findRow, type Viewer } from "./instance.ts";
import { STATES } from "./profiles.ts";
import { writeDenied } from "./refusal.ts";
import type { Row } from "./table.ts";

const OWN_TABLES = ["incident", "sc_req_item", "sc_request"];
export const INTERNAL_FIELDS = ["work_notes", "comments_and_work_notes", "work_notes_list"];
const ALWAYS_WRITABLE = ["short_description", "watch_list", "comments"];
const WRITABLE_WHEN_NEW = [...ALWAYS_WRITABLE, "description", "caller_id", "urgency"];
const RESOLUTION = ["state", "close_code", "close_notes"];

export const isEmployee = ({ account }: Viewer) =>
  !account.roles.includes("itil") && !account.roles.includes("admin");

const hasRaised = ({ account }: Viewer, task: Row) =>
  [task.caller_id, task.requested_for, task.opened_by].includes(account.credentials.sysId);

export const isOwn = (viewer: Viewer, task: Row) =>
  hasRaised(viewer, task) || (task.watch_list ?? "").split(",").includes(viewer.account.credentials.sysId);

/** Undefined for a table that has no rule of its own for employees. */
export function employeeReads(viewer: Viewer, table: string, row: Row): boolean | undefined {
  const { behaviours } = viewer.instance;
  if (OWN_TABLES.includes(table)) return isOwn(viewer, row);
  if (table === "cmdb_ci_outage") return behaviours.employeeReadsOutages;
  if (table !== "sysapproval_approver") return undefined;
  const task = findRow(viewer.instance, "task", row.sysapproval);
  return behaviours.employeeReadsApprovals && task !== undefined && isOwn(viewer, task);
}

const only = (sent: Row, names: string[]): Row =>
  Object.fromEntries(Object.entries(sent).filter(([name]) => names.includes(name)));

export function employeeInsert({ instance }: Viewer, table: string, sent: Row): Row {
  if (table !== "incident" || !instance.behaviours.employeeCreates) throw writeDenied("Insert");
  return only(sent, WRITABLE_WHEN_NEW);
}

/** The part of an update that takes effect. */
export function employeeUpdate(viewer: Viewer, task: Row, sent: Row): Row {
  const { employeeResolves, employeeReopens, employeeUrgency } = viewer.instance.behaviours;
  if (!("caller_id" in task) || !hasRaised(viewer, task)) return only(sent, ALWAYS_WRITABLE);
  const reopens = task.state === STATES.resolved && sent.state === STATES.inProgress;
  const asked = [
    { isAsked: sent.state === STATES.resolved, rule: employeeResolves, fields: RESOLUTION },
    { isAsked: reopens, rule: employeeReopens, fields: ["state"] },
    { isAsked: "urgency" in sent, rule: employeeUrgency, fields: ["urgency"] },
  ].filter(({ isAsked }) => isAsked);
  if (asked.some(({ rule }) => rule === "refused")) throw writeDenied("Update");
  const allowed = asked.flatMap(({ rule, fields }) => (rule === "allowed" ? fields : []));
  return only(sent, [...ALWAYS_WRITABLE, ...allowed]);
}
