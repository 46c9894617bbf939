// The fields of a write, with names and labels already resolved to what the instance stores.

import type { Reason } from "../core/codes.ts";
import type { FieldChange } from "../core/results.ts";
import type { Warnings } from "../core/warnings.ts";
import type { Named } from "../instance/references.ts";
import type { Field } from "../instance/schema.ts";
import { asText, type Row, type Scalar, shown } from "../servicenow/row.ts";

/** Values by column, as a call gives them. */
export type Fields = Record<string, Scalar>;

/** One field of a write, ready to send. A list of them is a plan. */
export interface Planned {
  field: Field;
  value: Scalar;
  label?: string;
  /** For a list that is to be added to or taken from, not replaced. */
  edit?: { add: Named[]; remove: Named[] };
  /** For a list: its entries as the call spelt them. */
  given?: string;
  /** For a time counted from now: its wording, by which a repeat is known though the value has moved on. */
  relative?: string;
  /** Why the value is refused, unless the record holds it already. */
  refusalIfNew?: string;
  /** Not named by the call, but worked out from the record as it stands. */
  isImplied?: boolean;
  /** The fields from which a stock instance works this one out, whatever is sent for it. */
  derivedFrom?: readonly string[];
  /** Tells the reader why the write holds more than was named. */
  reason?: string;
  /** The same as values. */
  forView?: Reason[];
}

export const itemsOf = (list: string) =>
  list
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** The instance joins names with commas, so where a name holds one they cannot be paired with their ids. */
export function listEntries(row: Row, list: string): Named[] {
  const [ids, names] = [itemsOf(row.values[list] ?? ""), itemsOf(shown(row, list))];
  return ids.map((id, index) => ({ id, name: (ids.length === names.length && names[index]) || id }));
}

export const isNote = ({ field }: Planned) => field.kind === "journal";

export const namesOf = (plan: Planned[]) => plan.map(({ field }) => field.name);

export function plannedValue(plan: Planned[], name: string): string | undefined {
  const planned = plan.find(({ field }) => field.name === name);
  return planned && asText(planned.value);
}

/** An instance may ignore JSON null, and "" clears any field but a choice, for which null is the only chance. */
export const payloadOf = (plan: Planned[]): Fields =>
  Object.fromEntries(plan.map(({ field, value }) => [field.name, field.choices ? value : (value ?? "")]));

/** Whether the record has this value, allowing for line ends, outer blanks and the spelling of numbers and ids. */
export function holds(row: Row, { field, value }: Planned): boolean {
  const stored = row.values[field.name];
  if (stored === undefined) return false;
  const tidy = (text: string) => text.replace(/\r\n?/g, "\n").trim();
  const [a, b] = [tidy(stored), tidy(asText(value))];
  if (a === b) return true;
  if (field.kind === "number" || typeof value === "number")
    return a !== "" && b !== "" && Number(a) === Number(b);
  return ["reference", "list", "boolean"].includes(field.kind) && a.toLowerCase() === b.toLowerCase();
}

/** Why the write holds more than was named. The result says so, and the sentences are returned for the approval. */
export function explainImplied(warnings: Warnings, plan: Planned[]): string[] {
  const reasons = plan.flatMap(({ reason }) => reason ?? []);
  for (const { reason, forView } of plan) if (reason) warnings.add("assumed", reason, forView);
  return reasons;
}

export const didNotTake = ({ status }: FieldChange) => status === "ignored" || status === "overridden";
