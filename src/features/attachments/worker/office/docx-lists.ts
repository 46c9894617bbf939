// anydoc keeps one counter for each list, while Word keeps one for each list definition, which many lists can share.
// The paragraphs are rewritten so that anydoc's counting gives Word's numbers.

import { tickOfBullet } from "../../../../core/symbols.ts";
import { UNSEEN_ITEM } from "./anydoc.ts";
import { fontIn, paragraph, runOf, valueIn } from "./docx-rewrite.ts";
import { attribute, elementsOf } from "./package.ts";

const DEEPEST_LEVEL = 8;
const MAX_STYLE_DEPTH = 20;

/** Numbers in a script that anydoc lacks would become bullets, so they become digits. */
export const withKnownNumberFormats = (numbering: string) =>
  numbering
    .replace(elementsOf("mc:Choice"), "")
    .replace(/<\/?mc:(AlternateContent|Fallback)[^>]*>/g, "")
    .replace(/(<w:numFmt w:val=")(?!(?:bullet|none|(?:lower|upper)(?:Letter|Roman))")\w+/g, "$1decimal");

const byAttribute = (xml: string, element: string, key: string) =>
  new Map((xml.match(elementsOf(element)) ?? []).map((found) => [attribute(found, key), found]));

const listMark = (id: string, level: number) =>
  `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${id}"/></w:numPr>`;

/** By level, the tick or box that a list has for a bullet. anydoc prints every bullet alike. */
const ticksOf = (list: string) =>
  new Map(
    [...byAttribute(list, "w:lvl", "w:ilvl")].map(([level, xml]) => [
      Number(level),
      tickOfBullet(fontIn(xml), valueIn(xml, "w:lvlText")),
    ]),
  );

/**
 * "Restart at 1" gives one paragraph a new list with an override, and the paragraphs after it go on from there
 * though they name the old list. So each item is moved to the list that last restarted its definition.
 * Word also counts a level that is skipped: after an opening "1.1" comes "2". An unseen item stands for it.
 */
export function withWordsCounting(xml: string, numbering: string, stylesXml: string): string {
  const lists = byAttribute(numbering, "w:num", "w:numId");
  const definitions = byAttribute(numbering, "w:abstractNum", "w:abstractNumId");
  // A list's own levels come last, and so override those of its definition.
  const ticks = new Map(
    [...lists].map(([id, list]) => [
      id,
      ticksOf(`${definitions.get(valueIn(list, "w:abstractNumId"))}${list}`),
    ]),
  );
  const styles = byAttribute(stylesXml, "w:style", "w:styleId");
  const inherited = (properties: string, name: string, depth = 0): string | undefined => {
    const parent = styles.get(valueIn(properties, depth === 0 ? "w:pStyle" : "w:basedOn"));
    return (
      valueIn(properties, name) ??
      (parent && depth < MAX_STYLE_DEPTH ? inherited(parent, name, depth + 1) : undefined)
    );
  };
  const counters = new Map<string | undefined, { id: string; depth: number }>();
  const begun = new Set<string>();
  return xml
    .replace(elementsOf("w:pPrChange"), "")
    .replace(/<w:p(?:\s[^>]*)?(?<!\/)>\s*<w:pPr>.*?<\/w:pPr>/gs, (start) => {
      const id = inherited(start, "w:numId");
      const list = lists.get(id);
      if (!id || !list) return start;
      const level = Math.min(DEEPEST_LEVEL, Number(inherited(start, "w:ilvl") ?? 0));
      const definition = valueIn(list, "w:abstractNumId");
      const last = counters.get(definition) ?? { id, depth: 0 };
      const counting = !begun.has(id) && list.includes("<w:lvlOverride") ? id : last.id;
      begun.add(id);
      counters.set(definition, { id: counting, depth: level + 1 });
      const unseen = Array.from({ length: Math.max(0, level - last.depth) }, (_, step) =>
        paragraph(UNSEEN_ITEM, `<w:pPr>${listMark(counting, last.depth + step)}</w:pPr>`),
      );
      const moved = () =>
        start.replace(elementsOf("w:numPr"), "").replace("</w:pPr>", `${listMark(counting, level)}</w:pPr>`);
      const tick = ticks.get(id)?.get(level);
      return unseen.join("") + (counting === id ? start : moved()) + (tick ? runOf(tick) : "");
    });
}
