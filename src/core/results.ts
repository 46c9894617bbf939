// The values that tools return. Text and views are both drawn from these. Times are as stored: UTC.

import type {
  Approval,
  FormAnswer,
  Impact,
  OtherTasks,
  Standing,
  TaskBrief,
  TimeInState,
} from "./task-results.ts";

export type * from "./task-results.ts";
export type * from "./view-results.ts";

export type Values = Record<string, string>;

/** Field, then stored value, then label. */
export type LabelMap = Record<string, Record<string, string>>;

export interface TimeZones {
  stored: "UTC";
  user: string;
}

export interface TimeWindow {
  field?: string;
  /** ISO times in the user's zone; `to` is exclusive. */
  from?: string;
  to?: string;
}

export interface Selected {
  query: string;
  url: string;
  /** The filters as they were understood. */
  filters?: string[];
  window?: TimeWindow;
  time_zone: TimeZones;
  warnings: string[];
}

/** The columns that are worked out here. One that cannot be read is absent. */
export interface ListColumns {
  /** The most pressing first. */
  sla?: Sla[];
  last_note?: JournalEntry | null;
  /** Newest first. */
  new_notes?: JournalEntry[];
}

/** A requester's list says where each ticket stands. */
export type ListedIncident = Values & ListColumns & { standing?: Standing };

export interface IncidentList extends Selected {
  records: ListedIncident[];
  limit: number;
  offset: number;
  total: number | null;
  next_offset: number | null;
  next_cursor: string | null;
  labels: LabelMap;
  /** The time that `new_notes` covers. */
  notes_window?: TimeWindow;
}

/** The stored fields, with the class and its labels: one stored value means different things by class. */
export type ListedTask = { kind: string; sla?: Sla[]; _labels: Values } & Record<string, unknown>;

/** It has no `query` or `url` where each class's table was read by itself. */
export interface TaskList extends Omit<Selected, "query" | "url">, Partial<Pick<Selected, "query" | "url">> {
  records: ListedTask[];
  total: number | null;
  next_cursor: string | null;
  group_by?: string[];
  /** The largest first. */
  groups?: { values: Values; labels: Values; count: number }[];
}

export interface JournalEntry {
  field: string;
  /** Null, with `time`, for text that could not be split into entries. */
  author: string | null;
  time: string | null;
  text: string;
}

export interface JournalInfo {
  total: number;
  /** Verified where entries come from the journal table. In display text, a header can be imitated. */
  authors: "verified" | "unverified";
  /** Pass as `until` to get the older entries. */
  older_until?: string;
  window?: TimeWindow;
}

export interface Sla {
  name: string;
  stage: string;
  breached: boolean;
  started: string;
  breach_time: string;
  /** Clock time to the breach, negative after it; null unless the SLA is running. */
  seconds_left: number | null;
  /** For a finished SLA: the time that counted against it, which leaves out pauses and hours off its schedule. */
  seconds_taken?: number;
}

export interface Brief {
  number: string;
  short_description?: string;
  state?: string;
}

export interface RelatedRecords {
  parent?: Brief;
  children?: Brief[];
  children_total?: number;
  problem?: Brief;
  change?: Brief;
  caused_by?: Brief;
}

export interface CiChange extends Brief {
  start: string;
  end: string;
}

export interface HistoryEntry {
  time: string;
  user: string;
  field: string;
  from: string;
  to: string;
}

export interface Attachment {
  sys_id: string;
  file_name: string;
  content_type: string;
  size_bytes: number;
  created_on: string;
  created_by: string;
  /** Set where the instance's virus scan has blocked the file. */
  quarantined?: true;
}

