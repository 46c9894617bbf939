// The instance cannot sort by a related table, and an access rule can make it ignore a sort. All keys are then
// read, and sorted here.

import { Failure, isRefusal } from "../../core/failure.ts";
import type { Schema } from "../../instance/schema.ts";
import { fieldOf } from "../../instance/schema.ts";
import { RELEVANCE_SORT } from "../../instance/stock.ts";
import { fetchSelection } from "../../records/filters/selection.ts";
import { LOCAL_FILTER_LIMIT } from "../../records/local-filter/local-filter.ts";
import { withIds } from "../../records/local-filter/read.ts";
import { inOrder } from "../../records/local-filter/row-order.ts";
import type { Reader } from "../../records/reader.ts";
import { schemaOf } from "../../records/reader.ts";
import { allRows } from "../../records/scan.ts";
import { type Query, type Sort, sorted, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, shown } from "../../servicenow/row.ts";
import { accountFor, cannotGoOn, changedSince, movingSort } from "./cursor-checks.ts";
import { decidingSorts } from "./keyset.ts";
import { type ListPage, type PageRequest, readPage, readWhole } from "./list-page.ts";
import { type RankedSla, slaKey, slasByIncident } from "./list-slas.ts";

const MAX_SORTED_BY_SLA = 2000;
/** Keeps a cursor short. Longer texts are ordered by their starts. */
const KEY_LENGTH = 60;
const STAND_IN: Sort[] = [
  { field: "priority", descending: false },
  { field: "opened_at", descending: false },
];

export const isSlaSort = ({ field }: Sort) => field === "sla";

/** `slasOf` is there if they were read for the order, and null where they could not be. */
export type SlaPage = ListPage & { slasOf?: Map<string, RankedSla[]> | null };

/** A row that holds only its sort keys, so that a cursor's keys can be sorted among the others. */
function keyRow(sorts: Sort[], keys: string[]): Row {
  const values = Object.fromEntries(sorts.map(({ field }, index) => [field, keys[index] ?? ""]));
  return { id: values.sys_id ?? "", values, labels: {} };
}

/** `ignored` names the field whose sort the instance ignores, and is left out for an order by SLA. */
async function sortedHere(reader: Reader, request: PageRequest, ignored?: string): Promise<SlaPage> {
  const { selection, fields, limit, from } = request;
  const sorts = decidingSorts(sorted({ branches: [], sorts: request.sorts }).sorts);
  const stored = sorts.filter((sort) => !isSlaSort(sort));
  const order = (query: Query) => ({ ...query, sorts: stored });
  const { whole, settled } = await readWhole(reader, selection, order);
  const [schema, { sent, usedIndex }, { rows, hidden }] = await Promise.all([
    schemaOf(reader),
    whole,
    allRows(
      reader.subject.scan(
        settled.query,
        stored.map(({ field }) => field),
      ),
      ignored
        ? {
            most: LOCAL_FILTER_LIMIT,
            purpose: `The instance ignores the sort on \`${ignored}\`, so this server orders`,
            noun: `${reader.subject.spec.noun}s`,
          }
        : { most: MAX_SORTED_BY_SLA, purpose: "`sort: sla` orders", noun: `${reader.subject.spec.noun}s` },
    ),
  ]);
  const slasOf = ignored
    ? undefined
    : await slasByIncident(
        reader,
        rows.map(({ id }) => id),
      );
  const keyOf = (row: Row, sort: Sort) => {
    if (isSlaSort(sort)) return slaKey(slasOf?.get(row.id) ?? [], sort.descending);
    if (sort.field === "sys_id") return row.id;
    const isNamed = fieldOf(schema, sort.field).kind === "reference";
    return (isNamed ? shown(row, sort.field) : (row.values[sort.field] ?? "")).slice(0, KEY_LENGTH);
  };
  const keyed = rows.map((row) =>
    keyRow(
      sorts,
      sorts.map((sort) => keyOf(row, sort)),
    ),
  );
  // The sort is stable, so the cursor's keys land just after their own row, or where that row used to be.
  const placeOf = (mark: Row) => inOrder(schema, [...keyed, mark], sorts).indexOf(mark);
  const offset = typeof from === "number" ? from : placeOf(keyRow(sorts, from.after));
  const wanted = inOrder(schema, keyed, sorts).slice(offset, offset + limit);
  const ids = wanted.map(({ id }) => id);
  const page =
    ids.length > 0
      ? await fetchSelection(reader, settled, { order: () => withIds(ids), fields, limit })
      : undefined;
  const last = offset + limit < keyed.length ? wanted.at(-1) : undefined;
  const after = last && sorts.map(({ field }) => last.values[field] ?? "");
  if (hidden > 0)
    reader.warnings.noteHiddenRows(
      `Access rules hide ${hidden} of these ${reader.subject.spec.noun}s; the total counts them.`,
    );
  if (typeof from !== "number" && movingSort(stored))
    accountFor(reader, 0, stored, await changedSince(reader, settled.query, from));
  return {
    rows: ids.flatMap((id) => page?.rows.find((row) => row.id === id) ?? []),

    slasOf,
    total: rows.length + hidden,
    hidden: 0,
    isFilteredLocally: true,
    sent,
    usedIndex,
    offset,
    nextOffset: after ? offset + limit : null,
    next: after
      ? { after, skip: 0, hidden: 0, passed: offset + limit, isSortedHere: Boolean(ignored) }
      : null,
  };
}

