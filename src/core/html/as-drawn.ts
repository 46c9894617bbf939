// Puts into text and tags what a browser shows by a font, a style or a menu.
import type { Element, Nodes } from "hast";
import { toText } from "hast-util-to-text";
import { drawnIn } from "../symbols.ts";
import { childrenOf, styleOf } from "./layout.ts";

/** The first font that an element names. */
function fontOf(node: Element): string {
  const fonts = styleOf(node, "font-family") ?? node.properties.face ?? "";
  return String(fonts)
    .replace(/,.*|["']/gs, "")
    .trim();
}

/** With none marked, a browser shows the first option. */
function chosenIn(select: Element): string {
  const options = [select, ...childrenOf(select, /^optgroup$/)].flatMap((one) => childrenOf(one, /^option$/));
  const marked = options.filter(({ properties }) => properties.selected);
  const chosen = marked.length > 0 || select.properties.multiple ? marked : options.slice(0, 1);
  return chosen.map((option) => toText(option).trim()).join(", ") || "nothing";
}

export function makeAsDrawn(node: Nodes, outerFont = "", isInStruck = false) {
  if (node.type === "text") {
    const value = drawnIn(outerFont, node.value);
    const struck = { type: "element", tagName: "del", properties: {}, children: [{ type: "text", value }] };
    Object.assign(node, isInStruck && value.trim() ? struck : { value });
    return;
  }
  if (!("children" in node)) return;
  const element = node.type === "element" ? node : undefined;
  if (element?.tagName === "select")
    Object.assign(node, {
      tagName: "span",
      children: [{ type: "text", value: `(chosen: ${chosenIn(element)})` }],
    });
  const isStruck = element && styleOf(element, "text-decoration(?:-line)?")?.includes("line-through");
  for (const child of node.children)
    makeAsDrawn(child, (element && fontOf(element)) || outerFont, isInStruck || isStruck);
}
