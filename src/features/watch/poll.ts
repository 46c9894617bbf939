// One poll: it lists the version of every incident in the filter, and compares that with the snapshot.
//
// It asks for no "updated since", so a commit that comes late or with an old time cannot slip behind a cursor.

import { HOUR } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { unique } from "../../core/words.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import { type Selection, select } from "../../records/filters/selection.ts";
import { inChunks, withIds } from "../../records/local-filter/read.ts";
import { allRows } from "../../records/scan.ts";
import { toSla } from "../../records/slas.ts";
import { testedFields } from "../../servicenow/query/match.ts";
import { anyOf, narrowed, printQuery, type Query, where } from "../../servicenow/query/query.ts";
import { type Row, toStoredTime } from "../../servicenow/row.ts";
import type { Call } from "../call.ts";
import type { WatchEvent } from "./changes.ts";
import { eventOn, eventsOf, READ_FIELDS, readingOf } from "./changes.ts";
import { readDeadlines } from "./deadlines.ts";
import type { Snapshot } from "./snapshot.ts";

const MAX_WATCHED = 5000;
/** The events of further incidents wait for the next call. */
const INCIDENTS_PER_POLL = 50;
/** An incident is closed at the time at which its transaction began, which may be well before it shows. */
const LATEST_COMMIT = HOUR;

export type WatchFilters = Filters & { query?: string };

export interface Polled {
  events: WatchEvent[];
  /** The one that was given, where nothing has happened. */
  snapshot: Snapshot;
  hasMore: boolean;
  selection: Selection;
}

/** Incidents that closed long ago are left out, or a watch on "P1" would poll every P1 that there ever was. */
async function watchedBy(call: Call, filters: WatchFilters, { at, named }: Pick<Snapshot, "at" | "named">) {
  call.policy.assertVisible("sys_mod_count");
  const selection = await select(call, filters);
  // The text index is filled some time after a write, and may have no answer at all.
  if (selection.unindexed)
    call.warnings.add("assumed", "`text` is looked for in descriptions and resolution notes.");
  const asked = { ...(selection.unindexed ?? selection.query), sorts: [] };
  const closedLately = where("closed_at", ">=", toStoredTime(at - LATEST_COMMIT));
  const isOpenOnly = filters.state?.join().toLowerCase() === "open";
  const query = named
    ? narrowed(asked, anyOf("sys_id", named))
    : narrowed(asked, ...(isOpenOnly ? [] : [[where("active", "=", "true"), closedLately]]));
  const tested = testedFields(asked);
  const isByOwnFields =
    selection.windowTerms.length === 0 &&
    !/javascript:|RELATIVE|RLQUERY/.test(printQuery(asked)) &&
    !tested.some((path) => path.includes("."));
  return { selection, query, tested: isByOwnFields ? tested : undefined };
}

async function everyRow({ incidents }: Call, query: Query, fields: string[], pageSize: number) {
  const { rows } = await allRows(incidents.scan(query, fields, pageSize), {
    most: MAX_WATCHED,
    purpose: "A watch follows",
    noun: "incidents",
  });
  if (rows.some(({ values }) => !values.sys_mod_count))
    throw new Failure(
      "forbidden",
      "This account cannot read `sys_mod_count`, by which a watch sees a change.",
    );
  return rows;
}

async function rowsById({ incidents }: Call, ids: string[]): Promise<Map<string, Row>> {
  const pages = await Promise.all(
    inChunks(ids).map((some) =>
      incidents.find({ query: withIds(some), fields: READ_FIELDS, limit: some.length }),
    ),
  );
  return new Map(pages.flatMap(({ rows }) => rows).map((row) => [row.id, row]));
}

/** Also gives the numbers of the incidents that are already near a breach, as that is no event. */
export async function firstSnapshot(call: Call, filters: WatchFilters, named?: string[]) {
  const at = await call.metadata.currentTime();
  const { query } = await watchedBy(call, filters, { at, named });
  const rows = await everyRow(call, query, READ_FIELDS, 500);
  const readings = await Promise.all(rows.map((row) => readingOf(call, row)));
  const incidents = Object.fromEntries(readings.map(({ row, seen }) => [row.id, seen]));
  const unread = { told: [], readAt: at, readAgainAt: at };
  const { due, slas } = await readDeadlines(call, query, { incidents, slas: unread }, false);
  const snapshot: Snapshot = { version: 1, at, incidents, named, slas };
  return {
    snapshot,
    alreadyDue: unique(due.map(({ values }) => incidents[values.task ?? ""]?.number ?? "")),
  };
}

export async function poll(call: Call, filters: WatchFilters, before: Snapshot): Promise<Polled> {
  const at = await call.metadata.currentTime();
  const { selection, query, tested } = await watchedBy(call, filters, before);
  const listed = await everyRow(call, query, ["sys_mod_count"], MAX_WATCHED + 1);
  const versions = new Map(listed.map(({ id, values }) => [id, Number(values.sys_mod_count)]));
  const differing = unique([...versions.keys(), ...Object.keys(before.incidents)]).filter(
    (id) => versions.get(id) !== before.incidents[id]?.version,
  );
  if (differing.length === 0 && at < before.slas.readAgainAt)
    return { events: [], snapshot: before, hasMore: false, selection };

  const taken = differing.slice(0, INCIDENTS_PER_POLL);
  const rows = await rowsById(call, taken);
  const incidents = { ...before.incidents };
  const events: WatchEvent[] = [];
  let hasMore = differing.length > taken.length;
  for (const id of taken) {
    const [known, row, isIn] = [before.incidents[id], rows.get(id), versions.has(id)];
    // It has changed again between the two reads, so whether it is in the filter is for the next poll to say.
    if (isIn && Number(row?.values.sys_mod_count) !== versions.get(id)) {
      hasMore = true;
      continue;
    }
    const reading = row && (await readingOf(call, row));
    if (reading && isIn) incidents[id] = reading.seen;
    else delete incidents[id];
    if (known && !isIn && !known.isActive && !reading?.seen.isActive) continue;
    // One that cannot be read any more has been deleted, or has gone where this account cannot follow.
    if (reading) events.push(...(await eventsOf(call, reading, { known, isIn, tested })));
    else events.push({ kind: "left", number: known?.number ?? "" });
  }

  const { due, slas } = await readDeadlines(call, query, { incidents, slas: before.slas }, taken.length > 0);
  const owners = await rowsById(call, unique(due.map(({ values }) => values.task ?? "")));
  for (const sla of due) {
    const row = owners.get(sla.values.task ?? "");
    if (row) events.push(eventOn(row, "sla_due", { sla: toSla(sla, at) }));
  }
  return {
    events,
    snapshot: { ...before, at: hasMore ? before.at : at, incidents, slas },
    hasMore,
    selection,
  };
}
