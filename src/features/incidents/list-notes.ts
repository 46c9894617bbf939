// A list's `last_note` and `new_notes` columns, from the journals that come with its rows.
import type { JournalEntry, ListColumns } from "../../core/results.ts";
import { JOURNALS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { isWithin, type Window } from "../../records/input/window.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";

export const NOTE_FIELDS = [...JOURNALS, ...CLOCK_FIELDS, "sys_mod_count"];

/** A journal is stored empty, so without its display text nothing is known of it. */
const hasJournal = ({ values, labels }: Row, field: string) => field in labels || Boolean(values[field]);

function warnOfGaps({ policy, warnings }: Context, rows: Row[]) {
  for (const field of JOURNALS) {
    if (policy.hides(field))
      warnings.add("hidden_by_policy", `The notes leave out ${field}, hidden by policy.`);
    else if (rows.some(({ values }) => !(field in values)))
      warnings.add("unreadable", `The notes leave out ${field} that this account cannot read.`);
    else if (!rows.every((row) => hasJournal(row, field)))
      warnings.add(
        "unreadable",
        `The notes leave out ${field}, for which the instance gave no display text.`,
      );
  }
}

/** Undefined for a row whose journals are all unreadable, so that it cannot pass for one with no notes. */
function journalsOf(context: Context, rows: Row[]): Promise<(JournalEntry[] | undefined)[]> {
  warnOfGaps(context, rows);
  return Promise.all(
    rows.map((row) =>
      JOURNALS.some((field) => hasJournal(row, field)) ? readJournal(context, row, JOURNALS) : undefined,
    ),
  );
}

export async function lastNotes(context: Context, rows: Row[]): Promise<ListColumns[]> {
  return (await journalsOf(context, rows)).map((entries) =>
    entries ? { last_note: entries[0] ?? null } : {},
  );
}

export async function newNotes(context: Context, rows: Row[], window: Window): Promise<ListColumns[]> {
  // Text that could not be split has no time, and may hold new entries.
  const isNew = ({ time }: JournalEntry) => time === null || isWithin(fromStoredTime(time), window);
  return (await journalsOf(context, rows)).map((entries) =>
    entries ? { new_notes: entries.filter(isNew) } : {},
  );
}
