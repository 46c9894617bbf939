import { HOUR } from "../../core/clock.ts";

/** One entry as the instance displays it. `at` is UTC, in milliseconds. */
export interface DisplayedEntry {
  author: string;
  at: number;
  /** Where its text begins and ends in the display value. */
  start: number;
  end: number;
}

interface Header {
  author: string;
  label: string;
  at: number;
  index: number;
  start: number;
}

const HEADER_LINE = /(?<=^|\n\r?\n)[^\r\n]{14,300}(?=\r?\n|$)/g;
const TIME_THEN_REST = /^(.{4,40}?\d[:.]\d\d(?:[:.]\d\d)?(?:\s?[\p{L}. ]{1,6})?) - (.*\))$/u;

/** The label is the last bracket; both it and the author may hold brackets of their own. */
function splitAuthorAndLabel(rest: string): [author: string, label: string] | undefined {
  let depth = 0;
  for (let index = rest.length - 1; index >= 0; index--) {
    if (rest[index] === ")") depth++;
    if (rest[index] === "(" && --depth === 0) return [rest.slice(0, index).trim(), rest.slice(index)];
  }
  return undefined;
}

function headersIn(displayed: string, toUtc: (time: string) => number): Header[] {
  const headers: Header[] = [];
  for (const { 0: line, index } of displayed.matchAll(HEADER_LINE)) {
    const [, time = "", rest = ""] = TIME_THEN_REST.exec(line) ?? [];
    const parts = splitAuthorAndLabel(rest);
    const at = parts ? toUtc(time) : Number.NaN;
    if (parts && !Number.isNaN(at))
      headers.push({ author: parts[0], label: parts[1], at, index, start: index + line.length + 1 });
  }
  return headers;
}

/**
 * Splits one journal field's display value; undefined if it does not begin with a header. Entries have no
 * delimiter, so a line in one can imitate a header. Imitations with another label, or out of order, stay
 * part of their entry; a careful one cannot be told from the real thing.
 */
export function splitJournal(
  displayed: string,
  toUtc: (time: string) => number,
): DisplayedEntry[] | undefined {
  const candidates = headersIn(displayed, toUtc);
  const [first] = candidates;
  if (first?.index !== 0) return undefined;
  const alike = candidates.filter(({ label }) => label === first.label);
  // When clocks go back, an older entry can read as up to an hour newer.
  const mayFollow = (upper: Header, lower: Header) => lower.at <= upper.at + HOUR;
  const accepted = [first];
  for (const [index, header] of alike.entries()) {
    const previous = accepted.at(-1) ?? first;
    const next = alike[index + 1];
    const isStray = next && !mayFollow(header, next) && mayFollow(previous, next);
    if (index > 0 && mayFollow(previous, header) && !isStray) accepted.push(header);
  }
  return accepted.map(({ author, at, start }, index) => ({
    author,
    at,
    start,
    end: accepted[index + 1]?.index ?? displayed.length,
  }));
}

/** Some instances escape markup in the display value; which `&lt;` was typed as such cannot be known. */
export const entryText = (displayed: string, { start, end }: Pick<DisplayedEntry, "start" | "end">) =>
  displayed.slice(start, end).replace(/^\n/, "").trimEnd();
