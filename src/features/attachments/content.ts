import { Failure, invalid } from "../../core/failure.ts";
import type { Attachment, Image } from "../../core/results.ts";
import { counted, listed, quoted } from "../../core/words.ts";
import { declaredEncoding, UTF8 } from "./encoding.ts";
import { formatOf, HEAD_BYTES } from "./format.ts";
import { inspectImage, MAX_IMAGE_BYTES } from "./image-fit.ts";
import type { Opened } from "./job.ts";
import { LIMITS, MB, pastLimit } from "./limits.ts";
import { runWorker, withWorkerSlot } from "./run-worker.ts";
import { readPage, type TextPage, type TextReading, type TextSource } from "./text-page.ts";
import { searchText } from "./text-search.ts";

const MEMBERS_NAMED = 10;

export interface Wanted {
  offset?: number;
  search?: string;
  member?: string;
  part?: number;
  encoding?: string;
}

type Reading = Wanted & TextReading;

export interface Content extends Partial<TextPage> {
  /** How many matching lines `text` holds. */
  matches?: number;
  part?: number;
  parts?: number;
  _image?: Image;
}

const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, byteLength);

function showText(source: TextSource, wanted: Reading) {
  const { offset = 0, search, part = 1 } = wanted;
  if (part > 1) throw invalid("`part` is for images. Text is paged with `offset`.");
  if (offset > 0 && offset >= source.size)
    throw invalid(`\`offset\` is past the end: the text has ${source.size} bytes.`);
  const start = offset < 0 ? Math.max(0, source.size + offset) : offset;
  return search ? searchText(source, start, search, wanted) : readPage(source, start, wanted);
}

async function show(opened: Opened, wanted: Reading): Promise<Content> {
  for (const warning of opened.warnings) wanted.warnings.add("incomplete", warning);
  const bytes = asBuffer(opened.bytes);
  if (opened.kind !== "image") {
    const encoding = opened.kind === "extracted" ? UTF8 : declaredEncoding(bytes, wanted.encoding);
    const slice = async (start: number, end: number) => bytes.subarray(start, end);
    return showText({ size: bytes.length, slice, encoding }, wanted);
  }
  const { mimeType, parts = 1 } = opened;
  const part = wanted.part || 1;
  if (wanted.search) throw invalid("An image cannot be searched. Leave out `search` to view it.");
  if (part > parts) throw invalid(`\`part\` is past the end: the image has ${counted(parts, "part")}.`);
  return { _image: { data: bytes.toString("base64"), mimeType }, ...(parts > 1 && { part, parts }) };
}

/** Plain text is streamed, so it may be of any size. Whatever needs parsing goes whole to the worker. */
export async function readContent(
  { file_name: name, size_bytes: size, content_type }: Attachment,
  download: TextSource["slice"],
  wanted: Reading,
): Promise<Content> {
  const type = content_type.toLowerCase().replace(/;.*/, "").trim();
  // A small file takes one request, whatever it turns out to be.
  const start = await download(0, size <= MAX_IMAGE_BYTES ? size : HEAD_BYTES);
  const slice = async (from: number, to: number) =>
    to <= start.length ? start.subarray(from, to) : download(from, to);
  const format = await formatOf(start.subarray(0, HEAD_BYTES), name, type);
  const { member, part } = wanted;
  const keepsMailSource = wanted.encoding !== undefined;

  if (!member && (format === "text" || (format === "eml" && keepsMailSource))) {
    const read = () => showText({ size, slice, encoding: declaredEncoding(start, wanted.encoding) }, wanted);
    return wanted.search && size > start.length ? withWorkerSlot(read) : read();
  }
  if (!member && format === "image" && size === start.length) {
    const { unchanged } = await inspectImage(start);
    if (unchanged) return show(unchanged, wanted);
  }
  if (size > LIMITS.fileBytes)
    throw pastLimit(`${LIMITS.fileBytes / MB} MB for a file that is not plain text`);
  return withWorkerSlot(async () => {
    const reply = await runWorker({ bytes: await slice(0, size), name, type, member, part, keepsMailSource });
    if (reply.kind !== "no_member") return show(reply, wanted);
    throw new Failure(
      "not_found",
      `${quoted(name)} has no member ${quoted(member ?? "")}. It has: ${listed(reply.names.map(quoted), MEMBERS_NAMED) || "none"}.`,
    );
  });
}
