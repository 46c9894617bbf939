import { Failure, invalid, isRefusal, startInBackground } from "../../core/failure.ts";
import type { Selected } from "../../core/results.ts";
import { counted, fold, listed, quoted } from "../../core/words.ts";
import { DATE_FIELDS, JOURNALS } from "../../instance/stock.ts";
import { type Policy, refusedByPolicy } from "../../policy/policy.ts";
import { listUrl } from "../../servicenow/links.ts";
import {
  allOf,
  anyOf,
  type Clause,
  type Condition,
  narrowed,
  printQuery,
  printTerm,
  type Query,
  search,
  termsOf,
  where,
} from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { readQuery } from "../input/pasted-query.ts";
import { describeWindow, readWindow, type Window, windowConditions } from "../input/window.ts";
import type { Reader } from "../reader.ts";
import type { Found } from "../records.ts";
import { findSlas, havingSla } from "../slas.ts";
import { solvedCondition } from "../states.ts";
import { type Filters, fieldFilters, slaFilter } from "./arguments.ts";
import { checkQuery } from "./check-query.ts";
import { waitingOnUs } from "./waiting.ts";
import { touchedBy, wasWith } from "./who-had-it.ts";

export const PROSE_FIELDS = ["short_description", "description", "close_notes"];
const MAX_LITERAL_WORDS = 12;
const ROWS_TO_JUDGE_SEARCH = 5;
const ROWS_TO_JUDGE_ACCESS = 20;

/** Which incidents a call is about: its query and filters, checked and joined. */
export interface Selection {
  query: Query;
  /** The same with LIKE in place of the text index, for when that finds nothing. */
  unindexed?: Query;
  /** The terms that the time window added to both. */
  windowTerms: Condition[];
  words?: string[];
  slaClauses?: Clause[];
  descriptions: string[];
  window: Window;
  dateField: string;
}

/** Each word must stand in one of the visible prose fields. */
export function literalSearch(policy: Policy, words: string[]): Clause[] {
  const fields = policy.visible(PROSE_FIELDS);
  if (fields.length === 0) throw refusedByPolicy("Every field that could be searched is hidden.");
  return words.map((word) => fields.map((field) => where(field, "LIKE", word)));
}

