// The instance drops a term that it does not like and still answers 200, so rows are tested against the query.
import { unique } from "../../core/words.ts";
import { brokenClauses } from "../../servicenow/query/match.ts";
import { type Query, type Term, termsOf } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";

/** A walk into a child table is attested in queries and not in field lists, so it is never fetched. */
export const isFetchable = (field: string) => !field.includes(".ref_") && !field.startsWith("sys_tags");

/** The terms that rows plainly break, and those on a field that no row has, which the instance cannot have tested. */
export function termsIgnoredIn(rows: Row[], query: Query): Term[] {
  const isUnreadable = (term: Term) =>
    term.kind === "condition" &&
    isFetchable(term.field) &&
    rows.length > 0 &&
    rows.every(({ values }) => !(term.field in values));
  return unique([
    ...rows.flatMap((row) => brokenClauses(row, query).flat()),
    ...termsOf(query).filter(isUnreadable),
  ]);
}
