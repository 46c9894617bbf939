import { isUtf8 } from "node:buffer";
import { analyse } from "chardet";
import iconv from "iconv-lite";
import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { Unreadable } from "./limits.ts";
import { decodeMixed, isMixed, MIXED } from "./mixed-text.ts";

export const UTF8 = "UTF-8";
export const LONGEST_CHARACTER = 4;
/** A crash can leave one run of zero bytes in a log, while a binary file has them throughout. */
const MAX_NUL_RUNS = 2;
const SAMPLE_BYTES = 32_000;

/** Guesses to ignore. Unicode was ruled out earlier, and chardet can mistake Windows Cyrillic for these ISO code pages. */
const NOT_GUESSED = /^(UTF|ASCII|ISO-8859-[56]$)/;

/** chardet gives the ISO name to a sample that happens to lack the characters which Windows added. */
const WINDOWS_SUPERSETS: Record<string, string> = {
  "ISO-8859-1": "windows-1252",
  "ISO-8859-9": "windows-1254",
};

/** The encoding that the caller names, or else the one that a byte-order mark does. */
export function declaredEncoding(head: Buffer, named: string | undefined): string | undefined {
  const [best] = analyse(head.subarray(0, LONGEST_CHARACTER));
  const marked = best?.confidence === 100 && best.name.startsWith("UTF-") ? best.name : undefined;
  if (named === undefined) return marked;
  if (/^utf-?8$/i.test(named)) return UTF8;
  // Only the first page has the mark that tells the byte order. Windows writes little-endian.
  if (/^utf-?(16|32)$/i.test(named)) return `${named}${marked?.endsWith("BE") ? "BE" : "LE"}`;
  if (!iconv.encodingExists(named) || /base64|hex/i.test(named))
    throw invalid(
      `${quoted(String(named))} is no known \`encoding\`. Examples: utf-16le, windows-1252, cp850.`,
    );
  return named;
}

/** A stray byte does not stop a text from being UTF-8. */
export function isMostlyUtf8(bytes: Buffer): boolean {
  if (isUtf8(bytes)) return true;
  const beyondAscii = bytes.toString().replace(/\p{ASCII}+/gu, "");
  return beyondAscii.replaceAll("\ufffd", "").length * 2 >= beyondAscii.length;
}

/** Mail programs state UTF-8, ASCII or Latin-1 for files that they have not looked at, so those tell nothing. */
export const statedEncoding = (bytes: Buffer, charset = "") =>
  iconv.encodingExists(charset) && !/utf|ascii|8859-1$|base64|hex/i.test(charset) && !isUtf8(bytes)
    ? charset
    : undefined;

export function guessEncoding(bytes: Buffer): string {
  const usable = ({ name }: { name: string }) => !NOT_GUESSED.test(name) && iconv.encodingExists(name);
  const name = analyse(bytes.subarray(0, SAMPLE_BYTES)).find(usable)?.name ?? UTF8;
  return WINDOWS_SUPERSETS[name] ?? name;
}

/** What is declared for the file, unless this piece of it shows otherwise. */
export function encodingOfPiece(bytes: Buffer, declared: string | undefined): string | undefined {
  const isWide = /^utf-?16le$/i.test(declared ?? "");
  return (isWide || (declared ?? UTF8) === UTF8) && isMixed(bytes, isWide) ? MIXED : declared;
}

export const guessWarning = (encoding: string) =>
  `The text is not UTF-8, and was read as ${encoding}, which is a guess. If letters look wrong, name the \`encoding\`.`;

export const decode = (bytes: Buffer, encoding: string, isStartOfFile = false) =>
  encoding === MIXED ? decodeMixed(bytes) : iconv.decode(bytes, encoding, { stripBOM: isStartOfFile });

/** Its length is also that of the encoding's code unit. */
export const lineFeedIn = (encoding: string) =>
  iconv.encode("\n", encoding === MIXED ? UTF8 : encoding, { addBOM: false });

export const isBinary = (text: string) => text.includes("\0") && text.split(/\0+/).length - 1 > MAX_NUL_RUNS;

export function assertIsText(text: string) {
  if (isBinary(text))
    throw new Unreadable(
      /^.?(?:[^\0]\0){3}/s.test(text)
        ? "seems to be UTF-16 text without a byte-order mark: give `encoding` utf-16le"
        : "is binary, in no format that is known",
    );
}
