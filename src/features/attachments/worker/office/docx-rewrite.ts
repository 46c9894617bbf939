// anydoc passes over some of Word's markup that carries meaning. Each such piece is rewritten as plain runs first.
import { decodeXML, encodeXML } from "entities";
import { drawnIn, isSymbolFont, symbolOf } from "../../../../core/symbols.ts";
import { tickBox } from "../document.ts";
import { attribute, elementsOf } from "./package.ts";

const text = (words: string) => `<w:t xml:space="preserve">${encodeXML(words)}</w:t>`;
export const runOf = (words: string) => `<w:r>${text(words)}</w:r>`;
export const paragraph = (words: string, properties = "") => `<w:p>${properties}${runOf(words)}</w:p>`;

const tagsOf = (xml: string, name: string) => xml.match(new RegExp(`<${name}(?=[\\s/>])[^>]*>`, "g")) ?? [];
export const valueIn = (xml: string, name: string) => attribute(tagsOf(xml, name)[0] ?? "", "w:val");

/** The font that a run or a bullet names for Latin letters. */
export const fontIn = (xml: string) => attribute(/<w:rFonts\s[^>]*>/.exec(xml)?.[0] ?? "", "w:ascii");

const symbol = (tag: string) =>
  symbolOf(attribute(tag, "w:font") ?? "", Number.parseInt(attribute(tag, "w:char") ?? "", 16));

/** An old-style tick box or drop-down list keeps its answer in its settings, and has no text. */
function formAnswer(field: string): string {
  if (field.includes("<w:checkBox")) {
    const [state] = [...tagsOf(field, "w:checked"), ...tagsOf(field, "w:default")];
    return tickBox(state !== undefined && !/^(0|false|off)$/.test(attribute(state, "w:val") ?? ""));
  }
  const chosen = Number(valueIn(field, "w:result") ?? valueIn(field, "w:default") ?? 0);
  return attribute(tagsOf(field, "w:listEntry")[chosen] ?? "", "w:val") ?? "";
}

/** Spells out the formatting that changes what a run says: 10⁶ must not read as 106. */
function spelledOut(run: string): string {
  const font = fontIn(run);
  const isRaised = run.includes('<w:vertAlign w:val="superscript"');
  const isHidden = /<w:vanish(?: w:val="(?:1|true)")? ?\/>/.test(run);
  if (!isRaised && !isHidden && !isSymbolFont(font)) return run;
  return run.replace(/<w:t(?: [^>]*)?>([^<]+)<\/w:t>/g, (_, stored: string) => {
    const drawn = drawnIn(font, decodeXML(stored));
    const words = isRaised ? `^(${drawn})` : drawn;
    return text(isHidden && words.trim() ? `(hidden: ${words})` : words);
  });
}

export const withPlainRuns = (xml: string) =>
  xml
    .replace(elementsOf("w:moveFrom"), "")
    .replace(elementsOf("w:del"), "")
    // A content control around a row or a cell would take it out of its table.
    .replace(elementsOf("w:sdtPr"), "")
    .replace(elementsOf("w:sdtEndPr"), "")
    .replace(/<\/?w:sdt(Content|Pr|EndPr)?(\s[^>]*)?\/?>/g, "")
    .replace(/<w:ruby>.*?<w:rubyBase>(.*?)<\/w:rubyBase>\s*<\/w:ruby>/gs, "</w:r>$1<w:r>")
    .replace(elementsOf("w:r"), spelledOut)
    .replace(elementsOf("w:fldChar"), (field) => {
      const answer = formAnswer(field);
      return answer ? `${text(answer)}</w:r><w:r>${field}` : field;
    })
    .replace(/<w:sym\s[^>]*\/>/g, (tag) => text(symbol(tag)))
    .replace(/<w:noBreakHyphen\s*\/>/g, text("-"))
    .replace(/<w:commentReference\s[^>]*\/>/g, (tag) => text(`[comment ${attribute(tag, "w:id")}]`));
