import { setImmediate as letOthersRun } from "node:timers/promises";
import {
  assertIsText,
  decode,
  encodingOfPiece,
  guessEncoding,
  guessWarning,
  isBinary,
  isMostlyUtf8,
  lineFeedIn,
  UTF8,
} from "./encoding.ts";
import { MB } from "./limits.ts";
import { CONTEXT_LENGTH, type Passage } from "./passage.ts";
import type { TextPage, TextReading, TextSource } from "./text-page.ts";

/** One call searches this much, and `next_offset` leads on. */
const WINDOW_BYTES = 100 * MB;
const BLOCK_BYTES = 16_000;
export const MAX_MATCHES = 50;
const CONTEXT_LINES = 2;

/** Finds the lines of a text without decoding it. */
class Lines {
  constructor(
    private readonly bytes: Buffer,
    private readonly lineFeed: Buffer,
  ) {}

  /** The start of the next line. In UTF-16, the bytes of a line feed can also lie across two characters. */
  after(position: number): number {
    const { bytes, lineFeed } = this;
    let index = bytes.indexOf(lineFeed, position);
    while (index > 0 && index % lineFeed.length) index = bytes.indexOf(lineFeed, index + 1);
    return index < 0 ? bytes.length : index + lineFeed.length;
  }

  /** The start of the line that ends at `position`. */
  before(position: number): number {
    const { bytes, lineFeed } = this;
    const from = position - 2 * lineFeed.length;
    let index = from < 0 ? -1 : bytes.lastIndexOf(lineFeed, from);
    while (index > 0 && index % lineFeed.length) index = bytes.lastIndexOf(lineFeed, index - 1);
    return index < 0 ? 0 : index + lineFeed.length;
  }

  /** The starts of a line and of its context. */
  around(start: number): number[] {
    let position = start;
    for (let step = 0; step < CONTEXT_LINES; step++) position = this.before(position);
    const starts = [];
    for (
      let past = 0;
      past <= CONTEXT_LINES && position < this.bytes.length;
      position = this.after(position)
    ) {
      starts.push(position);
      if (position >= start) past++;
    }
    return starts;
  }
}

export interface Found extends TextPage {
  matches: number;
  /** Some of the bytes were not text in the encoding used, so a match in them would be missed. */
  hasGaps: boolean;
}

/** Any run of spaces matches any other, and a straight quotation mark matches a curly one. */
function patternFor(wanted: string): RegExp {
  const source = wanted
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s+/g, (_, index: number) => (index > 0 ? "[^\\S\\n]+" : "[^\\S\\n]"))
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]');
  return new RegExp(source, "iu");
}

/** Prints as `grep --byte-offset --context=2 --ignore-case --fixed-strings` does. */
export async function searchText(
  source: TextSource,
  start: number,
  wanted: string,
  { warnings, presenter }: TextReading,
  /** `lead` is what the result holds already, and `most` how many matches it has room for. */
  { lead, most }: { lead: string; most: number },
): Promise<Found> {
  const base = start - (start % lineFeedIn(source.encoding ?? UTF8).length);
  // What lies before the offset is not searched, but may show that the first line begins inside a secret.
  const leadLength = Math.min(base, CONTEXT_LENGTH);
  const withLead = await source.slice(base - leadLength, Math.min(source.size, base + WINDOW_BYTES));
  const bytes = withLead.subarray(leadLength);
  const encoding = encodingOfPiece(withLead, source.encoding);
  const lineFeed = lineFeedIn(encoding ?? UTF8);
  // Excel for Mac and some serial consoles end their lines with a carriage return alone.
  const carriageReturn = Buffer.from(lineFeed.map((byte) => byte && 0x0d));
  const lines = new Lines(bytes, bytes.includes(lineFeed) ? lineFeed : carriageReturn);
  // The window may end inside a line, which is left for the next call.
  const end = (base + bytes.length < source.size && lines.before(bytes.length)) || bytes.length;
  const pattern = patternFor(presenter.asSeen(wanted) || wanted);
  const needsAccents = /\P{ASCII}/u.test(wanted);

  let guessed = encoding === source.encoding ? undefined : encoding;
  const decoded = (from: number, to: number) => {
    const piece = withLead.subarray(leadLength + from, leadLength + to);
    if (encoding || isMostlyUtf8(piece)) return decode(piece, encoding ?? UTF8, base + from === 0);
    guessed ??= guessEncoding(piece);
    return decode(piece, guessed);
  };
  const textOf = (from: number, to: number) => presenter.asSeen(decoded(from, to));
  assertIsText(decoded(0, Math.min(end, BLOCK_BYTES)));

  const passageAt = (line: number): Passage => {
    const next = lines.after(line);
    const [text = "", lineEnd = ""] = textOf(line, next).split(/(\r\n$|[\r\n]$)/);
    const before = textOf(Math.max(-leadLength, line - CONTEXT_LENGTH), line);
    return { before, text, after: lineEnd + textOf(next, next + CONTEXT_LENGTH) };
  };
  const hasMatch = (line: number) => {
    const text = textOf(line, lines.after(line));
    // The line alone is cheaper to judge, and rules out most matches that lie in a secret.
    return (
      presenter.find({ before: "", text, after: "" }, pattern) >= 0 &&
      presenter.find(passageAt(line), pattern) >= 0
    );
  };

  // Decoding line by line is slow, so that is done only in a block that has a match.
  const found: number[] = [];
  let unreadAt: number | undefined;
  for (let block = 0; block < end && found.length <= most; ) {
    const blockEnd = Math.min(end, lines.after(block + BLOCK_BYTES));
    const text = decoded(block, blockEnd);
    if (isBinary(text) || (needsAccents && text.includes("\ufffd"))) unreadAt ??= base + block;
    if (pattern.test(presenter.asSeen(text)))
      for (let line = block; line < blockEnd && found.length <= most; line = lines.after(line))
        if (hasMatch(line)) found.push(line);
    block = blockEnd;
    await letOthersRun();
  }
  if (guessed) warnings.add("guessed", guessWarning(guessed));
  if (unreadAt !== undefined)
    warnings.add(
      "incomplete",
      `Some bytes after offset ${unreadAt} are not readable text, so a match in them would be missed.`,
    );

  const print = (line: number, index: number, shown: number[]) => {
    const passage = passageAt(line);
    const matchIndex = presenter.find(passage, pattern);
    const gap = index > 0 && shown[index - 1] !== lines.before(line) ? "--\n" : "";
    return `${gap}${base + line}${matchIndex < 0 ? "-" : ":"}${presenter.line(passage, matchIndex)}`;
  };
  for (let matches = Math.min(found.length, most); ; matches = Math.floor(matches * 0.75)) {
    const next = found[matches] ?? end;
    const shown = new Set(found.slice(0, matches).flatMap((line) => lines.around(line)));
    const text = [...shown]
      .filter((line) => line < next)
      .map(print)
      .join("\n");
    if (matches <= 1 || presenter.fits(lead + text))
      return {
        text,
        matches,
        hasGaps: unreadAt !== undefined,
        offset: base,
        next_offset: base + next < source.size ? base + next : null,
      };
  }
}
