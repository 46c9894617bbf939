import type { Failure } from "../core/failure.ts";
import type { Brief, FieldChange } from "../core/results.ts";
import type { Row } from "../servicenow/row.ts";
import type { Audience } from "../tables/audience.ts";

/** The incidents that a write reaches beyond its own. */
export interface Reach {
  children: Brief[];
  /** How many more cannot be named. Null if that is unknown, or hidden by the policy. */
  unnamed: number | null;
}

export const NO_REACH: Reach = { children: [], unnamed: 0 };

/** All that is known of a write before it is sent. A dry run prints it, an approval shows it, `commit` sends it. */
export interface PreparedWrite {
  /** The question that heads its approval, such as `Change INC0010001?`. */
  title: string;
  record: { sys_id: string; number?: string };
  /** The table in which it makes a record, if it does. */
  creates?: string;
  /** The columns that are set. */
  fields: string[];
  /** What is asked for, then what a stock instance adds by itself. */
  changes: FieldChange[];
  /** Why it changes fields that the call does not name. */
  reasons?: string[];
  reach: Reach;
  audience: Audience;
  /** The sys_ids of the callers who are sent a comment or word of a resolution. */
  toldCallers?: string[];
  /** Why we would not send it. */
  blockers: Failure[];
  /** Why a stock instance would refuse it. Instances differ, so it is sent all the same. */
  likelyRefusals: Failure[];
  /** Sends once, and finds out what was stored. Only `commit` calls it. */
  send(): Promise<Sent>;
}

export interface Sent {
  row: Row;
  changes: FieldChange[];
  outcome: "stored" | "partly_stored" | "ignored" | "replayed";
  /** Set where the instance chose the record's ids. */
  record?: PreparedWrite["record"];
  transactionId?: string;
  /** The record is known to be exactly as it was. */
  isUntouched?: boolean;
}

/** What a dry run adds to the prepared writes. */
export interface Outlook {
  blockers: Failure[];
  needsApproval: boolean;
}

export type WriteResult =
  | { status: "previewed"; write: PreparedWrite; row: Row; changes: FieldChange[]; outlook: Outlook }
  | { status: "written"; write: PreparedWrite; row: Row; changes: FieldChange[] }
  | { status: "replayed"; write?: undefined; row: Row; changes?: FieldChange[] };
