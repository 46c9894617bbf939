import type { Element, Nodes } from "hast";
import { type Handle, toMdast } from "hast-util-to-mdast";
import { toText } from "hast-util-to-text";
import { type Options, toMarkdown, type Handle as Writer } from "mdast-util-to-markdown";
import { EMBEDDED_TAGS, parseHtml } from "../../core/html/tree.ts";

/** Spans count up to this column, which keeps a table no larger than a multiple of its HTML. */
const MAX_SPANNED_COLUMNS = 30;

const words = (value: string) => ({ type: "text" as const, value });

const childrenNamed = ({ children }: Element, tag: RegExp) =>
  children.filter((child): child is Element => child.type === "element" && tag.test(child.tagName));

const onOneLine = ({ children }: Element) =>
  convert({ type: "root", children })
    .split(/\\?\n+/)
    .join(" / ")
    .replaceAll("|", "\\|");

/** The library's own would run a cell's lines together, drop the caption, and allocate any span that it is given. */
const table: Handle = (_, node) => {
  const rows = [node, ...childrenNamed(node, /^t(head|body|foot)$/)].flatMap((part) =>
    childrenNamed(part, /^tr$/),
  );
  const spannedUntil: number[] = [];
  const lines = rows.flatMap((row, line) => {
    const cells: string[] = [];
    const passSpanned = () => {
      while ((spannedUntil[cells.length] ?? 0) > line) cells.push("(as above)");
    };
    for (const cell of childrenNamed(row, /^t[dh]$/)) {
      passSpanned();
      const { colSpan, rowSpan } = cell.properties;
      const room = MAX_SPANNED_COLUMNS - cells.length;
      for (let part = 0; part < Math.max(1, Math.min(Number(colSpan) || 1, room)); part++) {
        if (room > 0) spannedUntil[cells.length] = line + (Number(rowSpan) || 1);
        cells.push(part === 0 ? onOneLine(cell) : "(as left)");
      }
    }
    passSpanned();
    return line === 0 ? [cells, cells.map(() => "-")] : [cells];
  });
  const blocks = [
    ...childrenNamed(node, /^caption$/).map(onOneLine),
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
