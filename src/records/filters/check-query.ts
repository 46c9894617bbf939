import { invalid } from "../../core/failure.ts";
import { fold, quoted } from "../../core/words.ts";
import { DEAD_FIELDS, RELEVANCE_SORT } from "../../instance/stock.ts";
import { type Policy, refusedByPolicy } from "../../policy/policy.ts";
import { isFieldPath } from "../../servicenow/query/parse.ts";
import {
  allOf,
  type Clause,
  type Condition,
  FIELD_OPERATORS,
  isOneOf,
  PATTERN_OPERATORS,
  type Query,
  type Related,
  SCRIPT,
  type Search,
  sorted,
  where,
} from "../../servicenow/query/query.ts";
import { mayLeaveScope } from "../dot-walks.ts";
import { usableField } from "../field-path.ts";
import type { Reader } from "../reader.ts";
import { checkAgainstField, checkSyntax } from "./check-condition.ts";

const LABELS_SAMPLED = 200;

/** The stored value behind a label, for a column whose choices no metadata lists. */
async function storedValueOf({ subject }: Reader, path: string, label: string) {
  const query = sorted(allOf(where(path, "ISNOTEMPTY")));
  const { rows } = await subject.find({ query, expected: allOf(), fields: [path], limit: LABELS_SAMPLED });
  return rows.find(({ labels }) => fold(labels[path] ?? "") === fold(label))?.values[path];
}

/** A ticket can really hold `%DATE%`, or a choice that has been retired. */
async function rejectUnlessHeld(
  reader: Reader,
  { field, operator }: Condition,
  literal: string,
  problem: string,
) {
  const test = where(field, isOneOf(operator, PATTERN_OPERATORS) ? "LIKE" : "=", literal);
  const { rows, total } = await reader.subject.find({ query: allOf(test), fields: [], limit: 1 });
  if (total || rows.length > 0) return;
  const stored = field.endsWith("sys_class_name") && (await storedValueOf(reader, field, literal));
  reader.metadata.rejectOrWarn(stored ? `${problem} Write ${field}=${stored}.` : problem);
}

async function checkCondition(context: Reader, table: string, term: Condition, clause: Clause) {
  checkSyntax(term);
  if (isOneOf(term.operator, FIELD_OPERATORS)) {
    const other = term.value.replace(/@.*/s, "").trim();
    if (!isFieldPath(other))
      throw invalid(`${term.operator} takes the name of another field, not ${quoted(other)}.`);
    await usableField(context, table, other);
  }
  if (term.operator === "DYNAMIC" && term.field === "sys_id" && context.policy.restrictsReads) {
    throw refusedByPolicy("A dynamic filter on `sys_id` could test anything.");
  }
  const field = await usableField(context, table, term.field);
  const doubts: [literal: string, problem: string][] = [];
  if (field)
    checkAgainstField(term, field, clause, {
      rejectOrWarn: (problem) => context.metadata.rejectOrWarn(problem),
      rejectUnlessHeld: (...doubt) => doubts.push(doubt),
      warn: (warning) => context.warnings.add("surprising", warning),
      note: (note) => context.warnings.add("assumed", note),
    });
  for (const [literal, problem] of doubts) {
    if (table === context.subject.spec.table) await rejectUnlessHeld(context, term, literal, problem);
    else context.metadata.rejectOrWarn(problem);
  }
  if (table === context.subject.spec.table && Object.hasOwn(DEAD_FIELDS, term.field)) {
    context.warnings.add(
      "surprising",
      `\`${term.field}\` is not maintained on most instances; ${DEAD_FIELDS[term.field]}.`,
    );
  }
}

function checkSearch(policy: Policy, { words }: Search, clause: Clause) {
  if (policy.hidesAnyField)
    throw refusedByPolicy("The instance's text index covers hidden fields; use `text` instead.");
  if (SCRIPT.test(words)) throw invalid('A text search in `query` cannot hold "javascript:"; use `text`.');
  if (words.trim() === "") throw invalid("The text search has no words, so the instance would ignore it.");
  if (clause.length > 1)
    throw invalid(
      "A text search does not combine with ^OR. Give the alternative a branch of its own, after ^NQ.",
    );
}

async function checkRelated(context: Reader, { table, field, clauses }: Related) {
  const isOutOfBounds = context.policy.restrictsReads || (await mayLeaveScope(context, table));
  if (isOutOfBounds && `${table}.${field}` !== "task_sla.task") {
    throw refusedByPolicy(
      `A related list on ${table} could test records or fields that are out of bounds; only task_sla.task is allowed.`,
    );
  }
  await usableField(context, table, field);
  await checkClauses(context, table, clauses);
}

async function checkClauses(context: Reader, table: string, clauses: Clause[]) {
  for (const clause of clauses) {
    for (const term of clause) {
      if (term.kind === "condition") await checkCondition(context, table, term, clause);
      else if (term.kind === "search") checkSearch(context.policy, term, clause);
      else await checkRelated(context, term);
    }
  }
}

const takesActiveForOpen = (branch: Clause[]) => {
  const conditions = branch.flat().filter((term) => term.kind === "condition");
  return (
    conditions.some(
      ({ field, operator, value }) =>
        field === "active" && /^((=|IN)true|(!=|NOT IN)false)$/i.test(operator + value.trim()),
    ) && !conditions.some(({ field }) => field.endsWith("state"))
  );
};

/** Refuses what the instance would drop or misread, and warns of what is legal but surprising. */
export async function checkQuery(context: Reader, query: Query, hasStateFilter: boolean) {
  for (const branch of query.branches) await checkClauses(context, context.subject.spec.table, branch);
  for (const { field: path } of query.sorts) {
    if (path === RELEVANCE_SORT) continue;
    const field = await usableField(context, context.subject.spec.table, path);
    if (Object.hasOwn(DEAD_FIELDS, path))
      context.warnings.addFirst(
        "surprising",
        `\`${path}\` is not maintained on most instances, so this order means nothing; ${DEAD_FIELDS[path]}.`,
      );
    if (field?.kind === "journal")
      context.metadata.rejectOrWarn(`The instance cannot sort on the journal \`${path}\`.`);
  }
  if (!hasStateFilter && query.branches.some(takesActiveForOpen)) {
    context.warnings.add(
      "assumed",
      'active=true includes resolved incidents; `state: ["open"]` leaves them out.',
    );
  }
}
