import { posix } from "node:path";
import { UNKNOWN_SYMBOL } from "../../../../core/symbols.ts";
import { countOf, type Document, embeddedWarnings, labelled, type ReadOptions, tally } from "../document.ts";
import { convert, droppedText } from "./anydoc.ts";
import { withKnownNumberFormats, withWordsCounting } from "./docx-lists.ts";
import { paragraph, withPlainRuns } from "./docx-rewrite.ts";
import { attribute, elementsOf, type Package, paragraphsOf, readEnough, runsOf } from "./package.ts";

const commentLine = (comment: string) =>
  `[comment ${attribute(comment, "w:id")}] ${attribute(comment, "w:author") ?? ""}: ${paragraphsOf(comment).join(" ")}`;

/** The document up to the first place past `length` that lies in no paragraph, table, control or field. */
function firstBlocks(xml: string, length: number): string | undefined {
  if (xml.length <= length) return undefined;
  let depth = 0;
  const edges =
    /<(\/?)w:(?:p|tbl|sdt|customXml|ins|del|moveFrom|moveTo)(?:\s[^>]*)?(?<!\/)>|w:fldCharType="(begin|end)"/g;
  for (const { 0: tag, 1: slash, 2: field, index } of xml.matchAll(edges)) {
    depth += slash || field === "end" ? -1 : 1;
    if (depth === 0 && slash && index > length)
      return `${xml.slice(0, index + tag.length)}</w:body></w:document>`;
  }
  return undefined;
}

export const readDocx = (parts: Package, main: string, { textBytes }: ReadOptions) =>
  readEnough(textBytes, (xmlBytes) => readStart(parts, main, xmlBytes));

function readStart(parts: Package, main: string, xmlBytes: number): Document {
  const related = parts.related(main);
  const nameOf = (wanted: string) => related.find(({ type }) => type === wanted)?.name ?? "";
  const numbering = parts.xml(nameOf("numbering"));
  // Report generators insert whole HTML or RTF files, which Word converts only when it opens the document.
  const inserted = related.filter(({ type }) => type === "aFChunk");
  const source = parts.xml(main);
  const start = firstBlocks(source, xmlBytes);
  const isPartial = start !== undefined;
  const body = withWordsCounting(
    withPlainRuns(start ?? source),
    numbering,
    parts.xml(nameOf("styles")),
  ).replace(/<w:altChunk\s[^>]*>/g, (tag) => {
    const name = inserted.find(({ id }) => id === attribute(tag, "r:id"))?.name ?? "";
    return paragraph(`(embedded file: ${posix.basename(name)})`) + tag;
  });
  const notes = related
    .filter(({ type }) => /^(foot|end)notes$/.test(type))
    .map(({ name }) => [name, withPlainRuns(parts.xml(name))]);
  const { text } = convert(
    parts.zipped({
      [main]: body,
      ...Object.fromEntries(notes),
      ...(numbering && { [nameOf("numbering")]: withKnownNumberFormats(numbering) }),
    }),
    "docx",
    { omitsNotes: isPartial },
  );
  const margins = parts
    .relatedXml(main, /^(header|footer)$/)
    .flatMap((xml) => paragraphsOf(withPlainRuns(xml)));
  const comments = parts.xml(nameOf("comments")).match(elementsOf("w:comment")) ?? [];
  const members = parts.members(inserted.map(({ name }) => name));
  const embedded = parts.embeddedCount() + inserted.length;
  const hasOnlyPictures = members.length > embedded && !runsOf(body).join("").trim();
  return {
    isPartial,
    text: isPartial
      ? text
      : [
          text,
          ...labelled("Page headers and footers", [...new Set(margins)]),
          ...labelled("Comments", comments.map(commentLine)),
        ].join("\n\n"),
    members,
    missing: [
      ...parts.missing(),
      ...droppedText(body, text),
      ...tally({
        symbol: body.split(UNKNOWN_SYMBOL).length - 1,
        "tracked deletion": countOf(source, /<w:del\s[^>]*(?<!\/)>/g),
      }),
    ],
    warnings: [
      ...embeddedWarnings(embedded),
      ...(hasOnlyPictures ? ["The document has pictures but no text: it may be scanned."] : []),
    ],
  };
}
