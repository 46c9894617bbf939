// Cuts the notes of a list, so that a page of incidents fits in one result.
import type { JournalEntry, ListedIncident } from "../core/results.ts";
import type { Warnings } from "../core/warnings.ts";
import { listed, shorten } from "../core/words.ts";
import type { Output } from "./output.ts";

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

export const readableNote = async (output: Output, note: JournalEntry, length?: number) => ({
  ...note,
  text: await output.readable(note.text, length),
});

export async function withNotesCut(output: Output, records: ListedIncident[], warnings: Warnings) {
  const newNotes = await Promise.all(
    records.map(({ new_notes = [] }) => Promise.all(new_notes.map((note) => readableNote(output, note)))),
  );
  const share = fairShare(newNotes.map(sizeOf));
  const cut = records.filter((_, index) => sizeOf(newNotes[index] ?? []) > share);
  if (cut.length > 0)
    warnings.add(
      "incomplete",
      `The new notes of ${listed(cut.map(({ number = "" }) => number))} are cut to fit, the oldest first; get_incident with \`since\` has them all.`,
    );
  const cutRecord = async (record: ListedIncident, index: number) =>
    ({
      ...record,
      ...(record.last_note && { last_note: await readableNote(output, record.last_note, LAST_NOTE_LENGTH) }),
      ...(record.new_notes && { new_notes: within(share, newNotes[index] ?? []) }),
    }) as ListedIncident;
  return Promise.all(records.map(cutRecord));
}
