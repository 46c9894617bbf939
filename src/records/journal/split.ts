import { HOUR } from "../../core/clock.ts";

export interface Header {
  author: string;
  label: string;
  /** The time as it is displayed. */
  shown: string;
  /** UTC, in milliseconds. */
  at: number;
  /** Where the line begins, and where the text under it does. */
  index: number;
  start: number;
}

/** One entry as the instance displays it. */
export interface DisplayedEntry {
  author: string;
  shown: string;
  at: number;
  text: string;
}

/** Reads a displayed time; NaN if it is none. */
export type ToUtc = (time: string) => number;

const HEADER_LINE = /(?<=^|\n\r?\n)[^\r\n]{14,300}(?=\r?\n|$)/g;
const TIME_THEN_REST = /^(.{4,40}?\d[:.]\d\d(?:[:.]\d\d)?(?:[\p{L}\p{M}\p{Zs}.]{1,14})?) - (.*\))$/u;

/** The label is the last bracket; both it and the author may hold brackets of their own. */
function splitAuthorAndLabel(rest: string): [author: string, label: string] | undefined {
  let depth = 0;
  for (let index = rest.length - 1; index >= 0; index--) {
    if (rest[index] === ")") depth++;
    if (rest[index] === "(" && --depth === 0) return [rest.slice(0, index).trim(), rest.slice(index)];
  }
  return undefined;
}

/** Every line that looks like an entry's header, real or not. */
export function headersIn(displayed: string, toUtc: ToUtc): Header[] {
  const headers: Header[] = [];
  for (const { 0: line, index } of displayed.matchAll(HEADER_LINE)) {
    const [, time = "", rest = ""] = TIME_THEN_REST.exec(line) ?? [];
    const parts = splitAuthorAndLabel(rest);
    const at = parts ? toUtc(time) : Number.NaN;
    if (parts && !Number.isNaN(at))
      headers.push({
        author: parts[0],
        label: parts[1],
        shown: time,
        at,
        index,
        start: index + line.length + 1,
      });
  }
  return headers;
}

/** When clocks go back, an older entry can read as up to an hour newer. */
const mayFollow = (upper: Header, lower: Header) => lower.at <= upper.at + HOUR;

/** The longest run of headers that go back in time, by patience sorting. */
function longestRun(headers: Header[]): Header[] {
  const ends: Header[] = [];
  const above = new Map<Header, Header | undefined>();
  for (const header of headers) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (mayFollow(ends[middle] ?? header, header)) low = middle + 1;
      else high = middle;
    }
    above.set(header, ends[low - 1]);
    ends[low] = header;
  }
  const run: Header[] = [];
  for (let header = ends.at(-1); header; header = above.get(header)) run.push(header);
  return run.reverse();
}

/**
 * Splits one journal field's display value; undefined if it does not begin with a header. Entries have no
 * delimiter, so a line in one can imitate a header. Imitations with another label, or out of order, stay
 * part of their entry; a careful one cannot be told from the real thing.
 */
export function splitJournal(
  displayed: string,
  headers: Header[],
  createdAt: number,
): { entries: DisplayedEntry[]; hasStrays: boolean } | undefined {
  const [first, ...rest] = headers;
  if (first?.index !== 0) return undefined;
  const alike = rest.filter(({ label }) => label === first.label);
  const isInOrder = alike.every((header, index) => mayFollow(alike[index - 1] ?? first, header));
  // Imported entries may predate their record, so that counts against a header only in a disorderly journal.
  const plausible = alike.filter((header) => mayFollow(first, header) && !(header.at < createdAt - HOUR));
  const accepted = [first, ...(isInOrder ? alike : longestRun(plausible))];
  const entries = accepted.map(({ author, shown, at, start }, index) => ({
    author,
    shown,
    at,
    text: displayed
      .slice(start, accepted[index + 1]?.index)
      .replace(/^\n/, "")
      .trimEnd(),
  }));
  return { entries, hasStrays: !isInOrder };
}

/** Whether an entry comes twice running, as it does when a note ends by quoting the one before it. */
export const hasEcho = (entries: DisplayedEntry[]) =>
  entries.some(({ author, shown, text }, index) => {
    const below = entries[index + 1];
    if (below?.author !== author || below.shown !== shown) return false;
    return text === below.text || text.startsWith(`${below.text}\n`) || below.text.startsWith(`${text}\n`);
  });
