import type { ErrorCode, Reason } from "../core/codes.ts";
import { Failure, orFailure } from "../core/failure.ts";
import { candidatesOf } from "../core/reasons.ts";
import { abridged, fold, isSameName, nearMiss, quoted, unique } from "../core/words.ts";
import type { Api } from "../servicenow/api.ts";
import type { Page } from "../servicenow/page.ts";
import { allOf, sorted, where } from "../servicenow/query/query.ts";
import { type Row, shown } from "../servicenow/row.ts";
import { isContractionOf, isShortFor, loginIn } from "./partial-names.ts";

export interface Directory {
  table: string;
  noun: string;
  /** The columns by which people name a record; the first is its display name. */
  keys: [string, ...string[]];
  /** What tells namesakes apart. */
  details: string[];
  /** Whether inactive records are out of use, as people are and finished tasks are not. */
  activeOnly?: boolean;
}

export interface Named {
  id: string;
  name: string;
}

/** No record in use has exactly this name. `inactive` holds those out of use that do, where they can be seen. */
export class NoneInUse extends Failure {
  constructor(
    code: ErrorCode,
    message: string,
    readonly inactive: Named[] = [],
    /** The one record in use that the name is short for. A read may assume it, and a write may not. */
    readonly likely?: Named,
    reasons?: Reason[],
  ) {
    super(code, message, { reasons });
  }
}

const task = (table: string, noun: string): Directory => ({
  table,
  noun,
  keys: ["number"],
  details: ["short_description", "state"],
});

export const DIRECTORIES = {
  user: {
    table: "sys_user",
    noun: "user",
    keys: ["name", "user_name", "email"],
    details: ["user_name", "email", "title", "department"],
    activeOnly: true,
  },
  group: {
    table: "sys_user_group",
    noun: "group",
    keys: ["name"],
    details: ["description"],
    activeOnly: true,
  },
  ci: {
    table: "cmdb_ci",
    noun: "configuration item",
    keys: ["name"],
    details: ["sys_class_name", "support_group"],
  },
  service: { table: "cmdb_ci_service", noun: "service", keys: ["name"], details: ["support_group"] },
  problem: task("problem", "problem"),
  change: task("change_request", "change"),
} satisfies Record<string, Directory>;

export function directoryOf(table: string, nameColumn = "name"): Directory {
  if (table === "task" || table === "incident") return { table, noun: table, keys: ["number"], details: [] };
  const known = Object.values<Directory>(DIRECTORIES).find((directory) => directory.table === table);
  return known ?? { table, noun: `${table} record`, keys: [nameColumn], details: [] };
}

export const directoryFields = ({ keys, details, activeOnly }: Directory) =>
  unique([...keys, ...details, ...(activeOnly ? ["active"] : [])]);

const TASK_DETAILS = ["assignment_group", "assigned_to", "cmdb_ci"];
/** What a lookup shows beyond `details`. */
export const MORE_DETAILS: Record<keyof typeof DIRECTORIES, string[]> = {
  user: ["phone", "location", "manager", "vip"],
  group: ["manager", "email"],
  ci: ["ip_address", "operational_status"],
  service: ["operational_status"],
  problem: [...TASK_DETAILS, "workaround"],
  change: [...TASK_DETAILS, "start_date", "end_date"],
};
export const CONTACT = ["name", "user_name", "email", "phone", "mobile_phone"];

export const LOOKUP_COLUMNS = new Set([
  ...Object.values<Directory>(DIRECTORIES).flatMap(directoryFields),
  ...Object.values(MORE_DETAILS).flat(),
  ...CONTACT,
]);

/** A sentence to follow a miss, with its leading space. Stock query rules hide these records from all but admins. */
export const inactiveHint = ({ activeOnly, noun }: Directory) =>
  activeOnly ? ` Inactive ${noun}s are usually hidden from accounts that are not admins.` : "";

export const isInUse = (directory: Directory, row: Row) =>
  !directory.activeOnly || row.values.active !== "false";

type Lister = Pick<Api, "list">;

const LIMIT = 50;
const MAX_CANDIDATES = 8;

export const wordsOf = (text: string) =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .slice(0, 6);

