// What passes between the server and the worker.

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
