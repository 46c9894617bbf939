// What happened to one incident between two readings of it.

import type { JournalEntry, Sla } from "../../core/results.ts";
import { fold } from "../../core/words.ts";
import { JOURNALS } from "../../instance/stock.ts";
import { CLOCK_FIELDS, readJournal } from "../../records/journal/read.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { isAccountShared } from "../../writes/context.ts";
import { markOf } from "../../writes/own-writes.ts";
import { hasStamp } from "../alerts/alert.ts";
import type { Call } from "../call.ts";
import type { Seen } from "./snapshot.ts";

const NAMED_FIELDS =
  "state hold_reason priority assignment_group assigned_to short_description description category cmdb_ci caller_id parent_incident".split(
    " ",
  );
/** It changes with each write that an alert makes. */
const ALERT_STAMP = "correlation_display";
/** More updates than this between two polls are not all looked up, and count as someone else's. */
const MAX_OWN_UPDATES = 30;

export const READ_FIELDS = [
  ...NAMED_FIELDS,
  ...JOURNALS,
  ...CLOCK_FIELDS,
  ...["number", "active", "sys_mod_count", "sys_updated_by", ALERT_STAMP],
];

/** The title, state and priority are the incident's now, and are absent where it can no longer be read. */
export interface WatchEvent {
  kind: "entered" | "left" | "changed" | "note" | "sla_due";
  number: string;
  short_description?: string;
  state?: string;
  priority?: string;
  /** What others have changed. It is empty where that is none of the fields that a watch names. */
  fields?: string[];
  assigned_to?: string;
  assignment_group?: string;
  journal?: string;
  author?: string | null;
  time?: string | null;
  from_caller?: boolean;
  sla?: Sla;
}

/** An incident as it is now. */
export interface Reading {
  row: Row;
  seen: Seen;
  entries: JournalEntry[];
}

export async function readingOf(call: Call, row: Row): Promise<Reading> {
  const { values } = row;
  const journals = JOURNALS.filter((field) => field in row.labels || values[field]);
  if (journals.length < JOURNALS.length)
    call.warnings.add(
      "unreadable",
      `No note is reported from ${JOURNALS.filter((field) => !journals.includes(field)).join(" or ")} that cannot be read.`,
    );
  const entries = await readJournal(call, row, journals);
  const sizeOf = (field: string) => {
    const own = entries.filter((entry) => entry.field === field);
    return own[0]?.time === null ? -own[0].text.length : own.length;
  };
  const seen = {
    number: values.number ?? "",
    version: Number(values.sys_mod_count),
    isActive: values.active !== "false",
    marks: Object.fromEntries(
      [...NAMED_FIELDS, ...(hasStamp(row) ? [ALERT_STAMP] : [])]
        .filter((field) => field in values)
        .map((field) => [field, markOf(row.id, values[field])]),
    ),
    notes: Object.fromEntries(journals.map((field) => [field, sizeOf(field)])),
  };
  return { row, seen, entries };
}

export const eventOn = (row: Row, kind: WatchEvent["kind"], more?: Partial<WatchEvent>): WatchEvent => ({
  kind,
  number: row.values.number ?? "",
  short_description: row.values.short_description,
  state: shown(row, "state") || undefined,
  priority: shown(row, "priority") || undefined,
  ...more,
});

/** Oldest first. */
function newEntries({ entries, seen }: Reading, known: Seen): JournalEntry[] {
  const added = Object.entries(seen.notes).flatMap(([field, size]) => {
    const before = known.notes[field] ?? size;
    const count = size < 0 || before < 0 ? Number(size !== before) : Math.max(0, size - before);
    return entries.filter((entry) => entry.field === field).slice(0, count);
  });
  return entries.filter((entry) => added.includes(entry)).reverse();
}

/** For each update since `known`, newest first: the marks of what it set if it is the watcher's own, or else undefined. */
async function updatesSince(call: Call, { row, seen }: Reading, known: Seen | undefined) {
  const count = Math.min(seen.version - (known?.version ?? -1), MAX_OWN_UPDATES + 1);
  // What monitoring reports is news, even if it signs in with the watcher's account.
  const isByAlert = seen.marks[ALERT_STAMP] !== known?.marks[ALERT_STAMP];
  const updates = await Promise.all(
    Array.from({ length: Math.max(0, count) }, (_, back) =>
      back < MAX_OWN_UPDATES && !isByAlert ? call.writer.ownWrite(row.id, seen.version - back) : undefined,
    ),
  );
  // An update in ServiceNow itself is the watcher's too, unless others share the account.
  const me = isAccountShared(call) ? undefined : await call.metadata.instance.identity();
  if (me && count > 0 && !isByAlert && row.values.sys_updated_by === me.userName) updates[0] ??= {};
  return updates;
}

/** Notes show a display name, which a namesake or everyone on a shared account has too. */
async function othersNotes(call: Call, added: JournalEntry[], updates: (object | undefined)[]) {
  const me = await call.metadata.instance.identity();
  const ownLeft = Object.fromEntries(
    JOURNALS.map((field) => [
      field,
      updates.filter((own) => own && (field in own || Object.keys(own).length === 0)).length,
    ]),
  );
  return added.filter(({ author, field }) => {
    if (!me || author === null || fold(author) !== fold(me.name) || !ownLeft[field]) return true;
    ownLeft[field]--;
    return false;
  });
}

/**
 * `known` is undefined for an incident that has come into the filter, and `isIn` is false for one that has gone.
 * `tested` are the fields that the filter tests; undefined where time or another record can move an incident too.
 */
export async function eventsOf(
  call: Call,
  reading: Reading,
  { known, isIn, tested }: { known?: Seen; isIn: boolean; tested?: string[] },
): Promise<WatchEvent[]> {
  const { row, seen } = reading;
  const updates = await updatesSince(call, reading, known);
  const isAllOwn = updates.length > 0 && updates.every(Boolean);
  const lastOwn = isAllOwn ? updates : updates.slice(0, updates.indexOf(undefined));
  const isOwnMove =
    tested && (isAllOwn || lastOwn.some((own) => tested.some((field) => own && field in own)));
  if (!known) return isOwnMove ? [] : [eventOn(row, "entered")];

  const added = newEntries(reading, known);
  const notes = isAllOwn ? [] : await othersNotes(call, added, updates);
  const fields = Object.entries(seen.marks)
    .filter(([field, mark]) => field !== ALERT_STAMP && !isAllOwn && mark !== (known.marks[field] ?? mark))
    .filter(([field, mark]) => !updates.some((own) => own?.[field] === mark))
    .map(([field]) => field);
  const events = notes.map(({ field, author, time }) =>
    eventOn(row, "note", {
      journal: field,
      author,
      time,
      from_caller: field === "comments" && fold(author ?? "") === fold(shown(row, "caller_id") || "?"),
    }),
  );
  const holders = (["assigned_to", "assignment_group"] as const).filter((field) => fields.includes(field));
  const changed = { fields, ...Object.fromEntries(holders.map((field) => [field, shown(row, field)])) };
  if (!isIn && !isOwnMove) return [...events, eventOn(row, "left", changed)];
  // An update that no note accounts for has changed some field, if only one that is not named here.
  const isChanged = fields.length > 0 || updates.filter((own) => !own).length > notes.length;
  return isChanged ? [...events, eventOn(row, "changed", changed)] : events;
}
