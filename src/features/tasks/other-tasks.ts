// The parts of a queue summary that are no incidents.

import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { orUnknown } from "../../core/or-unknown.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { OtherTasks, QueueTask } from "../../core/results.ts";
import type { Reader } from "../../records/reader.ts";
import type { TaskClass } from "../../records/task-set.ts";
import { openTaskSet } from "../../records/task-set.ts";
import type { Query } from "../../servicenow/query/query.ts";
import { allOf, sorted } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { RankedSla } from "../incidents/list-slas.ts";
import { isTicking, slaKey, slasByIncident } from "../incidents/list-slas.ts";
import { awaitingMe } from "./awaiting-me.ts";
import { openClasses } from "./class-filters.ts";
import { listableTables } from "./kind-words.ts";
import { labelsIn } from "./list-tasks.ts";

const MAX_COUNTED = 200;
const FIELDS = ["number", "short_description", "state", "priority", "assigned_to", "opened_by"];
const UNKNOWN: OtherTasks = { total: null, by_table: {}, top: [], tasks: {} };

/** The summary's own SLA parts say so where SLAs are closed. */
async function slasOf(reader: Reader, rows: Row[]): Promise<Map<string, RankedSla[]> | undefined> {
  const slas = await orFailure(
    slasByIncident(
      reader,
      rows.map(({ id }) => id),
    ),
  );
  if (!(slas instanceof Failure)) return slas;
  const { message } = slas;
  if (!isRefusal(slas))
    reader.warnings.add("unreadable", `Other tasks lack their SLAs: ${message}`, unreadPart(slas, "slas"));
  return undefined;
}

/** The most pressing come first: by SLA, and then by priority. */
async function summarise(
  reader: Reader,
  classes: TaskClass[],
  query: Query,
  limit: number,
  isWork: boolean,
): Promise<OtherTasks> {
  const set = await openTaskSet(reader, classes);
  const order = reader.policy.visible(["priority", "number"]);
  const { rows, total, hidden, nextOffset } = await set.find({
    query: sorted(query, ...order),
    fields: FIELDS,
    limit: MAX_COUNTED,
  });
  const slas = isWork ? await slasOf(reader, rows) : undefined;
  const keyOf = ({ id }: Row) => slaKey(slas?.get(id) ?? [], false);
  const top = rows.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b))).slice(0, limit);
  const describe = async (row: Row): Promise<[string, QueueTask]> => {
    const kind = set.classOf(row);
    const labels = await labelsIn(reader, kind, row, FIELDS);
    const due = slas?.get(row.id)?.find(isTicking)?.sla;
    const details = isWork
      ? { state: labels.state, assigned_to: labels.assigned_to, sla_breach_time: due?.breach_time }
      : { opened_by: labels.opened_by };
    return [
      row.values.number ?? row.id,
      { kind, short_description: row.values.short_description, ...details },
    ];
  };
  const described = await Promise.all(top.map(describe));
  const by_table: OtherTasks["by_table"] = {};
  for (const table of rows.map((row) => set.classOf(row))) by_table[table] = (by_table[table] ?? 0) + 1;
  const isCut = total === null ? nextOffset !== null || rows.length >= MAX_COUNTED : total > rows.length;
  return {
    total: rows.length,
    at_least: isCut || hidden > 0 || set.isIncomplete || undefined,
    by_table,
    top: described.map(([number]) => number),
    tasks: Object.fromEntries(described),
  };
}

/** A queue's open tasks that are no incidents. `queue` may test only columns of `task`. */
export async function otherTasksOf(
  reader: Reader,
  queue: Query,
  whose: { group?: string; assigned_to?: string },
  limit: number,
): Promise<OtherTasks | undefined> {
  const { taskTables } = reader.policy;
  if (taskTables.length === 0) return undefined;
  const read = async () => summarise(reader, await openClasses(reader, taskTables), queue, limit, true);
  const found = await orUnknown(reader.warnings, "other tasks", read());
  return found ? { ...found, list: { kind: ["task"], state: ["open"], ...whose } } : UNKNOWN;
}

export async function approvalsWaiting(reader: Reader, limit: number): Promise<OtherTasks> {
  const read = async (): Promise<OtherTasks> => {
    const { clauses, isPartial, ids } = await awaitingMe(reader);
    const classes = listableTables(reader.policy).map((table) => ({ table, clauses }));
    const found =
      ids.length === 0 ? { ...UNKNOWN, total: 0 } : await summarise(reader, classes, allOf(), limit, false);
    return { ...found, at_least: found.at_least || isPartial || undefined, list: { kind: ["approval"] } };
  };
  return (await orUnknown(reader.warnings, "approvals", read())) ?? UNKNOWN;
}

/** The part with only its first few tasks named. */
export function firstTasks(part: OtherTasks | undefined, count: number): OtherTasks | undefined {
  const top = part?.top.slice(0, count) ?? [];
  return (
    part && {
      ...part,
      top,
      tasks: Object.fromEntries(Object.entries(part.tasks).filter(([number]) => top.includes(number))),
    }
  );
}
