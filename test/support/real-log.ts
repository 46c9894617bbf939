// The event log of a real company's ServiceNow instance, anonymised and without ticket text.
// Amaral, Fantinato and Peres, "Incident management process enriched event log",
// UCI Machine Learning Repository, data set 498, CC BY 4.0.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { openDesk, stored } from "./desk.ts";
import { ROOT, unless } from "./files.ts";

const FILE = join(ROOT, "../shared/data/uci-incident-events.csv.gz");

/** Options for a test or suite that reads the log. */
export const needsRealLog = { skip: unless(existsSync(FILE), "the incident log in ../shared/data") };

/** The day after the log's last event. */
const AFTER_THE_LOG = "2017-02-16 12:00:00";

const TIME_COLUMNS = ["opened_at", "sys_created_at", "sys_updated_at", "resolved_at", "closed_at"];

/**
 * The log has only labels, so the stored values are ours. `-100` is on no list: it is what an
 * instance displays for a value without a label.
 */
export const STATE_VALUES = {
  New: "1",
  Active: "2",
  "Awaiting Problem": "3",
  "Awaiting User Info": "4",
  "Awaiting Evidence": "5",
  "Awaiting Vendor": "-5",
  Resolved: "6",
  Closed: "7",
};
const NOTIFY_VALUES = { "Do Not Notify": "1", "Send Email": "2" };

/** `29/2/2016 01:16` becomes `2016-02-29 01:16:00`. The log states no zone, so it is taken as UTC. */
function storedTime(text) {
  const [day, month, year, time] = text.split(/[/ ]/);
  return `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")} ${time}:00`;
}

export const msOf = (time) => Date.parse(`${time.replace(" ", "T")}Z`);

let events;

/** Every update, in the file's order and under its column names. `?` is empty, and times are as stored. */
export function realEvents() {
  events ??= parse(gunzipSync(readFileSync(FILE)), { columns: true }).map((event) => {
    for (const column in event) if (event[column] === "?") event[column] = "";
    for (const column of TIME_COLUMNS) event[column] &&= storedTime(event[column]);
    return event;
  });
  return events;
}

/** The log repeats an incident's eventual outcome on its earlier events, where the instance did not hold it yet. */
export function withoutLaterOutcome(event, asOf) {
  const isClosed = event.incident_state === "Closed";
  const isSolved = isClosed || event.incident_state === "Resolved";
  return {
    ...event,
    ...((!isClosed || event.closed_at > asOf) && { closed_at: "" }),
    ...((!isSolved || event.resolved_at > asOf) && { resolved_at: "", resolved_by: "", closed_code: "" }),
  };
}

/**
 * Each incident's last event. All but one incident end closed, so for open work and the waiting
 * states give `asOf`, a stored time: the result is then the incidents as they stood at that moment.
 */
export function realIncidents(asOf = undefined) {
  const known = realEvents().filter((event) => !asOf || event.sys_updated_at <= asOf);
  const latest = [...new Map(known.map((event) => [event.number, event])).values()];
  return asOf ? latest.map((event) => withoutLaterOutcome(event, asOf)) : latest;
}

/** Returns a function from a name to its record's sys_id, which stores the record on first sight. */
function recordsIn(sim, table, fieldsOf = (name) => ({ name })) {
  const ids = new Map([["", ""]]);
  return (name) => {
    if (!ids.has(name)) ids.set(name, sim.insert(table, fieldsOf(name)).sys_id);
    return ids.get(name);
  };
}

/** A stock instance counts from opened to resolved, or to closed where an incident was never resolved. */
function resolveTime({ opened_at, resolved_at, closed_at }) {
  const end = resolved_at || closed_at;
  if (!end) return {};
  const elapsed = msOf(end) - msOf(opened_at);
  return { calendar_stc: String(elapsed / 1000), calendar_duration: stored(elapsed) };
}

