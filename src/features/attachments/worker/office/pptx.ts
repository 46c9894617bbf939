import { decodeXML, encodeXML } from "entities";
import { drawnIn, tickOfBullet } from "../../../../core/symbols.ts";
import { type Document, embeddedWarnings } from "../document.ts";
import { convert, droppedText } from "./anydoc.ts";
import { attribute, elementsOf, type Package, paragraphsOf } from "./package.ts";

const textShape = (words: string) =>
  `<p:sp><p:txBody><a:p><a:pPr><a:buNone/></a:pPr><a:r><a:t>${words}</a:t></a:r></a:p></p:txBody></p:sp>`;

const attributeOf = (xml: string, tag: string, name: string) =>
  attribute(new RegExp(`<${tag}\\s[^>]*>`).exec(xml)?.[0] ?? "", name);

/** anydoc passes over raised text, symbol fonts and ticks used as bullets, so they are spelled out first. */
const withPlainRuns = (xml: string) =>
  xml
    .replace(elementsOf("a:r"), (run) =>
      run.replace(/(?<=<a:t>)[^<]+/, (stored) => {
        const drawn = drawnIn(attributeOf(run, "a:latin", "typeface"), decodeXML(stored)).replace(
          /[\uf021-\uf0ff]/g,
          (letter) => drawnIn(attributeOf(run, "a:sym", "typeface"), letter),
        );
        return encodeXML(Number(attributeOf(run, "a:rPr", "baseline")) > 0 ? `^(${drawn})` : drawn);
      }),
    )
    .replace(/<a:pPr(?:\s[^>]*)?(?<!\/)>.*?<\/a:pPr>(<a:r>)?/gs, (start, firstRun?: string) => {
      const tick = tickOfBullet(
        attributeOf(start, "a:buFont", "typeface"),
        attributeOf(start, "a:buChar", "char"),
      );
      return tick && firstRun ? `${start}<a:t>${tick}</a:t></a:r><a:r>` : start;
    });

export function readPptx(parts: Package, main: string): Document {
  const related = parts.related(main);
  const names = (parts.xml(main).match(/<p:sldId\s[^>]*>/g) ?? []).map(
    (tag) => related.find(({ id }) => id === attribute(tag, "r:id"))?.name ?? "",
  );
  // anydoc runs the slides together, so each is given its number as its first shape.
  const slides = names.map((name, index): [string, string] => {
    const xml = withPlainRuns(parts.xml(name));
    const isHidden = /<p:sld\s[^>]*\bshow="(0|false)"/.test(xml);
    const heading = textShape(`[Slide ${index + 1} of ${names.length}${isHidden ? ", hidden" : ""}]`);
    return [name, xml.replace(/<p:spTree(\s[^>]*)?>/, `$&${heading}`)];
  });
  const { text } = convert(parts.zipped(Object.fromEntries(slides)), "pptx");
  const comments = names.flatMap((name, index) =>
    parts
      .relatedXml(name, /^comments$/)
      .flatMap(paragraphsOf)
      .map((comment) => `[Comment on slide ${index + 1}] ${comment}`),
  );
  // A slide's number, date and footer are left out on purpose.
  const content = slides
    .flatMap(([, xml]) => xml.split("</p:sp>"))
    .filter((shape) => !/<p:ph [^>]*type="(sldNum|dt|ftr)"/.test(shape));
  return {
    text: [text, ...comments].join("\n"),
    members: parts.members(),
    missing: [...parts.missing(), ...droppedText(content.join(""), text)],
    warnings: embeddedWarnings(parts.embeddedCount()),
  };
}