async function withText(
  { metadata, policy, subject, warnings }: Reader,
  query: Query,
  text: string,
): Promise<Pick<Selection, "query" | "unindexed" | "words">> {
  const term = search("123TEXTQUERY321", text);
  const words = term.words.split(/[\s"]+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length === 0) throw invalid(`\`text\` ${quoted(text)} holds no word to search for.`);
  if (words.length > MAX_LITERAL_WORDS)
    throw invalid(
      `\`text\` takes at most ${MAX_LITERAL_WORDS} words, all of which must match. For a longer text use find_similar_incidents.`,
    );
  const unindexed = narrowed(query, ...literalSearch(policy, words));
  const onlyProse = "only descriptions and resolution notes were searched.";
  if (policy.hidesAnyField) warnings.add("assumed", `As the text index covers hidden fields, ${onlyProse}`);
  else if ((await metadata.instance.ignoredAmong(subject.spec.table, [term])).length > 0)
    warnings.add("assumed", `As the instance ignores text searches, ${onlyProse}`);
  else return { query: narrowed(query, term), unindexed, words };
  return { query: unindexed };
}

export async function select(
  reader: Reader,
  given: Filters & { query?: string },
  sorts: Query["sorts"] = [],
): Promise<Selection> {
  const parsed = readQuery(reader, given.query, reader.subject.spec);
  const own = { ...parsed, sorts: [...sorts, ...parsed.sorts] };
  const hasWindow = given.period || given.since || given.until;
  if (given.touched_by && given.date_field && given.date_field !== "updated")
    throw invalid("With `touched_by` the period is when the person touched it. Leave out `date_field`.");
  const [filters, asked, sla] = await Promise.all([
    fieldFilters(reader, given),
    readWindow(reader.metadata, given),
    given.sla || given.sla_within
      ? reader.metadata.currentTime().then((now) => slaFilter(given, now))
      : undefined,
    checkQuery(reader, own, given.state !== undefined),
  ]);
  // With `touched_by` the period dates the touch, and not the incident.
  const window = given.touched_by ? {} : asked;
  const dateField = DATE_FIELDS[given.touched_by ? "updated" : (given.date_field ?? "opened")];
  if (!hasWindow && (given.date_field === "resolved" || given.date_field === "closed"))
    reader.warnings.add(
      "surprising",
      `\`date_field\` has no effect without \`period\`, \`since\` or \`until\`, so incidents that were never ${given.date_field} are included.`,
    );
  else if (given.date_field === "resolved" && given.state?.length === 1)
    reader.warnings.add(
      "assumed",
      "`state` is the state now: incidents resolved then may since have closed. Leave it out to count them all.",
    );
  if (given.waiting_on === "us")
    filters.push(await waitingOnUs(reader, narrowed(own, ...filters.flatMap(({ clauses }) => clauses))));
  // A reopened or cancelled incident can keep the time of a resolution that no longer stands.
  const standing = dateField === "resolved_at" && hasWindow ? [solvedCondition(reader.metadata)] : [];
  const windowTerms = [...windowConditions(dateField, window), ...standing];
  const candidates = () => narrowed(own, ...filters.flatMap(({ clauses }) => clauses), ...windowTerms);
  if (given.touched_by) filters.push(await touchedBy(reader, given.touched_by, candidates(), asked));
  if (given.was_with) filters.push(await wasWith(reader, given.was_with, candidates()));
  const query = narrowed(
    own,
    ...filters.flatMap(({ clauses }) => clauses),
    ...windowTerms,
    ...(sla ? [havingSla(sla.clauses)] : []),
  );
  return {
    ...(given.text ? await withText(reader, query, given.text) : { query }),
    slaClauses: sla?.clauses,
    descriptions: [...filters, ...(sla ? [sla] : [])]
      .map(({ description }) => description)
      .concat(given.text ? [`text: ${quoted(given.text)}`] : []),
    window,
    windowTerms,
    dateField,
  };
}

function slasUnreadable(error: unknown): never {
  if (!isRefusal(error)) throw error;
  throw new Failure(
    error.code,
    `This account cannot read SLAs (task_sla), so it cannot filter by them. ${error.message}`,
    error.details,
  );
}

/** A related-list term cannot be tested on the incidents, so their SLAs are read. */
async function checkSlaFilter({ slas }: Reader, clauses: Clause[], rows: Row[]) {
  if (rows.length === 0) return;
  const ofRows = anyOf(
    "task",
    rows.map(({ id }) => id),
  );
  const page = await findSlas(slas, allOf(ofRows, ...clauses), 1000).catch(slasUnreadable);
  const without = rows.filter(({ id }) => !page.rows.some(({ values }) => values.task === id)).length;
  // An SLA that is hidden from this account may be the one that matched.
  if (without > page.hidden)
    throw new Failure(
      "conflict",
      `${counted(without, "row")} of ${rows.length} checked show no such SLA: it has just changed, or the instance ignored the SLA filter. Repeat the call. If that fails too, list with \`sort: sla\` in place of the filter.`,
    );
}

/** A dropped search returns rows that have nothing to do with its words. Stems are compared, as the index does. */
async function warnIfSearchIgnored({ subject, warnings }: Reader, words: string[], rows: Row[]) {
  const stems = words.map((word) =>
    fold(word)
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .slice(0, 4),
  );
  const mentions = ({ values, labels }: Row) => {
    const text = fold([...Object.values(values), ...Object.values(labels)].join(" ")).replace(
      /[^\p{L}\p{N}]+/gu,
      " ",
    );
    return stems.some((stem) => text.includes(stem));
  };
  const doubtful = rows.filter((row) => !mentions(row)).slice(0, ROWS_TO_JUDGE_SEARCH);
  if (doubtful.length === 0) return;
  const query = allOf(
    anyOf(
      "sys_id",
      doubtful.map(({ id }) => id),
    ),
  );
  const whole = await subject.find({ query, limit: ROWS_TO_JUDGE_SEARCH });
  const unrelated = whole.rows.filter((row) => !mentions(row));
  if (unrelated.length > 0) {
    const numbers = unrelated.map((row) => row.values.number).join(", ");
    warnings.addFirst(
      "ignored_by_instance",
      `The instance may have ignored the text search: no field or ${JOURNALS.join(" or ")} entry of ${numbers} holds the words (an attachment might).`,
    );
  }
}

/** One page of a selection, with the checks that only the rows allow. */
export async function fetchSelection(
  reader: Reader,
  selection: Selection,
  page: { order: (query: Query) => Query; fields: string[]; limit: number; offset?: number },
): Promise<Found & { usedIndex: boolean }> {
  const { slaClauses, unindexed, words } = selection;
  // With no rights to task_sla the filter would look as if nothing matched.
  const slasReadable =
    slaClauses &&
    startInBackground(findSlas(reader.slas, allOf(), ROWS_TO_JUDGE_ACCESS).catch(slasUnreadable));
  const fields = [...page.fields, "number", ...(words ? PROSE_FIELDS : [])];
  const fetch = (query: Query) => reader.subject.find({ ...page, query: page.order(query), fields });
  let found = await fetch(selection.query).finally(() => slasReadable);
  const isEmpty = ({ rows, total }: Found) => rows.length === 0 && !total;
  // With no total, an empty later page may be the end of the index's answer, or a sign that it has none.
  const indexHasNone = async () =>
    found.total === 0 ||
    !page.offset ||
    isEmpty(await reader.subject.find({ query: selection.query, fields: [], limit: page.limit }));
  const usedIndex = !(unindexed && isEmpty(found) && (await indexHasNone()));
  if (unindexed && !usedIndex) {
    found = await fetch(unindexed);
    reader.warnings.add(
      "assumed",
      found.rows.length > 0
        ? "The text index found nothing, so descriptions and resolution notes were searched for the letters instead; notes were not."
        : "Nothing holds all these words. Word forms can matter, so try fewer words or a stem; notes are searched only if the instance's text index has them.",
    );
  } else if (words) await warnIfSearchIgnored(reader, words, found.rows);
  const byName = termsOf(selection.query).find(
    (term) => term.kind === "condition" && term.operator === "=" && term.field.includes("."),
  );
  if (byName && found.total === 0)
    reader.warnings.add(
      "assumed",
      `${quoted(printTerm(byName))} needs the exact text; lookup_references checks a name.`,
    );
  if (slaClauses) await checkSlaFilter(reader, slaClauses, found.rows);
  return { ...found, usedIndex };
}

export async function describeSelection(
  { metadata, policy, subject, warnings }: Reader,
  { descriptions, window, dateField }: Selection,
  sent: Query,
): Promise<Selected> {
  const query = printQuery(sent);
  const scope = await policy.groups();
  const filters = scope
    ? [...descriptions, `by the server's policy, only the groups ${listed(scope.map(({ name }) => name))}`]
    : descriptions;
  return {
    query,
    url: listUrl(metadata.origin, query, subject.spec.table),
    filters: filters.length > 0 ? filters : undefined,
    window: describeWindow(window, dateField),
    time_zone: await metadata.timeZones(),
    warnings: warnings.messages,
  };
}
