// What the views get beside a result. It travels in `_meta`, which the model does not read.
import type { ErrorCode } from "./failure.ts";
import type { WarningCode } from "./warnings.ts";

export type { ErrorCode, WarningCode };

export type Arguments = Record<string, unknown>;

export interface FieldMeta {
  label: string;
  isTime: boolean;
  /** Labels by stored value, for a field that the call filters by. */
  choices?: Record<string, string>;
}

/** How `list_incidents` gives the incidents behind the figures of a count. */
export interface ListsBehind {
  /** The arguments that all the lists share. */
  filters: Arguments;
  /** For each group, the `query` for its `count`, `resolved` and `backlog`. Absent where no filter can say it. */
  queries: Record<string, string>[];
}

export interface ViewMeta {
  /** The fields that the value names, in the instance's words. */
  fields: Record<string, FieldMeta>;
  /** Those of an incident that are on its form, in order. */
  form?: string[];
  /** The result's warnings. A view words them from their codes. */
  warnings: { code?: WarningCode; message: string }[];
  /** The arguments of a read as they were understood, with which a view reads it again. */
  given?: Arguments;
  /** When the result was read, by the instance's clock, in milliseconds since 1970. */
  readAt: number;
  mayAssign: boolean;
  mayAddNote: boolean;
  /** The classes of task that `get_task` reads. */
  taskTables: readonly string[];
  /** The groups to which the policy limits every result. */
  scope?: string[];
  lists?: ListsBehind;
  me?: string;
  /** The value itself, where there is no structured result. */
  value?: unknown;
}

/** What a view needs of an error result, whose text is for the model. */
export interface ViewFailure {
  code: ErrorCode;
  /** It was a write, and is known to have changed nothing. */
  isUntouched: boolean;
  /** The instance's HTTP status, where the failure is its answer. */
  status?: number;
}
