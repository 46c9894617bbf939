// A person's own incidents and requested items. The policy keeps every read here to their rows and fields.

import { Failure, failedWith, invalid, isRefusal, orFailure } from "../../core/failure.ts";
import type { Incident, IncidentList, ListedIncident, Standing } from "../../core/results.ts";
import { fold, listed, quoted } from "../../core/words.ts";
import { ownTickets } from "../../instance/role.ts";
import { AWAITING_CALLER, STATE } from "../../instance/stock.ts";
import { REQUESTER_TASKS } from "../../policy/requester.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { readWindow } from "../../records/input/window.ts";
import { journalOf } from "../../records/journal/page.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import { kindByPrefix } from "../../records/kinds.ts";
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
const OWN_FIELDS = { incident: ["hold_reason"], [ITEM]: ["stage", "approval"] };
const MAX_SHOWN = 20;
/** Far more than one person has. A longer scan means that the instance has dropped the filter on the person. */
const MAX_PAGES = 5;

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

/** Undefined where approvals cannot be read. */
async function pendingApprovers(
  { recordsOf }: Reader,
  rows: Row[],
): Promise<Map<string, string[]> | undefined> {
  const waiting = rows.filter(({ values }) => values.approval === AWAITING_DECISION).map(({ id }) => id);
  if (waiting.length === 0) return new Map();
  const query = allOf(anyOf("sysapproval", waiting), where("state", "=", AWAITING_DECISION));
  const page = await orFailure(recordsOf(APPROVALS).find({ query, fields: ["approver"], limit: 200 }));
  if (page instanceof Failure) return undefined;
  const namesFor = (id: string) =>
    page.rows.filter(({ values }) => values.sysapproval === id).map((row) => shown(row, "approver"));
  return new Map(waiting.map((id) => [id, namesFor(id)]));
}

function standingOf({ metadata }: Reader, { table, row }: Task, approvers: string[] | undefined): Standing {
  const { active, approval, hold_reason, state } = row.values;
  const basics = { kind: table, state: shown(row, "state") };
  if (active === "false") return { ...basics, phase: "finished" };
  if (table === INCIDENT.table && !isOpen(metadata, row)) return { ...basics, phase: "fixed" };
  const held = state === STATE.onHold ? hold_reason : "";
  const holders = ["assigned_to", "assignment_group"].map((field) => shown(row, field)).filter(Boolean);
  return {
    ...basics,
    phase: approval === AWAITING_DECISION ? "approval" : held === AWAITING_CALLER ? "caller" : "open",
    stage: row.values.stage ? shown(row, "stage") : undefined,
    reason: held && held !== AWAITING_CALLER ? shown(row, "hold_reason") : undefined,
    approvers,
    holders: holders.length > 0 || "assigned_to" in row.values ? holders : undefined,
  };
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
  const [record, journal, approvers] = await Promise.all([
    presentIncident(reader, row, undefined, table),
    journalOf(reader, row, ["comments"], await readWindow(reader.metadata, given)),
    pendingApprovers(reader, [row]),
  ]);
  const pending = approvers?.get(row.id);
  const standing = standingOf(reader, task, pending);
  return {
    ...record,
    ...journal,
    _status: statusOf(standing),
    _standing: standing,
    _pending_approvers: pending,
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
    .recordsOf(otherTask(table))
    .scan(query, [...FIELDS, ...OWN_FIELDS[table]])) {
    tasks.push(...rows.map((row) => ({ table, row })));
    if (++pages === MAX_PAGES && !isLast) throw notNarrowed();
  }
  return tasks;
}

async function itemsOrNone(reader: Reader, isOpenOnly: boolean): Promise<Task[]> {
  if (!reader.policy.taskTables.includes(ITEM)) return [];
  return ticketsIn(reader, ITEM, isOpenOnly).catch((error) => {
    if (!isRefusal(error)) throw error;
    reader.warnings.add(
      "unreadable",
      "Your orders from the catalog cannot be read here, so any that you have are left out.",
    );
    return [];
  });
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
  const wanted = (given.state ?? (given.text ? ["all"] : ["open"])).map(fold);
  const unknown = wanted.find((state) => !["open", "closed", "all"].includes(state));
  if (unknown) throw invalid(`\`state\` takes open, closed or all, not ${quoted(unknown)}.`);
  const isOpenOnly = wanted.every((state) => state === "open");
  const [incidents, items] = await Promise.all([
    ticketsIn(reader, "incident", isOpenOnly),
    withItems ? itemsOrNone(reader, isOpenOnly) : [],
    metadata.schema(),
  ]);
  // The instance's text index holds work notes too, so the words are looked for here.
  const words = fold(given.text ?? "").split(" ");
  const isWanted = ({ row: { values } }: Task) =>
    (wanted.includes("all") || wanted.includes(values.active === "false" ? "closed" : "open")) &&
    words.every((word) =>
      fold(`${values.number} ${values.short_description} ${values.description}`).includes(word),
    );
  const latest = ({ row: { values } }: Task) => `${values.active !== "false"} ${values.sys_updated_on}`;
  const all = [...incidents, ...items].filter(isWanted).sort((a, b) => latest(b).localeCompare(latest(a)));
  const page = all.slice(0, MAX_SHOWN);
  if (all.length > page.length)
    warnings.add("remark", `Only the ${MAX_SHOWN} that changed last are shown. \`text\` finds others.`);
  const approvers = await pendingApprovers(
    reader,
    page.map(({ row }) => row),
  );
  const records = page.map(async (task) => {
    const standing = standingOf(reader, task, approvers?.get(task.row.id));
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
