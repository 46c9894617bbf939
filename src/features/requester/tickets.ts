// A person's own incidents and requested items. The policy keeps every read here to their rows and fields.

import { failedWith, invalid, isRefusal } from "../../core/failure.ts";
import type { Incident, IncidentList, ListedIncident } from "../../core/results.ts";
import { fold, quoted } from "../../core/words.ts";
import { meansOpen } from "../../instance/choice-words.ts";
import { REQUESTER_TASKS } from "../../policy/requester.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { readWindow } from "../../records/input/window.ts";
import { journalOf } from "../../records/journal/page.ts";
import { readJournal } from "../../records/journal/read.ts";
import { kindByPrefix } from "../../records/kinds.ts";
import { pick, presentIncident } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT, otherTask } from "../../records/spec.ts";
import type { Task } from "../../records/tasks.ts";
import { ITEM, ordersOrNone, REQUEST, ticketsIn } from "./own-rows.ts";
import { standingOfOne, standingsOf, statusOf } from "./standing.ts";

const MAX_SHOWN = 20;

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
