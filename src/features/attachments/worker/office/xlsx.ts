import { read, utils } from "@e965/xlsx";
import { decodeHTML } from "entities";
import { type Document, embeddedWarnings, labelled, type ReadOptions, tickBox } from "../document.ts";
import { commentsOf, csvOf } from "./cells.ts";
import { attribute, elementsOf, type Package, paragraphsOf, readEnough } from "./package.ts";

/** A program that writes a formula may store no result, which SheetJS would give as 0. */
const withBareFormulas = (xml: string) =>
  xml.replace(
    /<c (r="\w+")[^>]*><f(?: [^>]*)?>([^<]+)<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g,
    (cell, address: string, formula: string) =>
      cell.includes(' t="str"') ? cell : `<c ${address} t="str"><v>=${formula}</v></c>`,
  );

const STRIKE = /<strike(?: val="(?:1|true)")? ?\/>/;

/** SheetJS gives a cell's text without its formatting, so struck and raised parts are spelled out first. */
const withPlainRuns = (xml: string) =>
  xml.replace(elementsOf("r"), (run) => {
    const form = STRIKE.test(run) ? "~~$&~~" : run.includes('val="superscript"') ? "^($&)" : undefined;
    return form ? run.replace(/[^<>]+(?=<\/t>)/, form) : run;
  });

/** The addresses of the cells whose whole text is struck out. */
function struckCells(sheet: string, styles: string): Set<string | undefined> {
  const listIn = (list: string, item: string) =>
    (styles.match(elementsOf(list))?.[0] ?? "").split(new RegExp(`(?=<${item}[\\s/>])`)).slice(1);
  const fonts = listIn("fonts", "font").map((font) => STRIKE.test(font));
  if (!fonts.includes(true)) return new Set();
  const isStruck = listIn("cellXfs", "xf").map((style) => fonts[Number(attribute(style, "fontId"))]);
  const cells = (sheet.match(/<c [^>]*>/g) ?? []).filter((tag) => isStruck[Number(attribute(tag, "s") ?? 0)]);
  return new Set(cells.map((tag) => attribute(tag, "r")));
}

