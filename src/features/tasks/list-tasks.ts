import { SECOND } from "../../core/clock.ts";
import { Failure, invalid } from "../../core/failure.ts";
import type { TaskList, Values } from "../../core/results.ts";
import { counted, unique } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import { isJournalField } from "../../instance/stock.ts";
import { columnName, usableField } from "../../records/field-path.ts";
import type { Selection } from "../../records/filters/selection.ts";
import { describeSelection } from "../../records/filters/selection.ts";
import { labelOf, pick, requestedFields, warnOfMissingFields } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { SCAN, scanRows } from "../../records/scan-rows.ts";
import { CLASS, type TaskSet } from "../../records/task-set.ts";
import type { Sort } from "../../servicenow/query/query.ts";
import { sorted } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { readCursor, writeCursor } from "../incidents/cursor.ts";
import { DEFAULT_FIELDS, parseSort } from "../incidents/list.ts";
import { fillColumns, readColumns } from "../incidents/list-columns.ts";
import { readWhole } from "../incidents/list-page.ts";
import { isSlaSort, readSlaPage, readSortedPage } from "../incidents/sorted-here.ts";
import { meansApproval } from "./kind-words.ts";
import { orderedFor, REQUESTED_FOR } from "./ordered-for.ts";
import type { TaskFilters } from "./select-tasks.ts";
import { selectTasks } from "./select-tasks.ts";

const DEFAULT_LIMIT = 20;
const MAX_GROUPS = 200;

export interface TaskListArguments extends TaskFilters {
  sort?: string;
  fields?: string[];
  group_by?: string[];
  limit?: number;
  cursor?: string;
}

/** A label depends on the class. One that comes through `task` may be that table's own, so the class's choices win. */
export async function labelsIn(
  { metadata }: Reader,
  table: string,
  row: Row,
  fields: string[],
): Promise<Values> {
  const schema = await metadata.schema(table);
  const labelled = fields.map((field) => [
    field,
    fieldOf(schema, field).choices?.find(({ value }) => value === row.values[field])?.label ??
      labelOf(schema, row, field),
  ]);
  return Object.fromEntries(labelled.filter(([, label]) => label));
}

async function groupingField(reader: Reader, typed: string): Promise<string> {
  const word = typed.trim().toLowerCase();
  if (word === "kind" || word === CLASS) return "kind";
  const name = await columnName(reader.metadata, typed, reader.subject.spec.table);
  const kind = (await usableField(reader, reader.subject.spec.table, name))?.kind;
  if (kind === "time" || kind === "journal")
    reader.metadata.rejectOrWarn(`\`${name}\` is a ${kind}, which cannot be grouped by.`);
  return name;
}

/** From the rows, so that no figure shows what is in a task that the account cannot open. */
async function countTasks(reader: Reader, tasks: TaskSet, selection: Selection, typed: string[]) {
  const asked = await Promise.all(typed.map((name) => groupingField(reader, name)));
  const isMixed = tasks.spec.table === "task";
  const group_by = unique([...(isMixed && asked.includes("state") ? ["kind"] : []), ...asked]);
  const fields = group_by.filter((name) => name !== "kind");
  const { whole, settled } = await readWhole(reader, selection, (query) => sorted({ ...query, sorts: [] }));
  const cells = new Map<string, { row: Row; values: Values; count: number }>();
  const hidden = await scanRows(
    reader.progress,
    { records: tasks, query: settled.query, limit: SCAN.maxRows },
    fields,
    (row) => {
      const unreadable = fields.find((field) => !(field in row.values));
      if (unreadable)
        throw new Failure(
          "forbidden",
          `\`${unreadable}\` is unknown or unreadable on some of these tasks, so they cannot be counted by it.`,
        );
      const values = { ...(group_by.includes("kind") && { kind: tasks.classOf(row) }), ...pick(row, fields) };
      const key = JSON.stringify(values);
      cells.set(key, { row, values, count: (cells.get(key)?.count ?? 0) + 1 });
    },
  );
  if (hidden > 0)
    reader.warnings.noteHiddenRows(
      `Access rules hide ${counted(hidden, "more task")}; every figure leaves them out.`,
    );
  if (cells.size > MAX_GROUPS)
    reader.warnings.add("incomplete", `These are the ${MAX_GROUPS} largest of ${cells.size} groups.`);
  const ranked = [...cells].sort(
    ([a, first], [b, second]) => second.count - first.count || a.localeCompare(b),
  );
  const groups = ranked.slice(0, MAX_GROUPS).map(async ([, { row, values, count }]) => ({
    values,
    labels: await labelsIn(reader, tasks.classOf(row), row, fields),
    count,
  }));
  const total = ranked.reduce((sum, [, { count }]) => sum + count, 0);
  return {
    records: [],
    total,
    next_cursor: null,
    group_by,
    groups: await Promise.all(groups),
    sent: (await whole).sent,
  };
}

