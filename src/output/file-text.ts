// A file can be too large to clean whole, so each piece of it is cleaned together with the text on either side.
import { shorten } from "../core/words.ts";
import { CONTEXT_LENGTH, type Passage, type TextPresenter } from "../features/attachments/passage.ts";
import type { Output } from "./output.ts";
import { blockQuote } from "./quoting.ts";
import { lengthWithin } from "./tokens.ts";

/** Leaves room for the heading and the warnings in one result. */
const MAX_TOKENS = 8800;
const LINE_LENGTH = 300;

/** Cleans the three parts as one text, and then drops what it shares with each side cleaned alone. */
function cleanPassage(output: Output, { before, text, after }: Passage): string {
  const [whole, head, tail] = [
    output.clean(before + text + after),
    output.clean(before),
    output.clean(after),
  ];
  let [start, end] = [0, whole.length];
  while (start < head.length && whole[start] === head[start]) start++;
  for (let index = tail.length - 1; end > start && whole[end - 1] === tail[index]; index--) end--;
  return whole.slice(start, end);
}

/** A long line is cut to the stretch around its match. */
function lineExcerpt(output: Output, { before, text, after }: Passage, matchIndex: number): string {
  const wanted = text.length > LINE_LENGTH ? Math.max(0, matchIndex - LINE_LENGTH / 3) : 0;
  const from = wanted + Number(/[\udc00-\udfff]/.test(text.charAt(wanted)));
  const to = from + CONTEXT_LENGTH;
  const cleaned = cleanPassage(output, {
    before: (before + text.slice(0, from)).slice(-CONTEXT_LENGTH),
    text: text.slice(from, to),
    after: (text.slice(to) + after).slice(0, CONTEXT_LENGTH),
  });
  const isWhole = to >= text.length;
  return `${from > 0 ? "…" : ""}${shorten(isWhole ? cleaned : `${cleaned}…`, LINE_LENGTH)}`;
}

export const fileTextPresenter = (output: Output): TextPresenter => ({
  page: (passage) => cleanPassage(output, passage),
  line: (passage, matchIndex) => lineExcerpt(output, passage, matchIndex),
  fits: (text) =>
    [blockQuote(text), JSON.stringify(text)].every((form) => lengthWithin(form, MAX_TOKENS) === form.length),
});
