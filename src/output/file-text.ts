// A file can be too large to clean whole, so each piece of it is cleaned together with the text on either side.
import { stripVTControlCharacters } from "node:util";
import { withoutMarkers } from "../core/secrets/marker.ts";
import { masked } from "../core/secrets/mask.ts";
import { shorten } from "../core/words.ts";
import { CONTEXT_LENGTH, type Passage, type TextPresenter } from "../features/attachments/passage.ts";
import { withoutInvisible } from "./characters.ts";
import type { Output } from "./output.ts";
import { blockQuote } from "./quoting.ts";
import { lengthWithin } from "./tokens.ts";

/** Leaves room for the heading and the warnings in one result. */
const MAX_TOKENS = 8800;
const LINE_LENGTH = 300;

/** Colour codes go first, as they could otherwise divide a secret and hide it from masking. */
const visible = (text: string) => withoutInvisible(stripVTControlCharacters(text));

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with the escape character.
const UNFINISHED_CODE = /(?=\x1b(?:\[[\d;]{0,40})?$)/;

/** A colour code that an edge divides is moved whole to the later side. */
function withWholeCodes(passage: Passage): Passage {
  const [before = "", opening = ""] = `.${passage.before}`.split(UNFINISHED_CODE);
  const [text = "", closing = ""] = `.${opening}${passage.text}`.split(UNFINISHED_CODE);
  return { before: before.slice(1), text: text.slice(1), after: closing + passage.after };
}

/** Cleans the three parts as one text. The middle is what that does not share with each side alone. */
function cleanPassage(output: Output, passage: Passage): string {
  const { before, text, after } = withWholeCodes(passage);
  const [whole, head, tail] = [visible(before + text + after), visible(before), visible(after)];
  let [start, end] = [0, whole.length];
  while (start < head.length && whole[start] === head[start]) start++;
  for (let index = tail.length - 1; end > start && whole[end - 1] === tail[index]; index--) end--;
  return output.masksSecrets ? masked(whole, start, end) : whole.slice(start, end);
}

/** The stretch of a line that begins at `from`. */
const stretchOf = ({ before, text, after }: Passage, from: number): Passage => ({
  before: (before + text.slice(Math.max(0, from - CONTEXT_LENGTH), from)).slice(-CONTEXT_LENGTH),
  text: text.slice(from, from + CONTEXT_LENGTH),
  after: (text.slice(from + CONTEXT_LENGTH, from + 2 * CONTEXT_LENGTH) + after).slice(0, CONTEXT_LENGTH),
});

/** A match inside a secret does not count, or a series of searches could spell the secret out. */
function firstMatch(output: Output, line: Passage, pattern: RegExp): number {
  const matches = new RegExp(pattern, `${pattern.flags}g`);
  for (let match = matches.exec(line.text); match; match = matches.exec(line.text)) {
    const stretch = stretchOf(line, match.index);
    const cleaned = cleanPassage(output, stretch);
    if (cleaned === visible(stretch.text)) return match.index;
    const shownAt = withoutMarkers(cleaned, "\n").search(pattern);
    if (shownAt === 0) return match.index;
    if (shownAt < 0) matches.lastIndex = match.index + CONTEXT_LENGTH / 2;
  }
  return -1;
}

/** A long line is cut to the stretch around its match. */
function lineExcerpt(output: Output, line: Passage, matchIndex: number): string {
  const { text } = line;
  const wanted = text.length > LINE_LENGTH ? Math.max(0, matchIndex - LINE_LENGTH / 3) : 0;
  const from = wanted + Number(/[\udc00-\udfff]/.test(text.charAt(wanted)));
  const cleaned = cleanPassage(output, stretchOf(line, from));
  const isWhole = from + CONTEXT_LENGTH >= text.length;
  return `${from > 0 ? "…" : ""}${shorten(isWhole ? cleaned : `${cleaned}…`, LINE_LENGTH)}`;
}

export const fileTextPresenter = (output: Output): TextPresenter => ({
  page: (passage) => cleanPassage(output, passage),
  asSeen: (text) => visible(text).normalize(),
  find: (passage, pattern) => firstMatch(output, passage, pattern),
  line: (passage, matchIndex) => lineExcerpt(output, passage, matchIndex),
  fits: (text) =>
    [blockQuote(text), JSON.stringify(text)].every((form) => lengthWithin(form, MAX_TOKENS) === form.length),
});
