import type { FieldChange } from "../../core/results.ts";
import { listed, quoted } from "../../core/words.ts";
import { type Field, fieldOf, type Schema } from "../../instance/schema.ts";
import { PLUMBING } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Context } from "../../records/context.ts";
import { labelOf } from "../../records/present.ts";
import type { Records } from "../../records/records.ts";
import { asText, isSysId, type Row } from "../../servicenow/row.ts";
import { priorityAdvice } from "../../tables/incident/priority.ts";
import { isNote, itemsOf, type Planned } from "../plan/resolve.ts";
import { findNote } from "./notes.ts";

/** What an instance works out for a new incident that its author would want to hear of. */
const DERIVED_ON_CREATE = [
  ...["state", "priority", "assignment_group", "assigned_to"],
  // These are empty unless it starts out on hold or finished, as it does under such a parent.
  ...["hold_reason", "close_code", "close_notes", "resolved_at", "resolved_by", "closed_at", "closed_by"],
];

const NO_RETRY = "Do not retry; an admin can say why.";

/** Whether a change that the instance makes to this field by itself is worth telling. */
export const isWorthReporting = (name: string, before: Row) =>
  before.id ? !name.startsWith("sys_") && !PLUMBING.has(name) : DERIVED_ON_CREATE.includes(name);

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

function change(
  schema: Schema,
  { name }: Field,
  status: FieldChange["status"],
  before: Row,
  after: Row,
): FieldChange {
  return {
    field: name,
    status,
    from: before.values[name] ?? "",
    to: after.values[name] ?? "",
    from_label: labelOf(schema, before, name),
    to_label: labelOf(schema, after, name),
  };
}

/** The fields of a write that an earlier call made, as they now stand. */
export const changesOfRepeat = (schema: Schema, asked: Planned[], row: Row): FieldChange[] =>
  asked.map((planned) => {
    const text = asText(planned.value);
    if (isNote(planned)) return { field: planned.field.name, status: "unchanged", from: "", to: text };
    return holds(row, planned)
      ? change(schema, planned.field, "unchanged", row, row)
      : { ...change(schema, planned.field, "ignored", row, row), requested: text };
  });

function isUntouched(before: Row, after: Row): boolean {
  const [then, now] = [before, after].map((row) => unredacted(row).values.sys_mod_count);
  return now !== undefined && then === now;
}

async function compareNote(
  { metadata, warnings }: Context,
  note: Planned,
  before: Row,
  after: Row,
): Promise<FieldChange> {
  const { name } = note.field;
  const [earlier, later] = await Promise.all([
    findNote(metadata, before, note, true),
    findNote(metadata, after, note, true),
  ]);
  const text = asText(note.value);
  const result = (status: FieldChange["status"]): FieldChange =>
    status === "applied"
      ? { field: name, status, from: "", to: text }
      : { field: name, status, from: "", to: "", requested: text };
  if (!later) {
    if (isUntouched(before, after)) return result("ignored");
    warnings.addFirst(
      "unconfirmed",
      `The write was accepted, but \`${name}\` cannot be read, so the note itself is unconfirmed.`,
    );
    return result("applied");
  }
  if (later.copies > (earlier?.copies ?? 0)) return result("applied");
  return result((after.labels[name] ?? "") === (before.labels[name] ?? "") ? "ignored" : "overridden");
}

/** Each field as it was asked for against what is stored, then what the instance changed by itself. */
export async function compareWrite(
  context: Context,
  plan: Planned[],
  old: Row,
  after: Row,
): Promise<FieldChange[]> {
  const schema = await context.metadata.schema();
  const asked = plan.map((planned) => {
    if (isNote(planned)) return compareNote(context, planned, old, after);
    const { field, value } = planned;
    if (holds(after, planned))
      return change(schema, field, holds(old, planned) ? "unchanged" : "applied", old, after);
    const isAsBefore = (after.values[field.name] ?? "") === (old.values[field.name] ?? "");
    return {
      ...change(schema, field, isAsBefore ? "ignored" : "overridden", old, after),
      requested: asText(value),
    };
  });
  const automatic = Object.keys(after.values)
    .filter((name) => isWorthReporting(name, old))
    .filter(
      (name) =>
        !plan.some(({ field }) => field.name === name) &&
        (after.values[name] ?? "") !== (old.values[name] ?? ""),
    )
    .map(
      (name): FieldChange => ({
        ...change(schema, fieldOf(schema, name), "applied", old, after),
        automatic: true,
      }),
    );
  return [...(await Promise.all(asked)), ...automatic];
}

