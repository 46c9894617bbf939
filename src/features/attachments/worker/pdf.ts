import { readFile } from "node:fs/promises";
// unpdf 3 needs Node 24.
import { getDocumentProxy } from "unpdf";
import { SECOND } from "../../../core/clock.ts";
import { drawnIn } from "../../../core/symbols.ts";
import { listed, quoted } from "../../../core/words.ts";
import { damaged, encrypted, LIMITS, Unreadable } from "../limits.ts";
import {
  countOf,
  type Document,
  embeddedWarnings,
  labelled,
  memberOf,
  type ReadOptions,
  tally,
  tickBox,
} from "./document.ts";

/** Reading stops here, so that the pages read so far are given before the worker is ended. */
const READING_MS = LIMITS.seconds * 0.8 * SECOND;

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface EmbeddedFile {
  filename: string;
  content: Uint8Array | null;
}

/** The part of PDF.js's untyped annotation that is read here. */
interface Annotation {
  subtype: string;
  /** Left, bottom, right and top. */
  rect: [number, number, number, number];
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  pushButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  url?: string;
  contentsObj?: { str: string };
  file?: EmbeddedFile;
}

/** Chinese, Japanese and Korean fonts name one of Adobe's character maps, which the build puts beside the worker. */
class CharacterMaps {
  async fetch({ name }: { name: string }) {
    const file = await readFile(new URL(`../cmaps/${encodeURIComponent(name)}.bcmap`, import.meta.url));
    return { cMapData: new Uint8Array(file), isCompressed: true };
  }
}

/** PDF.js would show what is left of a cut-off file as if it were all. A whole one has no object after its last end marker. */
function isCutOff(bytes: Buffer): boolean {
  const end = bytes.lastIndexOf("%%EOF");
  return end < 0 || bytes.includes(" obj", end);
}

/** PDF.js tells of a picture only by decoding it. A picture's dictionary is never compressed, so it can be seen in the file. */
const hasPictures = (bytes: Buffer) => /\/Subtype\s*\/Image\b/.test(bytes.toString("latin1"));

/** A font that does not say which letters it draws gives control or private characters. */
const isGarbled = (text: string) => countOf(text, /[^\P{Cc}\s]|[\p{Co}\ufffd]/gu) * 5 > countOf(text, /\S/gu);

interface TextItem {
  str?: string;
  hasEOL?: boolean;
  fontName?: string;
  /** The last two numbers are where it starts. */
  transform?: number[];
}

/** A tick box is often named "Check Box3". Its label may be on either side, so the words on both are given. */
function placeOf(
  { checkBox, radioButton, alternativeText, rect: [left, bottom, , top] }: Annotation,
  items: TextItem[],
) {
  if (alternativeText || !(checkBox || radioButton)) return "";
  const line = items
    .map(({ str = "", transform: [, , , , x = 0, y = 0] = [] }) => ({ words: str.trim(), x, y }))
    .filter(({ words, y }) => words && y >= bottom - (top - bottom) / 4 && y < top)
    .sort((first, second) => first.x - second.x);
  const sides = Object.entries({
    after: line.filter(({ x }) => x < left).at(-1),
    before: line.find(({ x }) => x >= left),
  }).flatMap(([side, item]) => (item ? [`${side} ${quoted(item.words)}`] : []));
  return sides.length > 0 ? ` (${sides.join(", ")})` : "";
}

function fieldLine(field: Annotation): string {
  const name = field.alternativeText || field.fieldName;
  if (field.checkBox) return `${tickBox(field.fieldValue === field.exportValue)} ${name}`;
  if (field.radioButton)
    return `${tickBox(field.fieldValue === field.buttonValue)} ${name}: ${field.buttonValue}`;
  const shown = (value: string) =>
    field.options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return `${name}: ${[field.fieldValue ?? []].flat().map(shown).join(", ")}`;
}

/** PDF.js gives the ticks and boxes of a dingbat font that is not embedded as the letters that stand for them. */
function drawnText({ str = "", fontName = "" }: TextItem, styles: Record<string, object>): string {
  const { fontSubstitution = "" }: { fontSubstitution?: string } = styles[fontName] ?? {};
  return drawnIn(/^"(ZapfDingbats|Wingdings)"/.exec(fontSubstitution)?.[1], str);
}

