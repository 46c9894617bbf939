// The values that describe the records around an incident. Times are as stored: UTC.

/** One unbroken stretch with one value. An empty label is nobody, or no group. */
export interface Stretch {
  label: string;
  start: string;
  seconds: number;
}

export interface TimeSpent {
  /** Longest first. With `unrecorded_seconds`, they add up to the whole. */
  totals: { label: string; seconds: number; visits: number }[];
  /** Oldest first. */
  stretches: Stretch[];
  /** Time that no row covers: the field was empty, or was not being measured. */
  unrecorded_seconds: number;
}

export const TIMED_FIELDS = ["state", "assignment_group", "assigned_to"] as const;
export type TimedField = (typeof TIMED_FIELDS)[number];

/** Clock time from the opening. A field is null where nothing is known of it, and absent where it is hidden. */
export interface TimeInState extends Partial<Record<TimedField, TimeSpent | null>> {
  from: string;
  to: string;
  until: "resolved" | "closed" | "now";
  seconds: number;
}

export interface TaskBrief {
  number: string;
  short_description?: string;
  state?: string;
  /** Absent where `active` is hidden. */
  open?: boolean;
  /** Of a requested item. */
  stage?: string;
  assignment_group?: string;
  assigned_to?: string;
}

export interface Outage {
  /** Left out where it is the CI that was asked about. */
  ci?: string;
  type: string;
  begin: string;
  /** Empty while nobody has entered an end, and absent where it cannot be read. */
  end?: string;
  short_description?: string;
  /** The number of the task that it was raised from. */
  task?: string;
}

/** A part is null where it could not be read. */
export interface Impact {
  cis: string[] | null;
  services: string[] | null;
  outages: Outage[] | null;
  /** Empty if it was never proposed. Null where the instance has no such field, or withholds it. */
  major_incident_state: string | null;
}

export interface Dependency {
  name: string;
  /** 1 for a direct neighbour, and 2 for a neighbour of `via`. */
  level: number;
  via?: string;
  /** As the instance names it, such as `Runs on::Runs`. */
  relation: string;
}

export interface QueueTask {
  kind: string;
  short_description?: string;
  state?: string;
  assigned_to?: string;
  opened_by?: string;
  sla_breach_time?: string;
}

export interface OtherTasks {
  /** Null where they could not be read. */
  total: number | null;
  at_least?: true;
  by_table: Record<string, number>;
  /** The numbers of the first few. */
  top: string[];
  /** Those few, by number. */
  tasks: Record<string, QueueTask>;
  /** The arguments with which list_tasks gives them all. */
  list?: Record<string, string | string[] | undefined>;
}

/** One answer on the catalog form or record producer that a task came from. */
export interface FormAnswer {
  question: string;
  /** Null where the answer, or the type that says whether it is a secret, cannot be read. */
  answer: string | null;
  /** No name or label could be read for the answer, so it is the stored value. */
  as_stored?: true;
  /** The answer is a time, in UTC. */
  is_time?: true;
  /** For a multi-row set: its title, and the row, from 1. */
  set?: string;
  row?: number;
}

export interface Approval {
  approver: string;
  /** As stored, such as `requested`. */
  state: string;
  state_label: string;
  /** Set where it approves the item or request that the task belongs to: that record's number. */
  of?: string;
}

/** Where a requester's ticket stands. Its texts are the instance's labels. */
export interface Standing {
  /** The ticket's table. */
  kind: string;
  /** `fixed` can still be reopened. `approval` and `caller` say what it waits for. */
  phase: "finished" | "fixed" | "approval" | "caller" | "open";
  state: string;
  stage?: string;
  /** Why it is on hold, if not for the caller. */
  reason?: string;
  approvers?: string[];
  /** Its assignee and group. Absent where they cannot be read. */
  holders?: string[];
}

export interface Shift {
  group: string;
  start: string;
  /** Absent where the shift runs past the days that were read. */
  end?: string;
}
