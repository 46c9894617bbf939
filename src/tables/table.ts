// What the write path needs to know about a class of record. Each class implements it in a file or folder here.

import type { Reason } from "../core/codes.ts";
import type { Failure } from "../core/failure.ts";
import type { Brief, FieldChange } from "../core/results.ts";
import type { Identifier } from "../records/input/identifier.ts";
import type { Reader } from "../records/reader.ts";
import type { TableSpec } from "../records/spec.ts";
import type { Api, Written } from "../servicenow/api.ts";
import type { Row } from "../servicenow/row.ts";
import type { Audience } from "./audience.ts";
import type { Planned } from "./planned.ts";

/** Rules may look past the policy's scope, in order to refuse a write that would reach there. */
export interface RuleContext extends Reader {
  api: Api;
}

/** The records that a write changes beyond its own. */
export interface Cascade {
  children: Brief[];
  /** How many more cannot be named. Null if that is unknown, or hidden by the policy. */
  unnamed: number | null;
}

export const NO_CASCADE: Cascade = { children: [], unnamed: 0 };

/** What a stock instance would make of a write. Instances differ, so this is shown and never relied on. */
export interface Forecast {
  /** What is asked for, then what the instance adds by itself. */
  changes: FieldChange[];
  likelyRefusals: Failure[];
}

/** What follows from a write. */
export interface Effects {
  audience: Audience;
  cascade: Cascade;
  /** The sys_ids of the callers who are sent a comment or word of a resolution. */
  toldCallers?: string[];
  /** The fields to send ahead in a PATCH of their own, as the instance would let them override the others. */
  firstStep?: Planned[];
  /** The question that heads its approval, where the usual one would not say what is at stake. */
  title?: string;
  /** What a person who approves it must also know. */
  details?: string[];
  /** The same as values, for a view. */
  detailReasons?: Reason[];
  /** It is a person's own decision, so they are asked whatever the policy says. */
  isDecision?: boolean;
  /** Why we would not send it. */
  blockers: Failure[];
  /** It can cost requests, so it is called only for a preview or an approval. */
  forecast(): Promise<Forecast>;
}

/** A write whose record may not have been read yet, and whose names may still be being looked up. */
export interface Draft {
  /** Undefined for a new record. */
  identifier?: Identifier;
  columns: string[];
  plan: Promise<Planned[]>;
}

/** The person's consent to effects that a write is otherwise refused for. */
export interface Consents {
  includesChildren?: boolean;
  includesClosed?: boolean;
  replacesLists?: boolean;
}

/** A plan, and the record that it is for. `before` is blank for a new record. */
export interface Change {
  plan: Planned[];
  before: Row;
}

export interface Intent<Related> extends Change, Consents {
  related: Related;
  /** Every change of the same call, this one included. */
  batch: Change[];
}

/** `Related` is whatever else the class's rules need to have read, such as an incident's children. */
export interface Table<Related = unknown> {
  spec: TableSpec;
  /** The audit log names the table of every write but this one's. */
  isPrimary?: boolean;
  /** It extends `task`, so it has a number and a group, and the policy's scope applies to it. */
  isTask: boolean;
  /** The fields that say which record it is, by which a repeated create is recognised. */
  identifyingFields: string[];
  /** What is read of a record whose journals make it too large to read whole. */
  coreFields: string[];
  /** The tools to name in advice. */
  tools: { read: string; update?: string };
  isOpen(reader: Reader, row: Row): boolean;
  /** Finished for good, unlike a resolved incident, which its caller may still reopen. */
  isClosed(reader: Reader, row: Row): boolean;
  /** One answer for each draft, in as few requests as possible, and beside the read of the records themselves. */
  readRelated(context: RuleContext, drafts: Draft[]): Promise<Related[]>;
  /** The plan, with the fields that follow from it. */
  complete(reader: Reader, change: Change): Promise<Planned[]>;
  /** The sys_ids of the records to which the instance passes this write on. */
  cascadesTo(context: RuleContext, intent: Intent<Related>): Promise<string[]>;
  /** Throws if the write cannot be meant, and warns of what is legal but surprising. */
  effectsOf(context: RuleContext, intent: Intent<Related>): Promise<Effects>;
  /** Makes a new record another way than by a POST to its table. The instance then picks the sys_id. */
  submit?(context: RuleContext, plan: Planned[]): Promise<Written>;
  /** Whether a record that was made that way has kept a value, though perhaps in another field. */
  isKept?(row: Row, planned: Planned): boolean;
  /** Whether a change that the instance makes to this field by itself is worth telling. */
  isWorthReporting(name: string, before: Row): boolean;
  /** Adds what the instance's refusal leaves unsaid. */
  explainRejection(reader: Reader, rejection: Failure, change: Change): Promise<Failure>;
}
