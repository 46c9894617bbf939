import { Failure, invalid } from "../../core/failure.ts";
import type { Attachment, Image } from "../../core/results.ts";
import { counted, listed, quoted } from "../../core/words.ts";
import { declaredEncoding, statedEncoding, UTF8 } from "./encoding.ts";
import { formatOf, HEAD_BYTES } from "./format.ts";
import { assertHeadWithinLimit, inspectImage } from "./image-fit.ts";
import { asBuffer, type Opened, type Section } from "./job.ts";
import { LIMITS, MAX_IMAGE_BYTES, MB, pastLimit } from "./limits.ts";
import { openCached } from "./opened-cache.ts";
import { runWorker, withWorkerSlot } from "./run-worker.ts";
import { type NamedSource, type Searched, searchSections } from "./search-sections.ts";
import { PAGE_REACH, readPage, type TextReading, type TextSource } from "./text-page.ts";

const MEMBERS_NAMED = 10;

export interface Wanted {
  offset?: number;
  search?: string;
  member?: string;
  part?: number;
  encoding?: string;
}

type Reading = Wanted & TextReading;

export interface Content extends Partial<Searched> {
  part?: number;
  parts?: number;
  _image?: Image;
}

function showText(sources: [NamedSource, ...NamedSource[]], wanted: Reading, hasGaps = false) {
  const { offset = 0, search, part = 1 } = wanted;
  const size = sources.reduce((sum, source) => sum + source.size, 0);
  if (part > 1) throw invalid("`part` is for images. Text is paged with `offset`.");
  if (offset > 0 && offset >= size) throw invalid(`\`offset\` is past the end: the text has ${size} bytes.`);
  const start = offset < 0 ? Math.max(0, size + offset) : offset;
  return search
    ? searchSections(sources, start, search, { ...wanted, hasGaps })
    : readPage(sources[0], start, wanted);
}

function sourceOf({ kind, member, charset, ...section }: Section, named: string | undefined): NamedSource {
  const bytes = asBuffer(section.bytes);
  return {
    member,
    size: bytes.length,
    slice: async (start, end) => bytes.subarray(start, end),
    encoding:
      kind === "extracted" ? UTF8 : (declaredEncoding(bytes, named) ?? statedEncoding(bytes, charset)),
  };
}

async function show(opened: Opened, wanted: Reading): Promise<Content> {
  const gaps = opened.kind === "image" ? [] : opened.gaps;
  for (const warning of [...gaps, ...opened.warnings]) wanted.warnings.add("incomplete", warning);
  if (opened.kind !== "image") {
    const inner = (opened.inner ?? []).map((section) => sourceOf(section, wanted.encoding));
    return showText([sourceOf(opened, wanted.encoding), ...inner], wanted, gaps.length > 0);
  }
  const bytes = asBuffer(opened.bytes);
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
  const { member, part, search, offset = 0 } = wanted;
  const encoding = wanted.encoding === undefined ? undefined : declaredEncoding(start, wanted.encoding);
  const format = await formatOf(start.subarray(0, HEAD_BYTES), { name, type, encoding });

  if (!member && format === "text") {
    const read = () =>
      showText([{ size, slice, encoding: encoding ?? declaredEncoding(start, undefined) }], wanted);
    return search && size > start.length ? withWorkerSlot(read) : read();
  }
  if (!member && format === "image") assertHeadWithinLimit(start);
  if (!member && format === "image" && size === start.length) {
    const { unchanged } = await inspectImage(start);
    if (unchanged) return show(unchanged, wanted);
  }
  if (size > LIMITS.fileBytes)
    throw pastLimit(`${LIMITS.fileBytes / MB} MB for a file that is not plain text`);
  return withWorkerSlot(async () => {
    const bytes = await slice(0, size);
    const job = {
      bytes,
      name,
      type,
      member,
      part,
      encoding,
      opensMembers: Boolean(search),
    };
    const neededBytes = search || offset < 0 ? Infinity : offset + PAGE_REACH;
    const reply = await (format === "image" && !member
      ? runWorker({ ...job, image: (await inspectImage(bytes)).header })
      : openCached(job, neededBytes));
    if (reply.kind !== "no_member") return show(reply, wanted);
    throw new Failure(
      "not_found",
      `${quoted(name)} has no member ${quoted(member ?? "")}. It has: ${listed(reply.names.map(quoted), MEMBERS_NAMED) || "none"}.`,
    );
  });
}
