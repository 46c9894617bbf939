import { htmlToPlainText } from "../../../core/html/plain-text.ts";
import { pastLimit } from "../limits.ts";

const MAX_DEPTH = 1000;

/** There is no limit on elements, as the worker's time and memory bound them. */
export function htmlAsText(html: string): string {
  const { text, isCut } = htmlToPlainText(
    html,
    { elements: Infinity, depth: MAX_DEPTH },
    { marksCells: true },
  );
  if (isCut) throw pastLimit(`${MAX_DEPTH} levels of HTML elements inside each other`);
  return text;
}
