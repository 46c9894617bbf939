// Reads the answers on the form that a task came from. The task must come from `Records`, which holds it to the policy.

import { Failure, orFailure } from "../../core/failure.ts";
import type { FormAnswer } from "../../core/results.ts";
import { unique } from "../../core/words.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { OtherTable } from "../../records/lookups.ts";
import type { Reader } from "../../records/reader.ts";
import type { Task } from "../../records/tasks.ts";
import { readFrom } from "../../records/tasks.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";
import type { StoredAnswer } from "./questions.ts";
import { presentAnswers, QUESTION_COLUMNS } from "./questions.ts";

const MAX_ANSWERS = 500;

/** Where a table keeps the task, the answer and its question. */
interface AnswerTable {
  table: OtherTable;
  owner: string;
  /** What leads from a row to `value` and `order`. */
  prefix: string;
  question: string;
  more?: string[];
}

const ORDERED: AnswerTable = {
  table: "sc_item_option_mtom",
  owner: "request_item",
  prefix: "sc_item_option.",
  question: "sc_item_option.item_option_new",
};
const PRODUCED: AnswerTable = {
  table: "question_answer",
  owner: "table_sys_id",
  prefix: "",
  question: "question",
};
const MULTI_ROW: AnswerTable = {
  table: "sc_multi_row_question_answer",
  owner: "parent_id",
  prefix: "",
  question: "item_option_new",
  more: ["row_index", "variable_set", "variable_set.title"],
};

async function rowsIn(
  { lookups, warnings }: Reader,
  { table, owner, prefix, question, more = [] }: AnswerTable,
  task: Row,
): Promise<Row[]> {
  const { rows, isPartial } = await readLinkedRows(lookups, table, {
    query: allOf(where(owner, "=", task.id)),
    fields: [
      owner,
      `${prefix}value`,
      `${prefix}order`,
      question,
      ...QUESTION_COLUMNS.map((column) => `${question}.${column}`),
      ...more,
    ],
    limit: MAX_ANSWERS,
  });
  // An instance drops a term on a column that it withholds, and the rows are then those of other tasks.
  if (rows.some(({ values }) => values[owner] !== task.id))
    throw new Failure("forbidden", `The rows of ${table} do not show whose they are.`);
  if (isPartial)
    warnings.add(
      "incomplete",
      `The form has more answers: past the first ${MAX_ANSWERS}, or hidden by access rules.`,
    );
  const by = (field: string, first: Row, second: Row) =>
    Number(first.values[field] ?? 0) - Number(second.values[field] ?? 0);
  return rows.sort(
    (first, second) =>
      by("row_index", first, second) ||
      by(`${prefix}order`, first, second) ||
      by(`${question}.order`, first, second),
  );
}

const storedIn = ({ prefix, question }: AnswerTable, { values }: Row): StoredAnswer => ({
  value: values[`${prefix}value`],
  questionId: values[question] ?? "",
  question: Object.fromEntries(QUESTION_COLUMNS.map((column) => [column, values[`${question}.${column}`]])),
});

/** Set by set. Stored row indexes have gaps where a row was removed, so rows are numbered anew. */
function cellsOf(rows: Row[]): StoredAnswer[] {
  return unique(rows.map(({ values }) => values.variable_set)).flatMap((set) => {
    const cells = rows.filter(({ values }) => values.variable_set === set);
    const indexes = unique(cells.map(({ values }) => values.row_index));
    return cells.map((cell) => ({
      ...storedIn(MULTI_ROW, cell),
      set: shown(cell, "variable_set.title") || cell.labels.variable_set || "Table",
      row: cell.values.row_index ? indexes.indexOf(cell.values.row_index) + 1 : undefined,
    }));
  });
}

/** In the form's order, and then its multi-row sets. */
export async function readAnswers(reader: Reader, { table, row }: Task): Promise<FormAnswer[]> {
  reader.policy.assertVisible("variables");
  const source = table === "sc_req_item" ? ORDERED : PRODUCED;
  const [single, multiRow] = await Promise.all([
    rowsIn(reader, source, row),
    orFailure(rowsIn(reader, MULTI_ROW, row)),
  ]);
  const answers = await presentAnswers(reader, [
    ...single.map((answer) => storedIn(source, answer)),
    ...(multiRow instanceof Failure ? [] : cellsOf(multiRow)),
  ]);
  // Without single answers there was no form, unless this is an ordered item.
  const mayLackRows = multiRow instanceof Failure && (single.length > 0 || source === ORDERED);
  return mayLackRows
    ? [...answers, { question: "Multi-row sets, if the form has any", answer: null }]
    : answers;
}

/** A catalog task owns no answers. It shows those of its item, if that is in scope too. */
export async function answersFor(reader: Reader, task: Task): Promise<FormAnswer[]> {
  if (task.table !== "sc_task") return readAnswers(reader, task);
  const value = task.row.values.request_item;
  if (value === undefined) throw new Failure("forbidden", "Its item is hidden or unreadable.");
  return value
    ? readAnswers(reader, await readFrom(reader, "sc_req_item", { field: "sys_id", value }, []))
    : [];
}

/**
 * False only where it is known that no record producer made the task. Answers can be found only by sys_id, but this
 * can be asked by number, beside the task itself, so that a task with no form costs no second round trip.
 */
export async function mayHaveForm({ lookups }: Reader, { field, value }: Identifier): Promise<boolean> {
  const column = field === "number" ? "task.number" : "task";
  const found = await orFailure(
    readLinkedRows(lookups, "sc_item_produced_record", {
      query: allOf(where(column, "=", value)),
      fields: [column],
      limit: 1,
    }),
  );
  return found instanceof Failure || found.rows.length > 0;
}
