export interface RelatedList {
  /** Such as `task_sla.task,>=1`. */
  header: string;
  terms: string[];
}

/** Its clauses must all hold; a clause holds when any of its terms does. */
export interface Branch {
  clauses: string[][];
  relatedLists: RelatedList[];
}

interface ParsedQuery {
  /** Joined by `^NQ`: a row matches when any branch does. */
  branches: Branch[];
  sorts: { field: string; descending: boolean }[];
}

export const TEXT_SEARCH = /^(123TEXTQUERY321|IR_AND_OR_QUERY|IR_AND_QUERY|IR_OR_QUERY)=(.*)$/s;

export function splitQuery(query: string): string[] {
  const segments = query.match(/(?:\^\^|[^^])+/g) ?? [];
  return segments.map((segment) => segment.replaceAll("^^", "^"));
}

export function parseSegments(segments: string[]): ParsedQuery {
  let branch: Branch = { clauses: [], relatedLists: [] };
  let relatedList: RelatedList | undefined;
  const parsed: ParsedQuery = { branches: [branch], sorts: [] };
  for (const raw of segments) {
    if (relatedList) {
      if (raw === "ENDRLQUERY") relatedList = undefined;
      else relatedList.terms.push(raw);
      continue;
    }
    if (raw.startsWith("NQ")) {
      branch = { clauses: [], relatedLists: [] };
      parsed.branches.push(branch);
    }
    const segment = raw.replace(/^NQ/, "").trimStart();
    const sort = /^ORDERBY(DESC)?(.*)$/.exec(segment);
    if (sort) {
      parsed.sorts.push({ field: sort[2]?.trim() ?? "", descending: Boolean(sort[1]) });
    } else if (segment.startsWith("RLQUERY")) {
      relatedList = { header: segment.slice("RLQUERY".length), terms: [] };
      branch.relatedLists.push(relatedList);
    } else if (segment !== "" && segment !== "EQ" && !segment.startsWith("GROUPBY")) {
      addTerm(branch, segment);
    }
  }
  return parsed;
}

function addTerm(branch: Branch, segment: string): void {
  const term = segment.replace(/^OR/, "");
  const clause = branch.clauses.at(-1);
  // A text search cannot be an alternative: it always narrows the result.
  const canJoin = clause && ![term, ...clause].some((text) => TEXT_SEARCH.test(text));
  if (segment.startsWith("OR") && canJoin) clause.push(term);
  else branch.clauses.push([term]);
}
