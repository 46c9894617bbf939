import { fromHtml } from "hast-util-from-html";
import { type Handle, toMdast } from "hast-util-to-mdast";
import { toText } from "hast-util-to-text";
import { gfmStrikethroughToMarkdown } from "mdast-util-gfm-strikethrough";
import { toMarkdown } from "mdast-util-to-markdown";

type Element = Parameters<Handle>[1];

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
  ...Object.fromEntries(
    ["iframe", "video", "audio", "object", "embed", "input"].map((tag) => [tag, embedded]),
  ),
};

const convert = (tree: Parameters<typeof toMdast>[0]): string =>
  toMarkdown(toMdast(tree, { handlers }), { bullet: "-", extensions: [gfmStrikethroughToMarkdown()] }).trim();

const parse = (html: string) => fromHtml(html, { fragment: true });

export const htmlToMarkdown = (html: string) => convert(parse(html));

export const htmlToText = (html: string) =>
  toText(parse(html.replace(/<sup\b/gi, "^$&")))
    .replace(/\s+/g, " ")
    .trim();
