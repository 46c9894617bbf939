import { NodeHtmlMarkdown } from "node-html-markdown";

const converter = new NodeHtmlMarkdown(
  { bulletMarker: "-", useInlineLinks: true },
  // An image becomes its description: a client that rendered the link would fetch whatever the author chose.
  {
    img: ({ node }) => ({
      content: `(image: ${node.getAttribute("alt") || "no description"})`,
      recurse: false,
    }),
  },
);
for (const translators of [converter.aTagTranslators, converter.tableCellTranslators])
  translators.set("img", converter.translators.get("img"));

export const htmlToMarkdown = (html: string) => converter.translate(html);
