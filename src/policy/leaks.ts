// The leak guard: whether a write would give people outside the desk what only the desk may see.

import { SECOND } from "../core/clock.ts";
import { once } from "../core/once.ts";
import { abridged, quoted, unique } from "../core/words.ts";
import type { Recollection, Source } from "./shown/memory.ts";
import type { Passage } from "./shown/passages.ts";
import { passagesToSend } from "./shown/passages.ts";

const MAX_PASSAGE = 200;
/** So many of a write's texts are tried in every order, by so many characters at each end. */
const SEAMS = { texts: 12, length: 200 };

/** What a write gives to people outside the desk. */
export interface Exposure {
  texts: string[];
  /** Addresses of no active user that it adds to a mailing list. */
  outsiders: string[];
  /** The users, other than this one, whom it adds to a mailing list. */
  subscribers: { id: string; name: string; list: string }[];
  /** Set where it takes the record from its caller. `isJustLogged`: this account created it a moment ago. */
  handover?: { from: string; isJustLogged: boolean };
  /** The number and sys_id of its record. A new one has neither. */
  record: string[];
  /** The sys_ids of the callers who get the text. */
  callers: string[];
  /** What those callers can already read on the record. */
  alreadyVisible: string[];
  /** The work notes that this person wrote on the record. */
  ownNotes: { text: string; at: number }[];
}

export interface Risks {
  /** Each is a sentence that names what would leak, and its source. */
  leaks: string[];
  /** The tickets whose internal text the text could be a paraphrase of. */
  mayParaphrase: string[];
  /** The users who would be mailed work notes from now on. They are likely to be colleagues, but nothing shows it. */
  newNoteReaders: string[];
}

export const NO_RISKS: Risks = { leaks: [], mayParaphrase: [], newNoteReaders: [] };

function isInternalFor({ record, callers }: Exposure, source: Source): boolean {
  if (source.kind === "work note") return true;
  const isOwn = record.includes(source.record);
  return isOwn ? callers.length > 1 : callers.length !== 1 || callers[0] !== source.caller;
}

/** All the texts as one, with the end of each before the start of every other, for a passage that is spread over two. */
function joined(texts: string[]): string {
  const some = texts.slice(0, SEAMS.texts);
  const seams = some.flatMap((first) =>
    some
      .filter((second) => second !== first)
      .map((second) => `${first.slice(-SEAMS.length)}\n${second.slice(0, SEAMS.length)}`),
  );
  return [...texts, ...seams].join("\n");
}

/** The first stretch of each text that repeats an internal source, with overlapping pieces joined. */
function repeatsIn(exposure: Exposure, { sources, hashOf }: Recollection): string[] {
  const internal = sources.filter((source) => source.pieces.length > 0 && isInternalFor(exposure, source));
  if (internal.length === 0) return [];
  const text = joined(exposure.texts);
  const passages = new Map(
    passagesToSend(text)
      .toReversed()
      .map((passage) => [hashOf(passage.piece), passage]),
  );
  const piecesOf = (known: string) => new Set(passagesToSend(known).map(({ piece }) => piece));
  const visible = once(() => exposure.alreadyVisible.map(piecesOf));
  const own = once(() => exposure.ownNotes.map(({ text: note, at }) => ({ at, pieces: piecesOf(note) })));
  const found = new Map<string, string>();
  for (const source of internal) {
    // Words copied into a note of one's own after they were seen elsewhere are still the other ticket's.
    const isOwn = ({ piece }: Passage) =>
      own().some(
        ({ at, pieces }) =>
          pieces.has(piece) && (exposure.record.includes(source.record) || at + SECOND <= source.at),
      );
    const [first, ...rest] = source.pieces
      .flatMap((piece) => passages.get(piece) ?? [])
      .filter((passage) => !isOwn(passage) && !visible().some((pieces) => pieces.has(passage.piece)))
      .sort((a, b) => a.start - b.start);
    if (!first) continue;
    const end = rest.reduce(
      (last, passage) => (passage.start <= last ? Math.max(last, passage.end) : last),
      first.end,
    );
    const passage = `"${abridged(JSON.stringify(text.slice(first.start, end)).slice(1, -1), MAX_PASSAGE)}"`;
    const origin = `${{ "work note": "a work note", description: "the description", attachment: "an attachment" }[source.kind]} of ${source.record}`;
    if (!found.has(passage))
      found.set(passage, `${passage} repeats ${origin}, which is not for those who would see this.`);
  }
  return [...found.values()].slice(0, 3);
}

/**
 * Whom the write lets in to a ticket, so that the instance shows them its text and the model need repeat nothing.
 * Colleagues are put on lists all day, so of users only those count who could have planted the request.
 */
function admissions(
  { outsiders, subscribers, handover, record, callers }: Exposure,
  { sources, showedOtherThan }: Recollection,
): string[] {
  const sourceBy = (id: string) =>
    sources.find((source) => source.caller === id && !record.includes(source.record));
  const addresses = outsiders.map(
    (address) =>
      `${quoted(address)} is no active user's address, and would be mailed this ticket's notes from now on.`,
  );
  const users = subscribers.flatMap(({ id, name, list }) => {
    const getsWorkNotes = list === "work_notes_list";
    if (id === callers[0])
      return getsWorkNotes
        ? [`${quoted(name)} is the caller, and would be mailed the work notes from now on.`]
        : [];
    const source = sourceBy(id);
    const notes = getsWorkNotes ? "work notes" : "comments";
    return source
      ? [`${quoted(name)} is the caller of ${source.record}, and would get this ticket's ${notes}.`]
      : [];
  });
  // Putting right the caller of a new ticket is harmless, unless it may hold words from that caller's other tickets.
  // A handover that nothing on another ticket can have asked for is the person's own idea.
  const isHandedOver =
    handover && showedOtherThan(record) && (!handover.isJustLogged || sourceBy(handover.from));
  const caller = isHandedOver
    ? [
        "This takes the ticket from its caller, and the next one can read its description, comments and files.",
      ]
    : [];
  return [...addresses, ...users, ...caller];
}

export function risksOf(exposure: Exposure, memory: Recollection): Risks {
  const { texts, record, callers, subscribers } = exposure;
  const newNoteReaders = subscribers.filter(({ list }) => list === "work_notes_list").map(({ name }) => name);
  const admitted = admissions(exposure, memory);
  if (texts.length === 0) return { leaks: admitted, mayParaphrase: [], newNoteReaders };
  // A reply to a ticket's own caller is meant to be drawn from its work notes.
  const others = memory.sources.filter(
    (source) => isInternalFor(exposure, source) && (callers.length > 1 || !record.includes(source.record)),
  );
  return {
    leaks: [...repeatsIn(exposure, memory), ...admitted],
    mayParaphrase: unique(others.map((source) => source.record)),
    newNoteReaders,
  };
}
