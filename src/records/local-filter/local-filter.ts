// Where the instance drops a term, the rows that the rest of the query gives are read and tested here.
import { Failure } from "../../core/failure.ts";
import { listed, unique } from "../../core/words.ts";
import { meets } from "../../servicenow/query/match.ts";
import {
  type Clause,
  printClause,
  printTerm,
  type Query,
  type Related,
  type Term,
} from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";

/** How many rows may be read in order to stand in for one dropped term. */
export const LOCAL_FILTER_LIMIT = 20_000;

const nameOf = (term: Term) =>
  term.kind === "condition"
    ? `\`${term.field}\``
    : term.kind === "search"
      ? "the text search"
      : `the related list ${term.table}`;

export const ignoredNames = (ignored: Term[]) => listed(unique(ignored.map(nameOf)));

export const filterIgnored = (ignored: Term[], why: string) =>
  new Failure(
    "forbidden",
    `The instance ignored the filter on ${ignoredNames(ignored)}, and ${why}. Use other filters, or ask an admin to allow queries on it (query_match and query_range ACLs).`,
    {
      isFilterIgnored: true,
    },
  );

/** The query without the clauses that fail the test. It matches all that the whole query does, and more. */
export function widened({ branches, sorts }: Query, keeps: (clause: Clause) => boolean): Query {
  const kept = branches.map((clauses) => clauses.filter(keeps));
  return { branches: kept.some((clauses) => clauses.length === 0) ? [] : kept, sorts };
}

/**
 * Splits a query into what the instance can be asked and what is tested here. With `priority` ignored,
 * `active=true^priority=1^ORimpact=1` is sent as `active=true`: the whole clause goes, because dropping one side
 * of an OR would lose rows.
 */
export class LocalFilter {
  readonly sent: Query;
  /** Clauses that the instance applies in every branch, which every row that comes back therefore meets. */
  readonly #settled: Set<string>;

  constructor(
    private readonly query: Query,
    readonly ignored: Term[],
  ) {
    const dropped = new Set(ignored.map(printTerm));
    this.sent = widened(query, (clause) => !clause.some((term) => dropped.has(printTerm(term))));
    const [first = [], ...others] = this.sent.branches.map((clauses) => clauses.map(printClause));
    this.#settled = new Set(first.filter((clause) => others.every((branch) => branch.includes(clause))));
  }

  /** The clauses of each branch that are left to test. */
  get #open(): Clause[][] {
    return this.query.branches.map((clauses) =>
      clauses.filter((clause) => !this.#settled.has(printClause(clause))),
    );
  }

  /** The related-list terms for which `test` needs the ids that meet them. */
  get relatedTerms(): Related[] {
    const terms = this.#open.flat(2).filter((term) => term.kind === "related");
    return [...new Map(terms.map((term) => [printTerm(term), term])).values()];
  }

  get fields(): string[] {
    return unique(this.#open.flat(2).flatMap((term) => (term.kind === "condition" ? [term.field] : [])));
  }

  /** `having` gives, by printed related-list term, the ids that meet it. */
  test(having: Map<string, ReadonlySet<string>>): (row: Row) => boolean {
    const branches = this.#open;
    const holds = (row: Row, term: Term) => {
      const verdict = term.kind === "condition" ? meets(row, term) : having.get(printTerm(term))?.has(row.id);
      if (verdict === undefined)
        throw filterIgnored(this.ignored, `${nameOf(term)} cannot be tested from the rows`);
      return verdict;
    };
    return (row) =>
      branches.some((clauses) => clauses.every((clause) => clause.some((term) => holds(row, term))));
  }
}
