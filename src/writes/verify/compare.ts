import type { Reason } from "../../core/codes.ts";
import type { FieldChange } from "../../core/results.ts";
import type { Warning } from "../../core/warnings.ts";
import { listed, quoted } from "../../core/words.ts";
import { type Field, fieldOf, type Schema } from "../../instance/schema.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Context } from "../../records/context.ts";
import { labelOf } from "../../records/present.ts";
import { asText, isSysId, type Row } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { didNotTake, holds, isNote, itemsOf } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";
import { lostCharacters } from "./altered.ts";
import { findNote, isSameNote } from "./notes.ts";

const NO_RETRY = "Retrying won't help.";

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
  const text = asText(note.value);
  const applied: FieldChange = { field: name, status: "applied", from: "", to: text };
  const ignored: FieldChange = { field: name, status: "ignored", from: "", to: "", requested: text };
  const find = (anyAuthor: boolean) =>
    Promise.all([before, after].map((row) => findNote(metadata, row, note, { anyAuthor })));
  const [earlier, later] = await find(true);
  if (!later) {
    if (isUntouched(before, after)) return ignored;
    warnings.addFirst(
      "unconfirmed",
      `The write was accepted, but \`${name}\` cannot be read, so the note itself is unconfirmed.`,
    );
    return applied;
  }
  const exactIn = (entries?: { text: string }[]) =>
    entries?.filter((entry) => isSameNote(entry.text, text)).length;
  if ((exactIn(later.ownEntries) ?? later.copies) > (exactIn(earlier?.ownEntries) ?? earlier?.copies ?? 0))
    return applied;
  const [old = [], own = []] = (await find(false)).map((matches) => matches?.ownEntries);
  return own.length > old.length ? { ...ignored, status: "overridden", to: own[0]?.text ?? "" } : ignored;
}

/** Each field as it was asked for against what is stored, then what the instance changed by itself. */
export async function compareWrite(
  context: Context,
  table: Table,
  plan: Planned[],
  old: Row,
  after: Row,
): Promise<FieldChange[]> {
  const schema = await context.metadata.schema(table.spec.table);
  const asked = plan.map((planned) => {
    if (isNote(planned)) return compareNote(context, planned, old, after);
    const { field, value } = planned;
    if (holds(after, planned))
      return change(schema, field, holds(old, planned) ? "unchanged" : "applied", old, after);
    if (!old.id && table.isKept?.(after, planned))
      return { field: field.name, status: "applied" as const, from: "", to: asText(value) };
    const isAsBefore = (after.values[field.name] ?? "") === (old.values[field.name] ?? "");
    return {
      ...change(schema, field, isAsBefore ? "ignored" : "overridden", old, after),
      requested: asText(value),
    };
  });
  const automatic = Object.keys(after.values)
    .filter((name) => table.isWorthReporting(name, old))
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

/** Free text that is stored, though not as it was sent. Sending it again would not help, and would double a note. */
export const wasAltered = (plan: Planned[], { field, status }: FieldChange) =>
  status === "overridden" &&
  plan.some(
    (planned) =>
      planned.field.name === field &&
      (isNote(planned) || (planned.field.kind === "text" && !planned.field.choices)),
  );

export function outcomeOf(plan: Planned[], changes: FieldChange[]): "stored" | "partly_stored" | "ignored" {
  if (!changes.some(didNotTake)) return "stored";
  const isStored = (change: FieldChange) =>
    (change.status === "applied" && !change.automatic) || wasAltered(plan, change);
  return changes.some(isStored) ? "partly_stored" : "ignored";
}

function explain({ field, label, derivedFrom }: Planned, miss: FieldChange, after: Row): string {
  const { name } = field;
  const requested = miss.requested ?? "";
  if (!(name in after.values))
    return `Not applied: \`${name}\` did not come back: it does not exist, or this account cannot read it, so it cannot be confirmed.`;
  if (field.kind === "journal")
    return miss.status === "ignored"
      ? `Not applied: The note is not in \`${name}\`; this account may not be allowed to write there. ${NO_RETRY}`
      : `Posted, but altered: the instance stored the note in \`${name}\` as ${quoted(miss.to)}. Sending it again would post it twice.`;
  if (miss.status === "overridden" && miss.to.length >= 40 && requested.startsWith(miss.to))
    return `Not applied: \`${name}\` was cut to ${miss.to.length} characters.`;
  if (lostCharacters(miss.to.trim(), requested.trim()))
    return `Stored, but altered: the instance keeps some characters of \`${name}\`, such as emoji, only as question marks.`;
  const said = (value: string) => (value ? quoted(value) : "empty");
  const stored = `Not applied: \`${name}\` is ${miss.status === "ignored" ? "still " : ""}${said(miss.to_label || miss.to)}, not ${said(label || requested)}`;
  if (derivedFrom)
    return `${stored}. Either ${derivedFrom.join(" or ")} did not take, or the instance derives it otherwise than on its recent records.`;
  return `${stored}; ${miss.status === "ignored" ? "probably not allowed" : "a rule on the instance set it"}. ${NO_RETRY}`;
}

/** A reference to no record shows as nothing; in a list, as nothing or as its sys_id. */
function isDangling({ field, value }: Planned, label: string | undefined): boolean {
  if (label === undefined) return false;
  if (field.kind !== "list") return (field.kind === "reference" || isSysId(asText(value))) && label === "";
  return itemsOf(label).filter((name) => !isSysId(name)).length < itemsOf(asText(value)).length;
}

/** One sentence for each field that was not stored as asked, and for each reference to no record. */
export function shortfalls(
  plan: Planned[],
  changes: FieldChange[],
  after: Row,
): Pick<Warning, "message" | "reasons">[] {
  const misses = plan.flatMap((planned) => {
    const miss = changes.find(({ field }) => field === planned.field.name);
    if (!miss || !didNotTake(miss)) return [];
    const { field, status, to, to_label } = miss;
    const code = !(field in after.values)
      ? "unconfirmed"
      : status === "ignored"
        ? "not_stored"
        : "stored_otherwise";
    return [
      {
        message: explain(planned, miss, after),
        reasons: [{ code, field, stored: to_label || to } satisfies Reason],
      },
    ];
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
    ...misses,
    ...(dangling.length > 0
      ? [
          {
            message: `A sys_id stored in ${names(dangling)} points to no record that this account can read. Correct it.`,
          },
        ]
      : []),
    ...(unlisted.length > 0
      ? [{ message: `The value stored in ${names(unlisted)} is not among its current choices. Check it.` }]
      : []),
  ];
}

/** A number that the instance shows as itself has no label, so is no choice. */
const isWholeNumberLabel = (row: Row, name: string) => /^-?\d+$/.test(row.labels[name] ?? "");
