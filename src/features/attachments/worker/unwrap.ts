import { gunzipSync } from "node:zlib";
import { type Format, formatOf } from "../format.ts";
import { LIMITS, MB, pastLimit, tooLargeUnpacked } from "../limits.ts";
import type { Document, Member, ReadOptions } from "./document.ts";
import { withDistinctNames } from "./members.ts";

export interface File {
  bytes: Buffer;
  name: string;
  type: string;
  charset?: string;
  /** How many files it lies inside. */
  level: number;
}

export type Unwrapped =
  | { kind: "text" | "image"; bytes: Buffer; charset?: string }
  | (Document & { kind: "document"; members: Member[]; level: number });

/** A docx, xlsx or pptx is a zip whose parts say what it is. */
async function readZip(bytes: Buffer, options: ReadOptions): Promise<Document> {
  const archive = await (await import("./zip.ts")).readArchive(bytes);
  const isPackage = archive.members.some(({ name }) => name === "[Content_Types].xml");
  const office =
    isPackage && (await (await import("./office/office.ts")).readOffice(archive.members, options));
  return office || archive;
}

/** Each library is loaded only for its own format. A reader gives a member where its format only wraps one file. */
const READERS: Record<
  Exclude<Format, "text" | "image" | "gz">,
  (bytes: Buffer, options: ReadOptions) => Promise<Document | Member>
> = {
  pdf: async (bytes, options) => (await import("./pdf.ts")).readPdf(bytes, options),
  zip: readZip,
  tar: async (bytes) => (await import("./tar.ts")).readTar(bytes),
  eml: async (bytes) => (await import("./mail.ts")).readEml(bytes),
  ole: async (bytes, options) => (await import("./ole.ts")).readOle(bytes, options),
  rtf: async (bytes) => (await import("./office/rtf.ts")).readRtf(bytes),
  html: async (bytes) => (await import("./html.ts")).readHtml(bytes),
};

/** Opens the files of one job, all within one limit on what they unpack to. */
export class Unwrapper {
  #room = LIMITS.unpackedBytes;

  async extract(member: Member, { level }: { level: number }): Promise<File> {
    if (member.size > this.#room) throw tooLargeUnpacked();
    this.#room -= member.size;
    const { name, type = "", charset } = member;
    return { bytes: await member.read(), name, type, charset, level: level + 1 };
  }

  #gunzip({ bytes, name, level }: File): File {
    try {
      const unpacked = gunzipSync(bytes, { maxOutputLength: Math.max(1, this.#room), chunkSize: MB });
      this.#room -= unpacked.length;
      return { bytes: unpacked, name: name.replace(/\.gz$/i, ""), type: "", level: level + 1 };
    } catch (error) {
      throw error instanceof RangeError ? tooLargeUnpacked() : error;
    }
  }

  /** `isTarget` is false for a file that is opened only to reach a member, to which the options do not apply. */
  async unwrap(file: File, options: ReadOptions, isTarget = true): Promise<Unwrapped> {
    if (file.level > LIMITS.levels) throw pastLimit(`${LIMITS.levels} levels of files inside files`);
    const applied = isTarget ? options : { textBytes: Infinity, encoding: undefined };
    const format = await formatOf(file.bytes, { ...file, encoding: applied.encoding });
    if (format === "text" || format === "image")
      return { kind: format, bytes: file.bytes, charset: file.charset };
    if (format === "gz") return this.unwrap(this.#gunzip(file), options, isTarget);
    const read = await READERS[format](file.bytes, applied);
    if ("read" in read) return this.unwrap(await this.extract(read, file), options, isTarget);
    return { ...read, kind: "document", members: withDistinctNames(read.members ?? []), level: file.level };
  }
}
