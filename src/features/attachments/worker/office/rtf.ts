import { damaged } from "../../limits.ts";
import { countOf, type Document, memberOf, tally, tickBox } from "../document.ts";
import { assetName, convert } from "./anydoc.ts";

/** A form field's result when nobody has changed it. */
const DEFAULT_RESULT = "25";

/** anydoc drops a tick box, so its state is written before the field, as a character. */
function withTickBox(field: string): string {
  const [, settings] = /\\fftype1(?!\d)([^{}]*)/.exec(field) ?? [];
  // LibreOffice can write a box without its state.
  if (settings === undefined)
    return /^.{0,300}FORMCHECKBOX/s.test(field) ? `{(tick box, state not stored)}${field}` : field;
  const [, result = DEFAULT_RESULT] = /\\ffres(\d+)/.exec(settings) ?? [];
  const isTicked = result === DEFAULT_RESULT ? /\\ffdefres1/.test(settings) : result === "1";
  return `{\\uc0\\u${tickBox(isTicked).charCodeAt(0)} }${field}`;
}

export function readRtf(bytes: Buffer): Document {
  const source = bytes.toString("latin1");
  const unescaped = source.replace(/\\[\\{}]/g, "");
  // anydoc would show what is left of a cut-off file as if it were all. Raw binary data may hold any braces.
  if (!/\\bin\d/.test(unescaped) && countOf(unescaped, /\{/g) > countOf(unescaped, /\}/g)) throw damaged();
  const rewritten = source
    .split(/(?=\{\\field\b)/)
    .map(withTickBox)
    .join("")
    // It would also show a tracked deletion as ordinary text.
    .replace(/\\\\|\\deleted(?![a-z])/g, (word) => (word === "\\deleted" ? "\\strike" : word));
  const { text, assets } = convert(Buffer.from(rewritten, "latin1"), "rtf");
  return {
    text,
    members: assets.map((asset) => memberOf(assetName(asset), asset.data)),
    missing: [
      ...(/\{\\(header|footer)[lrf]?\b/.test(unescaped) ? ["page headers or footers"] : []),
      ...tally({
        comment: countOf(unescaped, /\\annotation\b/g),
        "embedded object": countOf(unescaped, /\\objdata\b/g),
        "drop-down list": countOf(unescaped, /\\fftype2/g),
      }),
    ],
  };
}
