// PowerShell's `>>` appends UTF-16 and cmd's appends single bytes, so one log can hold both. No encoding reads
// such a file, and after an odd number of single bytes the UTF-16 is not even aligned. So it is split at each
// line feed byte, which both have, and each line is decoded by itself.
import { MB } from "./limits.ts";

export const MIXED = "UTF-16 or UTF-8, line by line";

const WIDE_LINE_END = /\n(?<=(?:[\t\r -~]\0){6}\n)\0/;
/** As UTF-16, a CR LF in single bytes is no character. A bare LF can be half of one, so it needs words before it. */
const NARROW_LINE_END = /\n(?<=[ -~]{2}\r\n)|\n(?<=[\t -~]{16}\n)(?<=[A-Za-z] [\t -~]{0,200}\n)/;

/** Whether text that is taken for UTF-16LE has lines of single bytes, or the other way round. */
export function isMixed(bytes: Buffer, isTakenForWide: boolean): boolean {
  if (!isTakenForWide && !bytes.includes(0)) return false;
  const otherLineEnd = isTakenForWide ? NARROW_LINE_END : WIDE_LINE_END;
  for (let start = 0; start < bytes.length; start += MB)
    if (otherLineEnd.test(`${bytes.toString("latin1", Math.max(0, start - 256), start + MB)}\n`)) return true;
  return false;
}

function decodeLine(line: string): string {
  // The second byte of a wide line feed begins the next line.
  const own = line.replace(/^(\0|\xff\xfe)/, "");
  const wideLetters = own.match(/[\t\r -~]\0/g)?.length ?? 0;
  const isWide = own.endsWith("\r\0") || wideLetters * 4 > own.length;
  return Buffer.from(own, "latin1")
    .toString(isWide ? "utf16le" : "utf8")
    .replace(/^\ufeff/, "");
}

export const decodeMixed = (bytes: Buffer) => bytes.toString("latin1").split("\n").map(decodeLine).join("\n");
