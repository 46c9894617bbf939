import { once } from "../core/once.ts";
import type { Warnings } from "../core/warnings.ts";
import { shorten } from "../core/words.ts";
import { withoutPictures } from "./html/readable.ts";
import type { Output } from "./output.ts";

const MAX_HTML = 400_000;
const SNIPPET_LENGTH = 240;
/** A search converts up to twenty articles, to show a line of each. */
const SNIPPET_ELEMENTS = 300;

/** The converter loads on first use, to keep start-up short. */
const converter = once(() => import("./html/markdown.ts"));

export async function articleSnippet(output: Output, stored: string): Promise<string> {
  const html = withoutPictures(stored);
  const { text, isCut } = (await converter()).htmlToOneLine(html.slice(0, MAX_HTML), SNIPPET_ELEMENTS);
  return shorten(output.clean(isCut || html.length > MAX_HTML ? `${text}…` : text), SNIPPET_LENGTH);
}

export async function articleMarkdown(stored: string, warnings: Warnings): Promise<string> {
  const html = withoutPictures(stored);
  const { markdown, isCut } = (await converter()).htmlToMarkdown(html.slice(0, MAX_HTML));
  if (isCut || html.length > MAX_HTML)
    warnings.add(
      "incomplete",
      "The article is too long or too deeply nested, and is cut; the link has the rest.",
    );
  else if (markdown === "")
    warnings.add(
      "unreadable",
      "The article's body is unreadable, or is kept in a template's fields; open the link.",
    );
  return markdown;
}
