// anydoc passes over some of Word's markup that carries meaning. Each such piece is rewritten as plain runs first.
import { encodeXML } from "entities";
import { tickBox } from "../document.ts";
import { attribute, elementsOf } from "./package.ts";

const text = (words: string) => `<w:t xml:space="preserve">${encodeXML(words)}</w:t>`;
export const paragraph = (words: string, properties = "") =>
  `<w:p>${properties}<w:r>${text(words)}</w:r></w:p>`;

const tagsOf = (xml: string, name: string) => xml.match(new RegExp(`<${name}(?=[\\s/>])[^>]*>`, "g")) ?? [];
export const valueIn = (xml: string, name: string) => attribute(tagsOf(xml, name)[0] ?? "", "w:val");

/** By font and character code. Forms made by hand draw their boxes and ticks with these. */
const SYMBOLS: Record<string, Record<string, string>> = {
  Wingdings: {
    "6F": "☐",
    "70": "☐",
    "71": "☐",
    "72": "☐",
    A8: "☐",
    "78": "☒",
    FD: "☒",
    FE: "☑",
    FB: "✗",
    FC: "✓",
    DF: "←",
    E0: "→",
    E8: "→",
    "4A": "☺",
    "4C": "☹",
  },
  "Wingdings 2": { A3: "☐", "2A": "☐", "52": "☑", "51": "☒", "53": "☒", "54": "☒", "4F": "✗", "50": "✓" },
  Symbol: { A3: "≤", B3: "≥", B1: "±", B0: "°", "6D": "µ", AE: "→", B7: "•", B4: "×" },
};

export const UNKNOWN_SYMBOL = "(symbol)";

const symbol = (tag: string) =>
  SYMBOLS[attribute(tag, "w:font") ?? ""]?.[attribute(tag, "w:char")?.slice(-2).toUpperCase() ?? ""] ??
  UNKNOWN_SYMBOL;

/** An old-style tick box or drop-down list keeps its answer in its settings, and has no text. */
function formAnswer(field: string): string {
  if (field.includes("<w:checkBox")) {
    const [state] = [...tagsOf(field, "w:checked"), ...tagsOf(field, "w:default")];
    return tickBox(state !== undefined && !/^(0|false|off)$/.test(attribute(state, "w:val") ?? ""));
  }
  const chosen = Number(valueIn(field, "w:result") ?? valueIn(field, "w:default") ?? 0);
  return attribute(tagsOf(field, "w:listEntry")[chosen] ?? "", "w:val") ?? "";
}

/** 10⁶ must not read as 106. */
const raised = (run: string) =>
  /<w:vertAlign w:val="superscript"/.test(run) ? run.replace(/(<w:t(?: [^>]*)?>)([^<]+)/g, "$1^($2)") : run;

export const withPlainRuns = (xml: string) =>
  xml
    .replace(elementsOf("w:moveFrom"), "")
    .replace(elementsOf("w:del"), "")
    // A content control around a row or a cell would take it out of its table.
    .replace(elementsOf("w:sdtPr"), "")
    .replace(elementsOf("w:sdtEndPr"), "")
    .replace(/<\/?w:sdt(Content|Pr|EndPr)?(\s[^>]*)?\/?>/g, "")
    .replace(/<w:ruby>.*?<w:rubyBase>(.*?)<\/w:rubyBase>\s*<\/w:ruby>/gs, "</w:r>$1<w:r>")
    .replace(elementsOf("w:fldChar"), (field) => {
      const answer = formAnswer(field);
      return answer ? `${text(answer)}</w:r><w:r>${field}` : field;
    })
    .replace(/<w:sym\s[^>]*\/>/g, (tag) => text(symbol(tag)))
    .replace(/<w:noBreakHyphen\s*\/>/g, text("-"))
    .replace(/<w:commentReference\s[^>]*\/>/g, (tag) => text(`[comment ${attribute(tag, "w:id")}]`))
    .replace(elementsOf("w:r"), raised);