/** The columns without which an answer to this question is hard to follow. */
function tellingFields(
  given: TaskListArguments,
  table: string,
  { window, dateField, query }: Selection,
): string[] {
  return [
    ...(table === "change_request" ? ["start_date", "end_date", "risk", "approval"] : []),
    ...(given.requested_for || table === "sc_req_item" ? ["stage", "due_date"] : []),
    ...(given.kind?.some(meansApproval) ? ["opened_by"] : []),
    ...(window.from || window.to ? [dateField] : []),
    ...query.sorts.map(({ field }) => field),
  ];
}

async function pageOfTasks(
  reader: Reader,
  tasks: TaskSet,
  selection: Selection,
  asked: Sort[],
  given: TaskListArguments,
  awaiting?: string[],
) {
  const { metadata, policy, warnings } = reader;
  const { limit = DEFAULT_LIMIT, cursor, fields: typed, ...choices } = given;
  const listArguments = { ...choices, of: "tasks" };
  const from = cursor ? readCursor(listArguments, cursor) : 0;
  const isBySla = asked.some(isSlaSort);
  const columns = readColumns(
    reader,
    typed?.filter((name) => name !== "kind"),
    isBySla,
  );
  if (columns.names.some((name) => name !== "sla"))
    throw invalid("A list of tasks has no notes. get_task reads them.");
  const named = columns.fields
    ? await requestedFields(reader, columns.fields, tasks.spec.table)
    : policy.visible(DEFAULT_FIELDS);
  const telling = columns.fields ? [] : policy.visible(tellingFields(given, tasks.spec.table, selection));
  // The number is how the leak guard knows whose text was shown.
  const fields = unique(["number", ...named, ...telling]);
  const { dateField, query } = selection;
  const chosen = [...asked, ...query.sorts.slice(asked.filter((sort) => !isSlaSort(sort)).length)];
  const byDate = policy.hides(dateField)
    ? []
    : [{ field: dateField, descending: !["start_date", "due_date"].includes(dateField) }];
  const request = { selection, sorts: chosen.length > 0 ? chosen : byDate, fields, limit, from };
  const isForAsked = named.includes(REQUESTED_FOR);
  const [page, forAwaiting] = await Promise.all([
    (isBySla ? readSlaPage : readSortedPage)(reader, request),
    awaiting && (isForAsked || !columns.fields) ? orderedFor(reader, awaiting) : undefined,
  ]);
  const unnamed = isForAsked ? page.rows.filter(({ values }) => !values[REQUESTED_FOR]) : [];
  const people =
    forAwaiting ??
    (await orderedFor(
      reader,
      unnamed.map(({ id }) => id),
    ));
  const readAt = Math.floor(metadata.now() / SECOND);
  const computed = await fillColumns(reader, columns, page);
  const expected = named.filter((field) => field !== REQUESTED_FOR || people.size === 0);
  await warnOfMissingFields(reader, page.rows.length > 0 || columns.fields ? expected : [], page.rows);
  for (const field of named.filter(isJournalField))
    warnings.add("surprising", `\`${field}\` is always empty in a list; get_task reads it.`);
  if (page.hidden > 0)
    warnings.noteHiddenRows(
      `Access rules hide ${counted(page.hidden, "row")} on this page; the total counts them.`,
    );
  const records = page.rows.map(async (row, index) => {
    const kind = tasks.classOf(row);
    const person = people.get(row.id);
    return {
      kind,
      ...pick(row, fields),
      ...(person && { [REQUESTED_FOR]: person.id }),
      sla: computed[index]?.sla,
      _labels: {
        ...(await labelsIn(reader, kind, row, fields)),
        ...(person?.name && { [REQUESTED_FOR]: person.name }),
      },
    };
  });
  return {
    records: await Promise.all(records),
    total: page.total,
    next_cursor: page.next && writeCursor(listArguments, { ...page.next, readAt }),
    sent: page.sent,
  };
}

export async function listTasks(base: Reader, given: TaskListArguments): Promise<TaskList> {
  if (given.group_by && (given.cursor || given.fields))
    throw invalid("`group_by` gives counts, and takes no `cursor` or `fields`.");
  base.metadata.prefetch();
  const asked = (await parseSort(base.metadata, given.sort)).map((sort) =>
    sort.field === "kind" ? { ...sort, field: CLASS } : sort,
  );
  const { reader, tasks, selection, awaiting } = await selectTasks(
    base,
    given,
    asked.filter((sort) => !isSlaSort(sort)),
  );
  const { sent, ...found } = given.group_by
    ? await countTasks(reader, tasks, selection, given.group_by)
    : await pageOfTasks(reader, tasks, selection, asked, given, awaiting);
  const { query, url, ...selected } = await describeSelection(reader, selection, sent);
  return { ...found, ...selected, ...(!tasks.isMerged && { query, url }) };
}
