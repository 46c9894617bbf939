import { Failure, orFailure, startInBackground } from "../../core/failure.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { QueueIncident, QueueSection, QueueSummary } from "../../core/results.ts";
import { abridged, unique } from "../../core/words.ts";
import { meansMe } from "../../instance/choice-words.ts";
import { CRITICAL_PRIORITIES, JOURNALS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { describeSelection, select } from "../../records/filters/selection.ts";
import { slasNear } from "../../records/filters/sla-query.ts";
import { callerCommentedLast } from "../../records/filters/waiting.ts";
import { readWindow, windowConditions } from "../../records/input/window.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import type { Reader } from "../../records/reader.ts";
import type { Records } from "../../records/records.ts";
import { SCAN, scanRows } from "../../records/scan-rows.ts";
import { breachedBy, breachingBetween, findSlas, NOT_ENDED, SLA_FIELDS, toSla } from "../../records/slas.ts";
import { openConditions, solvedCondition } from "../../records/states.ts";
import {
  allOf,
  anyOf,
  type Clause,
  narrowed,
  type Query,
  sorted,
  type Term,
  where,
} from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../../servicenow/row.ts";
import { approvalsWaiting, firstTasks, otherTasksOf } from "../tasks/other-tasks.ts";
import { BREACHING_WITHIN, listArguments, STALE_AFTER, TITLES } from "./queue-parts.ts";

const FIELDS = [
  "number",
  "short_description",
  "priority",
  "assigned_to",
  "caller_id",
  ...JOURNALS,
  ...CLOCK_FIELDS,
];
const DEFAULT_LIMIT = 3;
const TASKS_ALWAYS_NAMED = 2;
/** More are fetched than are shown, as access rules may hide some. */
const SPARE = 3;
const JOURNALS_READ = 200;
const SLAS_READ = 1000;
/** Keeps either form of the summary under 1,500 tokens, unless a `limit` is given. */
const MAX_JSON_LENGTH = 4000;

interface Part {
  total: number;
  isLowerBound?: boolean;
  hidden?: number;
  rows: Row[];
  /** Set where the total could only be had from the rows, and so leaves out hidden incidents. */
  needsRows?: boolean;
  /** What the instance counted. */
  query?: Query;
}

/** The part with a total of the incidents that the account can open. */
async function recounted({ incidents }: Reader, part: Part): Promise<Part> {
  const { query, rows } = part;
  if (!query) return part;
  let total = 0;
  if (part.isLowerBound || part.total > rows.length)
    await scanRows(
      () => {},
      { records: incidents, query, limit: SCAN.maxRows },
      [],
      () => total++,
    );
  else total = rows.length;
  return { rows, total };
}

async function listPart(
  { incidents, policy }: Reader,
  query: Query,
  sorts: string[],
  limit: number,
): Promise<Part & { sent: Query }> {
  const order = policy.visible(sorts);
  const page = await incidents.find({ query: sorted(query, ...order), fields: FIELDS, limit });
  const { rows, total, sent } = page;
  return {
    rows,
    sent,
    total: total ?? rows.length,
    isLowerBound: total === null,
    hidden: page.hidden,
    needsRows: page.isFilteredLocally || total === null,
    query: page.isFilteredLocally ? undefined : query,
  };
}

async function callerRepliedPart(context: Context, open: Part): Promise<Part> {
  context.policy.assertVisible("comments", "caller_id");
  const rows: Row[] = [];
  let judged = 0;
  for (const row of open.rows) {
    const verdict = await callerCommentedLast(context, row);
    if (verdict !== undefined) judged++;
    if (verdict) rows.push(row);
  }
  return { rows, total: rows.length, isLowerBound: open.isLowerBound || judged < open.total };
}

/** Soonest first. One page is nearly always all of them; if not, they are all read, so that neither total is short. */
async function slasAtRisk(
  records: Records,
  query: Query,
): Promise<{ rows: Row[]; isLowerBound: boolean; needsRows?: boolean }> {
  const page = await findSlas(records, query, SLAS_READ);
  if (page.nextOffset === null && page.rows.length < SLAS_READ)
    return { rows: page.rows, isLowerBound: page.hidden > 0, needsRows: page.isFilteredLocally };
  const rows: Row[] = [];
  const scan = { records, query, limit: SCAN.maxRows };
  const hidden = await scanRows(
    () => {},
    scan,
    SLA_FIELDS,
    (row) => rows.push(row),
  );
  const dueAt = ({ values }: Row) => fromStoredTime(values.planned_end_time) || 0;
  return {
    rows: rows.sort((a, b) => dueAt(a) - dueAt(b)),
    isLowerBound: hidden > 0,
    needsRows: page.isFilteredLocally,
  };
}

/** Read from the SLA records, and counted by incident. */
async function slaParts(reader: Reader, open: Query, known: Promise<Part>, limit: number) {
  const now = reader.metadata.now();
  // The queue's terms are all on columns of `task`, so these are exactly its SLAs.
  const active = narrowed(slasNear(open), NOT_ENDED);
  const page = await slasAtRisk(reader.slas, narrowed(active, ...breachedBy(now + BREACHING_WITHIN)));
  const soon = () =>
    slasAtRisk(reader.slas, narrowed(active, ...breachingBetween(now, now + BREACHING_WITHIN)));
  // Where breached SLAs alone pass the limit, the few that are about to breach get a read of their own.
  const due = page.isLowerBound ? await soon() : page;
  const slas = [
    ...page.rows.filter((row) => toSla(row, now).breached),
    ...due.rows.filter((row) => !toSla(row, now).breached),
  ].map((row) => ({ task: row.values.task ?? "", ...toSla(row, now) }));
  const breached = unique(slas.filter((sla) => sla.breached).map(({ task }) => task)).reverse();
  const breaching = unique(slas.filter((sla) => !sla.breached).map(({ task }) => task));
  const rows = [...(await known).rows];
  const missing = [...breached.slice(0, limit), ...breaching.slice(0, limit)].filter(
    (id) => !rows.some((row) => row.id === id),
  );
  if (missing.length > 0)
    rows.push(...(await listPart(reader, allOf(anyOf("sys_id", missing)), [], missing.length)).rows);
  const part = (ids: string[], isLowerBound: boolean): Part => ({
    total: ids.length,
    needsRows: page.needsRows,
    isLowerBound,
    rows: ids.slice(0, limit).flatMap((id) => rows.filter((row) => row.id === id).slice(0, 1)),
  });
  // The next breach matters more than one that has passed.
  const dueTimes = new Map(
    [...slas.filter((sla) => sla.breached), ...slas.filter((sla) => !sla.breached).reverse()].map((sla) => [
      sla.task,
      sla.breach_time,
    ]),
  );
  return {
    breached: part(breached, page.isLowerBound),
    breaching: part(breaching, due.isLowerBound),
    dueTimes,
  };
}

async function describe(
  context: Context,
  row: Row,
  due: string | undefined,
  awaitsReply: boolean,
): Promise<QueueIncident> {
  const [note] = await readJournal(context, row, awaitsReply ? ["comments"] : JOURNALS);
  return {
    short_description: row.values.short_description,
    priority: shown(row, "priority") || undefined,
    assigned_to: shown(row, "assigned_to") || undefined,
    sla_breach_time: due,
    last_note: note,
  };
}

export async function summariseQueue(
  reader: Reader,
  given: { group?: string; assigned_to?: string; since?: string; limit?: number },
): Promise<QueueSummary> {
  reader.metadata.prefetch();
  for (const table of reader.policy.taskTables) startInBackground(reader.metadata.schema(table));
  const { group, since = "12h", limit = DEFAULT_LIMIT } = given;
  const assigned_to = given.assigned_to ?? (group ? undefined : "me");
  // Only two parts need the window, and so the others do not wait for the user's zone.
  const dating = startInBackground(readWindow(reader.metadata, { since }));
  const [selection] = await Promise.all([select(reader, { group, assigned_to }), reader.metadata.schema()]);
  const open = narrowed(selection.query, ...openConditions(reader.metadata));
  const among = (query: Query, part: (Term | Clause)[], ...sorts: string[]) =>
    listPart(reader, narrowed(query, ...part), sorts, limit + SPARE);
  const dated = async (field: string, ...also: Term[]) =>
    among(selection.query, [...also, ...windowConditions(field, await dating)], "priority", `-${field}`);
  const allOpen = listPart(reader, open, ["-sys_updated_on"], JOURNALS_READ);
  const slas = slaParts(reader, open, allOpen, limit);
  const readers: Record<string, Promise<Part> | undefined> = {
    critical: among(open, [anyOf("priority", CRITICAL_PRIORITIES)], "priority", "opened_at"),
    sla_breached: slas.then(({ breached }) => breached),
    sla_breaching: slas.then(({ breaching }) => breaching),
    unassigned: assigned_to
      ? undefined
      : among(open, [where("assigned_to", "ISEMPTY")], "priority", "opened_at"),
    caller_replied: allOpen.then((part) => callerRepliedPart(reader, part)),
    stale: among(
      open,
      [where("sys_updated_on", "<", toStoredTime(reader.metadata.now() - STALE_AFTER))],
      "sys_updated_on",
    ),
    opened: dated("opened_at"),
    resolved: dated("resolved_at", solvedCondition(reader.metadata)),
  };
  const otherTasks = otherTasksOf(reader, selection.query, { group, assigned_to }, limit);
  const awaiting = assigned_to && meansMe(assigned_to) ? approvalsWaiting(reader, limit) : undefined;
  const pending = Object.entries(readers).flatMap(([name, reader]) =>
    reader ? [orFailure(reader).then((part) => ({ name, part }))] : [],
  );
  const [window, found, whole, slaOutcome, other_tasks, approvals] = await Promise.all([
    dating,
    Promise.all(pending),
    allOpen,
    orFailure(slas),
    otherTasks,
    awaiting,
  ]);
  // The instance's totals include hidden incidents and rows do not, so if one part needs its rows, all use them.
  const isFromRows = [whole, ...found.map(({ part }) => part)].some(
    (part) => !(part instanceof Failure) && part.needsRows,
  );
  const onBasis = async (part: Part) => (isFromRows ? recounted(reader, part) : part);
  const [{ total }, parts] = await Promise.all([
    onBasis(whole),
    Promise.all(
      found.map(async ({ name, part }) => ({
        name,
        part: part instanceof Failure ? part : await orFailure(onBasis(part)),
      })),
    ),
  ]);
  for (const failure of unique(parts.map(({ part }) => part).filter((part) => part instanceof Failure))) {
    const names = parts.filter(({ part }) => part === failure).map(({ name }) => name);
    reader.warnings.add(
      "unreadable",
      `Could not read ${names.join(" and ")}: ${abridged(failure.details.reason ?? failure.message, 120)}`,
      unreadPart(failure),
    );
  }
  const withheld = JOURNALS.filter((field) => reader.policy.hides(field));
  if (withheld.length > 0)
    reader.warnings.add(
      "hidden_by_policy",
      `Last notes leave out ${withheld.join(" and ")}, hidden by policy.`,
    );
  const { query: _, ...selected } = await describeSelection(
    reader,
    { ...selection, window, dateField: "" },
    { ...whole.sent, sorts: [] },
  );

  const sections = parts.map(
    ({ name, part }): QueueSection => ({
      name,
      title: TITLES[name] ?? name,
      total: part instanceof Failure ? null : part.total,
      at_least: (!(part instanceof Failure) && part.isLowerBound) || undefined,
      hidden: (!(part instanceof Failure) && part.hidden) || undefined,
      top: [],
      list:
        part instanceof Failure || part.total === 0
          ? undefined
          : listArguments(name, { group, assigned_to }, since),
    }),
  );
  const namedTasks = (count: number) => ({
    other_tasks: firstTasks(other_tasks, count),
    approvals: firstTasks(approvals, count),
  });
  const summary: QueueSummary = {
    open: total,
    basis: isFromRows ? "readable" : "all",
    sections,
    incidents: {},
    ...namedTasks(TASKS_ALWAYS_NAMED),
    ...selected,
  };
  const dueTimes = slaOutcome instanceof Failure ? undefined : slaOutcome.dueTimes;
  const awaitingReply = new Set(
    parts.flatMap(({ name, part }) =>
      name === "caller_replied" && !(part instanceof Failure) ? part.rows.map(({ id }) => id) : [],
    ),
  );
  // Every part gets its first incident, then every part its second, for as long as there is room.
  const fits = (more: Partial<QueueSummary>) =>
    given.limit || Buffer.byteLength(JSON.stringify({ ...summary, ...more })) <= MAX_JSON_LENGTH;
  for (let place = 0; place < limit; place++) {
    for (const [index, { part }] of parts.entries()) {
      const row = part instanceof Failure ? undefined : part.rows[place];
      const top = sections[index]?.top;
      if (!row || top?.length !== place) continue;
      const number = row.values.number ?? "";
      const incidents = {
        ...summary.incidents,
        [number]: await describe(reader, row, dueTimes?.get(row.id), awaitingReply.has(row.id)),
      };
      if (place > 0 && !fits({ incidents })) continue;
      summary.incidents = incidents;
      top.push(number);
    }
    if (place >= TASKS_ALWAYS_NAMED && fits(namedTasks(place + 1)))
      Object.assign(summary, namedTasks(place + 1));
  }
  return summary;
}
