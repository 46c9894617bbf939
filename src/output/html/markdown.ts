import type { Element, Nodes } from "hast";
import { defaultHandlers, type Handle, toMdast } from "hast-util-to-mdast";
import { toText } from "hast-util-to-text";
import { type Options, toMarkdown, type Handle as Writer } from "mdast-util-to-markdown";
import { childrenOf, gridOf, isIrregular, markItems } from "../../core/html/layout.ts";
import { EMBEDDED_TAGS, parseHtml } from "../../core/html/tree.ts";

const words = (value: string) => ({ type: "text" as const, value });

const onOneLine = ({ children }: Element) =>
  convert({ type: "root", children })
    .split(/\\?\n+/)
    .join(" / ")
    .replaceAll("|", "\\|");

/** The library's own would run a cell's lines together, drop the caption, and allocate any span that it is given. */
const table: Handle = (_, node) => {
  const lines = gridOf(node).flatMap(({ cells }, line) => {
    const texts = cells.map((cell) => (typeof cell === "string" ? cell : onOneLine(cell)));
    return line === 0 ? [texts, texts.map(() => "-")] : [texts];
  });
  const blocks = [
    ...childrenOf(node, /^caption$/).map(onOneLine),
    lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
  ];
  return { type: "paragraph", children: [{ type: "html", value: blocks.join("\n\n") }] };
};

const embedded: Handle = (_, { tagName }) => words(`(${tagName} not shown)`);

const handlers: Record<string, Handle> = {
  // An image becomes its description: a client that rendered the link would fetch whatever the author chose.
  img: (_, { properties }) => words(`(image: ${properties.alt || "no description"})`),
  sup: (state, node) => [words("^("), ...state.all(node), words(")")],
  table,
  ol(state, node) {
    if (!isIrregular(node)) return defaultHandlers.ol(state, node);
    markItems(node);
    return defaultHandlers.ul(state, { ...node, tagName: "ul" });
  },
  ...Object.fromEntries(EMBEDDED_TAGS.map((tag) => [tag, embedded])),
};

/** The library would search for marks that parse back exactly, which takes minutes on a run of unclosed tags. */
const between = (mark: string): Writer =>
  Object.assign<Writer, object>(
    (node, _, state, info) =>
      mark + state.containerPhrasing(node, { ...info, before: mark, after: mark }) + mark,
    { peek: () => mark },
  );

const STYLE: Options = {
  bullet: "-",
  handlers: { strong: between("**"), emphasis: between("*"), delete: between("~~") },
  unsafe: [{ character: "~", after: "~", inConstruct: "phrasing" }],
};

const convert = (tree: Nodes): string => toMarkdown(toMdast(tree, { handlers }), STYLE).trim();

export function htmlToMarkdown(html: string) {
  const { tree, isCut } = parseHtml(html);
  return { markdown: convert(tree), isCut };
}

export function htmlToOneLine(html: string, maxElements: number) {
  const { tree, isCut } = parseHtml(html.replace(/<sup\b/gi, "^$&"), { elements: maxElements });
  return { text: toText(tree).replace(/\s+/g, " ").trim(), isCut };
}
