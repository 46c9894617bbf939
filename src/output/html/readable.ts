// People's text is stored as it arrived: plain, escaped, as a mail's HTML, or with HTML in [code] blocks.
import { once } from "../../core/once.ts";

const MAX_HTML = 1_000_000;
const MAX_ELEMENTS = 10_000;
/** A list converts a hundred texts to show a line of each. */
const MAX_PREVIEW_ELEMENTS = 300;
const MAX_BLOCKS = 200;

const MARKUP = /<[a-z!]|&#?\w+;|\[code\]|\[cid:|data:image\//i;
const TAG = /<\/?([a-z][\w:.-]{0,40})(?=[\s/>])/gi;
const HTML_TAG =
  /^(html|head|body|meta|title|link|base|style|script|noscript|div|span|p|[bh]r|h[1-6]|a|b|i|u|s|em|strong|del|ins|strike|su[bp]|small|big|font|center|pre|code|tt|kbd|mark|abbr|cite|wbr|blockquote|address|[uod]l|li|d[dt]|table|caption|col|colgroup|t(head|body|foot|[dhr])|img|figure|figcaption|section|article|header|footer|main|nav|details|summary|iframe|video|audio|object|embed|input|xml|([ovwmx]|st\d):\w+)$/i;
/** A `<` that a browser takes for a tag, with the tag's name, and its run up to the next `<` if it is never closed. */
const OPENING = /<(?=\/?([a-z][^\s/<>]{0,60})([^<>"']{0,500}<)?)/gi;
const LINE_TAG = /<\/?(p|div|[bh]r|table|[uod]l|li|pre|h[1-6]|blockquote|body|html)[\s/>]/i;
const DOCUMENT_START = /^[ \t]{0,20}<(!doctype html|html)[\s>]/im;
const DOCUMENT_END = /<\/html>/i;
/** The lines that an inbound mail action puts above the body. */
const MAIL_PREFACE = /^\s*((received|reply|forwarded) (from|by):.*\s*)?/i;
const CODE_BLOCK = /\[code\]([\s\S]*?)(\[\/code\]|$)/gi;

const converter = once(() => import("../../core/html/plain-text.ts"));
const decoder = once(() => import("entities/decode"));

interface Piece {
  text: string;
  isHtml?: boolean;
}

/** A pasted picture is stored in the text, and can be most of it. */
export const withoutPictures = (html: string) => html.replace(/(?<=["']data:image\/)[^"']+/g, "");

const unescaped = async (text: string) => (await decoder()).decodeHTMLStrict(text).replaceAll("\u00a0", " ");

const withPicturesNamed = (text: string) =>
  text
    .replace(
      /data:image\/([\w+.-]{1,20});base64,(?:[\w+/]{60,80}\r?\n(?=[\w+/]{60}))*[\w+/]*=*/gi,
      "(image: inline $1)",
    )
    .replace(/\[cid:([^\]@\s]{1,200})(?:@[^\]\s]{0,200})?\]/gi, "(image: $1)");

const tagsIn = (text: string) => Array.from(text.matchAll(TAG), ([, name = ""]) => name);

/** Outside [code], only a whole document or body counts as HTML: people also write about tags, and paste XML. */
function piecesOfProse(text: string): Piece[] {
  const start = text.search(DOCUMENT_START);
  if (start >= 0) {
    const closing = DOCUMENT_END.exec(text.slice(start));
    const end = closing ? start + closing.index + closing[0].length : text.length;
    if (closing || /<(head|body)[\s>]/i.test(text))
      return [
        { text: text.slice(0, start) },
        { text: text.slice(start, end), isHtml: true },
        { text: text.slice(end) },
      ];
  }
  const preface = MAIL_PREFACE.exec(text)?.[0] ?? "";
  const body = text.slice(preface.length).trimEnd();
  const isEnclosed =
    body.startsWith("<") && /<\/(p|div|span|table|[uo]l|font|body|pre|h\d)>|<(br|img)\b/i.test(body);
  const isBrokenByTags = !body.includes("\n") && /[^\s"'`]<br ?\/?>/i.test(body);
  const isHtml = (isEnclosed || isBrokenByTags) && tagsIn(body).every((tag) => HTML_TAG.test(tag));
  return isHtml ? [{ text: preface }, { text: body, isHtml }] : [{ text }];
}

function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  let done = 0;
  for (const { 0: block, 1: inner = "", 2: closing, index } of text.matchAll(CODE_BLOCK)) {
    const isHtml = HTML_TAG.test(tagsIn(inner)[0] ?? "");
    // `ERRORS[code]` opens no block, but a field's length limit can cut the end off a real one.
    if (pieces.length >= 2 * MAX_BLOCKS || !(closing || (isHtml && /^\s*</.test(inner)))) break;
    pieces.push({ text: text.slice(done, index) }, { text: inner, isHtml });
    done = index + block.length;
  }
  return done === 0 ? piecesOfProse(text) : [...pieces, { text: text.slice(done) }];
}

async function converted(stored: string, isPreview: boolean): Promise<string> {
  const html = withoutPictures(stored);
  // A browser hides `<port>`, `<ana@example.com>` and what follows `a<b`, which in a ticket are the evidence.
  const escaped = html
    .slice(0, MAX_HTML)
    .replace(OPENING, (sign, name, unclosed) => (HTML_TAG.test(name) && !unclosed ? sign : "&lt;"));
  // Where no tag lays the text out, its own line breaks do.
  const source = LINE_TAG.test(escaped) ? escaped : `<pre>${escaped}</pre>`;
  const maxElements = Math.min(isPreview ? MAX_PREVIEW_ELEMENTS : MAX_ELEMENTS, source.length);
  const { text, isCut } = (await converter()).htmlToPlainText(source, { elements: maxElements });
  if (!isCut && html.length <= MAX_HTML) return text;
  return isPreview
    ? `${text}…`
    : `${text}\n(The rest is too long or too deeply nested to convert. All of the HTML follows.)\n${html}`;
}

/**
 * A stored text as a person would read it; plain text comes back unchanged. With `previewLength`, conversion may
 * stop once it has that much. Use it through `Output.readable`, which cleans and cuts the result.
 */
export async function readableText(stored: string, previewLength?: number): Promise<string> {
  if (!MARKUP.test(stored)) return stored;
  // Escaped text has no bare `<`. If there is one, the entities were typed or pasted, and are kept.
  const pieces = piecesOf(stored.includes("<") ? stored : await unescaped(stored));
  let [readable, endsLine] = ["", false];
  for (const { text, isHtml } of pieces) {
    if (isHtml && readable.length > (previewLength ?? Number.POSITIVE_INFINITY)) return `${readable}…`;
    const piece = isHtml
      ? await converted(text, previewLength !== undefined)
      : withPicturesNamed(stored.includes("<") && !text.includes("<") ? await unescaped(text) : text);
    const isOwnLine = Boolean(isHtml) && LINE_TAG.test(text);
    const needsBreak = (endsLine || isOwnLine) && /[^\n]/.test(readable.slice(-1)) && /^[^\r\n]/.test(piece);
    readable += needsBreak ? `\n${piece}` : piece;
    endsLine = isOwnLine || (endsLine && piece === "");
  }
  return readable;
}