/** Rows are checked here as well, because the instance drops a term that it does not like. */
export async function findExact(
  api: Lister,
  directory: Directory,
  text: string,
  fields = directoryFields(directory),
): Promise<Page> {
  // A doubled space may be a slip of the typist, or stored in the name.
  const spellings = unique([text.replace(/ +/g, " "), text]);
  const query = sorted(
    allOf(directory.keys.flatMap((key) => spellings.map((name) => where(key, "=", name)))),
    directory.keys[0],
  );
  const page = await api.list(directory.table, { query, fields, limit: LIMIT });
  const rows = page.rows.filter((row) =>
    directory.keys.some((key) => isSameName(row.values[key] ?? "", text)),
  );
  const login = directory.table === DIRECTORIES.user.table && loginIn(text);
  if (login && page.rows.length === 0 && !page.total) return findExact(api, directory, login, fields);
  const mayHaveMore = page.total === null ? page.rows.length >= LIMIT : page.total > LIMIT;
  if (rows.length < page.rows.length && (mayHaveMore || page.nextOffset !== null)) {
    throw new Failure(
      "forbidden",
      `The instance ignored the search for a ${directory.noun} by name. Give its sys_id.`,
    );
  }
  return { ...page, rows, total: page.total === null ? null : page.total - (page.rows.length - rows.length) };
}

/** Records in use that hold every word somewhere in `columns`. Tasks come newest first. */
export async function findPartial(
  api: Lister,
  directory: Directory,
  text: string,
  columns: string[] = directory.keys,
  fields = directoryFields(directory),
): Promise<Page> {
  const words = wordsOf(text);
  const inUse = directory.activeOnly ? [[where("active", "=", "true"), where("active", "ISEMPTY")]] : [];
  const query = sorted(
    allOf(...words.map((word) => columns.map((column) => where(column, "LIKE", word))), ...inUse),
    directory.keys[0] === "number" ? "-number" : directory.keys[0],
  );
  const page = await api.list(directory.table, { query, fields, limit: LIMIT });
  const holds = (row: Row, word: string) =>
    columns.some((column) => fold(shown(row, column)).includes(fold(word)));
  const rows = page.rows.filter((row) => isInUse(directory, row) && words.every((word) => holds(row, word)));
  return { ...page, rows, total: rows.length < page.rows.length ? null : page.total };
}

function describeCandidates(directory: Directory, rows: Row[]): string {
  const describe = (row: Row) => {
    const details = directory.details.map((field) => abridged(shown(row, field), 60)).filter(Boolean);
    const name = shown(row, directory.keys[0]);
    const needsId =
      directory.keys.length === 1 &&
      rows.some((other) => other !== row && fold(shown(other, directory.keys[0])) === fold(name));
    if (needsId || !isInUse(directory, row)) details.push(`sys_id ${row.id}`);
    return details.length > 0 ? `${quoted(name)} (${details.join(", ")})` : quoted(name);
  };
  const more = rows.length > MAX_CANDIDATES ? "; and more" : "";
  return rows.slice(0, MAX_CANDIDATES).map(describe).join("; ") + more;
}

function reasonsFor(directory: Directory, text: string, rows: Row[]): Reason[] {
  const records = rows.slice(0, MAX_CANDIDATES).map((row) => ({
    id: row.id,
    name: shown(row, directory.keys[0]),
    userName: row.values.user_name,
    detail: directory.details
      .map((field) => shown(row, field))
      .filter(Boolean)
      .join(", "),
  }));
  return [
    { code: rows.length > 1 ? "several_named" : "none_named", text, candidates: candidatesOf(records) },
  ];
}

/** Names that differ from the text by accents, a slip or letters left out, which the instance's search does not forgive. */
export async function findAlike(
  { keys: [key] }: Directory,
  text: string,
  holding: (part: string) => Promise<Page>,
): Promise<{ rows: Row[]; isComplete?: boolean }> {
  const isAlike = (name: string) => nearMiss(fold(text), [fold(name)]) || isContractionOf(text, name);
  const tried = new Set<string>();
  // Three letters allow for a slip in the rest of the word. Where too many hold them, the whole word narrows it.
  for (const word of wordsOf(text).slice(0, 2))
    for (const part of [word.slice(0, 3), word]) {
      if (tried.has(part)) continue;
      tried.add(part);
      const page = await orFailure(holding(part));
      if (page instanceof Failure) return { rows: [] };
      const rows = page.rows.filter((row) => isAlike(shown(row, key)));
      const isComplete = page.total === page.rows.length;
      if (rows.length > 0) return { rows, isComplete };
      if (isComplete) break;
    }
  return { rows: [] };
}

