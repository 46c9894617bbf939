// A person's own incidents and requested items. The policy keeps every read here to their rows and fields.

import { Failure, failedWith, invalid, isRefusal, orFailure } from "../../core/failure.ts";
import type { Incident, IncidentList, ListedIncident, Standing } from "../../core/results.ts";
import { fold, listed, quoted, unique } from "../../core/words.ts";
import { meansOpen } from "../../instance/choice-words.ts";
import { ownTickets } from "../../instance/role.ts";
import { AWAITING_CALLER, STATE } from "../../instance/stock.ts";
import { REQUESTER_TASKS } from "../../policy/requester.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { readWindow } from "../../records/input/window.ts";
import { journalOf } from "../../records/journal/page.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import { kindByPrefix } from "../../records/kinds.ts";
import { withIds } from "../../records/local-filter/read.ts";
import { pick, presentIncident } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT, otherTask } from "../../records/spec.ts";
import { isOpen } from "../../records/states.ts";
import type { Task } from "../../records/tasks.ts";
import { allOf, anyOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";
import { APPROVALS, AWAITING_DECISION } from "../../tables/task/approvals.ts";

const ITEM = "sc_req_item";
const REQUEST = "sc_request";
const FIELDS = [
  "number",
  "short_description",
  "description",
  "state",
  "active",
  "assignment_group",
  "assigned_to",
  "opened_at",
  "comments",
  "sys_mod_count",
  ...CLOCK_FIELDS,
];
const OWN_FIELDS = {
  incident: ["hold_reason"],
  [ITEM]: ["stage", "approval"],
  [REQUEST]: ["approval"],
};
const MAX_SHOWN = 20;
/** Far more than one person has. A longer scan means that the instance has dropped the filter on the person. */
const MAX_PAGES = 5;

/** An item's request may be someone else's, so that link is followed and never shown. */
const specOf = (table: string) => ({ ...otherTask(table), followed: table === ITEM ? "request" : undefined });

const notNarrowed = () =>
  new Failure(
    "rejected",
    "The instance does not narrow its list to your tickets, so they cannot all be found. Give a ticket's number, or use the portal.",
  );

const tableOfTicket = ({ field, value }: Identifier) =>
  REQUESTER_TASKS.find((table) => field === "number" && kindByPrefix(value)?.table === table) ??
  INCIDENT.table;

/** A link or a sys_id does not say which kind it is, and an instance can have other prefixes. */
export async function locateTicket(reader: Reader, typed: string): Promise<Task> {
  const identifier = parseIdentifier(typed, reader.metadata.origin, "task");
  const first = tableOfTicket(identifier);
  const locate = async (table: string) => ({
    table,
    row: await reader.recordsOf(otherTask(table)).locate(identifier),
  });
  return locate(first).catch((miss) => {
    if (!failedWith(miss, "not_found") || first !== INCIDENT.table) throw miss;
    return locate(ITEM).catch((error) => {
      throw isRefusal(error) || failedWith(error, "policy") ? miss : error;
    });
  });
}

/** The record whose approval a ticket waits for: itself, or else an item's request. */
const awaitedBy = ({ row }: Task, requests: Task[]) =>
  [row, ...requests.map((request) => request.row).filter(({ id }) => id === row.values.request)].find(
    ({ values }) => values.approval === AWAITING_DECISION,
  );

/** Undefined where approvals cannot be read. */
async function pendingApprovers(
  { recordsOf }: Reader,
  rows: Row[],
): Promise<Map<string, string[]> | undefined> {
  const waiting = unique(rows.map(({ id }) => id));
  if (waiting.length === 0) return new Map();
  const query = allOf(anyOf("sysapproval", waiting), where("state", "=", AWAITING_DECISION));
  const page = await orFailure(recordsOf(APPROVALS).find({ query, fields: ["approver"], limit: 200 }));
  if (page instanceof Failure) return undefined;
  const namesFor = (id: string) =>
    page.rows.filter(({ values }) => values.sysapproval === id).map((row) => shown(row, "approver"));
  return new Map(waiting.map((id) => [id, namesFor(id)]));
}

function standingOf(
  { metadata }: Reader,
  { table, row }: Task,
  awaited?: Row,
  approvers?: string[],
): Standing {
  const { active, hold_reason, state } = row.values;
  const basics = { kind: table, state: shown(row, "state") };
  if (active === "false") return { ...basics, phase: "finished" };
  if (table === INCIDENT.table && !isOpen(metadata, row)) return { ...basics, phase: "fixed" };
  const held = state === STATE.onHold ? hold_reason : "";
  const holders = ["assigned_to", "assignment_group"].map((field) => shown(row, field)).filter(Boolean);
  return {
    ...basics,
    phase: awaited ? "approval" : held === AWAITING_CALLER ? "caller" : "open",
    stage: row.values.stage ? shown(row, "stage") : undefined,
    reason: held && held !== AWAITING_CALLER ? shown(row, "hold_reason") : undefined,
    approvers,
    // The work on a request is done on its items.
    holders: holders.length > 0 || ("assigned_to" in row.values && table !== REQUEST) ? holders : undefined,
  };
}

async function standingsOf(
  reader: Reader,
  tasks: Task[],
  requests: Task[],
): Promise<(task: Task) => Standing> {
  const approvers = await pendingApprovers(
    reader,
    tasks.flatMap((task) => awaitedBy(task, requests) ?? []),
  );
  return (task) => {
    const awaited = awaitedBy(task, requests);
    return standingOf(reader, task, awaited, awaited && approvers?.get(awaited.id));
  };
}

/** An item is read again for the link to its request, which counts only if it is the person's own too. */
async function standingOfOne(reader: Reader, task: Task): Promise<Standing> {
  const { table, row } = task;
  const mayWait = table === ITEM && row.values.active !== "false" && !awaitedBy(task, []);
  const [linked, requests] = await Promise.all([
    mayWait
      ? reader.recordsOf(specOf(ITEM)).find({ query: withIds([row.id]), fields: [], limit: 1 })
      : undefined,
    mayWait ? ordersOrNone(reader, REQUEST, true) : [],
  ]);
  const one = { table, row: { ...row, values: { ...row.values, ...linked?.rows[0]?.values } } };
  return (await standingsOf(reader, [one], requests))(one);
}

function statusOf({ phase, state, stage, reason, approvers, holders }: Standing): string {
  if (phase === "finished") return `Finished (${state}).`;
  if (phase === "fixed") return `Marked as fixed (${state}). You can still reopen it.`;
  const sentences = [
    `${state}${stage ? `, at the stage ${stage}` : ""}.`,
    phase === "approval" &&
      `Waiting for approval${approvers?.length ? ` by ${listed(approvers)}` : ", and who is asked cannot be read"}.`,
    phase === "caller" && "Waiting for the caller's answer.",
    reason && `Reason: ${reason}.`,
    holders && (holders.length > 0 ? `With ${holders.join(", ")}.` : "Nobody has taken it yet."),
  ];
  return sentences.filter(Boolean).join(" ");
}

export async function getTicket(
  reader: Reader,
  given: { identifier: string; until?: string },
): Promise<Incident> {
  reader.metadata.prefetch();
  const task = await locateTicket(reader, given.identifier);
  const { row, table } = task;
  const [record, journal, standing] = await Promise.all([
    presentIncident(reader, row, undefined, table),
    journalOf(reader, row, ["comments"], await readWindow(reader.metadata, given)),
    standingOfOne(reader, task),
  ]);
  if (table === REQUEST) reader.warnings.add("remark", "list_tasks shows how each of its items is doing.");
  return {
    ...record,
    ...journal,
    _status: statusOf(standing),
    _standing: standing,
    _pending_approvers: standing.approvers,
  };
}

/** The scope's terms are alternatives, so one that is dropped loses rows, which no test of the others can show. */
async function assertFindable({ metadata, warnings }: Reader, table: string) {
  const [asCaller, asOpener, asWatcher] = await Promise.all(
    ownTickets(table, (await metadata.me()).id).map(
      async (term) => (await metadata.instance.ignoredAmong(table, [term])).length === 0,
    ),
  );
  if (!asCaller || !asOpener) throw notNarrowed();
  if (!asWatcher)
    warnings.add(
      "incomplete",
      "Tickets that you only watch may be missing: the instance does not search for them.",
    );
}

/** The instance's totals can count everybody's tickets, so the rows are read and counted here. */
async function ticketsIn(
  reader: Reader,
  table: keyof typeof OWN_FIELDS,
  isOpenOnly: boolean,
): Promise<Task[]> {
  const query = allOf(...(isOpenOnly ? [where("active", "=", "true")] : []));
  await assertFindable(reader, table);
  const tasks: Task[] = [];
  let pages = 0;
  for await (const { rows, isLast } of reader
    .recordsOf(specOf(table))
    .scan(query, [...FIELDS, ...OWN_FIELDS[table]])) {
    tasks.push(...rows.map((row) => ({ table, row })));
    if (++pages === MAX_PAGES && !isLast) throw notNarrowed();
  }
  return tasks;
}

async function ordersOrNone(
  reader: Reader,
  table: typeof ITEM | typeof REQUEST,
  isOpenOnly: boolean,
): Promise<Task[]> {
  if (!reader.policy.taskTables.includes(table)) return [];
  return ticketsIn(reader, table, isOpenOnly).catch((error) => {
    if (!isRefusal(error)) throw error;
    reader.warnings.add(
      "unreadable",
      table === ITEM
        ? "Your orders from the catalog cannot be read here, so any that you have are left out."
        : "Catalog requests cannot be read here, so an order, or an approval that it waits for, may be missing.",
    );
    return [];
  });
}

/**
 * The instance's text index holds work notes too, so the words are looked for here. People add words that the ticket
 * lacks, as in "my VPN ticket", so where none has them all, those with the most are given.
 */
function withWords({ warnings }: Reader, tasks: Task[], text: string): Task[] {
  const words = fold(text).split(" ");
  const found = ({ row: { values } }: Task, some: string[]) =>
    some.filter((word) =>
      fold(`${values.number} ${values.short_description} ${values.description}`).includes(word),
    ).length;
  const exact = tasks.filter((task) => found(task, words) === words.length);
  if (exact.length > 0 || tasks.length === 0) return exact;
  const long = words.filter((word) => word.length > 2);
  const most = Math.max(...tasks.map((task) => found(task, long)));
  warnings.add(
    "remark",
    `${most > 0 ? "None has all of these words, so these have some" : "It may be there in other words"}. Leave out \`text\` to see the others.`,
  );
  return most > 0 ? tasks.filter((task) => found(task, long) === most) : [];
}

export interface TicketFilters {
  /** `open` includes what is marked as fixed and can still be reopened. */
  state?: string[];
  text?: string;
}

export async function listTickets(
  reader: Reader,
  given: TicketFilters,
  withItems: boolean,
): Promise<IncidentList> {
  const { metadata, warnings } = reader;
  metadata.prefetch();
  const wanted = (given.state ?? (given.text ? ["all"] : ["open"])).map((word) =>
    meansOpen(word) ? "open" : fold(word),
  );
  const unknown = wanted.find((state) => !["open", "closed", "all"].includes(state));
  if (unknown) throw invalid(`\`state\` takes open, closed or all, not ${quoted(unknown)}.`);
  const isOpenOnly = wanted.every((state) => state === "open");
  const [incidents, items, requests] = await Promise.all([
    ticketsIn(reader, "incident", isOpenOnly),
    withItems ? ordersOrNone(reader, ITEM, isOpenOnly) : [],
    withItems ? ordersOrNone(reader, REQUEST, isOpenOnly) : [],
    metadata.schema(),
  ]);
  // An item can leave it to its request to say whom it is for. Then the request stands for the order.
  const unlisted = requests.filter(({ row }) => !items.some((item) => item.row.values.request === row.id));
  const inState = [...incidents, ...items, ...unlisted].filter(
    ({ row }) => wanted.includes("all") || wanted.includes(row.values.active === "false" ? "closed" : "open"),
  );
  const latest = ({ row: { values } }: Task) => `${values.active !== "false"} ${values.sys_updated_on}`;
  const all = withWords(reader, inState, given.text ?? "").sort((a, b) => latest(b).localeCompare(latest(a)));
  const page = all.slice(0, MAX_SHOWN);
  if (all.length > page.length)
    warnings.add("remark", `Only the ${MAX_SHOWN} that changed last are shown. \`text\` finds others.`);
  const standingFor = await standingsOf(reader, page, requests);
  const records = page.map(async (task) => {
    const standing = standingFor(task);
    return {
      ...pick(task.row, ["sys_id", "number", "short_description", "opened_at", "sys_updated_on"]),
      kind: task.table,
      status: statusOf(standing),
      standing,
      last_note: (await readJournal(reader, task.row, ["comments"]))[0] ?? null,
    };
  });
  return {
    records: (await Promise.all(records)) as object[] as ListedIncident[],
    total: all.length,
    limit: MAX_SHOWN,
    offset: 0,
    next_offset: null,
    next_cursor: null,
    labels: {},
    query: "",
    url: metadata.origin,
    time_zone: await metadata.timeZones(),
    warnings: warnings.messages,
  };
}
