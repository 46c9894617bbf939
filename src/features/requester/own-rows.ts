// Reads all of a person's own rows in one table. The policy keeps every read to their rows and fields.

import { Failure, isRefusal } from "../../core/failure.ts";
import { ownTickets } from "../../instance/role.ts";
import { CLOCK_FIELDS } from "../../records/journal/read.ts";
import type { Reader } from "../../records/reader.ts";
import { otherTask } from "../../records/spec.ts";
import type { Task } from "../../records/tasks.ts";
import { allOf, where } from "../../servicenow/query/query.ts";

export const ITEM = "sc_req_item";
export const REQUEST = "sc_request";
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
/** Far more than one person has. A longer scan means that the instance has dropped the filter on the person. */
const MAX_PAGES = 5;

/** An item's request may be someone else's, so that link is followed and never shown. */
export const specOf = (table: string) => ({
  ...otherTask(table),
  followed: table === ITEM ? "request" : undefined,
});

const notNarrowed = () =>
  new Failure(
    "rejected",
    "The instance does not narrow its list to your tickets, so they cannot all be found. Give a ticket's number, or use the portal.",
  );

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
export async function ticketsIn(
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

export async function ordersOrNone(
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
