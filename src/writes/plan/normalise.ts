import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { COLUMN_ALIASES, MERGED_JOURNAL } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { asText, type Scalar } from "../../servicenow/row.ts";

export type Fields = Record<string, Scalar>;

const SCRIPT = /^[\s\p{C}]*javascript\s*:/iu;

/** Text that the instance would obey, not store, is put in quotation marks. For values that we copy, not the caller's. */
export const asInertText = (text: string) => (text === "NULL" || SCRIPT.test(text) ? `"${text}"` : text);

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
    if (SCRIPT.test(asText(value)))
      throw invalid(
        `${quoted(typed)} begins with "javascript:", which the instance may run as a script. Put a word before it.`,
      );
  }
}

/** The fields under their column names, within the policy. `ci` is `cmdb_ci`, unless the instance has a column `ci`. */
export async function columnsFor(
  { metadata, policy }: Context,
  given: Fields,
  isNewIncident = false,
): Promise<Fields> {
  assertSendable(given);
  const assertPermitted = (fields: Fields) =>
    policy.assertWritable(
      Object.keys(fields).map((name) => name.trim().toLowerCase()),
      isNewIncident,
    );
  assertPermitted(given);
  const columns = new Map<string, Scalar>();
  for (const [name, value] of Object.entries(given)) {
    const alias = COLUMN_ALIASES.get(name);
    const column = alias && !(await metadata.schema()).fields.has(name) ? alias : name;
    if (column !== name && column in given && given[column] !== value)
      throw invalid(`\`${name}\` and \`${column}\` are the same field; give one of them.`);
    columns.set(column, value);
  }
  const fields = Object.fromEntries(columns);
  assertPermitted(fields);
  return fields;
}
