import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";

export const VALUELESS_OPERATORS = [
  "ISEMPTY",
  "ISNOTEMPTY",
  "ANYTHING",
  "EMPTYSTRING",
  "VALCHANGES",
] as const;
export const FIELD_OPERATORS = [
  "SAMEAS",
  "NSAMEAS",
  "GT_FIELD",
  "LT_FIELD",
  "GT_OR_EQUALS_FIELD",
  "LT_OR_EQUALS_FIELD",
  "MORETHAN",
  "LESSTHAN",
] as const;
export const PATTERN_OPERATORS = [
  "LIKE",
  "NOT LIKE",
  "STARTSWITH",
  "ENDSWITH",
  "CONTAINS",
  "DOES NOT CONTAIN",
] as const;
export const OPERATORS = [
  ...VALUELESS_OPERATORS,
  ...FIELD_OPERATORS,
  ...PATTERN_OPERATORS,
  ...(["=", "!=", "<", "<=", ">", ">=", "IN", "NOT IN", "BETWEEN", "ON", "NOTON", "DATEPART"] as const),
  ...(["RELATIVEGT", "RELATIVELT", "RELATIVEGE", "RELATIVELE", "RELATIVEEE"] as const),
  ...(["DYNAMIC", "IN_HIERARCHY", "IN_HIERARCHY_DYNAMIC", "INSTANCEOF", "CHANGESFROM", "CHANGESTO"] as const),
  ...(["DOESNOTHAVE", "EXCLUDING"] as const),
];
export const SEARCH_MODES = [
  "123TEXTQUERY321",
  "123TEXTINDEXGROUP321",
  "IR_AND_QUERY",
  "IR_OR_QUERY",
  "IR_AND_OR_QUERY",
] as const;

export type Operator = (typeof OPERATORS)[number];

export interface Condition {
  kind: "condition";
  /** A column, or a dot-walk such as `caller_id.email`. */
  field: string;
  operator: Operator;
  value: string;
}

export interface Search {
  kind: "search";
  mode: (typeof SEARCH_MODES)[number];
  words: string;
}

/** Records for which `count` rows of `table`, pointing here through `field`, meet the clauses. */
export interface Related {
  kind: "related";
  table: string;
  field: string;
  count: string;
  clauses: Clause[];
}

export type Term = Condition | Search | Related;

/** Terms joined by OR. */
export type Clause = Term[];

export interface Sort {
  field: string;
  descending: boolean;
  /** Written as GROUPBY, which over REST only sorts. */
  isGrouping?: true;
}

export interface Query {
  /** Branches are joined by OR (`^NQ`), the clauses in one by AND. With no branch, everything matches. */
  branches: Clause[][];
  sorts: Sort[];
}

export const SCRIPT = /javascript\s*:/i;

export const isOneOf = <T extends string>(value: string, options: readonly T[]): value is T =>
  (options as readonly string[]).includes(value);

const escaped = (value: string) => value.replaceAll("^", "^^");

export function printTerm(term: Term): string {
  if (term.kind === "condition") return term.field + term.operator + escaped(term.value);
  if (term.kind === "search") return `${term.mode}=${escaped(term.words)}`;
  return [
    `RLQUERY${term.table}.${term.field},${term.count}`,
    ...term.clauses.map(printClause),
    "ENDRLQUERY",
  ].join("^");
}

export const printClause = (clause: Clause) => clause.map(printTerm).join("^OR");

export function printQuery({ branches, sorts }: Query): string {
  const filter = branches.map((clauses) => clauses.map(printClause).join("^")).join("^NQ");
  const order = sorts.map(({ field, descending }) => `ORDERBY${descending ? "DESC" : ""}${field}`);
  return [filter, ...order].filter(Boolean).join("^");
}

/** A condition on text from anyone. It can neither add a term nor run as a script. */
export function where(field: string, operator: Operator, value = ""): Condition {
  if (SCRIPT.test(value))
    throw invalid(`${quoted(value)} holds "javascript:", which the instance would run. Leave that out.`);
  return { kind: "condition", field, operator, value };
}

/** `IN` has no escape for a comma, so such values become terms of their own. */
export function anyOf(field: string, values: readonly string[]): Condition[] {
  if (values.length === 0) throw new RangeError("An empty clause would match everything");
  return values.length === 1 || values.some((value) => value === "" || value.includes(","))
    ? values.map((value) => where(field, "=", value))
    : [where(field, "IN", values.join(","))];
}

/** The index holds words, so taking out the colon of `javascript:` loses nothing. */
export const search = (mode: Search["mode"], words: string): Search => ({
  kind: "search",
  mode,
  words: words
    .replace(/(javascript)[\s:]*:/gi, "$1 ")
    .replace(/[\s^]+/g, " ")
    .trim(),
});

/** `-field` sorts downward. */
const toSort = (field: string): Sort => ({
  field: field.replace(/^-/, ""),
  descending: field.startsWith("-"),
});

export const allOf = (...parts: (Term | Clause)[]): Query => narrowed({ branches: [], sorts: [] }, ...parts);

/** Adds the parts to every branch, so that no `^NQ` escapes them. */
export function narrowed(query: Query, ...parts: (Term | Clause)[]): Query {
  if (parts.length === 0) return query;
  const clauses = parts.map((part) => (Array.isArray(part) ? part : [part]));
  const branches = query.branches.length > 0 ? query.branches : [[]];
  return { ...query, branches: branches.map((branch) => [...clauses, ...branch]) };
}

/** With no parentheses, (a AND b) OR c is written (a OR c) AND (b OR c). */
export const eitherOf = (alternatives: Clause[][]): Clause[] =>
  alternatives.reduce((joined, next) =>
    joined.flatMap((clause) => next.map((other) => [...clause, ...other])),
  );

/** Adds sorts, and last a unique one, without which pages can overlap. */
export function sorted(query: Query, ...fields: string[]): Query {
  const sorts = [...query.sorts, ...fields.map(toSort), toSort("sys_id")];
  return {
    ...query,
    sorts: sorts.filter((sort, index) => sorts.findIndex(({ field }) => field === sort.field) === index),
  };
}

export const termsOf = (query: Query): Term[] => query.branches.flat(2);
