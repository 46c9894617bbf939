import { employeeReads, INTERNAL_FIELDS, isEmployee, isOwn } from "./employees.ts";
import { findRow, type Viewer } from "./instance.ts";
import { queryDenied, Refusal } from "./refusal.ts";
import { HR_CASE } from "./schema/related-tables.ts";
import type { Row, Table } from "./table.ts";

const ROLE_TO_OPEN = new Map<string, string>([
  ["sys_dictionary", "personalize_dictionary"],
  ["metric_instance", "itil"],
  ...["task", "problem", "incident_task", "sc_task"].map((table) => [table, "itil"] as const),
  ["sys_choice", "personalize_dictionary"],
  ["sys_audit", "audit_viewer"],
]);

/** These answer 200 to anyone, but show their rows only to the role. */
const ROLE_TO_SEE_ROWS = new Map([
  ["sys_journal_field", "audit_viewer"],
  ["sys_properties", "admin"],
  [HR_CASE, "sn_hr_core.case_reader"],
]);

/** Rows of these tables are as visible as the incident that the field points to. */
const INCIDENT_FIELD = new Map([
  ["incident", "sys_id"],
  ["incident_task", "incident"],
  ["task_ci", "task"],
  ["task_cmdb_ci_service", "task"],
  ["task_outage", "task"],
  ["m2m_kb_task", "task"],
  ["task_sla", "task"],
  ["question_answer", "table_sys_id"],
  ["sc_item_produced_record", "task"],
  ["metric_instance", "id"],
  ["sys_attachment", "table_sys_id"],
  ["sys_audit", "documentkey"],
  ["sys_journal_field", "element_id"],
]);

function hasRole({ account }: Viewer, role: string | undefined): boolean {
  return role === undefined || account.roles.includes(role) || account.roles.includes("admin");
}

export function openTable(viewer: Viewer, name: string): Table {
  const table = viewer.instance.tables.get(name);
  if (!table || viewer.instance.behaviours.absentTables.includes(name))
    throw new Refusal(400, `Invalid table ${name}`);
  if (!viewer.instance.behaviours.closedTables.includes(name) && hasRole(viewer, ROLE_TO_OPEN.get(name))) {
    return table;
  }
  if (name === "sys_choice") throw queryDenied();
  throw new Refusal(403, "User Not Authorized", `User is unauthorized to access table: ${name}`);
}

export function canReadRow(viewer: Viewer, table: string, row: Row): boolean {
  const { instance, account } = viewer;
  const { closedTables, absentTables } = instance.behaviours;
  if (closedTables.includes(table) || absentTables.includes(table)) return false;
  // A task is guarded by the rules of its own class, whichever table it is read through.
  if (table === "task") return canReadRow(viewer, row.sys_class_name ?? "", row);
  const verdict = isEmployee(viewer) ? employeeReads(viewer, table, row) : undefined;
  if (verdict !== undefined) return verdict;
  const isOpened = table === "sys_journal_field" && instance.behaviours.journalTable === "readable";
  if (!isOpened && !hasRole(viewer, ROLE_TO_SEE_ROWS.get(table))) return false;
  const field = INCIDENT_FIELD.get(table);
  const incident = field && findRow(instance, "incident", row[field]);
  if (!incident) return true;
  if (isEmployee(viewer)) return table === "sys_attachment" && isOwn(viewer, incident);
  if (account.readableGroups && !account.readableGroups.includes(incident.assignment_group ?? ""))
    return false;
  return !instance.restricted.has(incident.sys_id ?? "") || hasRole(viewer, "admin");
}

/**
 * A query rule adds `active=true` to every query of these tables. Unlike an ACL it also lowers the count,
 * and it leaves alone the display value of a reference and a dot-walk through one.
 */
export function showsOnlyActive(viewer: Viewer, table: string): boolean {
  const isGuarded = table === "sys_user" || table === "sys_user_group";
  return isGuarded && viewer.instance.behaviours.hidesInactiveUsers && !hasRole(viewer, "admin");
}

export function canReadField(viewer: Viewer, table: string, field: string): boolean {
  if (INTERNAL_FIELDS.includes(field) && isEmployee(viewer)) return false;
  const isGuarded = table === "incident" && viewer.instance.profile.unreadableFields.includes(field);
  return !isGuarded || hasRole(viewer, "admin");
}

export function canWrite({ account }: Viewer): boolean {
  return !account.roles.includes("snc_read_only");
}
