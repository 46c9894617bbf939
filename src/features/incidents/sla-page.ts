// The instance cannot sort incidents by a related table, so all their keys are read and sorted here.
import { isRefusal } from "../../core/failure.ts";
import { fieldOf } from "../../instance/schema.ts";
import { fetchSelection } from "../../records/filters/selection.ts";
import { withIds } from "../../records/local-filter/read.ts";
import { inOrder } from "../../records/local-filter/row-order.ts";
import type { Reader } from "../../records/reader.ts";
import { allRows } from "../../records/scan.ts";
import { type Query, type Sort, sorted } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { decidingSorts } from "./keyset.ts";
import { type ListPage, type PageRequest, readPage, readWhole } from "./list-page.ts";
import { type RankedSla, slaKey, slasByIncident } from "./list-slas.ts";

const MAX_SORTED = 2000;
/** Keeps a cursor short. Longer texts are ordered by their starts. */
const KEY_LENGTH = 60;
const STAND_IN: Sort[] = [
  { field: "priority", descending: false },
  { field: "opened_at", descending: false },
];

export const isSlaSort = ({ field }: Sort) => field === "sla";

/** `slasOf` is null where they could not be read. */
export type SlaPage = ListPage & { slasOf?: Map<string, RankedSla[]> | null };

/** A row that holds only its sort keys, so that a cursor's keys can be sorted among the others. */
function keyRow(sorts: Sort[], keys: string[]): Row {
  const values = Object.fromEntries(sorts.map(({ field }, index) => [field, keys[index] ?? ""]));
  return { id: values.sys_id ?? "", values, labels: {} };
}

async function sortedHere(reader: Reader, request: PageRequest): Promise<SlaPage> {
  const { selection, fields, limit, from } = request;
  const sorts = decidingSorts(sorted({ branches: [], sorts: request.sorts }).sorts);
  const stored = sorts.filter((sort) => !isSlaSort(sort));
  const order = (query: Query) => ({ ...query, sorts: stored });
  const { whole, settled } = await readWhole(reader, selection, order);
  const [schema, { sent, usedIndex }, { rows, hidden }] = await Promise.all([
    reader.metadata.schema(),
    whole,
    allRows(
      reader.incidents.scan(
        settled.query,
        stored.map(({ field }) => field),
      ),
      { most: MAX_SORTED, purpose: "`sort: sla` orders", noun: "incidents" },
    ),
  ]);
  const slasOf = await slasByIncident(
    reader,
    rows.map(({ id }) => id),
  );
  const keyOf = (row: Row, sort: Sort) => {
    if (isSlaSort(sort)) return slaKey(slasOf.get(row.id) ?? [], sort.descending);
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
    reader.warnings.add(
      "hidden_rows",
      `Access rules hide ${hidden} of these incidents; the total counts them.`,
    );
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
    next: after ? { after, skip: 0, hidden: 0, passed: offset + limit } : null,
  };
}

/** Where SLAs are closed to the account, priority and age stand in for them, and the page says so first. */
export async function readSlaPage(reader: Reader, request: PageRequest): Promise<SlaPage> {
  const { from } = request;
  const mayRead = typeof from === "number" || !from.isStandIn;
  try {
    if (mayRead) return await sortedHere(reader, request);
  } catch (error) {
    // A list that began in the order of SLAs cannot go on in another.
    if (!isRefusal(error) || typeof from !== "number") throw error;
  }
  const standIn = STAND_IN.filter(({ field }) => !reader.policy.hides(field));
  const sorts = request.sorts.flatMap((sort) => (isSlaSort(sort) ? standIn : [sort]));
  const page = await readPage(reader, { ...request, sorts });
  reader.warnings.addFirst(
    "unreadable",
    `This account cannot read SLAs (task_sla), so the list is not in their order. It is by ${sorts.map(({ field }) => field).join(", then ") || "sys_id"}.`,
  );
  return { ...page, slasOf: null, next: page.next && { ...page.next, isStandIn: true } };
}
