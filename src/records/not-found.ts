import { Failure, orFailure } from "../core/failure.ts";
import type { Policy } from "../policy/policy.ts";
import type { Api } from "../servicenow/api.ts";
import type { ListRequest, Page } from "../servicenow/page.ts";
import { allOf, where } from "../servicenow/query/query.ts";
import type { Context } from "./context.ts";
import type { Identifier } from "./input/identifier.ts";
import { ARTICLE, kindByPrefix, kindOf, type RecordKind } from "./kinds.ts";
import { INCIDENT, type TableSpec } from "./spec.ts";
import { findClassIn, findTaskTable } from "./task-table.ts";

/** The table in which a record was sought. */
export interface Searched extends Context {
  api: Api;
  spec: TableSpec;
  find(request: ListRequest): Promise<Page>;
}

/** What the instance answered: a refusal of the sys_id, or how many rows it counted for the number. */
export type Miss = Failure | { total: number | null };

/** The call that reads a record of this kind, if the policy allows one. */
export function howToRead(policy: Policy, kind: RecordKind, number: string): string {
  const call = (tool: string, given: object) => `Read it with ${tool} ${JSON.stringify(given)}.`;
  if (kind === ARTICLE) return call("search_knowledge", { number });
  if (policy.taskTables.includes(kind.table)) return call("get_task", { identifier: number });
  if (kind.lookupKind) return call("lookup_references", { kind: kind.lookupKind, text: number });
  return "No tool here reads that kind of record.";
}

/** Says what kind of record a number belongs to. A guess from its prefix reveals nothing, so the policy allows it. */
async function adviceOnKind({ api, policy }: Searched, identifier: Identifier): Promise<string | undefined> {
  const { field, value } = identifier;
  // A mistyped incident number is the usual case, and is worth no requests.
  if (field === "number" && /^(INC)?\d+$/.test(value)) return undefined;
  const [task, article] = await Promise.all([
    orFailure(findTaskTable(api, policy, identifier)),
    orFailure(findClassIn(api, ARTICLE.table, identifier)),
  ]);
  const isOtherTask = typeof task === "object" && !(task instanceof Failure) && task.table !== INCIDENT.table;
  const found = isOtherTask
    ? task
    : article && !(article instanceof Failure) && { ...article, table: ARTICLE.table };
  if (found) {
    const kind = kindOf(found.table);
    return `It is ${kind.noun}${field === "sys_id" ? `, ${found.number}` : ""}. ${howToRead(policy, kind, found.number)}`;
  }
  const kind = field === "number" ? kindByPrefix(value) : undefined;
  if (kind) return `By its prefix it looks like ${kind.noun}. ${howToRead(policy, kind, value)}`;
  return task === "outside"
    ? "It is not among the kinds of task in SERVICENOW_TASK_TABLES either."
    : undefined;
}

/** No record has this number, and exactly one has a longer form of it. */
export class ShortenedNumber extends Failure {
  constructor(
    message: string,
    readonly typed: string,
    readonly meant: string,
  ) {
    super("not_found", message);
  }
}

const MAX_CANDIDATES = 10;
/** A prefix with fewer digits than the stock seven may have lost its leading zeros. */
const SHORTENED = /^(?:(\d{3,})|(\p{L}+)(\d{3,6}))$/u;

/** The numbers that this may be short for. 10279 is INC0010279 sooner than INC0110279, and INC10279 only that. */
async function longerForms(table: Searched, typed: string): Promise<{ numbers: string[]; areAll?: boolean }> {
  const [, bare, prefix = "", digits = bare] = SHORTENED.exec(typed) ?? [];
  if (!digits) return { numbers: [] };
  const query = allOf(where("number", "ENDSWITH", digits));
  const { rows, total, nextOffset } = await table.find({ query, fields: [], limit: MAX_CANDIDATES });
  const ending = rows.flatMap(({ values }) => (values.number?.endsWith(digits) ? values.number : []));
  const padded = ending.filter((number) => new RegExp(`^${prefix || "\\D*"}0*${digits}$`).test(number));
  const isWhole =
    total === null ? rows.length < MAX_CANDIDATES && nextOffset === null : total === rows.length;
  return {
    numbers: prefix || padded.length > 0 ? padded : ending,
    areAll: isWhole && ending.length === rows.length,
  };
}

/** The error for a record that is not in a table, with the best advice that can be had. */
export async function notFound(table: Searched, identifier: Identifier, miss: Miss): Promise<Failure> {
  const { value } = identifier;
  const exists = !(miss instanceof Failure) && Boolean(miss.total);
  const mayBeOtherKind = table.spec.table === INCIDENT.table && !exists;
  const missing = (advice: string) =>
    `There is no ${table.spec.noun} ${value} that this account can read. ${advice}`;
  const otherKind = mayBeOtherKind ? await adviceOnKind(table, identifier) : undefined;
  if (miss instanceof Failure)
    return new Failure("not_found", missing(otherKind ?? miss.message), miss.details);
  if (otherKind || exists)
    return new Failure("not_found", missing(otherKind ?? "It exists, but an access rule hides it."));
  const { numbers, areAll } = await longerForms(table, value);
  const [only, other] = numbers;
  if (!only) return new Failure("not_found", missing("Check the number, with its prefix and leading zeros."));
  const message = missing(`Did you mean ${numbers.toSorted().slice(0, 3).join(" or ")}?`);
  return areAll && !other ? new ShortenedNumber(message, value, only) : new Failure("not_found", message);
}
