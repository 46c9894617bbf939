// The values and columns of a stock instance. Metadata wins wherever the instance gives it.

export const STATE = { new: "1", inProgress: "2", onHold: "3", resolved: "6", closed: "7", canceled: "8" };
export const AWAITING_CALLER = "1";
export const CRITICAL_PRIORITIES = ["1", "2"];

/** The values of impact and of urgency. */
export const LEVELS = ["1", "2", "3"];

/** The defaults that the rules for a new incident start from. */
export const NEW_INCIDENT = { state: STATE.new, impact: "3", urgency: "3" };

/** The short names that filters use for columns, and that a model will try everywhere else. */
export const COLUMN_ALIASES = new Map([
  ["caller", "caller_id"],
  ["group", "assignment_group"],
  ["ci", "cmdb_ci"],
  ["problem", "problem_id"],
  ["change", "rfc"],
]);

export const JOURNALS = ["comments", "work_notes"] as const;
export type JournalField = (typeof JOURNALS)[number];
export const MERGED_JOURNAL = "comments_and_work_notes";

/** Fields that give away another one, and so are hidden along with it. */
export const MIRRORS: Record<string, string[]> = {
  comments: [MERGED_JOURNAL],
  work_notes: [MERGED_JOURNAL],
  state: ["incident_state"],
  incident_state: ["state"],
  resolved_at: ["calendar_stc", "business_stc", "calendar_duration", "business_duration"],
};

export const REFERENCES: Record<string, string> = {
  caller_id: "sys_user",
  requested_for: "sys_user",
  opened_by: "sys_user",
  assigned_to: "sys_user",
  resolved_by: "sys_user",
  closed_by: "sys_user",
  reopened_by: "sys_user",
  assignment_group: "sys_user_group",
  cmdb_ci: "cmdb_ci",
  business_service: "cmdb_ci_service",
  company: "core_company",
  location: "cmn_location",
  parent: "task",
  universal_request: "task",
  parent_incident: "incident",
  problem_id: "problem",
  rfc: "change_request",
  caused_by: "change_request",
};

/** People, CIs, articles, system tables and link tables and approvals. Any other table may extend `task`. */
export const isSupportingTable = (table: string) =>
  /^(sys|sysapproval|cmdb|cmn|core|kb|metric|task|m2m|contract)_/.test(table);

export const HTML_FIELDS = ["problem.workaround", "problem.cause_notes", "problem.fix_notes"];

export const USER_LISTS = ["watch_list", "work_notes_list", "additional_assignee_list"];

export const CHOICE_FIELDS = [
  "state",
  "priority",
  "impact",
  "urgency",
  "hold_reason",
  "category",
  "subcategory",
  "contact_type",
  "close_code",
];
export const NUMBER_FIELDS = [
  "state",
  "incident_state",
  "priority",
  "impact",
  "urgency",
  "hold_reason",
  "reopen_count",
  "reassignment_count",
  "sys_mod_count",
];
export const BOOLEAN_FIELDS = ["active", "made_sla", "knowledge"];
export const TIME_FIELDS = [
  "opened_at",
  "resolved_at",
  "closed_at",
  "due_date",
  "sys_created_on",
  "sys_updated_on",
];
export const DURATION_FIELDS = ["calendar_duration", "business_duration", "time_worked"];

/** Its choices depend on another field, so a list of them may be partial. */
export const DEPENDENT_CHOICE_FIELDS = ["subcategory"];

export const DATE_FIELDS = {
  opened: "opened_at",
  updated: "sys_updated_on",
  resolved: "resolved_at",
  closed: "closed_at",
};

/** Left over from the legacy SLA engine: they hold a value that nothing maintains. */
export const DEAD_FIELDS: Record<string, string> = {
  made_sla: "use the `sla` filter, or count_incidents with the metric sla_met",
  sla_due: "use the `sla` or `sla_within` filter",
};

export const FORM_ORDER = [
  "short_description",
  "state",
  "hold_reason",
  "priority",
  "impact",
  "urgency",
  "caller_id",
  "assignment_group",
  "assigned_to",
  "category",
  "subcategory",
  "business_service",
  "cmdb_ci",
  "opened_at",
  "opened_by",
  "sys_updated_on",
  "sys_updated_by",
  "resolved_at",
  "resolved_by",
  "closed_at",
  "closed_by",
  "close_code",
  "close_notes",
];

/** Columns that are not on the form. */
export const PLUMBING = new Set([
  "active",
  "activity_due",
  "approval",
  "approval_history",
  "approval_set",
  "business_duration",
  "business_stc",
  "calendar_duration",
  "calendar_stc",
  "delivery_plan",
  "delivery_task",
  "escalation",
  "incident_state",
  "knowledge",
  "made_sla",
  "notify",
  "order",
  "origin_id",
  "origin_table",
  "route_reason",
  "severity",
  "sla_due",
  "sys_class_name",
  "sys_created_by",
  "sys_created_on",
  "sys_domain",
  "sys_domain_path",
  "sys_id",
  "sys_tags",
  "task_effective_number",
  "upon_approval",
  "upon_reject",
  "user_input",
]);

export const COUNTERS = ["child_incidents", "reassignment_count", "reopen_count"];

/** What a caller sees of their own incident. */
export const CUSTOMER_FIELDS = [
  "sys_id",
  "number",
  "short_description",
  "description",
  "state",
  "urgency",
  "caller_id",
  "opened_at",
  "sys_updated_on",
  "resolved_at",
  "closed_at",
];

/** Writing these neither shows to the caller nor notifies them. Any other field may. */
export const INTERNAL_FIELDS = new Set([
  "work_notes",
  "work_notes_list",
  "assigned_to",
  "assignment_group",
  "additional_assignee_list",
  "category",
  "subcategory",
  "cmdb_ci",
  "business_service",
  "service_offering",
  "impact",
  "problem_id",
  "rfc",
  "caused_by",
  "correlation_id",
  "correlation_display",
]);

/** Writing these on a parent also changes its children. */
export const CASCADING_FIELDS = ["state", "incident_state", "hold_reason", "parent_incident", ...JOURNALS];

/** The list view's "is (dynamic) One of My Groups". */
export const MY_GROUPS_FILTER = "d6435e965f510100a9ad2572f2b47744";

/** No column: the list view sorts a text search by this, for its best matches first. */
export const RELEVANCE_SORT = "zztextsearchyy";

export const SLA_STAGE = {
  running: "in_progress",
  paused: "paused",
  completed: "completed",
  cancelled: "cancelled",
  /** With `com.snc.sla.compatibility.breach`, an SLA ends in one of these two and is never completed. */
  achieved: "achieved",
  breached: "breached",
};

/** The columns of an incident that it has from `task`, and shares with every other kind of task. */
export const TASK_COLUMNS = new Set(
  `active additional_assignee_list assigned_to assignment_group business_service closed_at closed_by close_notes
  cmdb_ci company contact_type correlation_display correlation_id description due_date escalation impact location
  made_sla number opened_at opened_by parent priority reassignment_count service_offering short_description state
  sys_class_name sys_created_by sys_created_on sys_id sys_mod_count sys_updated_by sys_updated_on urgency
  watch_list work_notes_list`.split(/\s+/),
);

export const isJournalField = (field: string): field is JournalField =>
  (JOURNALS as readonly string[]).includes(field);
