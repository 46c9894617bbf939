// Text that people wrote passes through here, so that it cannot pose as ours.

const LINE_BREAK = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
const INVISIBLE = /[^\P{Cc}\n\t]|\p{Default_Ignorable_Code_Point}|[\ufff9-\ufffb]/gu;
/** Joiners and the emoji selector change how Persian, Indic scripts and emoji look. */
const SHAPING = /^[^\p{ASCII}\p{Script=Latin}\p{Cf}](?:\u200c|\u200d|\ufe0f)$/u;

const visible = (text: string) =>
  text.replace(LINE_BREAK, "\n").replace(INVISIBLE, (mark, index: number, whole: string) => {
    const previous = [...whole.slice(Math.max(0, index - 2), index)].at(-1) ?? "";
    return SHAPING.test(previous + mark) && previous !== mark ? mark : "";
  });

/** For approvals, where nothing that will be written may be out of sight. */
export const spelledOut = (text: string) => {
  const spell = (mark: string) => `\\u{${mark.codePointAt(0)?.toString(16)}}`;
  return text.replace(INVISIBLE, spell).replace(/[\u2028\u2029]/g, spell);
};

/** Printable ASCII with single spaces inside, as most values are. */
const ALREADY_ONE_LINE = /^[!-~](?: ?[!-~]){0,200}$/;

export const oneLine = (text: string) =>
  ALREADY_ONE_LINE.test(text) ? text : visible(text).replace(/\s+/g, " ").trim();

export const inQuotes = (text: string) => `"${oneLine(text).replace(/["\\]/g, "\\$&")}"`;

export const blockQuote = (text: string) => `> ${visible(text).trimEnd().replaceAll("\n", "\n> ")}`;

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
