// One page of a list in the instance's order, by offset or from a cursor's position.

import { startInBackground } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import type { Schema } from "../../instance/schema.ts";
import { fetchSelection, type Selection } from "../../records/filters/selection.ts";
import type { Reader } from "../../records/reader.ts";
import { schemaOf } from "../../records/reader.ts";
import { hiddenOn } from "../../servicenow/page.ts";
import { narrowed, type Query, type Sort, sorted } from "../../servicenow/query/query.ts";
import type { Position } from "./cursor.ts";
import { accountFor, changedSince, checkCount, movingSort } from "./cursor-checks.ts";
import { afterKeys, decidingSorts, keyPath, keysOf } from "./keyset.ts";

/** Up to this many hidden rows are read again, so that none that leaves meanwhile can shift a visible one. */
const MAX_REREAD = 400;

export interface PageRequest {
  selection: Selection;
  /** Without the last, by sys_id. */
  sorts: Sort[];
  fields: string[];
  limit: number;
  /** An offset, or a cursor's position. */
  from: number | Position;
}

type Fetched = Awaited<ReturnType<typeof fetchSelection>>;

/** `total`, `sent` and the offsets are those of the whole selection. */
export interface ListPage extends Fetched {
  offset: number;
  next: Position | null;
}

const atOffset = (offset: number): Position => ({ after: [], skip: offset, hidden: 0, passed: offset });

function nextPosition(schema: Schema, sorts: Sort[], from: Position, page: Fetched, limit: number): Position {
  const passed = from.passed + limit;
  const last = page.rows.at(-1);
  const after = last && keysOf(schema, last, sorts);
  if (after) return { after, skip: 0, hidden: 0, passed };
  const spanned = from.hidden + limit;
  return last || spanned > MAX_REREAD
    ? { after: from.after, skip: from.skip + spanned, hidden: 0, passed, lastId: last?.id }
    : { ...from, hidden: spanned, passed };
}

/** The total and query of the whole selection, and the selection as that read found that it must be searched. */
export async function readWhole(reader: Reader, selection: Selection, order: (query: Query) => Query) {
  const bare = { ...selection, slaClauses: undefined, words: undefined };
  const whole = startInBackground(fetchSelection(reader, bare, { order, fields: [], limit: 1 }));
  const { unindexed } = selection;
  const literal = unindexed && !(await whole).usedIndex && { query: unindexed, words: undefined };
  return { whole, settled: { ...selection, ...literal, unindexed: undefined } };
}

export async function readPage(reader: Reader, request: PageRequest): Promise<ListPage> {
  const { selection, limit, from: start } = request;
  const order = (query: Query) => sorted({ ...query, sorts: request.sorts });
  const sorts = decidingSorts(order(selection.query).sorts);
  // The default orders are by no reference, and so need not wait for the metadata.
  const known = selection.query.sorts.length > 0 ? await schemaOf(reader) : undefined;
  const keyFields = sorts.flatMap(({ field }) => (known ? [field, keyPath(known, field)] : [field]));
  const fields = [...request.fields, ...keyFields];

  if (typeof start === "number") {
    const offset = start;
    const page = await fetchSelection(reader, selection, { order, fields, limit, offset });
    const next = nextPosition(await schemaOf(reader), sorts, atOffset(offset), page, limit);
    return { ...page, offset, next: mayGoOn(page) ? next : null };
  }

  const schema = await schemaOf(reader);
  const { instance } = reader.metadata;
  const [{ whole, settled }, emptyOrder] = await Promise.all([
    readWhole(reader, selection, order),
    movingSort(sorts) ? instance.emptyOrder() : ("first" as const),
  ]);
  const { after, passed, lastId = start.skip ? undefined : after.at(-1) } = start;
  const clauses = afterKeys(schema, sorts, after, emptyOrder);
  const canCompare = (await instance.ignoredAmong(reader.subject.spec.table, clauses.flat())).length === 0;
  const from = canCompare ? start : atOffset(passed);
  const afterCursor = (query: Query) => narrowed(order(query), ...(canCompare ? clauses : []));
  const changes = once(() => startInBackground(changedSince(reader, settled.query, start)));
  if (movingSort(sorts)) changes();
  const [rest] = await Promise.all([
    fetchSelection(reader, settled, {
      order: afterCursor,
      fields,
      limit: from.hidden + limit,
      offset: from.skip,
    }),
    from.skip > 0 && checkCount(reader, afterCursor(settled.query), from.skip, lastId),
  ]);
  const { total, sent, usedIndex, isFilteredLocally } = await whole;
  const page = { ...rest, rows: rest.rows.slice(0, limit) };
  const hasMore = rest.rows.length > limit || rest.nextOffset !== null;
  const skipped = from.skip + from.hidden;
  // Rows that were filtered here leave out the hidden ones, and so compare only with a total that does too.
  const isComparable = total !== null && rest.total !== null && isFilteredLocally === rest.isFilteredLocally;
  const offset = isComparable ? Math.max(0, total - (rest.total ?? 0)) + skipped : passed;
  if (offset > passed || movingSort(sorts)) accountFor(reader, offset - passed, sorts, await changes());
  return {
    ...page,
    hidden: hiddenOn(page, limit, skipped),
    total,
    sent,
    usedIndex,
    offset,
    nextOffset: hasMore ? offset + limit : null,
    next:
      hasMore || mayGoOn(rest) ? nextPosition(schema, sorts, { ...from, passed: offset }, page, limit) : null,
  };
}

/** With neither a total nor a link, only an empty page shows the end, as access rules thin a page after it is cut. */
const mayGoOn = ({ nextOffset, total, rows }: Fetched) =>
  nextOffset !== null || (total === null && rows.length > 0);
