import { isUtf8 } from "node:buffer";
import { crc32 } from "node:zlib";
import { type Entry, fromBufferPromise, getFileNameLowLevel, type ZipFile } from "yauzl";
import { decode, guessEncoding, UTF8 } from "../encoding.ts";
import { damaged, encrypted, Unreadable } from "../limits.ts";
import type { Document, Member } from "./document.ts";

const UTF8_NAME_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;

/** Windows writes names in its console's code page, and does not say which that is. */
const NAME_ENCODINGS =
  "cp437 cp850 cp852 cp857 cp862 cp866 cp737 cp874 shift_jis gbk big5 cp949 cp1251 cp1252".split(" ");

/** macOS and Linux write names in UTF-8 without setting the flag that says so. */
function declaredName({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string | undefined {
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? UTF8_NAME_FLAG : 0);
  const isDeclared = flags & UTF8_NAME_FLAG || extraFields.some(({ id }) => id === UNICODE_PATH_FIELD);
  return isDeclared ? getFileNameLowLevel(flags, fileNameRaw, extraFields, false) : undefined;
}

/** chardet knows the East Asian code pages, but not the console's others. It needs more text than a few names give. */
function guessNameEncoding(entries: Entry[]): string {
  const names = entries
    .slice(0, 100)
    .map(({ fileNameRaw }) => `${fileNameRaw.toString("latin1")} `)
    .join("");
  const hasPairs = /[\x80-\xff].[\x80-\xff]/.test(names);
  const guess = guessEncoding(Buffer.from(names.repeat(20), "latin1"));
  return hasPairs && /^(Shift_JIS|GB18030|Big5|EUC-)/.test(guess) ? guess : "cp850";
}

/** yauzl stops as soon as an entry yields more than it declares, so the declared size can be trusted. */
async function unpack(zip: ZipFile, entry: Entry): Promise<Buffer> {
  if (entry.isEncrypted()) throw encrypted();
  if (!entry.canDecodeFileData())
    throw new Unreadable("is compressed by a method other than Deflate, which cannot be read");
  const bytes = Buffer.alloc(entry.uncompressedSize);
  let filled = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry))
    filled += (chunk as Buffer).copy(bytes, filled);
  if (crc32(bytes) !== entry.crc32) throw damaged();
  return bytes;
}

export async function readArchive(bytes: Buffer): Promise<Document & { members: Member[] }> {
  // Names never reach the disk, so one such as "/var/log/a" need not be refused, as decoding by yauzl would.
  const zip = await fromBufferPromise(bytes, { decodeStrings: false });
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  const undeclared = entries.filter((entry) => declaredName(entry) === undefined);
  const encoding = undeclared.length > 0 ? guessNameEncoding(undeclared) : UTF8;
  const members = entries.map((entry): Member => {
    const name = declaredName(entry);
    const nameIn = (some: string) => decode(entry.fileNameRaw, some).replaceAll("\\", "/");
    return {
      name: name ?? nameIn(encoding),
      ...(name === undefined && { otherNames: () => NAME_ENCODINGS.map(nameIn) }),
      size: entry.uncompressedSize,
      read: () => unpack(zip, entry),
    };
  });
  const guess = `The zip does not say how its names are encoded, and they were read as ${encoding}. A member can also be given by its true name or its position.`;
  return {
    text: "",
    members: members.filter(({ name }) => !name.endsWith("/")),
    warnings: undeclared.length > 0 ? [guess] : [],
  };
}
