// An offset counts rows, so when rows enter or leave the earlier pages, a later page skips or repeats some.
import { Failure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Reader } from "../../records/reader.ts";
import type { ListPage } from "./list-page.ts";

/** A page that was given, and the cursor that goes on from it. */
interface PageEnd {
  offset: number;
  limit: number;
  mark: string | number | null;
  cursor: string | null;
}

/** `listArguments` is the arguments that choose and order the rows. */
const keyOf = (listArguments: object, offset: number) =>
  `page:${fingerprint(Object.entries(listArguments).sort(), offset)}`;

/** Where a page ends: its last row or, if access rules hide them all, the total. */
const markOf = ({ rows, total }: ListPage) => rows.at(-1)?.id ?? total;

export function notePageEnd(
  { metadata }: Reader,
  listArguments: object,
  page: ListPage,
  limit: number,
  cursor: string | null,
) {
  const end: PageEnd = { offset: page.offset, limit, mark: markOf(page), cursor };
  metadata.instance.pageEnds.set(keyOf(listArguments, page.offset + limit), end);
}

/** Reads the page before this offset again, if this process gave it, and throws unless it ends where it did. */
export async function assertListUnmoved(
  { metadata }: Reader,
  listArguments: object,
  offset: number,
  read: (offset: number, limit: number) => Promise<ListPage>,
) {
  const end = metadata.instance.pageEnds.get(keyOf(listArguments, offset)) as PageEnd | undefined;
  if (!end || markOf(await read(end.offset, end.limit)) === end.mark) return;
  const wayOn = end.cursor ? `Go on with cursor ${end.cursor} in place of \`offset\`, or start` : "Start";
  throw new Failure(
    "conflict",
    `The list has changed since the page before was read, so this offset skips or repeats incidents. ${wayOn} again from offset 0.`,
  );
}
