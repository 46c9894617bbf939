// An offset counts rows, so when rows enter or leave the earlier pages, a later page skips or repeats some.
import { Failure, orFailure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Reader } from "../../records/reader.ts";
import type { Found } from "../../records/records.ts";
import type { Query } from "../../servicenow/query/query.ts";

/** Where a page ended. `lastId` is unknown if access rules hid some of its rows. */
interface PageEnd {
  total: number | null;
  lastId?: string;
}

/** `listArguments` is the arguments that choose and order the rows. */
const keyOf = (listArguments: object, offset: number) =>
  `page:${fingerprint(Object.entries(listArguments).sort(), offset)}`;

export function notePageEnd(
  { metadata }: Reader,
  listArguments: object,
  { rows, total, hidden, nextOffset }: Found,
  limit: number,
) {
  const end: PageEnd = { total, lastId: hidden === 0 && rows.length === limit ? rows.at(-1)?.id : undefined };
  if (nextOffset !== null) metadata.instance.pageEnds.set(keyOf(listArguments, nextOffset), end);
}

/** Whether the row before this offset is no longer the one on which the last page ended. */
export async function hasListMoved(
  { metadata, incidents }: Reader,
  listArguments: object,
  query: Query,
  offset: number,
): Promise<boolean> {
  const end = metadata.instance.pageEnds.get(keyOf(listArguments, offset)) as PageEnd | undefined;
  if (!end) return false;
  const now = await orFailure(incidents.find({ query, fields: [], limit: 1, offset: offset - 1 }));
  if (now instanceof Failure) return false;
  return end.lastId ? now.rows[0]?.id !== end.lastId : now.total !== end.total;
}
