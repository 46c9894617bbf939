// The values that pass along the write path. docs/architecture.md traces one write through them.

import type { Failure } from "../core/failure.ts";
import type { FieldChange } from "../core/results.ts";
import type { Warnings } from "../core/warnings.ts";
import type { Risks } from "../policy/leaks.ts";
import type { Row } from "../servicenow/row.ts";
import type { Effects, Forecast, Table } from "../tables/table.ts";

/** One create, update or upload that a call asks for. `run` takes a list of these. */
export interface Write {
  /** Writes with the same lock key are sent one at a time, across all processes that share the store. */
  lockKey: string;
  /** The number of the record that it concerns, for messages. A new record has none. */
  number?: string;
  /** The writes of the same call that must be stored first. It is held back if one of them is not. */
  after?: Write[];
  /** Works out what would be sent. It changes nothing. */
  prepare(): Promise<Prepared>;
  /** Called under the lock, just before sending. Gives `first` itself if that still stands. */
  recheck(first: Prepared | Failure, since: SincePrepared): Promise<Prepared>;
}

/** What has happened between preparing a write and locking it. */
export interface SincePrepared {
  /** It has waited for the lock, or for other writes of its call. */
  hasWaited: boolean;
  /** Other writes of its call were sent meanwhile. */
  isLate: boolean;
  /** The results of the writes in `after`. */
  earlier: WriteResult[];
}

/** All that is known of a write before it is sent. A dry run prints it, an approval shows it, `commit` sends it. */
export interface PreparedWrite extends Effects {
  /** The question that heads its approval, such as `Change INC0010001?`. */
  title: string;
  table: Table;
  record: { sys_id: string; number?: string };
  /** The record as it was read. Blank for a new one. */
  before: Row;
  /** The columns that are set. */
  fields: string[];
  /** Why it changes fields that the call does not name. */
  reasons?: string[];
  warnings: Warnings;
  /** Sends once, and finds out what was stored. Only `commit` calls it. */
  send(): Promise<Sent>;
  /** Warns of what did not take, and throws if nothing did. */
  report?(sent: Sent): Promise<void>;
  replay?: undefined;
}

/** A write that an earlier call has already stored, so that nothing is sent. */
export interface Replay {
  replay: { row: Row; changes?: FieldChange[] };
  warnings: Warnings;
  /** Notes in the ledger that this call has reported it. A dry run does not. */
  acknowledge(): Promise<void>;
}

export type Prepared = PreparedWrite | Replay;

/** A prepared write as a person is shown it. */
export type ShownWrite = PreparedWrite & Forecast & { risks?: Risks };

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

export type WriteResult = { row: Row; warnings: Warnings } & (
  | { status: "previewed" | "written"; write: PreparedWrite; changes: FieldChange[] }
  | { status: "replayed"; write?: undefined; changes?: FieldChange[] }
);

export type Outcome = WriteResult | Failure;

/** What would stand in the way of the real call. */
export interface DryRun {
  blockers: Failure[];
  needsApproval: boolean;
}

export const replayed = ({ replay, warnings }: Replay): WriteResult => ({
  status: "replayed",
  ...replay,
  warnings,
});
