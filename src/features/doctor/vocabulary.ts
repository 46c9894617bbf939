// The only words of an instance's answers that a report may repeat. It is an allowlist because a key can be
// a name: a custom column says what a company does, and need not start with `u_`.
import { FORM_ORDER, PLUMBING, REFERENCES, TIME_FIELDS } from "../../instance/stock.ts";

const words = (text: string) => text.trim().split(/\s+/);

const PATH_WORDS = new Set(
  words(`
    api now table stats ui meta user current_user attachment on_call_rota whoisoncall
    sn_km_api knowledge articles
    incident task_sla kb_knowledge sys_user sys_user_group sys_user_grmember sys_audit sys_journal_field
    metric_instance task problem change_request incident_task sc_request sc_req_item sc_task m2m_kb_task
    task_ci task_cmdb_ci_service task_outage cmdb_ci cmdb_ci_outage cmdb_rel_ci
    spans sysapproval_approver sc_item_option_mtom question_answer sc_multi_row_question_answer question_choice
  sc_item_produced_record sys_properties sys_dictionary sys_choice sys_db_object`),
);

const ENVELOPE = "result error message detail status value display_value link";
const AGGREGATES = "stats count sum groupby_fields field";
const METADATA = `
  columns name label type internal_type max_length mandatory read_only default hint filterable choices
  rawLabel sequence reference reference_display_field element column_label inactive language`;
const COLUMNS = `
  sys_id sys_mod_count number active calendar_stc comments work_notes business_impact cause
  task sla target stage planned_end_time ref_incident element_id field_value text user_name time_zone
  ci_item cmdb_ci_service outage begin task_number parent child
  sysapproval approver request_item sc_item_option item_option_new table_sys_id question parent_id row_index`;
const CURRENT_USER = "user_sys_id user_display_name";
const KNOWLEDGE = `
  meta start end articles id title snippet score rank fields content template template_table
  display_attachments attachments embedded_content`;
const ON_CALL = `
  userId userIds memberId memberIds roster rota group escalationGroups deviceId deviceIds isDevice order
  isOverride rotationScheduleId memberScheduleId spans user_id rota_id roster_id`;

const KEYS = new Set([
  ...[ENVELOPE, AGGREGATES, METADATA, COLUMNS, CURRENT_USER, KNOWLEDGE, ON_CALL].flatMap(words),
  ...FORM_ORDER,
  ...PLUMBING,
  ...TIME_FIELDS,
  ...Object.keys(REFERENCES),
]);

export const HEADERS = [
  "x-total-count",
  "link",
  "date",
  "x-transaction-id",
  "x-ratelimit-limit",
  "retry-after",
];

export const UNLISTED = "*";

export const publicKey = (key: string) => (key.split(".").every((part) => KEYS.has(part)) ? key : UNLISTED);

export const publicPath = (path: string) =>
  path.replace(/[^/]+/g, (segment) => (PATH_WORDS.has(segment) ? segment : UNLISTED));
