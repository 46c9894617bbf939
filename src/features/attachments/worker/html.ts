import iconv from "iconv-lite";
import { htmlToPlainText } from "../../../core/html/plain-text.ts";
import { declaredEncoding, decode, guessEncoding, guessWarning, isMostlyUtf8, UTF8 } from "../encoding.ts";
import { pastLimit } from "../limits.ts";
import { countOf, type Document, tally } from "./document.ts";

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

/** A page with no byte-order mark is in UTF-8 if its bytes are, whatever it says, and otherwise in what it says. */
export function readHtml(bytes: Buffer): Document {
  const [, stated = ""] =
    /<meta[^>]{0,200}charset=["']?([\w-]+)/i.exec(bytes.toString("latin1", 0, 4096)) ?? [];
  const known =
    declaredEncoding(bytes, undefined) ??
    (isMostlyUtf8(bytes) ? UTF8 : iconv.encodingExists(stated) && stated);
  const encoding = known || guessEncoding(bytes);
  const html = decode(bytes, encoding, true);
  return {
    text: htmlAsText(html),
    missing: tally({
      script: countOf(html, /<script\b/gi),
      "form field": countOf(html, /<(input|select|textarea)\b/gi),
    }),
    warnings: [
      "This is the text of a web page. For its source, give an `encoding`, such as utf-8.",
      ...(known ? [] : [guessWarning(encoding)]),
    ],
  };
}
