import { Failure, orFailure, startInBackground } from "../../core/failure.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { QueueIncident, QueueSection, QueueSummary } from "../../core/results.ts";
import { abridged, unique } from "../../core/words.ts";
import { meansMe } from "../../instance/choice-words.ts";
import { CRITICAL_PRIORITIES, JOURNALS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { describeSelection, select } from "../../records/filters/selection.ts";
import { readWindow, windowConditions } from "../../records/input/window.ts";
import { readJournal } from "../../records/journal/read.ts";
import type { Reader } from "../../records/reader.ts";
import { openConditions, solvedCondition } from "../../records/states.ts";
import { anyOf, type Clause, narrowed, type Query, type Term, where } from "../../servicenow/query/query.ts";
import { type Row, shown, toStoredTime } from "../../servicenow/row.ts";
import { approvalsWaiting, firstTasks, otherTasksOf } from "../tasks/other-tasks.ts";
import { listArguments, STALE_AFTER, TITLES } from "./queue-parts.ts";
import { callerRepliedPart, listPart, type Part, recounted, slaParts } from "./queue-reads.ts";

const DEFAULT_LIMIT = 3;
const TASKS_ALWAYS_NAMED = 2;
/** More are fetched than are shown, as access rules may hide some. */
const SPARE = 3;
const JOURNALS_READ = 200;
/** Keeps either form of the summary under 1,500 tokens, unless a `limit` is given. */
const MAX_JSON_LENGTH = 4000;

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