export async function readSlaPage(reader: Reader, request: PageRequest): Promise<SlaPage> {
  const { from } = request;
  if (typeof from === "number" || !from.isStandIn)
    return sortedHere(reader, request).catch((error) => {
      if (!isRefusal(error) || error.details.isFilterIgnored) throw error;
      throw new Failure(
        error.code,
        `This account cannot read SLAs (task_sla), so it cannot sort by them. For the most urgent first, use \`sort: "priority,opened_at"\`. ${error.message}`,
        error.details,
      );
    });
  const standIn = STAND_IN.filter(({ field }) => !reader.policy.hides(field));
  const sorts = request.sorts.flatMap((sort) => (isSlaSort(sort) ? standIn : [sort]));
  const page = await readPage(reader, { ...request, sorts });
  reader.warnings.add("assumed", "As on its first page, this list is by priority and age, and not by SLA.");
  return { ...page, slasOf: null, next: page.next && { ...page.next, isStandIn: true } };
}

/** Only times and numbers sort as we would sort them. */
function isOutOfOrder(schema: Schema, rows: Row[], { field, descending }: Sort): boolean {
  const { kind } = fieldOf(schema, field);
  if (kind !== "time" && kind !== "number") return false;
  const keys = rows
    .map(({ values }) =>
      kind === "time" ? fromStoredTime(values[field]) : Number.parseFloat(values[field] ?? ""),
    )
    .filter(Number.isFinite);
  return keys.some((key, index) => (key - (keys[index - 1] ?? key)) * (descending ? -1 : 1) < 0);
}

/** Sorting falls under the same access rule as a range term, so a field on which that is dropped is not sorted by. */
async function droppedSorts({ metadata, subject }: Reader, sorts: Sort[]): Promise<string[]> {
  // The text index's relevance is no column, so no term can stand for it.
  const ranges = sorts
    .filter(({ field }) => field !== RELEVANCE_SORT)
    .map(({ field }) => where(field, "<", "1"));
  const ignored = await metadata.instance.ignoredAmong(subject.spec.table, ranges);
  return ranges.filter((range) => ignored.includes(range)).map(({ field }) => field);
}

/** A page in the order asked for: the instance's where it keeps that order, and otherwise this server's. */
export async function readSortedPage(reader: Reader, request: PageRequest): Promise<SlaPage> {
  const { from } = request;
  const sorts = decidingSorts(sorted({ branches: [], sorts: request.sorts }).sorts);
  const [first = { field: "sys_id", descending: false }] = sorts;
  if (typeof from !== "number" && from.isSortedHere) return sortedHere(reader, request, first.field);
  const [page, dropped] = await Promise.all([readPage(reader, request), droppedSorts(reader, sorts)]);
  const ignored = isOutOfOrder(await schemaOf(reader), page.rows, first) ? first.field : dropped[0];
  const isWhole = from === 0 && page.next === null;
  // The last sort, by sys_id, only keeps pages apart.
  const isOnlyTieBreak = !request.sorts.some(({ field }) => field === ignored);
  if (!ignored || (isWhole && (isOnlyTieBreak || page.rows.length < 2))) return page;
  if (typeof from !== "number") throw cannotGoOn(`the instance ignores the sort on \`${ignored}\``);
  if (from > 0 || !isOnlyTieBreak || (page.total ?? 0) <= LOCAL_FILTER_LIMIT)
    return sortedHere(reader, request, ignored);
  reader.warnings.add(
    "incomplete",
    `The instance ignores the sort on \`sys_id\`, so no further page can be given. Add filters until at most ${LOCAL_FILTER_LIMIT} ${reader.subject.spec.noun}s match.`,
  );
  return { ...page, nextOffset: null, next: null };
}
