import { type Profile, RETIRED_CLOSE_CODE } from "../profiles.ts";
import { type Column, choice, columns, references, SYSTEM_COLUMNS, strings } from "./column.ts";

export const TASK_COLUMNS: Column[] = [
  ...SYSTEM_COLUMNS,
  ...strings(40, "number, task_effective_number=Effective number"),
  ...strings(160, "short_description"),
  ...strings(4000, "description, close_notes=Resolution notes, user_input"),
  ...strings(100, "correlation_id=Correlation ID, correlation_display"),
  ...choice("integer", "state", "1=New, 2=In Progress, 3=On Hold, 6=Resolved, 7=Closed, 8=Canceled", "1"),
  ...choice("integer", "impact, urgency", "1=1 - High, 2=2 - Medium, 3=3 - Low", "3"),
  ...choice(
    "integer",
    "priority",
    "1=1 - Critical, 2=2 - High, 3=3 - Moderate, 4=4 - Low, 5=5 - Planning",
    "5",
  ),
  ...choice("integer", "escalation", "0=Normal, 1=Moderate, 2=High, 3=Overdue", "0"),
  ...choice(
    "string",
    "contact_type=Channel",
    "chat=Chat, email=Email, phone=Phone, self-service=Self-service, virtual_agent=Virtual Agent, walk-in=Walk-in",
  ),
  ...choice(
    "string",
    "approval",
    "not requested=Not Yet Requested, requested=Requested, approved=Approved, rejected=Rejected",
    "not requested",
  ),
  ...choice("string", "upon_approval", "proceed=Proceed to Next Task", "proceed"),
  ...choice("string", "upon_reject", "cancel=Cancel all future Tasks", "cancel"),
  ...references("sys_user", "opened_by, assigned_to, closed_by"),
  ...references("sys_user_group", "assignment_group"),
  ...references("cmdb_ci", "cmdb_ci=Configuration item"),
  ...references("cmdb_ci_service", "business_service=Service, service_offering"),
  ...references("core_company", "company"),
  ...references("cmn_location", "location"),
  ...references("task", "parent, universal_request"),
  ...strings(32, "contract, delivery_plan, delivery_task"),
  ...columns("glide_date_time", "opened_at=Opened, closed_at=Closed, due_date, expected_start, follow_up"),
  ...columns("glide_date_time", "work_start=Actual start, work_end=Actual end, approval_set"),
  ...columns("due_date", "sla_due=SLA due, activity_due"),
  ...columns("glide_duration", "calendar_duration=Duration, business_duration, time_worked"),
  ...columns("integer", "reassignment_count", { default: "0" }),
  ...columns("integer", "order, route_reason=Transfer reason"),
  ...columns("boolean", "active, made_sla=Made SLA", { default: "true" }),
  ...columns("boolean", "knowledge", { default: "false" }),
  ...columns("journal_input", "comments=Additional comments, work_notes", { maxLength: 4000 }),
  ...columns("journal_list", "comments_and_work_notes=Comments and Work notes", { maxLength: 4000 }),
  ...columns("journal", "approval_history", { maxLength: 4000 }),
  ...columns("glide_list", "watch_list, work_notes_list, additional_assignee_list", {
    maxLength: 4000,
    reference: "sys_user",
  }),
  ...columns("glide_list", "group_list", { maxLength: 4000, reference: "sys_user_group" }),
  ...columns("sys_class_name", "sys_class_name=Task type", { maxLength: 80 }),
  ...columns("domain_id", "sys_domain=Domain", { default: "global" }),
  ...columns("domain_path", "sys_domain_path=Domain Path", { default: "/" }),
].map((column) => ({ ...column, inheritedFrom: "task" }));

const INCIDENT_COLUMNS: Column[] = [
  ...choice(
    "integer",
    "incident_state",
    "1=New, 2=In Progress, 3=On Hold, 6=Resolved, 7=Closed, 8=Canceled",
    "1",
  ),
  ...choice(
    "integer",
    "hold_reason=On hold reason",
    "1=Awaiting Caller, 5=Awaiting Change, 3=Awaiting Problem, 4=Awaiting Vendor",
  ),
  ...choice("integer", "severity", "1=1 - High, 2=2 - Medium, 3=3 - Low", "3"),
  ...choice("integer", "notify", "1=Do Not Notify, 2=Send Email, 3=Telephone", "1"),
  ...choice(
    "string",
    "category",
    "inquiry=Inquiry / Help, software=Software, hardware=Hardware, network=Network, database=Database, password_reset=Password Reset",
    "inquiry",
  ),
  ...choice(
    "string",
    "subcategory",
    "email=Email, os=Operating System, disk=Disk, monitor=Monitor, dns=DNS, vpn=VPN, wireless=Wireless, oracle=Oracle, internal application=Internal Application",
  ),
  ...references("sys_user", "caller_id=Caller, resolved_by, reopened_by=Last reopened by"),
  ...references("incident", "parent_incident=Parent Incident"),
  ...references("change_request", "rfc=Change Request, caused_by=Caused by Change"),
  ...columns("glide_date_time", "resolved_at=Resolved, reopened_time=Last reopened at"),
  ...columns("integer", "reopen_count, child_incidents=Child Incidents", { default: "0" }),
  ...columns("integer", "calendar_stc=Resolve time, business_stc=Business resolve time"),
  ...strings(4000, "business_impact, cause=Probable cause"),
  ...strings(80, "origin_id=Origin, origin_table"),
  ...strings(100, "u_external_reference=External reference"),
];

export function incidentColumns(profile: Profile): Column[] {
  const retired = profile.name === "itil" ? [RETIRED_CLOSE_CODE] : [];
  const closeCodes = [
    ...profile.closeCodes,
    ...retired.map((value) => ({ value, label: value, retired: true })),
  ];
  return [
    ...TASK_COLUMNS,
    ...INCIDENT_COLUMNS,
    ...columns("string", "close_code=Resolution code", { choices: closeCodes }),
    ...(profile.isCustomised
      ? choice("string", "u_unidade=Unidade de negócio", "log=Logística, com=Comercial, adm=Administrativo")
      : references("problem", "problem_id=Problem")),
  ];
}
