export const MB = 1_000_000;

/** Anyone can mail a file to a desk, so each cost of opening one has a limit. */
export const LIMITS = {
  fileBytes: 50 * MB,
  unpackedBytes: 200 * MB,
  /** An archive in a mail is two levels. */
  levels: 5,
  pixels: 50_000_000,
  heapMb: 384,
  /** Counts buffers and WebAssembly memory too, which lie outside the heap. */
  memoryBytes: 768 * MB,
  seconds: 20,
};

export const MAX_SIDE = 2000;
/** In base64, and with the text beside it, this stays under the 1 MB that hosts accept for a result. */
export const MAX_IMAGE_BYTES = 740_000;

/** Why a file cannot be shown. The message continues a sentence that begins with the file's name. */
export class Unreadable extends Error {}

export const pastLimit = (limit: string) => new Unreadable(`is past the limit of ${limit}`);

export const damaged = () => new Unreadable("is damaged or cut off");

export const encrypted = () => new Unreadable("is encrypted");

export const tooLargeUnpacked = () => pastLimit(`${LIMITS.unpackedBytes / MB} MB once unpacked`);

/** Parsers throw errors of every kind at a broken file, and their messages may quote it. */
export const asUnreadable = (error: unknown) => (error instanceof Unreadable ? error : damaged());

export const orUnreadable = <T>(work: Promise<T>) =>
  work.catch((error: unknown) => {
    if (error instanceof Unreadable) return error;
    throw error;
  });
