// A selection of incidents, rewritten as a query on their SLA records.
import {
  type Condition,
  FIELD_OPERATORS,
  isOneOf,
  narrowed,
  type Query,
  type Term,
  termsOf,
  where,
} from "../../servicenow/query/query.ts";
import { widened } from "../local-filter/local-filter.ts";
import { isTaskColumn, viaTask } from "../spec.ts";

const isPlain = (term: Term): term is Condition =>
  term.kind === "condition" && !isOneOf(term.operator, FIELD_OPERATORS);

function throughTask({ branches }: Query): Query {
  const onTask = (term: Term) => (isPlain(term) ? { ...term, field: viaTask(term.field) } : term);
  const query = {
    branches: branches.map((clauses) => clauses.map((clause) => clause.map(onTask))),
    sorts: [],
  };
  return narrowed(query, where("task.sys_class_name", "=", "incident"));
}

/** Exactly the SLAs of these incidents. Undefined for a text search, a related list or a comparison of two fields. */
export const slasOfIncidents = (incidents: Query): Query | undefined =>
  termsOf(incidents).every(isPlain) ? throughTask(incidents) : undefined;

/** The SLAs of these incidents and perhaps of others, by terms on the columns of `task` alone. */
export const slasNear = (incidents: Query): Query =>
  throughTask(
    widened(incidents, (clause) => clause.every((term) => isPlain(term) && isTaskColumn(term.field))),
  );
