import { invalid } from "../../core/failure.ts";
import { firstMarkerIn } from "../../core/secrets/marker.ts";
import { quoted } from "../../core/words.ts";
import { COLUMN_ALIASES, isJournalField, MERGED_JOURNAL } from "../../instance/stock.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Context } from "../../records/context.ts";
import { asText, type Scalar } from "../../servicenow/row.ts";
import type { Fields } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";

const NOTE_ALIASES = new Map([
  ["work_note", "work_notes"],
  ["comment", "comments"],
]);
const SCRIPT = /^[\s\p{C}]*javascript\s*:/iu;

/** Text that the instance would obey, not store, is put in quotation marks. For values that we copy, not the caller's. */
export const asInertText = (text: string) => (text === "NULL" || SCRIPT.test(text) ? `"${text}"` : text);

/** Text that was read with a secret masked must not be written back, as the marker would take the secret's place. */
export function assertNoMarker(name: string, text: string) {
  const marker = firstMarkerIn(text);
  if (marker)
    throw invalid(
      `${quoted(name)} holds ${marker}, which stands for a secret that you were not shown, and would be stored in its place. To keep the secret, leave that text as it is and add a note, or have the person edit it in ServiceNow. To write without the secret, put other words in place of the marker.`,
    );
}

/** What no instance may be sent, whatever its metadata says. */
function assertSendable(fields: Fields) {
  for (const [typed, value] of Object.entries(fields)) {
    const name = typed.trim().toLowerCase();
    if (name === "number" || name.startsWith("sys_"))
      throw invalid(`${quoted(typed)} is set by the instance and cannot be written.`);
    if (name === MERGED_JOURNAL)
      throw invalid(`\`${name}\` is only a view; write to \`comments\` or \`work_notes\`.`);
    if (name.includes("."))
      throw invalid(`${quoted(typed)} is a field of another record, which cannot be written from here.`);
    if (value === "NULL")
      throw invalid(
        `The instance takes "NULL" in ${quoted(typed)} as an order to clear it. Send "" for that, or other words.`,
      );
    assertNoMarker(typed, asText(value));
    if (SCRIPT.test(asText(value)))
      throw invalid(
        `${quoted(typed)} begins with "javascript:", which the instance may run as a script. Put a word before it.`,
      );
  }
}

/** The column that a name stands for, unless the table has a column of that very name. */
const aliasOf = (name: string) => NOTE_ALIASES.get(name) ?? COLUMN_ALIASES.get(name);

/** Models fill in every note that they know of, so a blank one is no note. */
const isBlankNote = ([name, value]: [string, Scalar]) =>
  isJournalField(aliasOf(name) ?? name) && asText(value).trim() === "";

/** Needs no request, so that a forbidden write fails before anything is read. Gives the names that it checked. */
export function permittedColumns(policy: Policy, fields: Fields, isNew = false): string[] {
  const names = Object.keys(fields).map((name) => NOTE_ALIASES.get(name) ?? name.trim().toLowerCase());
  policy.assertWritable(names, isNew);
  return names;
}

/** Gives the fields of every write one meaning: under their column names, sendable, and within the policy. */
export async function normalise(
  { metadata, policy }: Context,
  table: Table,
  given: Fields,
  isNew = false,
): Promise<Fields> {
  assertSendable(given);
  const entries = Object.entries(given);
  const written = entries.filter((entry) => !isBlankNote(entry));
  permittedColumns(policy, Object.fromEntries(written), isNew);
  const columns = new Map<string, { name: string; value: Scalar }>();
  // A blank note that is all there is to write is kept, to be refused.
  for (const [name, value] of written.length > 0 ? written : entries) {
    const alias = aliasOf(name);
    const column = alias && !(await metadata.schema(table.spec.table)).fields.has(name) ? alias : name;
    const other = columns.get(column);
    if (other && asText(other.value) !== asText(value))
      throw invalid(`\`${other.name}\` and \`${name}\` are the same field; give one of them.`);
    columns.set(column, { name, value });
  }
  const fields = Object.fromEntries([...columns].map(([column, { value }]) => [column, value]));
  permittedColumns(policy, fields, isNew);
  return fields;
}

/** The second set of fields wins, whichever name each uses. So a blank note there takes out the first set's note. */
export function overriding(shared: Fields, own: Fields): Fields {
  const columnOf = (name: string) => aliasOf(name) ?? name;
  const overridden = Object.keys(own).map(columnOf);
  const kept = Object.entries(shared).filter(([name]) => !overridden.includes(columnOf(name)));
  return Object.fromEntries([...kept, ...Object.entries(own)].filter((entry) => !isBlankNote(entry)));
}
