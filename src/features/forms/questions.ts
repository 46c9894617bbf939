// Turns what a form stored into what the person saw: names for references, and labels for choices.

import { Duration } from "luxon";
import { Failure, orFailure } from "../../core/failure.ts";
import type { FormAnswer } from "../../core/results.ts";
import { markerFor } from "../../core/secrets/marker.ts";
import { unique } from "../../core/words.ts";
import { directoryOf } from "../../instance/references.ts";
import { kindOf } from "../../records/kinds.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import { fromStoredTime, isDuration, isSysId, STORED_TIME, shown } from "../../servicenow/row.ts";

export interface StoredAnswer extends Pick<FormAnswer, "set" | "row"> {
  value?: string;
  questionId: string;
  /** The columns of the question. One that cannot be read is absent. */
  question: Partial<Record<(typeof QUESTION_COLUMNS)[number], string>>;
}

export const QUESTION_COLUMNS = [
  "question_text",
  "name",
  "field",
  "type",
  "order",
  "reference",
  "list_table",
  "lookup_table",
] as const;

/** The numbers that `item_option_new.type` stores. */
const TYPE = {
  masked: "25",
  dateTime: "10",
  duration: "29",
  reference: "8",
  list: "21",
  requestedFor: "31",
  attachment: "33",
};
const CHOICE_TYPES = ["3", "5"];
const LOOKUP_TYPES = ["18", "22"];
/** Labels, breaks, containers and widgets, which ask nothing. */
const LAYOUT_TYPES = ["11", "12", "14", "15", "17", "19", "20", "24", "32"];
const MAX_CHOICES = 1000;
const IDS_PER_REQUEST = 100;

const isChoice = ({ question }: StoredAnswer) => CHOICE_TYPES.includes(question.type ?? "");

/** The table that an answer points into: empty if it cannot be read, and undefined for an answer that is no reference. */
function targetOf({ question, value = "" }: StoredAnswer): string | undefined {
  const { type = "", reference = "", list_table = "", lookup_table = "" } = question;
  if (LOOKUP_TYPES.includes(type)) return isSysId(value) ? lookup_table : undefined;
  return {
    [TYPE.reference]: reference,
    [TYPE.list]: list_table,
    [TYPE.requestedFor]: "sys_user",
    [TYPE.attachment]: "sys_attachment",
  }[type];
}

const partsOf = (stored: StoredAnswer) =>
  isChoice(stored) ? [stored.value ?? ""] : (stored.value ?? "").split(",");
const keyOf = (stored: StoredAnswer, part: string) => `${targetOf(stored) ?? stored.questionId}:${part}`;

type Labels = [key: string, label: string][];

async function namesIn({ lookups }: Reader, table: string, answers: StoredAnswer[]): Promise<Labels> {
  const ids = unique(answers.filter((stored) => targetOf(stored) === table).flatMap(partsOf)).filter(isSysId);
  const column = table === "sys_attachment" ? "file_name" : kindOf(table).prefix ? "number" : "name";
  const names: Labels = [];
  for (let start = 0; start < ids.length; start += IDS_PER_REQUEST)
    names.push(
      ...(await lookups.names(directoryOf(table, column), ids.slice(start, start + IDS_PER_REQUEST))),
    );
  return names.filter(([id, name]) => name !== id).map(([id, name]) => [`${table}:${id}`, name]);
}

async function choiceLabels({ lookups }: Reader, answers: StoredAnswer[]): Promise<Labels> {
  const ids = unique(answers.filter(isChoice).map(({ questionId }) => questionId));
  if (ids.length === 0) return [];
  const { rows } = await readLinkedRows(lookups, "question_choice", {
    query: allOf(anyOf("question", ids)),
    fields: ["question", "value", "text"],
    limit: MAX_CHOICES,
  });
  return rows.map((row) => [`${row.values.question}:${row.values.value}`, shown(row, "text")]);
}

function present(stored: StoredAnswer, labels: Map<string, string>): FormAnswer {
  const {
    value,
    set,
    row,
    question: { type, question_text, name },
  } = stored;
  const asked = { question: question_text || name || "(unreadable question)", set, row };
  // Only its type tells a secret from any other answer.
  if (!type || value === undefined) return { ...asked, answer: null };
  if (type === TYPE.masked) return { ...asked, answer: markerFor("password") };
  if (type === TYPE.dateTime && STORED_TIME.test(value)) return { ...asked, answer: value, is_time: true };
  if (type === TYPE.duration && isDuration(value))
    return {
      ...asked,
      answer: Duration.fromMillis(fromStoredTime(value), { locale: "en" }).rescale().toHuman(),
    };
  if (!isChoice(stored) && targetOf(stored) === undefined) return { ...asked, answer: value };
  const parts = partsOf(stored).map((part) => ({ part, label: labels.get(keyOf(stored, part)) }));
  return {
    ...asked,
    answer: parts.map(({ part, label }) => label || part).join("; "),
    as_stored: parts.some(({ label }) => !label) || undefined,
  };
}

/** Leaves out layout, questions that were left blank, and those that fill a hidden field. */
export async function presentAnswers(reader: Reader, all: StoredAnswer[]): Promise<FormAnswer[]> {
  const { policy, warnings } = reader;
  const given = all.filter(
    ({ value, question }) => value !== "" && !LAYOUT_TYPES.includes(question.type ?? ""),
  );
  const answers = given.filter(
    ({ question: { name = "", field = "" } }) => !policy.hides(name) && !policy.hides(field),
  );
  if (answers.length < given.length)
    warnings.add("hidden_by_policy", "Answers that SERVICENOW_HIDDEN_FIELDS names are left out.");
  const tables = unique(answers.map((stored) => targetOf(stored) ?? "")).filter((table) =>
    /^\w+$/.test(table),
  );
  const reads = [choiceLabels(reader, answers), ...tables.map((table) => namesIn(reader, table, answers))];
  // An answer whose label cannot be read says so itself.
  const found = await Promise.all(reads.map((read) => orFailure(read)));
  const labels = new Map(found.flatMap((pairs) => (pairs instanceof Failure ? [] : pairs)));
  return answers.map((stored) => present(stored, labels));
}