/** Codes such as &P stand for a page number or a font. A margin with no more than "Page" says nothing. */
function marginsOf(sheet: string): string[] {
  const margins = sheet
    .slice(sheet.lastIndexOf("</sheetData>"))
    .matchAll(/<(?:odd|even|first)(?:Header|Footer)>([^<]+)/g);
  const texts = [...margins].map(([, text = ""]) =>
    decodeHTML(text)
      .replace(/&(?:"[^"]*"|K[\w+-]{6}|\d+|.)/g, (code) => (code === "&&" ? "&" : " "))
      .replace(/\s+/g, " ")
      .trim(),
  );
  return [...new Set(texts)].filter((text) => !/^(Page( of)?)?$/.test(text));
}

/** The sheet without the rows that begin past `length`, or undefined if there are none. */
function firstRows(xml: Buffer, length: number): string | undefined {
  const [cut, end] = [
    length < xml.length ? xml.indexOf("<row ", length) : -1,
    xml.lastIndexOf("</sheetData>"),
  ];
  return cut < 0 || end < cut ? undefined : xml.toString("utf8", 0, cut) + xml.toString("utf8", end);
}

/** Tick boxes and option buttons float above the cells, in a drawing of their own. */
function tickBoxesIn(drawing: string): string[] {
  const shapes = drawing.match(elementsOf("v:shape")) ?? [];
  return shapes
    .filter((shape) => /ObjectType="(Checkbox|Radio)"/.test(shape))
    .map((shape) => {
      const label = (shape.match(elementsOf("v:textbox"))?.[0] ?? "")
        .replace(/<[^>]*>/g, "")
        .replace(/\s+/g, " ");
      const [, column, row] = /<x:Anchor>\s*(\d+),\s*\d+,\s*(\d+)/.exec(shape) ?? [];
      const place = row ? ` (row ${Number(row) + 1}, column ${Number(column) + 1})` : "";
      return `${tickBox(/<x:Checked>\s*1/.test(shape))} ${decodeHTML(label).trim()}${place}`;
    });
}

function sheetsOf(parts: Package, main: string) {
  const related = parts.related(main);
  return (parts.xml(main).match(/<(\w+:)?sheet\s[^>]*>/g) ?? []).map((tag) => ({
    title: attribute(tag, "name") ?? "",
    isHidden: /hidden/i.test(attribute(tag, "state") ?? ""),
    part: related.find(({ id }) => id === attribute(tag, "\\w+:id"))?.name ?? "",
  }));
}

/** The sheets' text, as far as their first `xmlBytes` go. */
function readSheets(parts: Package, main: string, xmlBytes: number) {
  const sheets = [];
  let [room, isPartial] = [xmlBytes, false];
  for (const sheet of sheetsOf(parts, main)) {
    const whole = parts.bytes(sheet.part);
    const start = firstRows(whole, Math.max(0, room));
    sheets.push({ ...sheet, xml: withPlainRuns(withBareFormulas(start ?? whole.toString())) });
    room -= whole.length;
    isPartial = start !== undefined;
    if (isPartial) break;
  }
  const strings = parts
    .names(/\/sharedStrings\.xml$/)
    .filter((part) => parts.bytes(part).includes("<rPr>"))
    .map((part) => ({ part, xml: withPlainRuns(parts.xml(part)) }));
  const [styles = ""] = parts.relatedXml(main, /^styles$/);
  const { Sheets, Workbook } = read(
    parts.zipped(Object.fromEntries([...sheets, ...strings].map(({ part, xml }) => [part, xml]))),
    {
      sheets: sheets.map((_, index) => index),
      cellNF: true,
      cellHTML: false,
      cellFormula: false,
    },
  );
  const texts = sheets.map(({ title, isHidden, part, xml }, index) => {
    const sheet = Sheets[title];
    // SheetJS leaves out a sheet that it cannot parse.
    if (!sheet)
      return { unread: [`sheet ${index + 1}`], text: `[Sheet ${JSON.stringify(title)}, not readable]\n` };
    const hidesCells = /<(row|col) [^>]*hidden="(1|true)"/.test(parts.bytes(part).toString("latin1"));
    const heading = `[Sheet ${JSON.stringify(title)}${isHidden ? ", hidden" : ""}${hidesCells ? ", including rows or columns that it hides" : ""}]`;
    const links = parts
      .related(part)
      .flatMap(({ type, name }) => (type === "drawing" ? parts.related(name) : []))
      .flatMap(({ type, target }) => (type === "hyperlink" ? [target] : []));
    const merged = (sheet["!merges"] ?? []).map((range) => utils.encode_range(range)).join(", ");
    const extras = [
      ...labelled("Merged cells", merged ? [merged] : []),
      ...labelled("Page headers and footers", marginsOf(xml)),
      ...labelled("Tick boxes", parts.relatedXml(part, /^vmlDrawing$/).flatMap(tickBoxesIn)),
      ...labelled("Text boxes", parts.relatedXml(part, /^drawing$/).flatMap(paragraphsOf)),
      ...labelled("Links in shapes", links),
      ...labelled("Comments", commentsOf(sheet)),
    ];
    const ending =
      isPartial && index === sheets.length - 1 ? "" : extras.map((extra) => `${extra}\n`).join("");
    const csv = csvOf(sheet, Workbook?.WBProps?.date1904 === true, struckCells(xml, styles));
    return { unread: [], text: `${heading}\n${csv}${ending}` };
  });
  return {
    text: texts.map(({ text }) => text).join("\n"),
    unread: texts.flatMap(({ unread }) => unread),
    isPartial,
  };
}

export function readXlsx(parts: Package, main: string, { textBytes }: ReadOptions): Document {
  const { text, unread, isPartial } = readEnough(textBytes, (xmlBytes) => readSheets(parts, main, xmlBytes));
  const hasLists = parts
    .names(/\/ctrlProps\//)
    .some((name) => /objectType="(Drop|List)"/.test(parts.xml(name)));
  return {
    text,
    isPartial,
    members: parts.members(),
    missing: [...unread, ...parts.missing(), ...(hasLists ? ["the choices made in list controls"] : [])],
    warnings: embeddedWarnings(parts.embeddedCount()),
  };
}
