// Text that is too long for one result is held, and read in parts. Running the call again would not do:
// a write's old values are gone by then, and a list may have moved.
import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MINUTE } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import type { Metadata } from "../instance/metadata.ts";
import { lengthWithin } from "./tokens.ts";

/** With our own lines around it, a part stays under 10,000 tokens. */
const PART_TOKENS = 9600;
const HELD_MINUTES = 30;
const MAX_HELD_CHARACTERS = 16_000_000;
const MAX_HELD_TEXTS = 2000;
const BOOKMARK = /^rest-([\da-f]{16})-(\d{1,9})$/;
const CUT_NOTICE = /\nCut here, .* "rest-([\da-f]{16})-(\d+)"\./g;

/** Each identity has an `instance` of its own, so nobody can read the rest of another's result. */
type Owner = Pick<Metadata, "instance" | "now">;

const held = new LRUCache<string, { text: string; owner: WeakRef<object>; until: number }>({
  max: MAX_HELD_TEXTS,
  maxSize: MAX_HELD_CHARACTERS,
  // A text that is larger than the whole store displaces the others, and is still held.
  sizeCalculation: ({ text }) => Math.min(text.length, MAX_HELD_CHARACTERS),
  ttl: HELD_MINUTES * MINUTE,
  ttlAutopurge: true,
});

function hold(id: string, text: string, owner: Owner) {
  held.set(id, { text, owner: new WeakRef(owner.instance), until: owner.now() + HELD_MINUTES * MINUTE });
}

/** A part ends with a line, unless that would leave it half empty. */
function endOfPart(text: string, start: number, tokens: number): number {
  const end = start + lengthWithin(text.slice(start), tokens);
  if (end === text.length) return end;
  const lineEnd = text.lastIndexOf("\n", end);
  return lineEnd > (start + end) / 2 ? lineEnd : end;
}

const cutNotice = (id: string, text: string, end: number) =>
  `Cut here, with ${text.length - end} characters to go. For the rest, call get_incident with identifier "rest-${id}-${end}".`;

/** The text if it fits, or else its beginning and how to read the rest. */
export function firstPart(text: string, owner: Owner, tokens = PART_TOKENS): string {
  const end = endOfPart(text, 0, tokens);
  if (end === text.length) return text;
  const id = randomBytes(8).toString("hex");
  hold(id, text, owner);
  return `${text.slice(0, end)}\n${cutNotice(id, text, end)}`;
}

/** For a process that ends with its one call, and so cannot be asked for more: each rest is put back in its place. */
export function withRests(text: string): string {
  return text.replace(CUT_NOTICE, (line, id: string, start: string) => {
    const rest = held.get(id)?.text.slice(Number(start));
    return rest === undefined ? line : withRests(rest);
  });
}

export const isBookmark = (identifier: string) => BOOKMARK.test(identifier.trim());

export function partAt(bookmark: string, owner: Owner): string {
  const [, id = "", offset] = BOOKMARK.exec(bookmark.trim()) ?? [];
  const [entry, start] = [held.get(id), Number(offset)];
  if (
    !entry ||
    entry.owner.deref() !== owner.instance ||
    owner.now() > entry.until ||
    start >= entry.text.length
  )
    throw new Failure(
      "not_found",
      `That text is not held: the rest of a result is kept for up to ${HELD_MINUTES} minutes, by the process that gave it. A team server may have several, so asking again can reach it. Otherwise repeat the call if it was a read. Do not repeat a write.`,
    );
  const { text } = entry;
  hold(id, text, owner);
  // There must be room for the lines around it, or the result would be cut a second time.
  const end = endOfPart(text, start, PART_TOKENS - 200);
  // What follows a cut within a line is people's text, so it must not begin a line of ours.
  const opening = text[start] === "\n" ? "Continued:" : "Continued, within the line that was cut:\n> ";
  return `${opening}${text.slice(start, end)}\n${end < text.length ? cutNotice(id, text, end) : "That is all of it."}`;
}
