import { MINUTE } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import { fold } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { journalReader } from "../../records/journal/read.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { SETTLING_TIME } from "../idempotency/ledger.ts";
import { lostCharacters } from "./altered.ts";

interface NoteMatches {
  /** How many of this account's entries hold the note, be it with lost characters. */
  copies: number;
  /** When the newest of them was written. */
  latestAt?: number;
  isRecent: boolean;
  /** This account's entries, newest first; everyone's if its name is not known. Undefined where the journal cannot be split. */
  ownEntries?: { text: string; at: number; isMine?: boolean }[];
}

interface Matching {
  anyAuthor?: boolean;
  /** An instance may put words of its own before a note that it copies from a parent. */
  isCopied?: boolean;
}

const ESCAPED: Record<string, string> = { lt: "<", gt: ">", quot: '"', "#39": "'", amp: "&" };

/** Display text may differ from what was sent in line ends, outer blanks and escaped markup. */
const comparable = (text: string) =>
  text
    .replace(/&(?:amp;)*(lt|gt|quot|#39|amp);/g, (_, name: string) => ESCAPED[name] ?? "")
    .replace(/\s+/g, " ")
    .trim();

export const isSameNote = (stored: string, sent: string) => comparable(stored) === comparable(sent);

/** Undefined where the journal cannot be read.  */
export async function findNote(
  metadata: Metadata,
  row: Row,
  { field, value }: Planned,
  { anyAuthor, isCopied }: Matching = {},
): Promise<NoteMatches | undefined> {
  const displayed = row.labels[field.name];
  if (displayed === undefined) return undefined;
  const note = comparable(asText(value));
  const { headers: all } = (await journalReader(metadata, row))(displayed);
  if (all[0]?.index !== 0) return { copies: comparable(displayed).split(note).length - 1, isRecent: false };
  // A line of a note can look like a header, but not one with the journal's own label: see plan/notes.ts.
  const headers = all.filter(({ label }) => label === all[0]?.label);

  const me = await orFailure(metadata.instance.identity());
  const names = me instanceof Failure || !me ? undefined : [me.name, me.userName].map(fold);
  // An instance can show people under a longer name, such as "Dana Reyes (IT)".
  const isMine = (author: string) =>
    names?.some((name) => fold(author) === name || fold(author).startsWith(`${name} (`));
  const own = headers
    .map((header, place) => ({
      ...header,
      text: displayed.slice(header.start, headers[place + 1]?.index).trim(),
    }))
    .filter(({ author }) => anyAuthor || isMine(author) !== false);
  const matches = own.filter(({ text }) => {
    const stored = comparable(text);
    return (isCopied ? stored.endsWith(note) : stored === note) || lostCharacters(stored, note);
  });
  // A format without seconds shows an entry as up to a minute older than it is.
  const isRecent = (at: number) =>
    Math.abs(metadata.now() - at) < SETTLING_TIME + (at % MINUTE === 0 ? MINUTE : 0);
  return {
    copies: matches.length,
    latestAt: matches[0]?.at,
    ownEntries: own.map(({ text, at, author }) => ({ text, at, isMine: isMine(author) })),
    isRecent: matches.some(({ author, at }) => isMine(author) && isRecent(at)),
  };
}
