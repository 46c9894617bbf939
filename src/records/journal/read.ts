import { HOUR } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import type { JournalEntry, JournalInfo } from "../../core/results.ts";
import { readDisplayFormat } from "../../instance/display-time.ts";
import type { Metadata } from "../../instance/metadata.ts";
import type { JournalField } from "../../instance/stock.ts";
import { zoneFitting } from "../../instance/zone.ts";
import { unredacted } from "../../policy/redaction.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../../servicenow/row.ts";
import type { Context } from "../context.ts";
import { describeWindow, isWithin, type Window } from "../input/window.ts";
import { type Header, hasEcho, headersIn, splitJournal } from "./split.ts";
import { type JournalClock, journalClock, settleByOrder } from "./times.ts";

/** The times from which a record's date format and offset are learned, the most recent first. */
export const CLOCK_FIELDS = ["sys_updated_on", "sys_created_on", "opened_at"];

/** About 3,000 tokens. */
const BUDGET_CHARACTERS = 10_000;
const ENTRY_OVERHEAD = 80;

type JournalReader = (displayed: string) => JournalClock & { headers: Header[]; isGuess: boolean };

/** Journals show times in the reader's format and zone, which the record's other times give away. */
export async function journalReader(metadata: Metadata, row: Row): Promise<JournalReader> {
  const me = await orFailure(metadata.instance.identity());
  const profileZone = me instanceof Failure ? undefined : me?.timeZone;
  const clocks = readDisplayFormat(unredacted(row), CLOCK_FIELDS).flatMap(({ order, samples }) => {
    if (samples.length === 0) return [];
    const named = zoneFitting(profileZone, samples) ?? zoneFitting(metadata.configuredZone, samples);
    return [journalClock(order, samples, named)];
  });
  const { sys_created_on, sys_updated_on } = unredacted(row).values;
  const [created, updated] = [sys_created_on, sys_updated_on].map(fromStoredTime);
  const isInLifetime = ({ at }: Header) => !(at < Number(created) - HOUR || at > Number(updated) + HOUR);
  // On a date such as 03/03 two orders fit the record; the one that makes sense of more headers wins.
  return (displayed) => {
    const [best, rival] = clocks
      .map((clock) => {
        const headers = headersIn(displayed, clock.toUtc);
        return { ...clock, headers, sense: headers.length + headers.filter(isInLifetime).length };
      })
      .sort((a, b) => b.sense - a.sense);
    if (!best) return { headers: [], toUtc: () => Number.NaN, readings: () => [], isGuess: false };
    const isGuess =
      rival?.sense === best.sense && rival.headers.some(({ at }, index) => at !== best.headers[index]?.at);
    return { ...best, isGuess };
  };
}

/** Entries of one second keep their order. Text with no time goes first. */
export function newestFirst(entries: JournalEntry[]): JournalEntry[] {
  const key = ({ time }: JournalEntry) => time ?? "~";
  return entries.sort((a, b) => Number(key(a) < key(b)) - Number(key(a) > key(b)));
}

/** From the display text, newest first; text that cannot be split comes whole, ahead of the rest. */
export async function readJournal(
  { metadata, warnings }: Context,
  row: Row,
  fields: readonly JournalField[],
): Promise<JournalEntry[]> {
  const read = await journalReader(metadata, row);
  const { sys_created_on, sys_updated_on, sys_mod_count } = unredacted(row).values;
  const life = { created: fromStoredTime(sys_created_on), updated: fromStoredTime(sys_updated_on) };
  // The insert and each update add at most one entry to a field.
  const mostEntries = sys_mod_count ? Number(sys_mod_count) + 1 : Number.POSITIVE_INFINITY;
  const name = row.values.number ?? "the incident";
  const doubt = (message: string) => warnings.add("journal_uncertain", message);
  const entries = fields.flatMap((field): JournalEntry[] => {
    const displayed = shown(row, field);
    if (displayed.trim() === "") return [];
    const { headers, readings, isGuess } = read(displayed);
    if (isGuess) doubt(`The notes of ${name} have dates that read either way; day and month may be swapped.`);
    const split = splitJournal(displayed, headers, life.created);
    if (!split) return [{ field, author: null, time: null, text: displayed.trimEnd() }];
    const { times, isSettled, isInOrder } = settleByOrder(split.entries.map(readings), life);
    if (split.hasStrays || !isInOrder || split.entries.length > mostEntries || hasEcho(split.entries))
      doubt(
        `A note in ${name} probably imitates or quotes an entry's header, so entries may be split, joined, misdated or credited to the wrong person, and \`since\` may skip one.`,
      );
    if (!isSettled)
      doubt(
        `The clocks changed around some notes of ${name}, so their times may be an hour off, and \`since\` or \`until\` may misplace them.`,
      );
    return split.entries.map(({ author, at, text }, index) => ({
      field,
      author,
      time: toStoredTime(times[index] ?? at),
      text,
    }));
  });
  return newestFirst(entries);
}

/** The newest entries of a window that fit the budget. No entry is cut, and none of one second is split off. */
export function journalPage(
  all: JournalEntry[],
  window: Window,
  authors: JournalInfo["authors"],
): { _journal: JournalEntry[]; _journal_info: JournalInfo } {
  const iso = (time: string) => `${time.replace(" ", "T")}Z`;
  const wanted = all.filter(({ time }) => time === null || isWithin(Date.parse(iso(time)), window));
  const page: JournalEntry[] = [];
  let size = 0;
  for (const entry of wanted) {
    size += entry.text.length + ENTRY_OVERHEAD;
    const last = page.at(-1);
    if (last?.time && size > BUDGET_CHARACTERS && entry.time !== last.time) break;
    page.push(entry);
  }
  const oldest = page.length < wanted.length ? page.at(-1)?.time : undefined;
  return {
    _journal: page,
    _journal_info: {
      total: all.length,
      authors,
      older_until: oldest ? iso(oldest) : undefined,
      window: describeWindow(window),
    },
  };
}
