// A note is stored as text, so whatever in it the instance or a reader would take for more than text is defused.
import { invalid } from "../../core/failure.ts";
import type { Warnings } from "../../core/warnings.ts";
import { fold } from "../../core/words.ts";
import type { Field } from "../../instance/schema.ts";
import { headersIn } from "../../records/journal/split.ts";

const STOCK_LABELS = ["Work notes", "Additional comments", "Comments"];
const A_DATE = /\d{4}|\d[/.-]\d+[/.-]\d/;

/** Whether an entry's header could end in this bracket. Without metadata, any could. */
function isJournalLabel(field: Field, bracket: string): boolean {
  const label = fold(bracket.slice(1, -1));
  return (
    field.label === field.name ||
    [field.label, ...STOCK_LABELS].map(fold).some((known) => known.startsWith(label))
  );
}

/** Entries have no delimiter, so a quoted header would be read back as another note, under the quoted name. */
function withoutHeaders(field: Field, text: string): string {
  const headers = headersIn(text, (time) => (A_DATE.test(time) ? 0 : Number.NaN));
  const dashes = headers
    .filter(({ label }) => isJournalLabel(field, label))
    .map(({ index, shown }) => index + shown.length + " -".length);
  return [0, ...dashes].map((start, place) => text.slice(start, dashes[place])).join("-");
}

export function noteText(warnings: Warnings, field: Field, text: string): string {
  const { name } = field;
  if (text.trim() === "")
    throw invalid(`\`${name}\` needs text: a journal can be added to, but not cleared.`);
  const plain = text.replace(/\[(\/?code)\]/gi, "[ $1 ]");
  const hasCode = /\[code\]/i.test(text);
  if (hasCode)
    warnings.add(
      "assumed",
      `In \`${name}\`, "[code]" is written as "[ code ]", as the instance would show what follows it as HTML.`,
    );
  return withoutHeaders(field, hasCode ? plain : text);
}