export function rowMaker(sim) {
  const user = recordsIn(sim, "sys_user", (name) => ({
    name,
    user_name: name.toLowerCase().replace(/ +/g, "."),
  }));
  const group = recordsIn(sim, "sys_user_group");
  const location = recordsIn(sim, "cmn_location");
  const item = recordsIn(sim, "cmdb_ci");
  const problem = recordsIn(sim, "problem", (short_description) => ({ short_description }));
  const change = recordsIn(sim, "change_request", (number) => ({ number }));
  return (event) => {
    const state = STATE_VALUES[event.incident_state] ?? event.incident_state;
    return {
      number: event.number,
      state,
      active: event.active,
      // "2 - Medium" is stored as 2.
      impact: event.impact[0],
      urgency: event.urgency[0],
      priority: event.priority[0],
      category: event.category,
      subcategory: event.subcategory,
      u_symptom: event.u_symptom,
      close_code: event.closed_code,
      contact_type: event.contact_type.toLowerCase(),
      notify: NOTIFY_VALUES[event.notify],
      made_sla: event.made_sla,
      knowledge: event.knowledge,
      reassignment_count: event.reassignment_count,
      reopen_count: event.reopen_count,
      sys_mod_count: event.sys_mod_count,
      caller_id: user(event.caller_id),
      opened_by: user(event.opened_by),
      assigned_to: user(event.assigned_to),
      resolved_by: user(event.resolved_by),
      assignment_group: group(event.assignment_group),
      location: location(event.location),
      cmdb_ci: item(event.cmdb_ci),
      problem_id: problem(event.problem_id),
      rfc: change(event.rfc),
      caused_by: change(event.caused_by),
      opened_at: event.opened_at,
      resolved_at: event.resolved_at,
      closed_at: event.closed_at,
      sys_created_on: event.sys_created_at,
      sys_created_by: event.sys_created_by,
      sys_updated_on: event.sys_updated_at,
      sys_updated_by: event.sys_updated_by,
      ...resolveTime(event),
    };
  };
}

function useChoicesOfTheLog(sim) {
  const states = Object.entries(STATE_VALUES).map(([label, value]) => ({ value, label }));
  const seenIn = (column) =>
    [...new Set(realEvents().map((event) => event[column]))]
      .filter(Boolean)
      .map((value) => ({ value, label: value }));
  sim.replaceChoices("state", states);
  sim.replaceChoices("incident_state", states);
  sim.replaceChoices("category", seenIn("category"));
  sim.replaceChoices("subcategory", seenIn("subcategory"));
  sim.replaceChoices("close_code", seenIn("closed_code"));
}

/** The log names no members, so whoever holds an incident of a group is taken to be one. */
function addMembers(sim, rows) {
  const held = rows.filter((row) => row.assignment_group && row.assigned_to);
  for (const pair of new Set(held.map((row) => `${row.assignment_group} ${row.assigned_to}`))) {
    const [group, user] = pair.split(" ");
    sim.insert("sys_user_grmember", { group, user });
  }
}

/**
 * Puts these incidents of the log in place of the simulator's own. They have no text, journal, audit
 * or SLAs, so the stock data policy refuses a write to a solved one unless it brings `close_notes`.
 */
function loadRealLog(sim, incidents) {
  useChoicesOfTheLog(sim);
  sim.addColumn({ name: "u_symptom", label: "Symptom", type: "string" });
  const rows = incidents.map(rowMaker(sim));
  addMembers(sim, rows);
  sim.replaceIncidents(rows);
}

/** `openDesk` on the real incidents, at the end of the log or `asOf` a stored time. `incidents` are their events. */
export async function openRealDesk({ asOf, ...options } = {}) {
  const now = new Date(msOf(asOf ?? AFTER_THE_LOG)).toISOString();
  const desk = await openDesk({ incidentCount: 0, now, ...options });
  const incidents = realIncidents(asOf);
  loadRealLog(desk.sim, incidents);
  return { ...desk, incidents };
}
