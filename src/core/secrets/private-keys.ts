// Secretlint's rule needs a whole, well-formed block. In tickets a key is quoted in a reply, escaped in JSON, broken
// by HTML, or cut off at either end.
import type { Secret } from "./marker.ts";

const FENCE = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
const BREAK = String.raw`(?:[\s>"',]|\\{1,2}[nr]|\\$|</?(?:br|p|div|span)\b[^<>]{0,300}>|&#?\w{2,5};)`;
const HEADER = String.raw`(?:Proc-Type|DEK-Info): \S{1,80}|(?:Version|Comment): [^\n\\<]{1,80}`;
const BASE64 = String.raw`(?:[A-Za-z\d+/=]|\\[/+=])`;
/** A last line may be short. Only a fence after it tells it from a word. */
const LINE = new RegExp(
  `${BREAK}{0,40}(?:${HEADER}|${BASE64}{20,4000}|${BASE64}{1,19}(?=${BREAK}{0,40}(?:=\\S{4}${BREAK}{1,40})?-{4}))`,
  "ym",
);
const CLOSING = new RegExp(`${BREAK}{0,40}(?=-{4,5} ?END )`, "ym");
const LINES_BEFORE = new RegExp(
  `(?<=((?:${BASE64}{40,80}${BREAK}{1,8}){0,200}${BASE64}{1,80}${BREAK}{1,8}(?:=\\S{4}\\s{1,2})?))`,
  "ym",
);

/** Where a sticky pattern's match at `index` ends. */
function endOfMatch(pattern: RegExp, text: string, index: number): number | undefined {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

function endOfBody(text: string, start: number): number {
  for (let end = start; ; ) {
    const next = endOfMatch(LINE, text, end);
    if (next === undefined) return end;
    end = next;
  }
}

/** For a closing fence whose opening one is missing. */
function startOfBody(text: string, end: number): number {
  LINES_BEFORE.lastIndex = end;
  const body = LINES_BEFORE.exec(text)?.[1] ?? "";
  return body.length >= 40 ? end - body.length : end;
}

export function privateKeysIn(text: string): Secret[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const keys: Secret[] = [];
  for (const { 0: fence, 1: side, index } of text.matchAll(FENCE)) {
    const [last, fenceEnd] = [keys.at(-1), index + fence.length];
    if (side === "END" && last && endOfMatch(CLOSING, text, last.end) === index) {
      last.end = fenceEnd;
      continue;
    }
    if (last && index < last.end) continue;
    const [start, end] =
      side === "BEGIN" ? [index, endOfBody(text, fenceEnd)] : [startOfBody(text, index), fenceEnd];
    // A fence alone is someone writing about the format.
    if (end - start > fence.length) keys.push({ kind: "private key", start, end });
  }
  return keys;
}
