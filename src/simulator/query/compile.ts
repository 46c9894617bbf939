import { showsOnlyActive } from "../access.ts";
import { measureFor } from "../database/metrics.ts";
import type { Viewer } from "../instance.ts";
import { isJournal } from "../schema/column.ts";
import type { Row, Table } from "../table.ts";
import { COMPARISONS, NO_ROWS, type Predicate } from "./comparisons.ts";
import { applyOperator, splitTerm } from "./operators.ts";
import { type Branch, parseSegments, type RelatedList, splitQuery, TEXT_SEARCH } from "./parse.ts";
import { type Path, resolvePath } from "./path.ts";
import { isRangeOperator, passesQueryAcl } from "./query-acl.ts";
import { compileTextSearch } from "./text-search.ts";

export interface Selection {
  /** The matches, whether or not the user may read them. */
  rows: Row[];
  sorts: { path: Path; descending: boolean }[];
  /** The rows came from an index, already in the order asked for. */
  isSorted?: boolean;
  /** Present when the query has a text search. */
  relevance?: (row: Row) => number;
}

const AFTER_ID = /^sys_id>([\da-f]+)$/;
/** How a list filters by a tag: `sys_tags.<id>=<id>`. */
const HAS_TAG = /^sys_tags\.([\da-f]{32})=\1$/;

interface Compilation {
  viewer: Viewer;
  table: Table;
  hasInvalidTerm: boolean;
  relevance?: (row: Row) => number;
  /** For each term that an index can answer, the rows that it can match. */
  shortlists: Map<string, () => Row[]>;
}

function invalid(compilation: Compilation): undefined {
  compilation.hasInvalidTerm = true;
  return undefined;
}

function compileSearch(compilation: Compilation, kind: string, phrase: string): Predicate | undefined {
  const { instance } = compilation.viewer;
  if (instance.behaviours.textSearch === "dropped") return undefined;
  if (kind === "IR_OR_QUERY" && instance.behaviours.orTextSearch === "dropped") return undefined;
  if (instance.behaviours.textSearch === "unindexed") return NO_ROWS;
  const search = compileTextSearch(instance, compilation.table, kind, phrase);
  compilation.relevance = search.score;
  return search.matches;
}

function isIndexable(path: Path, operator: string, operand: string): boolean {
  const isKey = path.column.type === "reference" || /^(number|documentkey|id)$|_id$/.test(path.name);
  const isLiteral = operand !== "" && operand !== "NULL" && !operand.startsWith("javascript:");
  return isKey && isLiteral && !path.name.includes(".") && (operator === "=" || operator === "IN");
}

/** Returns nothing for a term that is dropped. */
function compileTerm(compilation: Compilation, text: string): Predicate | undefined {
  const { viewer, table } = compilation;
  const [, searchKind, phrase = ""] = TEXT_SEARCH.exec(text) ?? [];
  if (searchKind) return compileSearch(compilation, searchKind, phrase);
  const [, tag] = HAS_TAG.exec(text) ?? [];
  if (tag) return (row) => (row.sys_tags ?? "").split(",").includes(tag);

  const sibling = (name: string) => resolvePath(viewer, table, name);
  const term = splitTerm(text);
  const path = term && sibling(term.field);
  if (!term || !path) return invalid(compilation);
  const { field, operator, operand } = term;
  if (!passesQueryAcl(viewer, path, isRangeOperator(operator)) || isJournal(path.column)) return undefined;
  if (isIndexable(path, operator, operand)) {
    const values = operator === "IN" ? operand.split(",") : [operand];
    compilation.shortlists.set(text, () => [
      ...new Set(values.flatMap((value) => table.where(field, value.trim()))),
    ]);
  }
  return applyOperator(operator, { viewer, path, operand, sibling }) ?? invalid(compilation);
}

function compileRelatedList(compilation: Compilation, { header, terms }: RelatedList): Predicate | undefined {
  const { viewer } = compilation;
  if (viewer.instance.behaviours.relatedListQueries === "dropped") return undefined;
  if (viewer.instance.behaviours.relatedListQueries === "no-rows") return NO_ROWS;
  const [, name = "", field = "", sign = "", count] = /^(\w+)\.(\w+),([<>!]?=?)(\d+)/.exec(header) ?? [];
  const table = viewer.instance.tables.get(name);
  const compare = COMPARISONS[sign || "="];
  if (!table?.columns.has(field) || !compare) return invalid(compilation);
  const inner: Compilation = { viewer, table, hasInvalidTerm: false, shortlists: new Map() };
  const matches = compileBranches(inner, parseSegments(terms).branches);
  compilation.hasInvalidTerm ||= inner.hasInvalidTerm;
  return (row) => compare(table.where(field, row.sys_id).filter(matches).length, Number(count));
}