/** A result's `_image` is sent as content of its own, and not in the structured form. */
export interface Image {
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface FieldChange {
  field: string;
  status: "applied" | "unchanged" | "ignored" | "overridden" | "planned";
  from: string;
  to: string;
  from_label?: string;
  to_label?: string;
  /** What was asked for, where something else is stored. */
  requested?: string;
  /** The instance made this change by itself. */
  automatic?: true;
}

/** What a dry run adds to a result. */
export interface Preview {
  _dry_run?: true;
  /** Why the real call would be refused. */
  _blockers?: { code: string; message: string }[];
  _needs_approval?: true;
}

export interface IncidentExtras extends Preview {
  _url?: string;
  _labels: Record<string, string>;
  _time_zone: TimeZones;
  _warnings: string[];
  _journal?: JournalEntry[];
  _journal_info?: JournalInfo;
  _slas?: Sla[];
  _related?: RelatedRecords;
  _ci_changes?: CiChange[];
  _history?: HistoryEntry[];
  _attachments?: Attachment[];
  _time_in_state?: TimeInState;
  _tasks?: TaskBrief[];
  _impact?: Impact;
  /** From get_task: the record that the task belongs to. */
  _parent?: TaskBrief;
  _answers?: FormAnswer[];
  _approvals?: Approval[];
  /** A new incident has neither a group nor an assignee. `suggested_group` is given only with confidence. */
  _unrouted?: { suggested_group?: string };
  /** Parts that were asked for and could not be read. */
  _unreadable?: string[];
  _changes?: FieldChange[];
  _replayed?: true;
  /** The incident that a repeated create gives is no longer open. */
  _ended?: true;
  /** For a requester: where the ticket stands, in plain words, and who has yet to approve it. */
  _status?: string;
  _standing?: Standing;
  _pending_approvers?: string[];
  /** For a requester: `commented` where the instance kept their words and not the change that they asked for. */
  _outcome?: "changed" | "commented";
  /** Who sees a write. */
  _audience?: string;
  /** The active descendants that a write also reaches. */
  _children?: Brief[];
  _similar?: Brief[];
}

/** The stored fields, with ours beside them. */
export type Incident = IncidentExtras & Record<string, unknown>;

/** One incident of a batch. */
export interface BatchEntry {
  number: string;
  changes?: FieldChange[];
  /** The active descendants that follow it. */
  children?: Brief[];
  audience?: string;
  error?: string;
  warnings?: string[];
  understood?: string[];
}

export interface BulkResult extends BatchEntry {
  status: "updated" | "unchanged" | "partly_updated" | "already_done" | "planned" | "failed" | "unknown";
}

export interface BulkRun extends Preview {
  results: BulkResult[];
  /** How many different callers are sent a comment or word of a resolution. */
  callers_told: number;
  warnings: string[];
}

export interface LinkResult extends BatchEntry {
  status: "linked" | "already_linked" | "planned" | "failed" | "unknown";
}

export interface LinkRun extends Preview {
  field: string;
  target: string;
  results: LinkResult[];
  warnings: string[];
}

export interface FollowUp extends Preview {
  kind: "problem" | "incident_task";
  /** Absent in a dry run of a record that does not exist yet. */
  number?: string;
  sys_id?: string;
  url?: string;
  changes: FieldChange[];
  /** For a problem: each incident's link to it. */
  results?: LinkResult[];
  _replayed?: true;
  warnings: string[];
}

export interface Metric {
  /** Null where the denominator is zero. */
  value: number | null;
  denominator: number;
}

export interface CountGroup {
  /** The first day of its day, week or month, in the user's zone. Absent where only the period before has the days. */
  bucket?: string;
  /** Set where the period covers only a part of the bucket. */
  window?: TimeWindow;
  values: Values;
  labels: Values;
  count: number;
  metrics?: Record<string, Metric>;
  /** It holds all the groups past `top`. */
  others?: true;
  /** The same group, or the bucket in the same position, in the period before, if that has one. */
  previous?: { window?: TimeWindow; count: number; metrics?: Record<string, Metric> };
}

export interface IncidentCount extends Selected {
  total: number;
  groups: CountGroup[];
  group_by: string[];
  bucket?: string;
  /** Every bucket, including those with no group in them. */
  buckets?: string[];
  metrics?: Record<string, Metric & { unit: "seconds" | "share" | "count"; definition: string }>;
  previous?: { window?: TimeWindow; total: number; metrics?: Record<string, Metric> };
  /** This period less the one before, for `total` and each metric. Null where either has no data. */
  change?: Record<string, number | null>;
  /** By sys_id, for people among the groups who share a name. */
  user_names?: Record<string, string>;
  /** Whether every figure includes the incidents that the account cannot open, or none does. */
  basis: "all" | "readable";
  /** How many more incidents match, and are left out as the account cannot open them. */
  hidden?: number;
  /** How to read the figures. */
  reading?: Partial<Record<Reading, string>>;
}

export type Reading =
  | "readable_only"
  | "includes_hidden"
  | "by_holder"
  | "state_now"
  | "finished_ages"
  | "partial_bucket"
  | "skewed_mean";

export interface QueueIncident {
  short_description?: string;
  priority?: string;
  assigned_to?: string;
  sla_breach_time?: string;
  last_note?: JournalEntry;
}

export interface QueueSection {
  name: string;
  title: string;
  /** Null where it could not be read. */
  total: number | null;
  /** More may exist than `total`. */
  at_least?: true;
  /** At least this many of them are hidden by access rules. */
  hidden?: number;
  top: string[];
  /** The arguments with which list_incidents gives all of it. */
  list?: Record<string, string | string[] | undefined>;
}

export interface QueueSummary extends Omit<Selected, "query"> {
  open: number;
  /** As in a count. A total that is `at_least` leaves out hidden incidents on either basis. */
  basis: IncidentCount["basis"];
  sections: QueueSection[];
  /** By number. */
  incidents: Record<string, QueueIncident>;
  /** The open tasks that are no incidents. */
  other_tasks?: OtherTasks;
  /** In one's own summary: the tasks that wait for one's approval. */
  approvals?: OtherTasks;
}
