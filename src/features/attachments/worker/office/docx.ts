import { posix } from "node:path";
import { countOf, type Document, embeddedWarnings, labelled, tally } from "../document.ts";
import { convert, droppedText } from "./anydoc.ts";
import { withKnownNumberFormats, withWordsCounting } from "./docx-lists.ts";
import { paragraph, UNKNOWN_SYMBOL, withPlainRuns } from "./docx-rewrite.ts";
import { attribute, elementsOf, type Package, paragraphsOf, runsOf } from "./package.ts";

const commentLine = (comment: string) =>
  `[comment ${attribute(comment, "w:id")}] ${attribute(comment, "w:author") ?? ""}: ${paragraphsOf(comment).join(" ")}`;

export function readDocx(parts: Package, main: string): Document {
  const related = parts.related(main);
  const nameOf = (wanted: string) => related.find(({ type }) => type === wanted)?.name ?? "";
  const numbering = parts.xml(nameOf("numbering"));
  // Report generators insert whole HTML or RTF files, which Word converts only when it opens the document.
  const inserted = related.filter(({ type }) => type === "aFChunk");
  const source = parts.xml(main);
  const body = withWordsCounting(withPlainRuns(source), numbering, parts.xml(nameOf("styles"))).replace(
    /<w:altChunk\s[^>]*>/g,
    (tag) => {
      const name = inserted.find(({ id }) => id === attribute(tag, "r:id"))?.name ?? "";
      return paragraph(`(embedded file: ${posix.basename(name)})`) + tag;
    },
  );
  const { text } = convert(
    parts.zipped({
      [main]: body,
      ...(numbering && { [nameOf("numbering")]: withKnownNumberFormats(numbering) }),
    }),
    "docx",
  );
  const margins = parts
    .relatedXml(main, /^(header|footer)$/)
    .flatMap((xml) => paragraphsOf(withPlainRuns(xml)));
  const comments = parts.xml(nameOf("comments")).match(elementsOf("w:comment")) ?? [];
  const members = parts.members(inserted.map(({ name }) => name));
  const embedded = parts.embeddedCount() + inserted.length;
  const hasOnlyPictures = members.length > embedded && !runsOf(body).join("").trim();
  return {
    text: [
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
