// The leak guard: whether a write would give people outside the desk what only the desk may see.

import { SECOND } from "../core/clock.ts";
import { once } from "../core/once.ts";
import { abridged, quoted, unique } from "../core/words.ts";
import type { Recollection, Source } from "./shown/memory.ts";
import type { Passage } from "./shown/passages.ts";
import { passagesToSend } from "./shown/passages.ts";

const MAX_PASSAGE = 200;

/** What a write gives to people outside the desk. */
export interface Exposure {
  texts: string[];
  /** Addresses of no active user that it adds to a mailing list. */
  outsiders: string[];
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
  /** The other tickets whose work notes the text could be a paraphrase of. */
  mayParaphrase: string[];
}

export const NO_RISKS: Risks = { leaks: [], mayParaphrase: [] };

function isInternalFor({ record, callers }: Exposure, source: Source): boolean {
  if (source.kind === "work note") return true;
  const isOwn = record.includes(source.record);
  return isOwn ? callers.length > 1 : callers.length !== 1 || callers[0] !== source.caller;
}

/** The first stretch of each text that repeats an internal source, with overlapping pieces joined. */
function repeatsIn(exposure: Exposure, { sources, hashOf }: Recollection): string[] {
  const internal = sources.filter((source) => source.pieces.length > 0 && isInternalFor(exposure, source));
  if (internal.length === 0) return [];
  // Joined, so that a passage is found though it is spread over two fields.
  const text = exposure.texts.join("\n");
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

export function risksOf(exposure: Exposure, memory: Recollection): Risks {
  const { texts, outsiders, record } = exposure;
  const addresses = outsiders.map(
    (address) =>
      `${quoted(address)} is no active user's address, and would be mailed this ticket's notes from now on.`,
  );
  if (texts.length === 0) return { leaks: addresses, mayParaphrase: [] };
  const others = memory.sources.filter(
    (source) => source.kind === "work note" && !record.includes(source.record),
  );
  return {
    leaks: [...repeatsIn(exposure, memory), ...addresses],
    mayParaphrase: unique(others.map((source) => source.record)),
  };
}
