import { invalid, startInBackground } from "../../core/failure.ts";
import type { IncidentList } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { counted, unique } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { type FieldKind, fieldOf } from "../../instance/schema.ts";
import { RELEVANCE_SORT } from "../../instance/stock.ts";
import { columnName } from "../../records/field-path.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import { describeSelection, select } from "../../records/filters/selection.ts";
import { describeWindow } from "../../records/input/window.ts";
import { labelMap, pick, requestedFields, warnOfMissingFields } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { type Query, type Sort, sorted, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { readCursor, writeCursor } from "./cursor.ts";
import { fillColumns, notesWindow, readColumns } from "./list-columns.ts";
import { readPage } from "./list-page.ts";
import { hasListMoved, notePageEnd } from "./moved-list.ts";
import { isSlaSort, readSlaPage } from "./sla-page.ts";

export const DEFAULT_FIELDS = [
  "sys_id",
  "number",
  "short_description",
  "state",
  "priority",
  "assigned_to",
  "assignment_group",
  "sys_updated_on",
];
const DEFAULT_LIMIT = 20;
/** An incident keeps its place in an order by these. */
const FIXED_FIELDS = ["sys_id", "number", "opened_at", "sys_created_on"];

export interface ListArguments extends Filters {
  query?: string;
  fields?: string[];
  limit?: number;
  offset?: number;
  cursor?: string;
  sort?: string;
}

export async function parseSort(metadata: Metadata, text: string | undefined): Promise<Sort[]> {
  const parts =
    text
      ?.split(",")
      .map((part) => part.trim())
      .filter(Boolean) ?? [];
  return Promise.all(
    parts.map(async (part) => ({
      field: await columnName(metadata, part.replace(/^[-+]|\s(asc|desc)$/gi, "")),
      descending: /^-|\sdesc$/i.test(part),
    })),
  );
}

/** A query ACL can drop a sort as quietly as a filter. Only times and numbers sort as we would sort them. */
function warnIfUnsorted(warnings: Warnings, rows: Row[], { field, descending }: Sort, kind: FieldKind) {
  if (rows.length > 1 && rows.every(({ values }) => values[field] === ""))
    warnings.addFirst(
      "surprising",
      `\`${field}\` is empty in every row here, so it does not order them.${descending ? "" : ` Empty values come first; query ${field}ISNOTEMPTY leaves them out.`}`,
    );
  if (kind !== "time" && kind !== "number") return;
  const keys = rows
    .map(({ values }) =>
      kind === "time" ? fromStoredTime(values[field]) : Number.parseFloat(values[field] ?? ""),
    )
    .filter(Number.isFinite);
  const isOutOfOrder = (key: number, index: number) =>
    (key - (keys[index - 1] ?? key)) * (descending ? -1 : 1) < 0;
  if (keys.some(isOutOfOrder))
    warnings.addFirst(
      "ignored_by_instance",
      `The instance ignored the sort on \`${field}\`: the rows are not in the order of its stored values.`,
    );
}

/** Sorting falls under the same access rule as a range term, so a field on which that is dropped is not sorted by. */
async function droppedSorts(metadata: Metadata, { sorts }: Query): Promise<string[]> {
  // The text index's relevance is no column, so no term can stand for it.
  const ranges = sorts
    .filter(({ field }) => field !== RELEVANCE_SORT)
    .map(({ field }) => where(field, "<", "1"));
  const ignored = await metadata.instance.ignoredAmong("incident", ranges);
  return ranges.filter((range) => ignored.includes(range)).map(({ field }) => field);
}

export async function listIncidents(reader: Reader, given: ListArguments): Promise<IncidentList> {
  const { limit = DEFAULT_LIMIT, offset = 0, cursor, fields: typed, ...choices } = given;
  if (cursor && offset > 0) throw invalid("Give `cursor` or `offset`, not both.");
  reader.metadata.prefetch();
  const asked = await parseSort(reader.metadata, given.sort);
  const isBySla = asked.some(isSlaSort);
  const columns = readColumns(reader, typed, isBySla || Boolean(given.sla || given.sla_within));
  const notes = columns.names.includes("new_notes") ? await notesWindow(reader, given) : undefined;
  const filters = notes?.filters ?? given;
  const listArguments = { ...choices, date_field: filters.date_field };
  const from = cursor ? readCursor(listArguments, cursor) : offset;
  const named = columns.fields
    ? await requestedFields(reader, [...(columns.names.length > 0 ? ["number"] : []), ...columns.fields])
    : reader.policy.visible(DEFAULT_FIELDS);
  const storedSorts = asked.filter((sort) => !isSlaSort(sort));
  const selection = await select(reader, filters, storedSorts);
  const { descriptions, window, dateField } = selection;
  const isFiltered = descriptions.length > 0 || window.from || window.to || given.date_field;
  const newestFirst: Sort[] =
    isFiltered && !reader.policy.hides(dateField) ? [{ field: dateField, descending: true }] : [];
  const chosen = [...asked, ...selection.query.sorts.slice(storedSorts.length)];
  const sorts = chosen.length > 0 ? chosen : newestFirst;
  const [firstSort] = sorts;
  // An order or period is hard to follow without the field that it rests on.
  const telling = columns.fields
    ? []
    : [
        ...(given.sort ? selection.query.sorts.map(({ field }) => field) : []),
        ...(window.from || window.to ? [dateField] : []),
      ];
  const fields = unique([...named, ...telling]);
  const order = (query: Query) => sorted({ ...query, sorts: isBySla ? selection.query.sorts : sorts });
  const moved = startInBackground(hasListMoved(reader, listArguments, order(selection.query), offset));
  const dropped = startInBackground(droppedSorts(reader.metadata, order(selection.query)));
  const request = { selection, sorts, fields: [...fields, ...columns.sources], limit, from };
  const found = await (isBySla ? readSlaPage : readPage)(reader, request);
  const computed = await fillColumns(reader, columns, found, notes?.window);

  if (found.usedIndex && !cursor && !isBySla) notePageEnd(reader, listArguments, found, limit);
  if (await moved)
    reader.warnings.addFirst(
      "concurrent_change",
      "The list has changed since the page before was read, so this offset skips or repeats incidents. Start again from offset 0.",
    );
  // The last sort, by sys_id, only keeps pages apart.
  const isPaged = found.offset > 0 || found.nextOffset !== null || found.rows.length === limit;
  for (const field of found.isFilteredLocally ? [] : await dropped)
    if (isPaged || (found.rows.length > 1 && sorts.some((sort) => sort.field === field)))
      reader.warnings.addFirst(
        "ignored_by_instance",
        `The instance ignored the sort on \`${field}\`${isPaged ? ", so pages may skip or repeat incidents. Add filters until one page holds them all" : ""}.`,
      );
  const moving = sorts.find(({ field }) => !FIXED_FIELDS.includes(field));
  if (cursor && moving)
    reader.warnings.add(
      "moving_order",
      `An incident whose \`${moving.field}\` has changed since the first page has moved, and may be missed or come twice.`,
    );
  const grouping = sorts.find(({ isGrouping }) => isGrouping);
  if (grouping)
    reader.warnings.add(
      "surprising",
      `GROUPBY only sorts a list. For totals by \`${grouping.field}\`, use count_incidents with \`group_by\`.`,
    );

  const schema = await reader.metadata.schema();
  if (firstSort && !isSlaSort(firstSort))
    warnIfUnsorted(reader.warnings, found.rows, firstSort, fieldOf(schema, firstSort.field).kind);
  await warnOfMissingFields(reader, columns.fields || found.rows.length > 0 ? fields : [], found.rows);
  for (const field of fields.filter((name) => fieldOf(schema, name).kind === "journal")) {
    reader.warnings.add(
      "surprising",
      `\`${field}\` is always empty in a list; ask for \`last_note\` or \`new_notes\`, or get_incident reads the journal.`,
    );
  }
  const { hidden } = found;
  if (hidden > 0)
    reader.warnings.add(
      "hidden_rows",
      `Access rules hide ${counted(hidden, "row")} on this page; the total counts them.`,
    );
  if (found.total === null && found.nextOffset === null) {
    reader.warnings.add(
      "incomplete",
      `The instance gave no total, so there may be more; try offset ${found.offset + limit}.`,
    );
  }
  return {
    records: found.rows.map((row, index) => Object.assign(pick(row, fields), computed[index])),
    limit,
    offset: found.offset,
    total: found.total,
    next_offset: found.nextOffset,
    next_cursor: found.next && writeCursor(listArguments, found.next),
    labels: labelMap(schema, found.rows, fields),

    notes_window: notes && describeWindow(notes.window),
    ...(await describeSelection(reader, selection, found.sent)),
  };
}
