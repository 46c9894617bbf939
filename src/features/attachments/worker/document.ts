import { counted } from "../../../core/words.ts";

/** A file inside an archive, mail or document. */
export interface Member {
  name: string;
  /** Other readings of a name whose encoding is not declared. */
  otherNames?(): string[];
  type?: string;
  /** The encoding that a mail states for it. */
  charset?: string;
  /** As the container declares it. */
  size: number;
  read(): Promise<Buffer>;
}

/** What each format's reader returns. */
export interface Document {
  text: string;
  members?: Member[];
  /** What this file holds and the text lacks, such as "2 charts". */
  missing?: string[];
  warnings?: string[];
  /** The reader stopped at `textBytes`. The text is the start of what a whole reading gives. */
  isPartial?: boolean;
}

export interface ReadOptions {
  textBytes: number;
  encoding: string | undefined;
}

export const memberOf = (name: string, bytes: Uint8Array, type?: string): Member => ({
  name,
  type,
  size: bytes.length,
  read: async () => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
});

/** From `{ chart: 2, diagram: 0 }` to `["2 charts"]`. */
export const tally = (counts: Record<string, number>) =>
  Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? [counted(count, noun)] : []));

export const countOf = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

export const tickBox = (isTicked: boolean) => (isTicked ? "☒" : "☐");

/** The list of members ends the text, so a reader of the first page would not know of them. */
export const embeddedWarnings = (count: number) =>
  count > 0
    ? [`The text leaves out ${counted(count, "embedded file")}. Its end lists what to give as \`member\`.`]
    : [];

/** Such as "[Comments]" and a line for each, or nothing. */
export const labelled = (label: string, lines: string[]) =>
  lines.length > 0 ? [`[${label}]\n${lines.join("\n")}`] : [];
