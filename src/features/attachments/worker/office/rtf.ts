import { drawnIn, isSymbolFont, symbolOf, tickOfBullet, UNKNOWN_SYMBOL } from "../../../../core/symbols.ts";
import { damaged } from "../../limits.ts";
import { countOf, type Document, memberOf, tally, tickBox } from "../document.ts";
import { assetName, convert } from "./anydoc.ts";

/** A form field's result when nobody has changed it. */
const DEFAULT_RESULT = "25";

const groupOf = (text: string) =>
  `{\\uc0 ${text.replace(/[^ -[\]-z]/g, (letter) => `\\u${letter.charCodeAt(0)} `)}}`;

/** Control words that only format the text after them. Then that text, as far as the next control word. */
const FORMATTING = String.raw`(?:\s*\\(?:(?:lo|hi|db|ltr|rtl)ch|af|a?fs|cf|a?lang[a-z]*|(?:ins|char)rsid|kerning|noproof|uc|[bi])\d*(?![a-z\d]))*`;
const LETTERS = String.raw`(?:[^\\{};]|\\'[\da-f]{2}|\\u-?\d+ ?(?:\\'[\da-f]{2}|\?))+(?=[\\}])`;

const lettersOf = (rtf: string) =>
  rtf
    .replace(/^ |[\r\n]/g, "")
    .replace(/\\u(-?\d+) ?(?:\\'..|\?)|\\'(..)/g, (_, unit?: string, byte = "") =>
      String.fromCharCode(unit ? Number(unit) : Number.parseInt(byte, 16)),
    );

/** anydoc passes over raised and hidden text, symbol fonts and ticks used as bullets, so they are spelled out first. */
function withPlainRuns(rtf: string): string {
  const fonts = new Map(
    [...rtf.matchAll(/\\f(\d+)(?:\\[a-z]+\d* ?|\{\\\*[^{}]*\})+\s*([A-Z][\w ]*)[;{]/g)].map(
      ([, id, name]) => [id, name],
    ),
  );
  return rtf
    .replace(
      new RegExp(String.raw`(\\f(\d+)(?!\d)${FORMATTING})(${LETTERS})`, "g"),
      (run, start, id, letters) =>
        isSymbolFont(fonts.get(id)) && letters.trim()
          ? `${start}{\\plain${groupOf(drawnIn(fonts.get(id), lettersOf(letters)))}}`
          : run,
    )
    .replace(/\{\\listtext(?:[^{}]|\{\\plain\{[^{}]*\}\})*\}/g, (bullet) => {
      const tick = tickOfBullet(undefined, String.fromCharCode(Number(/\\u(\d+)/.exec(bullet)?.[1])));
      return tick ? `{\\listtext -\\tab}${groupOf(tick)}` : bullet;
    })
    .replace(
      new RegExp(String.raw`(\\(super|v)(?![a-z\d])${FORMATTING})(${LETTERS})`, "g"),
      (run, start, word, letters) =>
        letters.trim() ? `${start} ${word === "v" ? "(hidden: " : "^("}${letters.replace(/^ /, "")})` : run,
    );
}

/** Word writes an inserted symbol as a field that has no text. */
function withSymbol(field: string): string {
  const [, code, font] = /^\{\\field.{0,300}?SYMBOL (\d+) \\\\f "([^"]+)"/s.exec(field) ?? [];
  return font ? groupOf(symbolOf(font, Number(code))) + field : field;
}

/** anydoc drops a tick box, so its state is written before the field, as a character. */
function withTickBox(field: string): string {
  const [, settings] = /\\fftype1(?!\d)([^{}]*)/.exec(field) ?? [];
  // LibreOffice can write a box without its state.
  if (settings === undefined)
    return /^.{0,300}FORMCHECKBOX/s.test(field) ? `{(tick box, state not stored)}${field}` : field;
  const [, result = DEFAULT_RESULT] = /\\ffres(\d+)/.exec(settings) ?? [];
  const isTicked = result === DEFAULT_RESULT ? /\\ffdefres1/.test(settings) : result === "1";
  return groupOf(tickBox(isTicked)) + field;
}

export function readRtf(bytes: Buffer): Document {
  const source = bytes.toString("latin1");
  const unescaped = source.replace(/\\[\\{}]/g, "");
  // anydoc would show what is left of a cut-off file as if it were all. Raw binary data may hold any braces.
  if (!/\\bin\d/.test(unescaped) && countOf(unescaped, /\{/g) > countOf(unescaped, /\}/g)) throw damaged();
  const rewritten = withPlainRuns(source)
    .split(/(?=\{\\field\b)/)
    .map(withTickBox)
    .map(withSymbol)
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
        symbol: text.split(UNKNOWN_SYMBOL).length - 1,
        comment: countOf(unescaped, /\\annotation\b/g),
        "embedded object": countOf(unescaped, /\\objdata\b/g),
        "shape with text": countOf(unescaped, /\\sn gtextUNICODE\b/g),
        "drop-down list": countOf(unescaped, /\\fftype2/g),
      }),
    ],
  };
}
