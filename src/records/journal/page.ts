import { Failure } from "../../core/failure.ts";
import type { JournalField } from "../../instance/stock.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Window } from "../input/window.ts";
import type { Reader } from "../reader.ts";
import { journalPage, readJournal } from "./read.ts";
import { readJournalTable } from "./table.ts";

/** One page of a record's notes: from the journal table where that is open, and otherwise from their display text. */
export async function journalOf(reader: Reader, row: Row, journals: readonly JournalField[], window: Window) {
  const readable = journals.filter((field) => field in row.values);
  const withheld = journals.filter((field) => !readable.includes(field)).join(" and ");
  if (readable.length === 0)
    throw new Failure("forbidden", `An access rule or the policy withholds ${withheld}.`);
  // A journal is stored empty, so without its display text nothing is known of it.
  if (!readable.some((field) => field in row.labels || row.values[field]))
    throw new Failure("unexpected_response", "The instance gave no display text, and only that holds notes.");
  if (withheld)
    reader.warnings.add(
      "unreadable",
      `The journal lacks ${withheld}, which an access rule or the policy withholds.`,
    );
  const stored = await readJournalTable(reader, row, readable);
  if (stored) return journalPage(stored, window, "verified");
  const entries = await readJournal(reader, row, readable);
  if (entries.some(({ time }) => time === null))
    reader.warnings.add(
      "journal_uncertain",
      "Part of the journal could not be split into entries, and is given whole.",
    );
  return journalPage(entries, window, "unverified");
}