function compileBranch(compilation: Compilation, branch: Branch): Predicate {
  const clauses = [
    ...branch.clauses.map((terms) => terms.map((term) => compileTerm(compilation, term))),
    ...branch.relatedLists.map((list) => [compileRelatedList(compilation, list)]),
  ]
    .map((alternatives) => alternatives.filter((test) => test !== undefined))
    .filter((alternatives) => alternatives.length > 0);
  return (row) => clauses.every((alternatives) => alternatives.some((test) => test(row)));
}

function compileBranches(compilation: Compilation, branches: Branch[]): Predicate {
  const tests = branches.map((branch) => compileBranch(compilation, branch));
  return (row) => tests.some((test) => test(row));
}

/** The only rows that can match, where an index knows them. */
function shortlist({ shortlists }: Compilation, [branch, ...others]: Branch[]): Row[] | undefined {
  if (!branch || others.length > 0) return undefined;
  const [term] = branch.clauses.find((terms) => terms.length === 1 && shortlists.has(terms[0] ?? "")) ?? [];
  return shortlists.get(term ?? "")?.();
}

/** Takes out a `sys_id>…` that every match must meet. With no such term, `after` is empty. */
function splitCursor(branches: Branch[]): { after: string; rest: Branch[] } {
  const [branch, ...others] = branches;
  const cursor = branch?.clauses.find((terms) => terms.length === 1 && AFTER_ID.test(terms[0] ?? ""));
  if (!branch || !cursor || others.length > 0) return { after: "", rest: branches };
  return {
    after: AFTER_ID.exec(cursor[0] ?? "")?.[1] ?? "",
    rest: [{ ...branch, clauses: branch.clauses.filter((terms) => terms !== cursor) }],
  };
}

/** Walks the primary key, so that a page of `sys_id>last^ORDERBYsys_id` costs no sort and no earlier row. */
function matchesInIdOrder(compilation: Compilation, branches: Branch[], enough: number): Row[] {
  const { after, rest } = splitCursor(branches);
  const rows = compilation.table.after(after);
  if (rest.some(({ clauses, relatedLists }) => clauses.length + relatedLists.length === 0)) return rows;
  const matches = compileBranches(compilation, rest);
  const found: Row[] = [];
  for (const row of rows) if (matches(row) && found.push(row) >= enough) break;
  return found;
}

const withoutMarker = (segment: string) => segment.replace(/^(NQ)?(RLQUERY.*|ENDRLQUERY)$/s, "$1");

/** Runs an encoded query. A caller that needs no total may say how many of the first rows are `enough`. */
export function select(
  viewer: Viewer,
  table: Table,
  query: string,
  enough = Number.POSITIVE_INFINITY,
): Selection {
  if (table.name === "metric_instance") measureFor(viewer.instance, query);
  const dropsMarkers = viewer.instance.behaviours.relatedListQueries === "markers-dropped";
  const parsed = parseSegments(
    splitQuery(query).flatMap((segment) => (dropsMarkers ? withoutMarker(segment) : segment)),
  );
  const compilation: Compilation = { viewer, table, hasInvalidTerm: false, shortlists: new Map() };
  const matches = compileBranches(compilation, parsed.branches);
  const sorts = parsed.sorts.flatMap(({ field, descending }) => {
    const path = resolvePath(viewer, table, field);
    return path && passesQueryAcl(viewer, path, true) ? [{ path, descending }] : [];
  });
  const { hasInvalidTerm, relevance } = compilation;
  if (hasInvalidTerm && viewer.instance.behaviours.invalidQuery === "no-rows")
    return { rows: [], sorts, relevance };
  const candidates = shortlist(compilation, parsed.branches);
  const isSorted = !candidates && sorts[0]?.path.name === "sys_id" && !sorts[0].descending;
  const onlyActive = showsOnlyActive(viewer, table.name);
  const found = isSorted
    ? matchesInIdOrder(compilation, parsed.branches, onlyActive ? Number.POSITIVE_INFINITY : enough)
    : (candidates ?? table.rows).filter(matches);
  const rows = onlyActive ? found.filter((row) => row.active === "true") : found;
  return { rows, sorts, isSorted, relevance };
}
