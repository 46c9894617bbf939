// Quotes what people wrote, so that it cannot pass for our own words.

const LINE_BREAK = /\r\n?|[\v\f\u0085\u2028\u2029]/g;

const withLineFeeds = (text: string) => text.replace(LINE_BREAK, "\n");

/** Printable ASCII with single spaces inside, as most values are. */
const ALREADY_ONE_LINE = /^[!-~](?: ?[!-~]){0,200}$/;

export const oneLine = (text: string) =>
  ALREADY_ONE_LINE.test(text) ? text : withLineFeeds(text).replace(/\s+/g, " ").trim();

export const inQuotes = (text: string) => `"${oneLine(text).replace(/["\\]/g, "\\$&")}"`;

export const blockQuote = (text: string) => `> ${withLineFeeds(text).trimEnd().replaceAll("\n", "\n> ")}`;

/** A name or label stands bare; anything that could pass for punctuation of ours is quoted. */
export const label = (text: string) =>
  /^[\p{L}\p{M}\p{N} .,'’/&@_+()-]{0,60}$/u.test(text) ? oneLine(text) : inQuotes(text);

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ");
  return [line(header), header.map(() => "-").join("|"), ...rows.map(line)].join("\n");
}

export const lines = (...parts: (string | false | undefined | null | 0)[]) =>
  parts.filter(Boolean).join("\n");

export const paragraphs = (...parts: (string | false | undefined | null | 0)[]) =>
  parts.filter(Boolean).join("\n\n");

export const warningLines = (warnings: string[]) =>
  lines(...warnings.map((warning) => `Warning: ${oneLine(warning)}`));

export const noteLines = (notes: string[]) => lines(...notes.map((note) => `Note: ${oneLine(note)}`));
