import { ParentTable } from "../parent-table.ts";
import type { Profile } from "../profiles.ts";
import { Table } from "../table.ts";
import { type Column, choice, columns, references, SYSTEM_COLUMNS, strings } from "./column.ts";
import { inPortuguese } from "./portuguese.ts";
import { SURROUNDING_PREFIXES, SURROUNDING_TABLES } from "./related-tables.ts";
import { incidentColumns, TASK_COLUMNS } from "./task.ts";

const ACTIVE = columns("boolean", "active", { default: "true" });

/** The table of the KCS template, which extends kb_knowledge with these columns. */
export const ARTICLE_TEMPLATE = "kb_template_kcs_article";
export const ARTICLE_SECTIONS = columns(
  "html",
  "kb_issue=Issue, kb_environment=Environment, kb_cause=Cause, kb_resolution=Resolution",
  { maxLength: 65_000 },
);

const CONFIGURATION_ITEM = [
  strings(255, "name, short_description=Description, ip_address=IP Address, fqdn, asset_tag, serial_number"),
  columns("sys_class_name", "sys_class_name=Class"),
  choice("integer", "operational_status", "1=Operational, 2=Non-Operational, 6=Retired", "1"),
  choice("integer", "install_status=Status", "1=Installed, 7=Retired", "1"),
  references("sys_user_group", "support_group"),
  references("sys_user", "owned_by"),
  references("cmn_location", "location"),
];

const SUPPORTING_TABLES: Record<string, Column[][]> = {
  task: [TASK_COLUMNS],
  problem: [
    TASK_COLUMNS,
    choice("integer", "state", "101=New, 103=Root Cause Analysis, 106=Resolved, 107=Closed", "101"),
    columns("boolean", "known_error", { default: "false" }),
    columns("html", "workaround, cause_notes, fix_notes", { maxLength: 4000 }),
  ],
  change_request: [
    TASK_COLUMNS,
    choice("integer", "state", "-5=New, -2=Scheduled, -1=Implement, 0=Review, 3=Closed, 4=Canceled", "-5"),
    choice("string", "type", "standard=Standard, normal=Normal, emergency=Emergency", "normal"),
    choice("integer", "risk", "2=High, 3=Moderate, 4=Low", "3"),
    choice("string", "close_code", "successful=Successful, unsuccessful=Unsuccessful"),
    columns("glide_date_time", "start_date=Planned start date, end_date=Planned end date"),
  ],
  sys_user: [
    strings(151, "name, user_name=User ID, first_name, last_name, email, title, phone, mobile_phone"),
    strings(40, "time_zone, employee_number, preferred_language=Language, date_format, time_format"),
    ACTIVE,
    columns("boolean", "vip=VIP, locked_out", { default: "false" }),
    references("cmn_department", "department"),
    references("cmn_location", "location"),
    references("core_company", "company"),
    references("sys_user", "manager"),
  ],
  sys_user_group: [
    strings(255, "name, description, email=Group email"),
    ACTIVE,
    references("sys_user", "manager"),
    references("sys_user_group", "parent"),
  ],
  sys_user_grmember: [references("sys_user", "user"), references("sys_user_group", "group")],
  cmdb_ci: CONFIGURATION_ITEM,
  cmdb_ci_service: CONFIGURATION_ITEM,
  cmn_location: [strings(100, "name, city, country"), references("cmn_location", "parent")],
  cmn_department: [strings(100, "name")],
  core_company: [strings(80, "name")],
  contract_sla: [
    strings(100, "name, collection=Table"),
    choice("string", "type", "SLA, OLA", "SLA"),
    choice("string", "target", "response=Response, resolution=Resolution"),
    columns("glide_duration", "duration"),
    ACTIVE,
  ],
  task_sla: [
    references("task", "task"),
    references("contract_sla", "sla=SLA definition"),
    choice(
      "string",
      "stage",
      "in_progress=In progress, paused=Paused, completed=Completed, cancelled=Cancelled",
    ),
    ACTIVE,
    columns("boolean", "has_breached", { default: "false" }),
    columns("glide_date_time", "start_time, end_time=Stop time, planned_end_time=Breach time, pause_time"),
    columns("decimal", "percentage=Actual elapsed percentage, business_percentage"),
    columns("glide_duration", "time_left, business_time_left, duration, business_duration"),
  ],
  kb_knowledge: [
    strings(160, "number, short_description"),
    columns("html", "text=Article body", { maxLength: 65_000 }),
    choice("string", "workflow_state=Workflow", "draft=Draft, published=Published, retired=Retired", "draft"),
    ACTIVE,
    references("sys_user", "author"),
    columns("glide_date", "published"),
    columns("glide_date", "valid_to", { default: "2100-01-01" }),
  ],
  sys_attachment: [
    strings(100, "file_name, content_type, table_name, table_sys_id, hash"),
    columns("integer", "size_bytes, size_compressed, image_width, image_height"),
    columns("boolean", "compressed", { default: "false" }),
    columns("string", "state", { default: "available" }),
  ],
  sys_journal_field: [strings(80, "name, element, element_id"), strings(4000, "value")],
  sys_audit: [
    strings(80, "documentkey, tablename, fieldname, user"),
    strings(4000, "oldvalue, newvalue"),
    columns("integer", "record_checkpoint"),
  ],
  sys_dictionary: [
    strings(80, "name, element, column_label, internal_type, reference, default_value"),
    columns("integer", "max_length, choice"),
    columns("boolean", "mandatory, read_only", { default: "false" }),
    ACTIVE,
  ],
  sys_choice: [
    strings(100, "name, element, value, label, language, dependent_value"),
    columns("integer", "sequence"),
    columns("boolean", "inactive", { default: "false" }),
  ],
  sys_properties: [strings(100, "name"), strings(4000, "value")],
};

export function createTables(profile: Profile): Map<string, Table> {
  const numberPrefixes: Record<string, string> = {
    incident: profile.numberPrefix,
    problem: "PRB",
    change_request: "CHG",
    kb_knowledge: "KB",
    ...SURROUNDING_PREFIXES,
  };
  const task = new ParentTable("task");
  const tables = new Map<string, Table>();
  for (const [name, groups] of Object.entries({
    incident: [incidentColumns(profile)],
    ...SUPPORTING_TABLES,
    ...SURROUNDING_TABLES,
  })) {
    const table = name === task.name ? task : new Table(name, numberPrefixes[name]);
    if (table !== task && groups.flat().some(({ inheritedFrom }) => inheritedFrom === task.name))
      task.extensions.push(table);
    for (const column of [...SYSTEM_COLUMNS, ...groups.flat()]) {
      const local = profile.isCustomised ? inPortuguese(name, column) : column;
      table.addColumn(local.name === "sys_class_name" ? { ...local, default: name } : local);
    }
    tables.set(name, table);
  }
  return tables;
}
