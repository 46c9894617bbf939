import { unique } from "../../core/words.ts";
import type { Policy } from "../../policy/policy.ts";
import { literalSearch, PROSE_FIELDS } from "../../records/filters/selection.ts";
import type { Records } from "../../records/records.ts";
import { narrowed, printQuery, type Query, search, sorted } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Subject } from "./subject.ts";
import type { Term } from "./wording.ts";

const PER_QUERY = 100;
const SEARCH_WORDS = 20;
const FEW_WORDS = 8;
const WORDS_TOGETHER = 2;

export interface Candidates {
  rows: Row[];
  hasHidden: boolean;
  /** Some query matched more than was read. */
  isCut: boolean;
}

const wholeWords = (terms: Term[]) => terms.filter(({ isPiece }) => !isPiece);

/** Incidents that hold any of the first terms, by the text index or else by LIKE. */
export function withAnyOf(policy: Policy, query: Query, terms: Term[], hasIndex: boolean): Query {
  const words = unique(wholeWords(terms).flatMap(({ forms }) => forms.slice(0, 2)));
  return narrowed(
    query,
    hasIndex
      ? search("IR_OR_QUERY", words.slice(0, SEARCH_WORDS).join(" "))
      : literalSearch(policy, words.slice(0, FEW_WORDS)).flat(),
  );
}

export const newestFirst = (policy: Policy, query: Query) => sorted(query, ...policy.visible(["-opened_at"]));

/** The terms of all wordings by turns, each wording's most telling first, as Lucene's "more like this" picks them. */
export function tellingTerms({ wordings, frequencies }: Pick<Subject, "wordings" | "frequencies">): Term[] {
  return wordings
    .flatMap((wording) =>
      wholeWords(wording)
        .sort((a, b) => frequencies.weight(b) - frequencies.weight(a))
        .map((term, place) => ({ term, place })),
    )
    .sort((a, b) => a.place - b.place)
    .map(({ term }) => term);
}

/**
 * Queries for the best matches. Unsorted, the index should answer by relevance, but it does not know the title
 * from the rest, so the title is also asked for alone. Two more queries do not rest on the instance's idea of
 * relevance, and are all that LIKE is asked: those that hold the rarest words together, and the newest that hold
 * one of a few telling words, among which an outage would be.
 */
export function relevantQueries(policy: Policy, query: Query, subject: Subject, hasIndex: boolean): Query[] {
  const { wordings, frequencies } = subject;
  const own = tellingTerms({ wordings: wordings.slice(0, 1), frequencies });
  const others = tellingTerms({ wordings: wordings.slice(1), frequencies });
  const title = own.filter(({ isInTitle }) => isInTitle);
  const newest = newestFirst(
    policy,
    withAnyOf(policy, query, tellingTerms(subject).slice(0, FEW_WORDS), hasIndex),
  );
  const rarest = (title.length > 0 ? title : own).slice(0, WORDS_TOGETHER).map(({ written }) => written);
  const holdsAll = hasIndex ? [search("123TEXTQUERY321", rarest.join(" "))] : literalSearch(policy, rarest);
  const together = rarest.length > 0 ? [newestFirst(policy, narrowed(query, ...holdsAll))] : [];
  const parts = hasIndex ? [own, title, others].filter((terms) => terms.length > 0) : [];
  return [...parts.map((terms) => withAnyOf(policy, query, terms, true)), ...together, newest];
}

export async function fetchCandidates(
  records: Records,
  queries: Query[],
  fields: string[],
  exceptId?: string,
): Promise<Candidates> {
  const distinct = new Map(queries.map((query) => [printQuery(query), query]));
  const pages = await Promise.all(
    [...distinct.values()].map((query) =>
      records.find({ query, expected: query, fields: [...fields, ...PROSE_FIELDS], limit: PER_QUERY }),
    ),
  );
  const rows = new Map(pages.flatMap((page) => page.rows).map((row) => [row.id, row]));
  return {
    rows: [...rows.values()].filter(({ id }) => id !== exceptId),
    hasHidden: pages.some(({ hidden }) => hidden > 0),
    isCut: pages.some(({ nextOffset }) => nextOffset !== null),
  };
}
