import type { IncidentList, JournalEntry, ListedIncident, Values } from "../../core/results.ts";
import { blockQuote, label, lines, paragraphs } from "../../output/quoting.ts";
import { localTime, type View, windowText } from "../../output/values.ts";

/** What goes in the table: stored fields, and the SLAs by row. */
export function tableParts({ records }: IncidentList) {
  const stored = ({ sla: _sla, last_note: _last, new_notes: _new, ...values }: ListedIncident): Values =>
    values;
  const hasSlas = records.some(({ sla }) => sla);
  return {
    stored: records.map(stored),
    slas: hasSlas && records.map(({ sla }) => sla ?? []),
  };
}

function noteText(view: View, { field, author, time, text }: JournalEntry): string {
  const kind = field === "work_notes" ? "work note" : "comment";
  const header =
    time === null ? `${kind}s, unsplit` : `${localTime(view, time)} ${label(author ?? "")}, ${kind}`;
  return `${header}:\n${blockQuote(text)}`;
}

function section(
  view: View,
  title: string,
  records: ListedIncident[],
  notesOf: (record: ListedIncident) => JournalEntry[] | undefined,
) {
  const numberOf = ({ number = "" }: ListedIncident) => label(number);
  const without = records.filter((record) => notesOf(record)?.length === 0);
  return (
    records.some(notesOf) &&
    lines(
      `${title}; the caller sees comments, not work notes; authors are unverified.`,
      ...records.flatMap(
        (record) => notesOf(record)?.map((note) => `${numberOf(record)} ${noteText(view, note)}`) ?? [],
      ),
      without.length > 0 && `None on ${without.map(numberOf).join(", ")}.`,
    )
  );
}

/** Notes are too long for cells, and so they follow the table. */
export const notesText = ({ records, notes_window = {} }: IncidentList, view: View) =>
  paragraphs(
    section(view, `Notes ${windowText(notes_window)}, newest first`, records, ({ new_notes }) => new_notes),
    section(view, "Last notes", records, ({ last_note }) =>
      last_note === null ? [] : last_note && [last_note],
    ),
  );
