// A list's `last_note` and `new_notes` columns, from the journals that come with its rows.
import type { JournalEntry, ListColumns } from "../../core/results.ts";
import { listed, shorten } from "../../core/words.ts";
import { JOURNALS } from "../../instance/stock.ts";
import { readableText } from "../../output/html/readable.ts";
import type { Context } from "../../records/context.ts";
import { isWithin, type Window } from "../../records/input/window.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";

export const NOTE_FIELDS = [...JOURNALS, ...CLOCK_FIELDS, "sys_mod_count"];

/** For the notes of one page: about 5,000 tokens, and more only where each of very many rows gets its least. */
const BUDGET_CHARACTERS = 20_000;
const ENTRY_OVERHEAD = 60;
const SHORTEST_TEXT = 80;
const LAST_NOTE_LENGTH = 300;

const sizeOf = (entries: JournalEntry[]) =>
  entries.reduce((size, { text }) => size + text.length + ENTRY_OVERHEAD, 0);

/**
 * The most that one incident's notes may take (max-min fairness). With a budget of 90, sizes 10, 50 and 200
 * give 40: the first leaves what it does not need to the others.
 */
function fairShare(sizes: number[]): number {
  let left = BUDGET_CHARACTERS;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return Math.floor(share);
    left -= size;
  }
  return BUDGET_CHARACTERS;
}

/** The newest entries that fit, of which the last may be cut. */
function within(share: number, entries: JournalEntry[]): JournalEntry[] {
  const kept: JournalEntry[] = [];
  for (const entry of entries) {
    const room = share - sizeOf(kept) - ENTRY_OVERHEAD;
    if (kept.length > 0 && room < Math.min(SHORTEST_TEXT, entry.text.length)) break;
    kept.push({ ...entry, text: shorten(entry.text, Math.max(room, SHORTEST_TEXT)) });
  }
  return kept;
}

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

/** Notes are converted before they are cut, as the beginning of a mail is all markup. */
const readable = async (entry: JournalEntry, previewLength?: number) => ({
  ...entry,
  text: await readableText(entry.text, previewLength),
});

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
  const columnOf = async (entries: JournalEntry[] | undefined) => {
    if (!entries) return {};
    return { last_note: entries[0] ? await readable(entries[0], LAST_NOTE_LENGTH) : null };
  };
  return Promise.all((await journalsOf(context, rows)).map(columnOf));
}

export async function newNotes(context: Context, rows: Row[], window: Window): Promise<ListColumns[]> {
  // Text that could not be split has no time, and may hold new entries.
  const isNew = ({ time }: JournalEntry) => time === null || isWithin(fromStoredTime(time), window);
  const wanted = await Promise.all(
    (await journalsOf(context, rows)).map(
      (entries) => entries && Promise.all(entries.filter(isNew).map((entry) => readable(entry))),
    ),
  );
  const share = fairShare(wanted.map((entries = []) => sizeOf(entries)));
  const cut = rows.filter((_, index) => sizeOf(wanted[index] ?? []) > share);
  if (cut.length > 0)
    context.warnings.add(
      "incomplete",
      `The new notes of ${listed(cut.map(({ values }) => values.number ?? ""))} are cut to fit, the oldest first; get_incident with \`since\` has them all.`,
    );
  return wanted.map((entries) => (entries ? { new_notes: within(share, entries) } : {}));
}
