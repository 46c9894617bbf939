import type { Failure } from "../core/failure.ts";
import { didYouMean, fold, nearMiss, quoted } from "../core/words.ts";
import {
  BOOLEAN_FIELDS,
  CUSTOMER_FIELDS,
  DEAD_FIELDS,
  DURATION_FIELDS,
  FORM_ORDER,
  isJournalField,
  isSupportingTable,
  MERGED_JOURNAL,
  NUMBER_FIELDS,
  REFERENCES,
  TIME_FIELDS,
  USER_LISTS,
} from "./stock.ts";

export type FieldKind =
  "text" | "number" | "boolean" | "time" | "date" | "duration" | "reference" | "list" | "journal" | "unknown";

export interface Choice {
  value: string;
  label: string;
  untranslated?: string;
}

export interface Field {
  name: string;
  label: string;
  kind: FieldKind;
  maxLength?: number;
  mandatory?: boolean;
  /** Its text is shown as a web page. */
  isHtml?: true;
  /** The table that a reference or list points to, and the column that names its records. */
  target?: string;
  targetName?: string;
  choices?: Choice[];
  /** Valid values may be missing from `choices`. */
  choicesPartial?: boolean;
}

export interface Schema {
  table: string;
  source: "metadata" | "dictionary" | "records" | "none";
  fields: Map<string, Field>;
  /** Why a better source could not be asked, when that may pass. */
  loadError?: Failure;
}

function stockKind(name: string): FieldKind {
  if (Object.hasOwn(REFERENCES, name)) return "reference";
  if (USER_LISTS.includes(name)) return "list";
  if (isJournalField(name) || name === MERGED_JOURNAL) return "journal";
  if (NUMBER_FIELDS.includes(name)) return "number";
  if (BOOLEAN_FIELDS.includes(name)) return "boolean";
  if (DURATION_FIELDS.includes(name)) return "duration";
  return TIME_FIELDS.includes(name) ? "time" : "unknown";
}

/** What can be said of a field that no metadata describes. */
export function assumedField(table: string, name: string): Field {
  // Every class of task shares the stock columns, and an approval has their journal.
  const kind =
    !isSupportingTable(table) || (table === "sysapproval_approver" && name === "comments")
      ? stockKind(name)
      : "unknown";
  return {
    name,
    label: name,
    kind,
    target: { reference: REFERENCES[name], list: "sys_user" }[kind as string],
  };
}

export const fieldOf = (schema: Schema, name: string): Field =>
  schema.fields.get(name) ?? assumedField(schema.table, name);

export const lacksField = (schema: Schema, name: string) =>
  schema.source !== "none" && name !== "sys_id" && !schema.fields.has(name);

/** The column meant by a label, a shorthand (`caller`) or a slip of the keyboard. */
export function likelyField({ fields }: Schema, typed: string): string | undefined {
  const asName = (text: string) => fold(text).replaceAll(" ", "_");
  const name = asName(typed);
  const spellings = [name, `${name}_id`, `${name}_at`, `sys_${name}`, `sys_${name}_on`, `u_${name}`];
  return (
    spellings.find((spelling) => fields.has(spelling)) ??
    [...fields.values()].find((field) => asName(field.label) === name)?.name ??
    nearMiss(name, fields.keys())
  );
}

export const notAColumn = (typed: string, meant: string | undefined) =>
  meant
    ? `${quoted(typed)} is not a column name${didYouMean(meant)}`
    : `${quoted(typed)} is not a column name, nor a label known to this account. The field may be absent or closed to the account; if the user knows its name, such as \`u_cost_center\`, give that.`;

/** The columns that the name could be short for, as `u_external_ref` is for `u_external_reference`. */
export function fieldsAbbreviatedBy({ fields }: Schema, typed: string): string[] {
  const starts = typed.split("_");
  return [...fields.keys()].filter((name) =>
    starts.every((start) => name.split("_").some((word) => word.startsWith(start))),
  );
}

export const isStockField = (name: string) =>
  stockKind(name) !== "unknown" || FORM_ORDER.includes(name) || CUSTOMER_FIELDS.includes(name);

/** As `likelyField`, but also a column that merely holds the word. Good for a hint, too loose for a refusal. */
export const suggestedField = (schema: Schema, typed: string) =>
  likelyField(schema, typed) ??
  [...schema.fields.keys()].find(
    (name) => name.split("_").includes(typed.toLowerCase()) && !Object.hasOwn(DEAD_FIELDS, name),
  );