async function readPage(pdf: Pdf, number: number) {
  const page = await pdf.getPage(number);
  const { items, styles }: { items: TextItem[]; styles: Record<string, object> } =
    await page.getTextContent();
  const body = items.map((item) => drawnText(item, styles) + (item.hasEOL ? "\n" : "")).join("");
  const annotations: Annotation[] = await page.getAnnotations();
  const fields = annotations.filter(({ subtype, pushButton }) => subtype === "Widget" && !pushButton);
  const comments = annotations.flatMap(({ subtype, contentsObj }) =>
    contentsObj?.str && !/^(Widget|Popup|Link)$/.test(subtype) ? [contentsObj.str] : [],
  );
  const links = annotations.flatMap(({ url }) =>
    url && !body.includes(url.replace(/\/$/, "")) ? [url] : [],
  );
  const isUnreadable = isGarbled(body);
  const sections = [
    ...(isUnreadable ? [] : [body]),
    ...labelled(
      "Form fields",
      fields.map((field) => fieldLine(field) + placeOf(field, items)),
    ),
    ...labelled("Comments", comments),
    ...labelled("Links", [...new Set(links)]),
  ];
  return {
    text: sections.join("\n"),
    hasText: body.trim() !== "",
    isUnreadable,
    files: annotations.flatMap(({ file }) => file ?? []),
  };
}

export async function readPdf(bytes: Buffer, { textBytes }: ReadOptions): Promise<Document> {
  const started = performance.now();
  const isLate = () => performance.now() - started > READING_MS;
  if (isCutOff(bytes)) throw damaged();
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    stopAtErrors: true,
    isEvalSupported: false,
    fontExtraProperties: true,
    CMapReaderFactory: CharacterMaps,
  }).catch((error: Error) => {
    throw error.name === "PasswordException" ? encrypted() : error;
  });
  const pages: Awaited<ReturnType<typeof readPage>>[] = [];
  for (let length = 0; pages.length < pdf.numPages && length < textBytes && !isLate(); ) {
    const page = await readPage(pdf, pages.length + 1);
    pages.push(page);
    length += Buffer.byteLength(page.text);
  }
  const [isWhole, isOutOfTime] = [pages.length === pdf.numPages, isLate()];
  const attached = Object.values<EmbeddedFile>((await pdf.getAttachments()) ?? {});
  const members = [...attached, ...pages.flatMap(({ files }) => files)].flatMap(({ filename, content }) =>
    content ? [memberOf(filename, content)] : [],
  );
  const numbersOf = (isOne: (page: (typeof pages)[number]) => boolean) =>
    pages.flatMap((page, index) => (isOne(page) ? [String(index + 1)] : []));
  const [blank, garbled] = [
    numbersOf(({ hasText }) => !hasText),
    numbersOf(({ isUnreadable }) => isUnreadable),
  ];
  const [isIllustrated, { info }] = [hasPictures(bytes), await pdf.getMetadata()];
  const isXfa = "IsXFAPresent" in info && info.IsXFAPresent === true;
  if (isWhole && members.length === 0 && pages.every(({ text }) => !text.trim())) {
    if (garbled.length > 0) throw new Unreadable("has fonts that do not say which letters they draw");
    throw new Unreadable(`has no text to extract${isIllustrated ? ": it is probably scanned" : ""}`);
  }
  return {
    text: pages.map(({ text }, index) => `[Page ${index + 1} of ${pdf.numPages}]\n${text}`).join("\n\n"),
    members,
    isPartial: !isWhole && !isOutOfTime,
    missing: [
      ...(!isWhole && isOutOfTime
        ? [`pages ${pages.length + 1} to ${pdf.numPages} (not reached in time)`]
        : []),
      ...(isIllustrated ? ["pictures"] : []),
      ...tally({ "XFA form": Number(isXfa) }),
      ...(garbled.length > 0
        ? [`text in fonts that do not name their letters (on page ${listed(garbled)})`]
        : []),
      ...(blank.length > 0 ? [`pages that have no text, and may be scanned: ${listed(blank)}`] : []),
    ],
    warnings: embeddedWarnings(members.length),
  };
}
