// One page of a list in the instance's order, by offset or from a cursor's position.
import { startInBackground } from "../../core/failure.ts";
import type { Schema } from "../../instance/schema.ts";
import { fetchSelection, type Selection } from "../../records/filters/selection.ts";
import type { Reader } from "../../records/reader.ts";
import { hiddenOn } from "../../servicenow/page.ts";
import { narrowed, type Query, type Sort, sorted, where } from "../../servicenow/query/query.ts";
import type { Position } from "./cursor.ts";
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
    ? { after: from.after, skip: from.skip + spanned, hidden: 0, passed }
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
  const { selection, limit } = request;
  const order = (query: Query) => sorted({ ...query, sorts: request.sorts });
  const sorts = decidingSorts(order(selection.query).sorts);
  // The default orders are by no reference, and so need not wait for the metadata.
  const known = selection.query.sorts.length > 0 ? await reader.metadata.schema() : undefined;
  const keyFields = sorts.flatMap(({ field }) => (known ? [field, keyPath(known, field)] : [field]));
  const fields = [...request.fields, ...keyFields];

  if (typeof request.from === "number") {
    const offset = request.from;
    const page = await fetchSelection(reader, selection, { order, fields, limit, offset });
    const next = nextPosition(await reader.metadata.schema(), sorts, atOffset(offset), page, limit);
    return { ...page, offset, next: mayGoOn(page) ? next : null };
  }

  const schema = await reader.metadata.schema();
  const clauses = afterKeys(schema, sorts, request.from.after);
  // An instance that drops a range on a field drops the sort by it too.
  const ranges = sorts.map(({ field }) => where(field, "<", "1"));
  const [{ whole, settled }, dropped] = await Promise.all([
    readWhole(reader, selection, order),
    reader.metadata.instance.ignoredAmong("incident", [...clauses.flat(), ...ranges]),
  ]);
  const from = dropped.length > 0 ? atOffset(request.from.passed) : request.from;
  if (from.skip > 0)
    reader.warnings.addFirst(
      "unchecked",
      "This sort gives no key that the instance can compare, so the cursor counted rows, as an offset does. If incidents have entered or left the earlier pages, some are skipped or repeated.",
    );
  const rest = await fetchSelection(reader, settled, {
    order: (query) => narrowed(order(query), ...(dropped.length > 0 ? [] : clauses)),
    fields,
    limit: from.hidden + limit,
    offset: from.skip,
  });
  const { total, sent, usedIndex } = await whole;
  const page = { ...rest, rows: rest.rows.slice(0, limit) };
  const hasMore = rest.rows.length > limit || rest.nextOffset !== null;
  const skipped = from.skip + from.hidden;
  const offset =
    total === null || rest.total === null ? from.passed : Math.max(0, total - rest.total) + skipped;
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
