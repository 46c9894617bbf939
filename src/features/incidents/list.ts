import { SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/failure.ts";
import type { IncidentList } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { counted, unique } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { fieldOf } from "../../instance/schema.ts";
import { columnName } from "../../records/field-path.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import { describeSelection, select } from "../../records/filters/selection.ts";
import { describeWindow } from "../../records/input/window.ts";
import { labelMap, pick, requestedFields, warnOfMissingFields } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import type { Sort } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { readCursor, writeCursor } from "./cursor.ts";
import { fillColumns, notesWindow, readColumns } from "./list-columns.ts";
import { assertListUnmoved, notePageEnd } from "./moved-list.ts";
import { isSlaSort, readSlaPage, readSortedPage } from "./sorted-here.ts";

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

function noteEmptySort(warnings: Warnings, rows: Row[], { field }: Sort) {
  if (rows.length > 1 && rows.every(({ values }) => values[field] === ""))
    warnings.addFirst(
      "surprising",
      `\`${field}\` is empty in every row here, so it does not order them. The query ${field}ISNOTEMPTY leaves such rows out.`,
    );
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
  // An order or period is hard to follow without the field that it rests on. One who searches for a ticket by its
  // words mostly knows whose it is.
  const telling = columns.fields
    ? []
    : [
        ...(given.sort ? selection.query.sorts.map(({ field }) => field) : []),
        ...(window.from || window.to ? [dateField] : []),
        ...(given.text && !given.caller ? reader.policy.visible(["caller_id"]) : []),
      ];
  const fields = unique([...named, ...telling]);
  const request = { selection, sorts, fields: [...fields, ...columns.sources], limit, from };
  const read = isBySla ? readSlaPage : readSortedPage;
  const [found] = await Promise.all([
    read(reader, request),
    assertListUnmoved(reader, listArguments, offset, (from, limit) =>
      read(reader, { ...request, fields: [], from, limit }),
    ),
  ]);
  const readAt = Math.floor(reader.metadata.now() / SECOND);
  const computed = await fillColumns(reader, columns, found, notes?.window);

  const nextCursor = found.next && writeCursor(listArguments, { ...found.next, readAt });
  if (!cursor && found.next) notePageEnd(reader, listArguments, found, limit, nextCursor);
  const grouping = sorts.find(({ isGrouping }) => isGrouping);
  if (grouping)
    reader.warnings.add(
      "surprising",
      `GROUPBY only sorts a list. For totals by \`${grouping.field}\`, use count_incidents with \`group_by\`.`,
    );

  const schema = await reader.metadata.schema();
  if (firstSort && !isSlaSort(firstSort)) noteEmptySort(reader.warnings, found.rows, firstSort);
  await warnOfMissingFields(reader, columns.fields || found.rows.length > 0 ? fields : [], found.rows);
  for (const field of fields.filter((name) => fieldOf(schema, name).kind === "journal")) {
    reader.warnings.add(
      "surprising",
      `\`${field}\` is always empty in a list; ask for \`last_note\` or \`new_notes\`, or get_incident reads the journal.`,
    );
  }
  const mayMeanOtherWork = given.assigned_to || given.group || given.caller || given.text || given.query;
  if (found.total === 0 && mayMeanOtherWork && reader.policy.taskTables.length > 0)
    reader.warnings.add(
      "remark",
      "Only incidents were searched. For requests, catalog tasks, problems and changes use list_tasks.",
    );
  const { hidden } = found;
  if (hidden > 0)
    reader.warnings.noteHiddenRows(
      `Access rules hide ${counted(hidden, "row")} on this page; the total counts them.`,
    );
  return {
    records: found.rows.map((row, index) => Object.assign(pick(row, fields), computed[index])),
    limit,
    offset: found.offset,
    total: found.total,
    next_offset: found.nextOffset,
    next_cursor: nextCursor,
    labels: labelMap(schema, found.rows, fields),

    notes_window: notes && describeWindow(notes.window),
    ...(await describeSelection(reader, selection, found.sent)),
  };
}
