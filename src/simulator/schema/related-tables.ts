// The tables around an incident. They are described after the incidents are seeded, as each dictionary row draws an id.

import { type Column, choice, columns, references, strings } from "./column.ts";
import { FORM_TABLES } from "./form-tables.ts";
import { TASK_COLUMNS } from "./task.ts";

export const HR_CASE = "sn_hr_core_case";

const TASK_STATE = choice(
  "integer",
  "state",
  "-5=Pending, 1=Open, 2=Work in Progress, 3=Closed Complete, 4=Closed Incomplete, 7=Closed Skipped",
  "1",
);
const REQUESTED_FOR = references("sys_user", "requested_for");

export const SURROUNDING_TABLES: Record<string, Column[][]> = {
  incident_task: [TASK_COLUMNS, TASK_STATE, references("incident", "incident")],
  sc_request: [TASK_COLUMNS, TASK_STATE, REQUESTED_FOR],
  sc_req_item: [
    TASK_COLUMNS,
    TASK_STATE,
    REQUESTED_FOR,
    references("sc_request", "request"),
    references("sc_cat_item", "cat_item=Item"),
    choice(
      "string",
      "stage",
      "waiting_for_approval=Waiting for Approval, fulfillment=Fulfillment, complete=Completed",
    ),
    columns("integer", "quantity", { default: "1" }),
  ],
  sc_task: [
    TASK_COLUMNS,
    TASK_STATE,
    references("sc_req_item", "request_item"),
    references("sc_request", "request"),
  ],
  sc_cat_item: [strings(100, "name")],
  ...FORM_TABLES,
  sysapproval_approver: [
    references("sys_user", "approver"),
    references("task", "sysapproval=Approval for"),
    choice(
      "string",
      "state",
      "requested=Requested, approved=Approved, rejected=Rejected, not_required=No Longer Required",
      "requested",
    ),
    columns("journal_input", "comments", { maxLength: 4000 }),
  ],
  [HR_CASE]: [TASK_COLUMNS, TASK_STATE, references("sys_user", "subject_person")],
  task_ci: [references("task", "task"), references("cmdb_ci", "ci_item=Configuration Item")],
  task_cmdb_ci_service: [
    references("task", "task"),
    references("cmdb_ci_service", "cmdb_ci_service=Service"),
  ],
  cmdb_ci_outage: [
    strings(160, "number, short_description"),
    references("cmdb_ci", "cmdb_ci=Configuration item"),
    references("task", "task_number"),
    choice("string", "type", "outage=Outage, degradation=Degradation, planned=Planned Outage"),
    columns("glide_date_time", "begin, end"),
  ],
  task_outage: [references("task", "task"), references("cmdb_ci_outage", "outage")],
  cmdb_rel_type: [strings(100, "name, parent_descriptor, child_descriptor")],
  cmdb_rel_ci: [references("cmdb_ci", "parent, child"), references("cmdb_rel_type", "type")],
  m2m_kb_task: [references("task", "task"), references("kb_knowledge", "kb_knowledge=Knowledge")],
  metric_definition: [strings(100, "name, table, field"), columns("boolean", "active", { default: "true" })],
  metric_instance: [
    references("metric_definition", "definition"),
    strings(100, "table, field, field_value, value"),
    columns("document_id", "id=ID", { maxLength: 32 }),
    columns("glide_date_time", "start, end"),
    columns("glide_duration", "duration"),
    columns("boolean", "calculation_complete", { default: "false" }),
  ],
};

/** Columns by which the other tables point into these. */
export const SURROUNDING_COLUMNS: Record<string, Column[]> = {
  problem: references("task", "first_reported_by_task=First reported by"),
  cmdb_ci: references("sys_user", "assigned_to"),
};

export const SURROUNDING_PREFIXES = {
  incident_task: "TASK",
  sc_request: "REQ",
  sc_req_item: "RITM",
  sc_task: "SCTASK",
  cmdb_ci_outage: "OUT",
  [HR_CASE]: "HRC",
};
