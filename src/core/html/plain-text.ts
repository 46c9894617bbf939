import type { Element, ElementContent, Nodes } from "hast";
import { toText } from "hast-util-to-text";
import { AS_LEFT, gridOf, markItems } from "./layout.ts";
import { EMBEDDED_TAGS, type HtmlLimits, parseHtml } from "./tree.ts";

const words = (value: string): ElementContent => ({ type: "text", value });

/** The file name is what ties a picture in a mail to the incident's attachments. */
function pictureName({ properties: { alt, title, src } }: Element): string {
  const file = /^cid:([^@]+)|(?:^|\/)([^/?#]+\.(?:png|jpe?g|gif|webp|bmp|svg))(?:$|[?#])|sys_id=(\w{32})/i
    .exec(String(src ?? "").slice(0, 500))
    ?.slice(1)
    .find(Boolean);
  return [...new Set([alt || title, file].filter(Boolean))].join(", ") || "no description";
}

/** Mail is laid out with cells that span the rest of their row, and those need no mark. */
function fillMergedCells(table: Element) {
  for (const { row, cells } of gridOf(table))
    row.children = cells
      .slice(0, cells.findLastIndex((cell) => cell !== AS_LEFT) + 1)
      .map((cell) =>
        typeof cell === "string"
          ? { type: "element", tagName: "td", properties: {}, children: [words(cell)] }
          : cell,
      );
}

/** Puts into words what bare text would lose: pictures, link targets, list marks and struck-out passages. */
function spellOut(node: Nodes, marksCells: boolean) {
  if (!("children" in node)) return;
  if (node.type === "element" && node.tagName === "table") fillMergedCells(node);
  for (const child of node.children) spellOut(child, marksCells);
  if (node.type !== "element") return;
  const { tagName, properties, children } = node;
  const standIn = (text: string) => Object.assign(node, { tagName: "span", children: [words(text)] });
  const enclose = (before: string, after: string) => {
    node.children = [words(before), ...children, words(after)];
  };
  if (tagName === "img") standIn(`(image: ${pictureName(node)})`);
  else if (EMBEDDED_TAGS.includes(tagName)) standIn(`(${tagName} not shown)`);
  else if (/^(s|del|strike)$/.test(tagName)) enclose("~~", "~~");
  // The library puts no line break around a table.
  else if (tagName === "table") node.tagName = "div";
  else if (tagName === "sup") enclose("^(", ")");
  else if (marksCells && (tagName === "td" || tagName === "th")) {
    // A word processor puts each cell's text in paragraphs, which would break the row.
    for (const child of children)
      if (child.type === "element" && child.tagName === "p")
        Object.assign(child, { tagName: "span", children: [...child.children, words(" ")] });
    node.tagName = "span";
    enclose("| ", " ");
  } else if (tagName === "a") {
    const target = String(properties.href ?? "").replace(/^(mailto|tel):|^#.*/, "");
    if (target && target !== toText(node).trim()) enclose("", ` (${target})`);
  } else if (tagName === "ol" || tagName === "ul") markItems(node);
}

/** As a mail program would show it. Markdown would put backslashes into paths, and grids around mail's layout tables. */
export function htmlToPlainText(html: string, limits: HtmlLimits, { marksCells = false } = {}) {
  const { tree, isCut } = parseHtml(html, limits);
  spellOut(tree, marksCells);
  const lines = toText(tree).replaceAll("\u00a0", " ").split("\n");
  const text = lines.map((line) => line.trimEnd()).join("\n");
  return { text: text.replace(/\n{3,}/g, "\n\n").trim(), isCut };
}
