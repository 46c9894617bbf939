import type { Element, Root, RootContent } from "hast";
import { fromParse5 } from "hast-util-from-parse5";
import { defaultTreeAdapter, type DefaultTreeAdapterTypes as Html, parseFragment } from "parse5";
import { makeAsDrawn } from "./as-drawn.ts";

const MAX_DEPTH = 100;
const MAX_ELEMENTS = 10_000;
export const EMBEDDED_TAGS = ["iframe", "video", "audio", "object", "embed", "input"];
const VISIBLE_WHEN_EMPTY = new RegExp(
  `^(p|div|[bh]r|h\\d|li|[uod]l|d[dt]|t[dhr]|table|pre|blockquote|section|article|img|${EMBEDDED_TAGS.join("|")})$`,
);

export interface HtmlLimits {
  elements?: number;
  depth?: number;
}

class PastLimit extends Error {}

const isBlank = ({ tagName, children }: Element) =>
  !VISIBLE_WHEN_EMPTY.test(tagName) &&
  children.every((child) => child.type === "text" && !child.value.trim());

/** Pasting from a word processor leaves runs of empty tags, which convert in quadratic time. */
function unwrapBlanks(parent: Root | Element) {
  const kept: RootContent[] = [];
  for (const child of parent.children) {
    if (child.type === "element") unwrapBlanks(child);
    for (const node of child.type === "element" && isBlank(child) ? child.children : [child]) {
      const last = kept.at(-1);
      if (node.type === "text" && last?.type === "text") last.value += node.value;
      else kept.push(node);
    }
  }
  parent.children = kept;
}

function treeOf(parsed: Html.ParentNode) {
  const tree = fromParse5(parsed);
  makeAsDrawn(tree);
  if ("children" in tree) unwrapBlanks(tree);
  return tree;
}

/** Stops at the limits. Unclosed tags nest, and open again in each paragraph, so length bounds neither. */
export function parseHtml(html: string, limits: HtmlLimits = {}) {
  const { elements: maxElements = MAX_ELEMENTS, depth: maxDepth = MAX_DEPTH } = limits;
  let [depth, elements] = [0, 0];
  let soFar: Html.Element | undefined;
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createElement(...given) {
      if (++elements > maxElements) throw new PastLimit();
      return defaultTreeAdapter.createElement(...given);
    },
    appendChild(parent, node) {
      // A reader of the article sees no comment.
      if (!defaultTreeAdapter.isCommentNode(node)) defaultTreeAdapter.appendChild(parent, node);
    },
    onItemPush(element) {
      soFar ??= element;
      if (++depth > maxDepth) throw new PastLimit();
    },
    onItemPop: () => void depth--,
  };
  try {
    return { tree: treeOf(parseFragment(html, { treeAdapter, scriptingEnabled: false })), isCut: false };
  } catch (error) {
    if (error instanceof PastLimit && soFar) return { tree: treeOf(soFar), isCut: true };
    throw error;
  }
}
