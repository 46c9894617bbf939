// The main job on a real company's incidents, judged against the log itself. real-log.ts credits the data.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { DateTime } from "luxon";
import { numbersOf, stored } from "../support/desk.ts";
import { needsRealLog, openRealDesk, realEvents, realIncidents, STATE_VALUES } from "../support/real-log.ts";
import { openApprovingDesk } from "../writes/arrange.ts";
import { ms } from "./scenario.ts";

async function listToTheEnd(desk, given) {
  const records = [];
  const totals = new Set();
  for (let offset = 0; offset !== null; ) {
    const { data } = await desk.ok("list_incidents", { ...given, limit: 100, offset });
    records.push(...data.records);
    totals.add(data.total);
    offset = data.next_offset;
  }
  assert.deepEqual([...totals], [records.length]);
  return records;
}

async function assertLists(desk, given, matches) {
  const expected = desk.incidents.filter(matches);
  assert.ok(expected.length > 0, `nothing in the log matches ${JSON.stringify(given)}`);
  const records = await listToTheEnd(desk, { ...given, fields: ["number"] });
  assert.deepEqual(numbersOf(records), numbersOf(expected), JSON.stringify(given));
}

const SAME_IN_THE_LOG = [
  "number",
  "active",
  "category",
  "opened_at",
  "resolved_at",
  "closed_at",
  "reopen_count",
  "reassignment_count",
  "sys_mod_count",
];
const USERS = ["caller_id", "assigned_to"];
const RANKS = ["impact", "urgency", "priority"];
const RENAMED = {
  close_code: "closed_code",
  sys_created_on: "sys_created_at",
  sys_updated_on: "sys_updated_at",
};
const COMPARED = [
  ...SAME_IN_THE_LOG,
  ...USERS,
  ...RANKS,
  ...Object.keys(RENAMED),
  "state",
  "assignment_group",
];

function assertAsLogged(desk, record, event) {
  const same = (field, actual, logged) => assert.equal(actual, logged, `${event.number} ${field}`);
  const named = (table, id) => id && desk.nameOf(table, id);
  for (const field of SAME_IN_THE_LOG) same(field, record[field], event[field]);
  for (const [field, column] of Object.entries(RENAMED)) same(field, record[field], event[column]);
  for (const field of RANKS) same(field, record[field], event[field].split(" - ")[0]);
  for (const field of USERS) same(field, named("sys_user", record[field]), event[field]);
  same("group", named("sys_user_group", record.assignment_group), event.assignment_group);
  same("state", record.state, STATE_VALUES[event.incident_state] ?? event.incident_state);
}

async function assertGets(desk, event) {
  const { data, text } = await desk.ok("get_incident", { identifier: event.number });
  assertAsLogged(desk, data, event);
  for (const column of ["incident_state", "priority", "caller_id", "assignment_group", "assigned_to"])
    assert.ok(text.includes(event[column]), `no ${event[column]} in ${text}`);
  return data;
}

describe("the real log at its end", needsRealLog, () => {
  let desk;
  before(async () => {
    desk = await openRealDesk();
  });

  test("is loaded whole, with its gaps and its times to resolve", () => {
    const rows = desk.sim.rows("incident");
    const without = (field) => rows.filter((row) => row[field] === "").length;
    assert.deepEqual([realEvents().length, realIncidents().length, rows.length], [119_998, 20_769, 20_769]);
    assert.deepEqual([without("resolved_at"), without("assignment_group")], [1418, 2157]);
    const hours = rows.filter((row) => row.resolved_at).map((row) => row.calendar_stc / 3600);
    assert.equal((hours.reduce((sum, each) => sum + each) / hours.length).toFixed(1), "187.7");
    // The file's first incident: opened 29/2/2016 01:16, resolved 11:29, closed 5/3/2016 12:00.
    const { opened_at, closed_at, calendar_stc } = rows[0];
    assert.deepEqual(
      [opened_at, closed_at, calendar_stc],
      ["2016-02-29 01:16:00", "2016-03-05 12:00:00", "36780"],
    );
    for (const row of rows.filter(({ resolved_at }) => !resolved_at))
      assert.equal(row.calendar_stc * 1000, ms(row.closed_at) - ms(row.opened_at));
  });

  test("is listed to the end, each incident once and as logged", async () => {
    const records = await listToTheEnd(desk, { fields: COMPARED });
    assert.deepEqual(numbersOf(records), numbersOf(desk.incidents));
    const logged = new Map(desk.incidents.map((event) => [event.number, event]));
    for (const record of records) assertAsLogged(desk, record, logged.get(record.number));
  });

  test("is filtered as a plain computation over the file filters it", async () => {
    const day = (time) => DateTime.fromMillis(ms(time), { zone: desk.sim.profile.timeZone }).toISODate();
    // The clocks went forward on the 13th.
    await assertLists(
      desk,
      { group: "Group 70", since: "2016-03-11", until: "2016-03-14" },
      (event) =>
        event.assignment_group === "Group 70" &&
        day(event.opened_at) >= "2016-03-11" &&
        day(event.opened_at) <= "2016-03-14",
    );
    // "Caller 290" also begins the names of other callers.
    await assertLists(desk, { caller: "Caller 290" }, (event) => event.caller_id === "Caller 290");
    await assertLists(
      desk,
      { priority: ["P1", "P2"], query: "reassignment_count>1" },
      (event) => /^[12]/.test(event.priority) && event.reassignment_count > 1,
    );
    await assertLists(desk, { assigned_to: "nobody" }, (event) => event.assigned_to === "");
    await assertLists(desk, { state: ["open"] }, (event) => event.active === "true");
  });

  test("loses no incident between pages where hundreds share the sort key", () =>
    assertLists(
      desk,
      { query: "closed_at=2016-03-24 18:40:00", sort: "closed_at" },
      (event) => event.closed_at === "2016-03-24 18:40:00",
    ));

  test("gives an incident as logged, whatever it lacks", async () => {
    const lacking = [
      "caller_id",
      "assignment_group",
      "category",
      "resolved_at",
      "closed_code",
      "sys_created_at",
    ];
    for (const column of lacking)
      await assertGets(
        desk,
        desk.incidents.find((event) => event[column] === ""),
      );
    await assertGets(
      desk,
      desk.incidents.find((event) => event.reopen_count === "8"),
    );
  });
});

