import { MINUTE } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import { fold } from "../../core/words.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import type { Call } from "../call.ts";
import { journalSplitter } from "../read/journal.ts";
import { SETTLING_TIME } from "./memory.ts";
import type { Planned } from "./plan.ts";

export interface Sightings {
  /** How many entries by this account hold exactly this text. */
  copies: number;
  isRecent: boolean;
}

/** Display text may differ from what was sent in line ends, outer blanks and escaped markup. */
const comparable = (text: string) =>
  text
    .replace(
      /&(?:amp;)*(lt|gt|quot|#39|amp);/g,
      (_, name: string) => ({ lt: "<", gt: ">", quot: '"', "#39": "'" })[name] ?? "&",
    )
    .replace(/\s+/g, " ")
    .trim();

/** Undefined where the journal cannot be read. With `anyAuthor`, everyone's entries count. */
export async function findNote(
  call: Call,
  row: Row,
  { field, value }: Planned,
  anyAuthor = false,
): Promise<Sightings | undefined> {
  const displayed = row.labels[field.name];
  if (displayed === undefined) return undefined;
  const wanted = comparable(asText(value));
  const entries = (await journalSplitter(call, row))(displayed);
  if (!entries) return { copies: comparable(displayed).split(wanted).length - 1, isRecent: false };

  const me = await orFailure(call.instance.identity());
  const names = me instanceof Failure || !me ? undefined : [me.name, me.userName].map(fold);
  // An instance can show people under a longer name, such as "Dana Reyes (IT)".
  const isMine = (author: string) =>
    names?.some((name) => fold(author) === name || fold(author).startsWith(`${name} (`));
  const matches = entries.filter((entry, index) => {
    if (!anyAuthor && isMine(entry.author) === false) return false;
    // A note that quotes a journal header was split there, so the entries after it may be its own tail.
    for (let last = index; last < entries.length; last++) {
      const text = comparable(displayed.slice(entry.start, entries[last]?.end));
      if (text === wanted) return true;
      if (!wanted.startsWith(text)) break;
    }
    return false;
  });
  // A format without seconds shows an entry as up to a minute older than it is.
  const isRecent = (at: number) => call.api.now() - at < SETTLING_TIME + (at % MINUTE === 0 ? MINUTE : 0);
  return {
    copies: matches.length,
    isRecent: matches.some(({ author, at }) => isMine(author) && isRecent(at)),
  };
}
