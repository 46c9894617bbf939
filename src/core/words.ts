import { randomUUID } from "node:crypto";
import { distance } from "fastest-levenshtein";

/** Text as people compare it: case, accents and spacing do not count. */
export const fold = (text: string) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();

/**
 * Whether two texts are one name. Unlike `fold`, a word's accents may be left off but not swapped, as Hùng
 * is not Hưng, and the vowel signs of other scripts count.
 */
export function isSameName(first: string, second: string): boolean {
  const wordsOf = (name: string) => name.normalize("NFKD").toLowerCase().trim().split(/\s+/);
  const bare = (word: string) => word.replace(/[\u0300-\u036f]/g, "");
  const [words, others] = [wordsOf(first), wordsOf(second)];
  return (
    words.length === others.length &&
    words.every((word, index) => {
      const other = others[index] ?? "";
      return word === other || bare(word) === other || word === bare(other);
    })
  );
}

/** Text from the instance is cut only by output/ and the tools, after it has been cleaned. */
export const shorten = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** Random, so that no ticket can imitate it. */
const MARK = `<${randomUUID()}>`;
const MARKED = new RegExp(`${MARK}(\\d+):(.*?)${MARK}`, "gs");

/**
 * For someone else's words inside a warning or an error. A long text is marked here, and cut to `length` by
 * output/, which first has to see all of it.
 */
export const abridged = (text: string, length: number) =>
  text.length > length ? `${MARK}${length}:${text.replaceAll(MARK, "")}${MARK}` : text;

export const cutAbridged = (message: string) =>
  message.includes(MARK)
    ? message.replace(MARKED, (_, length, text) => shorten(text, Number(length)))
    : message;

/** `abridged`, in quotation marks and escaped as in JSON. */
export const quoted = (text: string) => `"${abridged(JSON.stringify(text).slice(1, -1), 160)}"`;

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${count} ${count === 1 ? noun : plural}`;

export const listed = (items: readonly string[], most = 25) =>
  items.length > most
    ? `${items.slice(0, most).join(", ")} and ${items.length - most} more`
    : items.join(", ");

const letters = (word: string) => [...word].sort().join("");

/** The candidate that `name` is most likely a slip for. */
export function nearMiss(name: string, candidates: Iterable<string>): string | undefined {
  const typed = name.toLowerCase();
  let best: string | undefined;
  let bestDistance = typed.length > 5 ? 3 : 2;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) >= bestDistance) continue;
    const name = candidate.toLowerCase();
    // Two letters swapped are two edits, but one slip.
    const edits = distance(typed, name) - Number(typed !== name && letters(typed) === letters(name));
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

export const didYouMean = (name: string | undefined) => (name ? `; did you mean \`${name}\`?` : ".");

export const unique = <T>(items: Iterable<T>) => [...new Set(items)];
