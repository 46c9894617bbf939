import { gunzipSync } from "node:zlib";
import { counted, fold } from "../../../core/words.ts";
import { type Format, formatOf, unreadFormat } from "../format.ts";
import { inspectImage } from "../image-fit.ts";
import type { Job, Outcome, Text } from "../job.ts";
import { encrypted, LIMITS, MB, pastLimit, tooLargeUnpacked } from "../limits.ts";
import type { Document, Member } from "./document.ts";

/** An OLE compound file may be an Outlook mail, an encrypted docx or xlsx, or an old Office document. */
async function readOle(bytes: Buffer): Promise<Document> {
  const hasStream = (name: string) => bytes.includes(name, 0, "utf16le");
  if (hasStream("__properties_version1.0")) return (await import("./mail.ts")).readMsg(bytes);
  throw hasStream("EncryptedPackage") ? encrypted() : unreadFormat();
}

/** Each library is loaded only for its own format. */
const READERS: Record<Exclude<Format, "text" | "image" | "gz">, (bytes: Buffer) => Promise<Document>> = {
  pdf: async (bytes) => (await import("./pdf.ts")).readPdf(bytes),
  docx: async (bytes) => (await import("./docx.ts")).readDocx(bytes),
  xlsx: async (bytes) => (await import("./xlsx.ts")).readXlsx(bytes),
  zip: async (bytes) => ({ text: "", members: await (await import("./zip.ts")).membersOf(bytes) }),
  eml: async (bytes) => (await import("./mail.ts")).readEml(bytes),
  ole: readOle,
};

function gunzip(bytes: Buffer, maxOutputLength: number): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength, chunkSize: MB });
  } catch (error) {
    throw error instanceof RangeError ? tooLargeUnpacked() : error;
  }
}

/** Mails often hold several files of one name, and each must be within reach. */
function withDistinctNames(members: Member[]): Member[] {
  const taken = new Set<string>();
  return members.map((member, index) => {
    let { name } = member;
    while (taken.has(name)) name = `(${index + 1}) ${name}`;
    taken.add(name);
    return { ...member, name };
  });
}

/** In a mail, "logs.zip/app/a.log" is the member "logs.zip", with "app/a.log" left to find inside that. */
function follow(members: Member[], path: string): [Member, string] | undefined {
  const [alike, rival] = members.filter(({ name }) => fold(name) === fold(path));
  const whole = members.find(({ name }) => name === path) ?? (rival ? undefined : alike);
  if (whole) return [whole, ""];
  const container = members.find(({ name }) => path.startsWith(`${name}/`));
  return container && [container, path.slice(container.name.length + 1)];
}

function extracted({ text, warnings = [] }: Document, members: Member[], prefix: string): Text {
  const listing = [
    `${counted(members.length, "file")} inside; read one by giving its name as \`member\`:`,
    ...members.map(({ name, size }) => `${JSON.stringify(prefix + name)} (${size} bytes)`),
  ].join("\n");
  const sections = [text, members.length > 0 || !text ? listing : ""].filter(Boolean);
  return { kind: "extracted", bytes: Buffer.from(sections.join("\n\n")), warnings };
}

/** Unpacks level by level until it reaches the file that the job names. */
export async function open(job: Job): Promise<Outcome> {
  let bytes: Buffer = Buffer.from(job.bytes.buffer, job.bytes.byteOffset, job.bytes.byteLength);
  let { name, type, member: path = "" } = job;
  let prefix = "";
  let room = LIMITS.unpackedBytes;

  for (let level = 0; level <= LIMITS.levels; level++) {
    const format = await formatOf(bytes, name, type);
    if (format === "gz") {
      bytes = gunzip(bytes, Math.max(1, room));
      [name, type] = [name.replace(/\.gz$/i, ""), ""];
    } else if (
      format === "text" ||
      format === "image" ||
      (format === "eml" && job.keepsMailSource && !path)
    ) {
      if (path) return { kind: "no_member", names: [] };
      if (format !== "image") return { kind: "text", bytes, warnings: [] };
      const { unchanged, header } = await inspectImage(bytes);
      return unchanged ?? (await import("./image.ts")).scaleImage(bytes, header, job.part || 1);
    } else {
      const document = await READERS[format](bytes);
      const members = withDistinctNames(document.members ?? []);
      if (!path) return extracted(document, members, prefix);
      const found = follow(members, path);
      if (!found) return { kind: "no_member", names: members.map((member) => prefix + member.name) };
      const [member, rest] = found;
      if (member.size > room) throw tooLargeUnpacked();
      bytes = await member.read();
      [name, type, path] = [member.name, member.type ?? "", rest];
      prefix += `${name}/`;
    }
    room -= bytes.length;
  }
  throw pastLimit(`${LIMITS.levels} levels of files inside files`);
}