export const didNotTake = ({ status }: FieldChange) => status === "ignored" || status === "overridden";

export function outcomeOf(changes: FieldChange[]): "stored" | "partly_stored" | "ignored" {
  if (!changes.some(didNotTake)) return "stored";
  return changes.some(({ status, automatic }) => status === "applied" && !automatic)
    ? "partly_stored"
    : "ignored";
}

async function explain(
  incidents: Records,
  { field, label, isDerived }: Planned,
  miss: FieldChange,
  after: Row,
): Promise<string> {
  const { name } = field;
  const requested = miss.requested ?? "";
  if (!(name in after.values))
    return `\`${name}\` did not come back: it does not exist, or this account cannot read it, so it cannot be confirmed.`;
  if (field.kind === "journal") {
    return miss.status === "ignored"
      ? `The note is not in \`${name}\`; this account may not be allowed to write there. ${NO_RETRY}`
      : `\`${name}\` has a new entry, but not with exactly this text. Read the journal before sending it again.`;
  }
  if (miss.status === "overridden" && miss.to.length >= 40 && requested.startsWith(miss.to))
    return `\`${name}\` was cut to ${miss.to.length} characters.`;
  const said = (value: string) => (value ? quoted(value) : "empty");
  const stored = `\`${name}\` is ${miss.status === "ignored" ? "still " : ""}${said(miss.to_label || miss.to)}, not ${said(label || requested)}`;
  if (isDerived)
    return `${stored}. Either impact or urgency did not take, or the instance no longer derives it as on its recent incidents.`;
  if (name === "priority") return `${stored}. ${await priorityAdvice(incidents, requested)}`;
  return `${stored}; ${miss.status === "ignored" ? "this account may not be allowed to edit it, the value is not accepted, or the field is encrypted" : "a rule on the instance set it"}. ${NO_RETRY}`;
}

/** A reference to no record shows as nothing; in a list, as nothing or as its sys_id. */
function isDangling({ field, value }: Planned, label: string | undefined): boolean {
  if (label === undefined) return false;
  if (field.kind !== "list") return (field.kind === "reference" || isSysId(asText(value))) && label === "";
  return itemsOf(label).filter((name) => !isSysId(name)).length < itemsOf(asText(value)).length;
}

/** One sentence for each field that was not stored as asked, and for each reference to no record. */
export async function shortfalls(
  incidents: Records,
  plan: Planned[],
  changes: FieldChange[],
  after: Row,
): Promise<string[]> {
  const misses = plan.flatMap((planned) => {
    const miss = changes.find(({ field }) => field === planned.field.name);
    return miss && didNotTake(miss) ? [explain(incidents, planned, miss, after)] : [];
  });
  const stored = plan.filter(
    (planned) => !isNote(planned) && asText(planned.value) !== "" && holds(after, planned),
  );
  const dangling = stored.filter((planned) => isDangling(planned, after.labels[planned.field.name]));
  const unlisted = stored.filter(({ field: { name, choices, choicesPartial } }) => {
    const value = after.values[name];
    return (
      choices &&
      !choices.some((choice) => choice.value === value) &&
      (!choicesPartial || isWholeNumberLabel(after, name))
    );
  });
  const names = (some: Planned[]) => listed(some.map(({ field }) => `\`${field.name}\``));
  return [
    ...(await Promise.all(misses)).map((sentence) => `Not applied: ${sentence}`),
    ...(dangling.length > 0
      ? [`A sys_id stored in ${names(dangling)} points to no record that this account can read. Correct it.`]
      : []),
    ...(unlisted.length > 0
      ? [`The value stored in ${names(unlisted)} is not among its current choices. Check it.`]
      : []),
  ];
}

/** A number that the instance shows as itself has no label, so is no choice. */
const isWholeNumberLabel = (row: Row, name: string) => /^-?\d+$/.test(row.labels[name] ?? "");
