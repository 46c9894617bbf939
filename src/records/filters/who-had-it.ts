// The filters `was_with` and `touched_by`. No query can test a history, so the candidates are read, and those
// that match are named.

import { Failure, invalid, orFailure } from "../../core/failure.ts";
import { fold, quoted } from "../../core/words.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import { JOURNALS } from "../../instance/stock.ts";
import { allOf, anyOf, type Clause, narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { IS_MY_GROUP } from "../../servicenow/query/scripts.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../../servicenow/row.ts";
import { groupHistories, HISTORY_FIELDS, mayHaveBeenWith } from "../group-history.ts";
import { describeWindow, isWithin, type Window } from "../input/window.ts";
import { CLOCK_FIELDS, readJournal } from "../journal/read.ts";
import type { Reader } from "../reader.ts";
import { allRows } from "../scan.ts";
import { fieldFilters } from "./arguments.ts";
import type { Filter } from "./filter.ts";
import { resolveForFilter } from "./former-names.ts";

const MAX_CANDIDATES = 20_000;
const MAX_JOURNALS_READ = 2000;
/** The matches are named in the query, which has to fit in a URL. */
const MAX_NAMED = 300;
const MAX_GROUPS = 100;

function named(filter: string, rows: Row[], wayOn = ""): Clause {
  if (rows.length > MAX_NAMED)
    throw invalid(
      `\`${filter}\` finds at most ${MAX_NAMED} incidents by their history, and ${rows.length} match. Shorten the period, or add a filter.${wayOn}`,
    );
  const numbers = rows.map(({ values }) => values.number ?? "").sort();
  return numbers.length > 0 ? anyOf("number", numbers) : [where("sys_id", "ISEMPTY")];
}

const amongReadable = (hidden: number) =>
  hidden > 0 ? ", among the incidents that this account can open" : "";

/** Where memberships are closed, the instance's own helper names them. Were its term dropped, every group would come. */
async function myGroupsByScript({ lookups }: Reader): Promise<string[]> {
  const ask = (query: Query) =>
    orFailure(lookups.people("sys_user_group", { query, fields: [], limit: MAX_GROUPS }));
  const [mine, all] = await Promise.all([ask(allOf(IS_MY_GROUP)), ask(allOf())]);
  if (mine instanceof Failure || all instanceof Failure) return [];
  const isWhole = mine.rows.length === (mine.total ?? mine.rows.length) && mine.rows.length < all.rows.length;
  return isWhole ? mine.rows.map(({ id }) => id).sort() : [];
}

/** The sys_ids that a group's name or `mine` stands for. */
export async function groupsNamed(reader: Reader, group: string) {
  const [filter] = await fieldFilters(reader, { group });
  const terms = filter?.clauses.flat() ?? [];
  const isDynamic = terms.some((term) => term.kind === "condition" && term.operator === "DYNAMIC");
  const ids = isDynamic
    ? await myGroupsByScript(reader)
    : terms.flatMap((term) =>
        term.kind === "condition" && ["=", "IN"].includes(term.operator) ? term.value.split(",") : [],
      );
  if (!filter || ids.length === 0)
    throw new Failure(
      "forbidden",
      `${quoted(group)} names no group whose history can be read (\`mine\` needs sys_user_grmember). Name the group.`,
    );
  return { ids, description: filter.description };
}

export async function wasWith(reader: Reader, group: string, candidates: Query): Promise<Filter> {
  const { ids, description } = await groupsNamed(reader, group);
  const { rows, hidden } = await allRows(
    reader.incidents.scan(narrowed(candidates, mayHaveBeenWith(ids)), HISTORY_FIELDS),
    { most: MAX_CANDIDATES, purpose: "`was_with` reads the history of", noun: "incidents" },
  );
  const isThereNow = ({ values }: Row) => ids.includes(values.assignment_group ?? "");
  const histories = await groupHistories(
    reader,
    rows.filter((row) => !isThereNow(row)),
  );
  const left = rows.filter((row) => histories.get(row.id)?.some(({ id }) => ids.includes(id)));
  const wayOn = " count_incidents with `group` and `reassignment_rate` counts any number.";
  // A term on the group would let in the hidden incidents that it has now, but none that it has passed on.
  const clause =
    hidden > 0
      ? named("was_with", [...left, ...rows.filter(isThereNow)], wayOn)
      : [...anyOf("assignment_group", ids), ...(left.length > 0 ? named("was_with", left, wayOn) : [])];
  return { clauses: [clause], description: `${description}, now or earlier${amongReadable(hidden)}` };
}

/** A journal gives its authors' display names, so two people of one name cannot be told apart in it. */
async function assertOnlyOneNamed({ lookups }: Reader, id: string, name: string) {
  const query = allOf(where("name", "=", name));
  const { rows, total } = await lookups.people("sys_user", { query, fields: ["name"], limit: 2 });
  if ((total ?? 0) > 1 || rows.some((row) => row.id !== id))
    throw new Failure(
      "ambiguous",
      `Notes are signed by name, and more than one person is called ${quoted(name)}. Use \`assigned_to\`, or \`query\` with opened_by=${id}.`,
    );
}

async function hasNoteBy(reader: Reader, row: Row, name: string, window: Window): Promise<boolean> {
  const unknown = (why: string) =>
    new Failure(
      "forbidden",
      `\`touched_by\` cannot be answered, as ${why} in ${row.values.number}. \`query\` can test sys_updated_by, the last person to change an incident.`,
    );
  const closed = [...JOURNALS, "opened_by", "opened_at"].find((field) => !(field in row.values));
  if (closed) throw unknown(`\`${closed}\` is not readable`);
  const mentioning = JOURNALS.filter((field) => fold(shown(row, field)).includes(fold(name)));
  const entries = mentioning.length > 0 ? await readJournal(reader, row, mentioning) : [];
  if (entries.some(({ author }) => author === null)) throw unknown("the notes' authors cannot be made out");
  return entries.some(
    ({ author, time }) => fold(author ?? "") === fold(name) && isWithin(fromStoredTime(time ?? ""), window),
  );
}

/** Those that the person opened or wrote a note on within the window, whenever they were opened. */
export async function touchedBy(
  reader: Reader,
  person: string,
  candidates: Query,
  window: Window,
): Promise<Filter> {
  const fields = ["number", "opened_by", "opened_at", ...JOURNALS];
  reader.policy.assertVisible(...fields);
  const { id, name } = await resolveForFilter(reader, "opened_by", DIRECTORIES.user, person);
  const since = window.from && toStoredTime(window.from.toMillis());
  const changed = since ? [["sys_updated_on", "opened_at"].map((field) => where(field, ">=", since))] : [];
  const { rows, hidden } = await allRows(
    reader.incidents.scan(narrowed(candidates, ...changed), [...fields, ...CLOCK_FIELDS]),
    { most: MAX_JOURNALS_READ, purpose: "`touched_by` reads the notes of", noun: "incidents" },
  );
  const wasOpened = ({ values }: Row) =>
    values.opened_by === id && isWithin(fromStoredTime(values.opened_at), window);
  const isNoted = await Promise.all(
    rows.map((row) => !wasOpened(row) && hasNoteBy(reader, row, name, window)),
  );
  if (isNoted.includes(true)) await assertOnlyOneNamed(reader, id, name);
  const { from, to } = describeWindow(window) ?? {};
  const when = `${from ? ` from ${from}` : ""}${to ? ` before ${to}` : ""}`;
  return {
    clauses: [
      named(
        "touched_by",
        rows.filter((row, index) => wasOpened(row) || isNoted[index]),
      ),
    ],
    description: `opened or given a note by ${name}${when}${amongReadable(hidden)}`,
  };
}
