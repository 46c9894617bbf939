/** How much text is read on each side of a passage: enough to hold a private key that its edge divides. */
export const CONTEXT_LENGTH = 4000;

/** A piece of a file, with the text on either side of it. */
export interface Passage {
  before: string;
  text: string;
  after: string;
}

/** Given by output/. The reader chooses byte ranges, and leaves cleaning and cutting to this. */
export interface TextPresenter {
  page(passage: Passage): string;
  /** The text as a person sees it: without colour codes or invisible characters, and with accents composed. */
  asSeen(text: string): string;
  /** The index in a line of the first match that may be shown, or -1. */
  find(passage: Passage, pattern: RegExp): number;
  /** `matchIndex` is -1 for a line that is shown only as context. */
  line(passage: Passage, matchIndex: number): string;
  /** Whether the text fits in one result. */
  fits(text: string): boolean;
}
