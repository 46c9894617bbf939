import type { Warnings } from "../../core/warnings.ts";
import {
  assertIsText,
  decode,
  encodingOfPiece,
  guessEncoding,
  guessWarning,
  isMostlyUtf8,
  LONGEST_CHARACTER,
  lineFeedIn,
  UTF8,
} from "./encoding.ts";
import { MIXED } from "./mixed-text.ts";
import { CONTEXT_LENGTH, type TextPresenter } from "./passage.ts";

const PAGE_BYTES = 16_000;
/** How far past its start the reading of a page looks. */
export const PAGE_REACH = PAGE_BYTES + CONTEXT_LENGTH;

/** Text on the instance, or in memory. */
export interface TextSource {
  size: number;
  slice(start: number, end: number): Promise<Buffer>;
  /** Undefined where nothing declares it. */
  encoding: string | undefined;
}

export interface TextReading {
  warnings: Warnings;
  presenter: TextPresenter;
}

export interface TextPage {
  text: string;
  /** In bytes. */
  offset: number;
  next_offset: number | null;
}

/** The first place at or after `from` that is not inside a character. */
function characterStart(bytes: Buffer, from: number, encoding: string, textStart = 0): number {
  if (from >= bytes.length) return bytes.length;
  if (encoding === MIXED) {
    // Each line has its own encoding, so a page ends with a line where one is near.
    const lineEnd = bytes.indexOf("\n", from - 1);
    return lineEnd < 0 ? from : lineEnd + 1;
  }
  if (encoding === UTF8) {
    let index = from;
    while (index < from + LONGEST_CHARACTER - 1 && ((bytes[index] ?? 0) & 0xc0) === 0x80) index++;
    return index;
  }
  const unit = lineFeedIn(encoding).length;
  const aligned = Math.ceil(from / unit) * unit;
  // In Shift JIS and its like, only decoding from the start tells the first byte of a pair from the second.
  const endsInsideCharacter = /[\ufffd\ud800-\udbff]$/.test(
    decode(bytes.subarray(textStart, aligned), encoding),
  );
  return Math.min(bytes.length, endsInsideCharacter ? aligned + unit : aligned);
}

/** A page begins and ends between characters, so that following the offsets loses none. */
export async function readPage(
  source: TextSource,
  start: number,
  { warnings, presenter }: TextReading,
): Promise<TextPage> {
  // The context before the page also shows whether it starts inside a character. It begins on a code unit.
  const base = Math.max(0, start - CONTEXT_LENGTH - (start % LONGEST_CHARACTER));
  const bytes = await source.slice(base, Math.min(source.size, start + PAGE_REACH));
  const from = start - base;
  const sample = bytes.subarray(
    start === 0 ? 0 : characterStart(bytes, from, UTF8),
    characterStart(bytes, from + PAGE_BYTES, UTF8),
  );
  const encoding =
    encodingOfPiece(bytes, source.encoding) ?? (isMostlyUtf8(sample) ? UTF8 : guessEncoding(sample));
  const isUnicode = encoding === UTF8 || lineFeedIn(encoding).length > 1;
  const first = start > 0 && isUnicode ? characterStart(bytes, from, encoding) : from;
  const before = decode(bytes.subarray(0, first), encoding);

  for (let length = PAGE_BYTES; ; length = Math.floor(length * 0.85)) {
    const end = characterStart(bytes, from + length, encoding, first);
    const decoded = decode(bytes.subarray(first, end), encoding, start === 0);
    assertIsText(decoded);
    const text = presenter.page({ before, text: decoded, after: decode(bytes.subarray(end), encoding) });
    if (!presenter.fits(text)) continue;
    if (encoding !== (source.encoding ?? UTF8)) warnings.add("guessed", guessWarning(encoding));
    if (text.includes("\ufffd"))
      warnings.add("unreadable", `Bytes that are not ${encoding} are shown as \ufffd.`);
    return { text, offset: base + first, next_offset: base + end < source.size ? base + end : null };
  }
}