describe("the real log on a working day", needsRealLog, () => {
  let desk;
  const inState = (state) => desk.incidents.find((event) => event.incident_state === state);
  const rowOf = ({ number }) => desk.sim.rows("incident").find((row) => row.number === number);
  before(async () => {
    const unlabelled = realEvents().find((event) => event.incident_state === "-100");
    desk = await openRealDesk({ asOf: unlabelled.sys_updated_at });
  });

  test("open work includes the company's own states, and one without a label", async () => {
    await assertLists(
      desk,
      { state: ["open"] },
      (event) => event.active === "true" && event.incident_state !== "Resolved",
    );
    for (const state of ["Awaiting Vendor", "Awaiting Problem"])
      await assertLists(desk, { state: [state] }, (event) => event.incident_state === state);
    for (const state of ["Awaiting Vendor", "Awaiting User Info", "-100"])
      await assertGets(desk, inState(state));
  });

  test("a new incident takes the next number, and the company's names", async () => {
    const { data } = await desk.ok("create_incident", {
      short_description: "Cannot print",
      fields: { caller_id: "Caller 290", assignment_group: "Group 70", category: "Category 26" },
    });
    const row = desk.row(data.sys_id);
    assert.equal(Number(row.number.slice(3)), Number(numbersOf(desk.incidents).at(-1).slice(3)) + 1);
    assert.deepEqual(
      [
        row.short_description,
        row.category,
        desk.nameOf("sys_user", row.caller_id),
        desk.nameOf("sys_user_group", row.assignment_group),
      ],
      ["Cannot print", "Category 26", "Caller 290", "Group 70"],
    );
    assert.equal(desk.sim.rows("incident").length, desk.incidents.length + 1);
    assert.equal((await desk.ok("get_incident", { identifier: data.number })).data.sys_id, row.sys_id);
  });

  test("an update from the logged version changes what was asked and nothing else", async () => {
    const event = inState("Awaiting User Info");
    const earlier = rowOf(event);
    // A new caller needs a person's approval.
    const approving = await openApprovingDesk({ sim: desk.sim, clock: desk.clock });
    const given = { identifier: event.number, expected_version: event.sys_mod_count };
    await approving.ok("update_incident", {
      ...given,
      fields: { state: "Awaiting Vendor", caller_id: "Caller 29" },
    });
    await desk.fails("conflict", "update_incident", { ...given, fields: { state: "Active" } });
    assert.deepEqual(rowOf(event), {
      ...earlier,
      state: STATE_VALUES["Awaiting Vendor"],
      incident_state: STATE_VALUES["Awaiting Vendor"],
      caller_id: desk.sim.rows("sys_user").find(({ name }) => name === "Caller 29").sys_id,
      sys_mod_count: String(Number(event.sys_mod_count) + 1),
      sys_updated_on: stored(desk.clock.now()),
      sys_updated_by: desk.sim.account.username,
    });
  });

  test("a comment is stored once and read back, and leaves a state without a label alone", async () => {
    const event = inState("-100");
    const given = { identifier: event.number, field: "comments", text: "We are looking into it." };
    await desk.ok("add_incident_comment", given);
    assert.equal((await desk.ok("add_incident_comment", given)).data._replayed, true);
    const row = rowOf(event);
    const journal = desk.sim.journal(row.sys_id);
    assert.deepEqual(
      journal.map(({ field, text }) => [field, text]),
      [[given.field, given.text]],
    );
    assert.deepEqual((await desk.ok("get_incident", { identifier: event.number })).data._journal, journal);
    assert.deepEqual([row.state, Number(row.sys_mod_count)], ["-100", Number(event.sys_mod_count) + 1]);
  });
});
