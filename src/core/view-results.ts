// What the views get beside a result. It travels in `_meta`, which the model does not read.
import type { Candidate, ErrorCode, Reason, ReasonCode, SpecificCode, WarningCode } from "./codes.ts";
import type { RowReport, Warning } from "./warnings.ts";

export type { Candidate, ErrorCode, Reason, ReasonCode, SpecificCode, WarningCode };

/** It has no code in a host that does not pass on `_meta`. */
export type ViewWarning = Partial<Warning> & Pick<Warning, "message">;

export type Arguments = Record<string, unknown>;

export interface FieldMeta {
  label: string;
  isTime: boolean;
  mayBeBoolean: boolean;
  /** Labels by stored value, for a field that the call filters by or that a card can set. */
  choices?: Record<string, string>;
  /** Valid values may be missing from `choices`. */
  hasMoreChoices?: boolean;
}

/** How `list_incidents` gives the incidents behind the figures of a count. */
export interface ListsBehind {
  /** The arguments that all the lists share. */
  filters: Arguments;
  /** The metrics whose lists do not take them. */
  unfiltered: string[];
  /**
   * For each group, the `query` behind its `count` and each of its metrics: what a count counts, and what a mean or a
   * share was worked out from. Behind a figure of SLAs are the incidents that have them. Absent if it would be too long.
   */
  queries: Record<string, string>[];
  /** The same for the period before. */
  previous: Record<string, string>[];
}

export interface ViewMeta {
  tool: string;
  /** The person only raises tickets. */
  isRequester?: boolean;
  /** The fields that the value names, in the instance's words. */
  fields: Record<string, FieldMeta>;
  /** Those of an incident that are on its form, in order. */
  form?: string[];
  /** The result's warnings. A view words them from their codes. */
  warnings: ViewWarning[];
  /** How a read was understood. */
  notes?: string[];
  /** For a write: by record number, what concerns that record alone. */
  rows?: Record<string, RowReport>;

  /** The arguments of a read as they were understood, with which a view reads it again. */
  given?: Arguments;
  /** When the result was read, by the instance's clock, in milliseconds since 1970. */
  readAt: number;
  /** The fields that the policy lets a view write to this kind of record. `approval` is one's own decision. */
  writable: string[];
  /** The stored values of the states that a card's actions set. */
  states?: Record<"inProgress" | "onHold" | "closed", string> & { resolved: string[] };
  /** The classes of task that `get_task` reads. */
  taskTables: readonly string[];
  /** The groups to which the policy limits every result. */
  scope?: string[];
  lists?: ListsBehind;
  /** For a lookup: its records in use, to pick from. */
  candidates?: Candidate[];
  me?: { id: string; name: string };
  /** The value itself, where there is no structured result. */
  value?: unknown;
}

/** What a view needs of an error result, whose text is for the model. */
export interface ViewFailure {
  code: ErrorCode;
  /** It was a write, and is known to have changed nothing. */
  isUntouched: boolean;
  reasons: Reason[];
}
