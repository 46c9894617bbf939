// What passes between the server and the worker.

export interface ImageHeader {
  mimeType: string;
  /** As EXIF gives it, from 1 (upright) to 8. */
  orientation: number;
}

export interface Job {
  bytes: Uint8Array;
  name: string;
  type: string;
  /** The path of a file inside an archive, mail or document. */
  member?: string;
  part?: number;
  /** As the caller named it. It also leaves a mail or web page as it is stored. */
  encoding?: string;
  /** A reader may stop once it has this much text. Without it, all is read. */
  textBytes?: number;
  /** Opens the members too, and theirs, for a search. */
  opensMembers?: boolean;
  /** Set where the file is known to be an image that needs scaling. */
  image?: ImageHeader;
}

export interface Picture {
  kind: "image";
  bytes: Uint8Array;
  mimeType: string;
  /** Set where the image is too long to be shown in one piece. */
  parts?: number;
  warnings: string[];
}

export interface Section {
  /** `extracted` is UTF-8 that was made from a document; `text` is a file's own bytes. */
  kind: "text" | "extracted";
  bytes: Uint8Array;
  /** The encoding that the mail around it states. */
  charset?: string;
  /** Set where this is not the text of the file that was asked for, but of one inside it. */
  member?: string;
}

export interface Text extends Section {
  warnings: string[];
  /** A sentence for each thing that the file holds and the text lacks. */
  gaps: string[];
  /** The reader stopped at `textBytes`. */
  isPartial?: boolean;
  /** The members' texts, with `opensMembers`. */
  inner?: Section[];
}

export type Opened = Picture | Text;

export type Outcome = Opened | { kind: "no_member"; names: string[] };

export type Reply = Outcome | { kind: "refused"; why: string };

/** A Buffer arrives in the other thread as a plain Uint8Array. */
export const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, byteLength);

/** Bytes that fill their own memory are handed over without a copy. Small buffers share a pool, which cannot be. */
export function ownMemory(pieces: { bytes: Uint8Array }[]): ArrayBuffer[] {
  const whole = pieces.filter(({ bytes }) => bytes.length > 0 && bytes.length === bytes.buffer.byteLength);
  return [...new Set(whole.map(({ bytes }) => bytes.buffer as ArrayBuffer))];
}
