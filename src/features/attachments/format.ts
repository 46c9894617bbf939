import { isUtf8 } from "node:buffer";
import { fileTypeFromBuffer } from "file-type";
import { declaredEncoding, decode } from "./encoding.ts";
import { Unreadable } from "./limits.ts";

/** The start of a file, by which its format is told. */
export const HEAD_BYTES = 65_536;
const MARKUP_HEAD_BYTES = 4096;

/** A docx, xlsx or pptx is a `zip`, and a msg an `ole`, until the worker has seen what is in it. */
export type Format = "text" | "image" | "pdf" | "zip" | "tar" | "gz" | "eml" | "ole" | "rtf" | "html";

const BY_SIGNATURE: [RegExp, Format][] = [
  [/^(a?png|jpg|gif|webp|bmp)$/, "image"],
  [/^(zip|jar|apk|xpi|(doc|dot|xls|xlt|ppt|pot|pps)[xm])$/, "zip"],
  [/^(tar\.)?gz$/, "gz"],
  [/^tar$/, "tar"],
  [/^cfb$/, "ole"],
];

/** Files that reach a service desk, and that file-type does not know. */
const OTHER_SIGNATURES: [RegExp, string][] = [
  [/^ElfFile\0/, "a Windows event log (evtx)"],
  [/^.{4}LfLe/s, "a Windows event log (evt)"],
  [/^(MDMP\x93|PAGEDU(MP|64))/, "a Windows memory dump (dmp)"],
  [/^\x78\x9f\x3e\x22/, "an Outlook TNEF file (winmail.dat)"],
  [/^\n\r\r\n/, "a packet capture (pcapng)"],
  [/^bplist00/, "a binary property list (plist)"],
];

/** Text in which markup or base64 would bury the words, and for which there is no reader. */
const UNREAD_MARKUP: [RegExp, string][] = [
  [/^<\?xml[^>]*>\s*(<\?mso-application|<Workbook\b|<w:wordDocument\b)/, "an Office 2003 XML document"],
  [/^<\?xml[^>]*>\s*<office:document\b/, "a flat OpenDocument file"],
  [/^%!PS/, "a PostScript file"],
  [/^From \S+ .*\d{4}\r?\n[\w-]+: /, "a mailbox (mbox)"],
];

const NOT_TEXT =
  /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|.*zip|x-tar|x-7z|msword|vnd\.(openxml|oasis|ms-(outlook|powerpoint))))/;

export const unreadFormat = (what: string) => new Unreadable(`is ${what}, not in a format that can be read`);

const lookUp = <T>(table: [RegExp, T][], text: string) => table.find(([pattern]) => pattern.test(text))?.[1];

/** Exports are often HTML or MIME under a name such as report.xls, so the content counts as well as the name. */
function markupFormat(start: string, name: string, type: string): Format | undefined {
  if (start.startsWith("{\\rtf")) return "rtf";
  if (type === "message/rfc822" || /\.(eml|mht|mhtml)$/i.test(name)) return "eml";
  // Whoever saves a page's source or a mail's headers under such a name means them to be seen.
  if (/\.(txt|log)$/i.test(name)) return undefined;
  const [headers = ""] = start.split(/\r?\n\r?\n/, 1);
  if (/^[\w-]+: /.test(headers) && /^MIME-Version: /im.test(headers)) return "eml";
  if (/\.x?html?$/i.test(name) || /^(<\?xml[^>]*>)?\s*<(!doctype html|html)\b/i.test(start)) return "html";
  const unread = lookUp(UNREAD_MARKUP, start);
  if (unread) throw unreadFormat(unread);
  return undefined;
}

/** The content decides where it can, as the name and type are only the uploader's word. */
export async function formatOf(
  head: Buffer,
  { name, type, encoding }: { name: string; type: string; encoding?: string },
): Promise<Format> {
  const marked = declaredEncoding(head, undefined);
  const { ext = "", mime = "" } = (await fileTypeFromBuffer(head)) ?? {};
  if (ext === "pdf" || ext === "ai") return "pdf";
  // Some signatures are a few letters: a note that begins "BMC" or "GIFT" is no image.
  const hasZeros = head.includes(0);
  const signed = lookUp(BY_SIGNATURE, ext);
  if (signed && (hasZeros || (signed !== "image" && !isUtf8(head)))) return signed;
  const start = head.subarray(0, MARKUP_HEAD_BYTES);
  if (hasZeros && !marked && !/^(rtf|xml|ics|vcf|vtt|reg)$/.test(ext)) {
    const known = lookUp(OTHER_SIGNATURES, start.toString("latin1")) ?? (ext && `of type ${ext} (${mime})`);
    if (known) throw unreadFormat(known);
  }
  if (/^image\/(png|jpeg|gif|webp)$/.test(type) || /\.(png|jpe?g|gif|webp)$/i.test(name)) return "image";
  // With an encoding, the caller asks for the text as it is stored.
  const markup = !encoding && markupFormat(decode(start, marked ?? "latin1", true).trimStart(), name, type);
  if (markup) return markup;
  if (NOT_TEXT.test(type)) throw unreadFormat(`marked as ${type}`);
  return "text";
}
