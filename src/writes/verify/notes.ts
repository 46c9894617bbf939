import { MINUTE } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import { fold } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { journalReader } from "../../records/journal/read.ts";
import { type Header, headersIn } from "../../records/journal/split.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import { SETTLING_TIME } from "../idempotency/ledger.ts";
import type { Planned } from "../plan/resolve.ts";

export interface Sightings {
  /** How many entries by this account hold exactly this text. */
  copies: number;
  isRecent: boolean;
}

const ESCAPED: Record<string, string> = { lt: "<", gt: ">", quot: '"', "#39": "'", amp: "&" };

/** Display text may differ from what was sent in line ends, outer blanks and escaped markup. */
const comparable = (text: string) =>
  text
    .replace(/&(?:amp;)*(lt|gt|quot|#39|amp);/g, (_, name: string) => ESCAPED[name] ?? "")
    .replace(/\s+/g, " ")
    .trim();

const blocksOf = (text: string, headers: Header[]) =>
  headers.map(({ index }, place) => comparable(text.slice(index, headers[place + 1]?.index)));

/** Undefined where the journal cannot be read. With `anyAuthor`, everyone's entries count. */
export async function findNote(
  metadata: Metadata,
  row: Row,
  { field, value }: Planned,
  anyAuthor = false,
): Promise<Sightings | undefined> {
  const displayed = row.labels[field.name];
  if (displayed === undefined) return undefined;
  const note = asText(value).trim();
  const { headers, toUtc } = (await journalReader(metadata, row))(displayed);
  if (headers[0]?.index !== 0)
    return { copies: comparable(displayed).split(comparable(note)).length - 1, isRecent: false };

  // A note may quote headers. Cut at each of them, it is its opening and then whole blocks of the journal.
  const underHeader = `header\n${note}`;
  const quotedHeaders = headersIn(underHeader, toUtc);
  const opening = comparable(underHeader.slice("header".length, quotedHeaders[0]?.index));
  const quoted = blocksOf(underHeader, quotedHeaders);
  const blocks = quoted.length > 0 ? blocksOf(displayed, headers) : [];

  const me = await orFailure(metadata.instance.identity());
  const names = me instanceof Failure || !me ? undefined : [me.name, me.userName].map(fold);
  // An instance can show people under a longer name, such as "Dana Reyes (IT)".
  const isMine = (author: string) =>
    names?.some((name) => fold(author) === name || fold(author).startsWith(`${name} (`));
  const matches = headers.filter(
    ({ author, start }, place) =>
      comparable(displayed.slice(start, headers[place + 1]?.index)) === opening &&
      quoted.every((block, offset) => blocks[place + 1 + offset] === block) &&
      (anyAuthor || isMine(author) !== false),
  );
  // A format without seconds shows an entry as up to a minute older than it is.
  const isRecent = (at: number) =>
    Math.abs(metadata.now() - at) < SETTLING_TIME + (at % MINUTE === 0 ? MINUTE : 0);
  return {
    copies: matches.length,
    isRecent: matches.some(({ author, at }) => isMine(author) && isRecent(at)),
  };
}