/** Partial matches, or else names that are alike. */
async function closeMatches(api: Api, directory: Directory, text: string): ReturnType<typeof findAlike> {
  const holding = (part: string) => findPartial(api, directory, part);
  const partial = wordsOf(text).length > 0 ? await orFailure(holding(text)) : undefined;
  if (!partial || partial instanceof Failure) return { rows: [] };
  if (partial.rows.length > 0)
    return { rows: partial.rows, isComplete: partial.total === partial.rows.length };
  return findAlike(directory, text, holding);
}

/** What tells one record from the other candidates. */
function uniqueKeys({ keys: [name, ...others] }: Directory): string {
  if (others.length === 0) return name === "number" ? "the number or sys_id" : "the exact name or sys_id";
  const [first, second = "sys_id"] = others.map((key) => key.replace("_", " "));
  return `the ${first} or ${second}`;
}

/** The one record that the text names exactly. Anything less certain is an error that lists the candidates. */
export async function resolveName(api: Api, directory: Directory, text: string): Promise<Named> {
  const { noun, keys } = directory;
  const exact = await findExact(api, directory, text).catch((error) => {
    if (!(error instanceof Failure) || error.code !== "forbidden") throw error;
    throw new Failure(
      "forbidden",
      `Cannot look up the ${noun} ${quoted(text)}; give its sys_id. ${error.message}`,
      error.details,
    );
  });
  const inUse = exact.rows.filter((row) => isInUse(directory, row));
  const unreadable = Math.min(exact.total ?? 0, LIMIT) - exact.rows.length;
  const [only] = inUse;
  if (only && inUse.length === 1 && unreadable <= 0) return { id: only.id, name: shown(only, keys[0]) };

  const candidates = (rows: Row[]) => describeCandidates(directory, rows);
  const choose = `Give ${uniqueKeys(directory)} of the right one; ask the user if unsure.`;
  if (only) {
    const unseen = unreadable > 0 ? `, and ${unreadable} that this account cannot read` : "";
    throw new Failure(
      "ambiguous",
      `${quoted(text)} matches more than one ${noun}: ${candidates(inUse)}${unseen}. ${choose}`,
      inUse.length > 1 ? { reasons: reasonsFor(directory, text, inUse) } : {},
    );
  }
  if (exact.rows.length > 0) {
    throw new NoneInUse(
      "not_found",
      `${quoted(text)} matches only an inactive ${noun}: ${candidates(exact.rows)}. Give the sys_id to use it all the same.`,
      exact.rows.map((row) => ({ id: row.id, name: shown(row, keys[0]) })),
      undefined,
      reasonsFor(directory, text, []),
    );
  }
  const near = await closeMatches(api, directory, text);
  const [same, other] = near.rows.filter((row) => fold(shown(row, keys[0])) === fold(text));
  if (same && !other && near.isComplete && isSameName(shown(same, keys[0]), text))
    return { id: same.id, name: shown(same, keys[0]) };
  if (near.rows.length === 0) {
    const canLookUp = Object.values(DIRECTORIES).some(({ table }) => table === directory.table);
    throw new NoneInUse(
      "not_found",
      `No ${noun} that this account can read is called ${quoted(text)}.${inactiveHint(directory)} Check the spelling, or ${canLookUp ? "try part of it with lookup_references" : "give its sys_id"}.`,
      [],
      undefined,
      reasonsFor(directory, text, []),
    );
  }
  const [longer, rival] = near.rows.filter((row) => isShortFor(text, shown(row, keys[0])));
  throw new NoneInUse(
    near.rows.length > 1 ? "ambiguous" : "not_found",
    `No ${noun} is called exactly ${quoted(text)}. Close: ${candidates(near.rows)}. ${choose}${inactiveHint(directory)}`,
    [],
    longer && !rival && near.isComplete ? { id: longer.id, name: shown(longer, keys[0]) } : undefined,
    reasonsFor(directory, text, near.rows),
  );
}
