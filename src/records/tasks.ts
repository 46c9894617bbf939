// Tasks other than incidents.

import { Failure, failedWith, invalid, orFailure } from "../core/failure.ts";
import { listed } from "../core/words.ts";
import { unredacted } from "../policy/redaction.ts";
import type { ListRequest } from "../servicenow/page.ts";
import type { Row } from "../servicenow/row.ts";
import type { Identifier } from "./input/identifier.ts";
import { kindByPrefix } from "./kinds.ts";
import type { LinkedRows } from "./linked-rows.ts";
import { howToRead } from "./not-found.ts";
import type { Reader } from "./reader.ts";
import { INCIDENT, otherTask } from "./spec.ts";
import { describeTableRefusal, isTableRefusal } from "./table-refusals.ts";
import { CLASS } from "./task-set.ts";

export interface Task {
  table: string;
  row: Row;
}

const classOf = (row: Row, table: string) => unredacted(row).values[CLASS] || table;

/** One record of a listed table, with all its fields unless some are named. */
export async function readFrom(
  reader: Reader,
  table: string,
  identifier: Identifier,
  fields?: string[],
): Promise<Task> {
  const row = await reader
    .recordsOf(otherTask(table))
    .locate(identifier, fields && [...fields, CLASS])
    .catch((error) => {
      throw describeTableRefusal(table, error);
    });
  const own = classOf(row, table);
  // Only its own table has all the columns of a class.
  return own === table ? { table, row } : readFrom(reader, own, identifier, fields);
}

/** A stock prefix saves asking for the class first. It is only a guess, as prefixes can be changed and shared. */
export async function locateTask(
  reader: Reader,
  identifier: Identifier,
  ifIncident = "Read it with get_incident.",
): Promise<Task> {
  const { policy, lookups } = reader;
  const { field, value } = identifier;
  if (policy.taskTables.length === 0) throw policy.outOfClasses(`${value} is`);
  const kind = field === "number" ? kindByPrefix(value) : undefined;
  const guess = kind && policy.taskTables.includes(kind.table) ? kind.table : undefined;
  const guessed = guess === undefined ? undefined : await orFailure(readFrom(reader, guess, identifier));
  if (guessed && !(guessed instanceof Failure)) return guessed;
  if (guessed && !isTableRefusal(guessed)) throw guessed;

  const found = await lookups.findTaskTable(identifier).catch((error) => {
    throw guessed && isTableRefusal(error) ? guessed : error;
  });
  if (found === "outside") throw policy.outOfClasses(`${value} is`);
  if (found?.table === INCIDENT.table) throw invalid(`${value} is an incident. ${ifIncident}`);
  if (found && found.table !== guess) return readFrom(reader, found.table, identifier);
  if (guessed) throw guessed;
  const advice = kind && `By its prefix it looks like ${kind.noun}. ${howToRead(policy, kind, value)}`;
  throw new Failure(
    "not_found",
    `There is no task ${value} that this account can read (SERVICENOW_TASK_TABLES: ${listed(policy.taskTables)}). ${advice ?? "Check the number, with its prefix and leading zeros."}`,
  );
}

/** The rows of a listed table, or those of `task` that are of a listed class, each with its class. */
export async function findTasks(
  { recordsOf, policy, warnings }: Reader,
  table: string,
  request: Required<Omit<ListRequest, "offset">>,
): Promise<{ tasks: Task[] } & Pick<LinkedRows, "isPartial">> {
  const { rows, total, nextOffset } = await recordsOf({ ...otherTask(table), isStrict: true })
    .find({ ...request, fields: [...request.fields, CLASS] })
    .catch((error) => {
      throw failedWith(error, "policy") ? error : describeTableRefusal(table, error);
    });
  if (policy.hasScope) warnings.add("hidden_by_policy", "Tasks outside SERVICENOW_GROUPS are left out.");
  return {
    tasks: rows.map((row) => ({ table: classOf(row, table), row })),
    isPartial: total === null ? nextOffset !== null || rows.length >= request.limit : total > rows.length,
  };
}
