import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../../support/desk.ts";
import { idOf, MINUTE, SETTLED } from "../../writes/arrange.ts";

const FIRING = { key: "disk db1", status: "firing", short_description: "Disk is 91% full", priority: "P3" };

async function open({ settings, ...options } = {}) {
  const desk = await openDesk({ incidentCount: 60, ...options, settings: { ALERTS: true, ...settings } });
  const report = async (more) => (await desk.ok("report_alert", { ...FIRING, ...more })).data;
  const incidents = () => desk.sim.rows("incident").filter((row) => row.correlation_id);
  return {
    ...desk,
    report,
    incidents,
    fire: async (more) => (await report(more)).action,
    clear: async () => (await report({ status: "resolved" })).action,
    notes: () => desk.sim.journal(incidents()[0].sys_id).length,
  };
}

test("without the setting, the tool is neither listed nor served", async () => {
  const desk = await open({ settings: { ALERTS: undefined } });
  assert.ok(!desk.tools.some(({ name }) => name === "report_alert"));
  await desk.fails("policy", "report_alert", FIRING, /SERVICENOW_ALERTS/);
});

test("an alert opens, repeats, clears, comes back soon, and comes back much later", async () => {
  const desk = await open();
  const { fire, clear, clock, incidents } = desk;
  assert.deepEqual([await clear(), await fire({ dry_run: true }), desk.writes()], ["none", "opened", []]);
  const opened = await desk.report();
  assert.deepEqual([opened.action, opened.warnings, incidents()[0].priority], ["opened", [], "3"]);
  assert.deepEqual(
    [await fire(), await clear(), incidents()[0].state, await clear()],
    ["none", "resolved", "6", "none"],
  );
  clock.advance(30 * MINUTE);
  assert.deepEqual([await fire(), incidents()[0].state, await clear()], ["reopened", "1", "resolved"]);
  clock.advance(61 * MINUTE);
  assert.equal(await fire(), "opened");
  assert.ok(incidents()[1].description.includes(opened.number));
  desk.sim.update("incident", incidents()[1].sys_id, { state: "8" });
  assert.deepEqual([await fire(), incidents().length], ["opened", 3]);
});

test("a change is noted at a bounded rate, and only a worse priority raises the incident's", async () => {
  const { fire, clock, sim, incidents, notes } = await open();
  await fire();
  const actions = [];
  for (let minute = 1; minute <= 20; minute++) {
    clock.advance(MINUTE);
    actions.push(await fire({ description: `${minute} GB left` }));
  }
  assert.deepEqual([actions.filter((action) => action === "noted").length, notes()], [2, 2]);
  assert.deepEqual([await fire({ priority: "P2" }), incidents()[0].priority], ["noted", "2"]);
  for (const [impact, priority] of [
    ["3", "P2"],
    ["1", "P4"],
  ]) {
    const byPerson = sim.update("incident", incidents()[0].sys_id, { impact, urgency: impact }).priority;
    clock.advance(11 * MINUTE);
    await fire({ priority, description: impact });
    assert.equal(incidents()[0].priority, byPerson);
  }
});

test("a clear leaves an incident that someone has taken up, or for which no close code is known", async () => {
  const taken = await open();
  await taken.fire();
  taken.sim.update("incident", taken.incidents()[0].sys_id, { assigned_to: taken.marks.users.colleague });
  assert.deepEqual(
    [await taken.clear(), await taken.clear(), await taken.fire(), taken.notes()],
    ["noted", "none", "noted", 2],
  );
  assert.equal(taken.incidents()[0].state, "2");
  for (const ALERT_CLOSE_CODE of [undefined, "Não reproduzido"]) {
    const desk = await open({ profile: "custom-pt-br", settings: { ALERT_CLOSE_CODE } });
    await desk.fire();
    const { action, reason = "" } = await desk.report({ status: "resolved" });
    assert.deepEqual(
      [action, reason.includes("ALERT_CLOSE_CODE")],
      ALERT_CLOSE_CODE ? ["resolved", false] : ["noted", true],
    );
  }
});

test("an alert that flaps keeps one open incident, with few notes", async () => {
  const { fire, clear, clock, incidents, notes } = await open();
  for (let flap = 0; flap < 30; flap++) {
    await fire();
    await clear();
    clock.advance(MINUTE);
  }
  assert.deepEqual(
    incidents().map(({ state, reopen_count }) => [state, reopen_count]),
    [["1", "3"]],
  );
  assert.ok(notes() <= 8, `${notes()} notes`);
});

test("senders on different accounts and computers that race open one incident", async () => {
  const first = await open();
  const { sim, clock } = first;
  const others = await Promise.all(
    ["a", "b"].map((userName) => open({ sim, clock, account: sim.addAccount({ userName }) })),
  );
  sim.addFault({ kind: "delay", ms: 30, match: { method: "POST" }, times: 3 });
  const actions = await Promise.all([first, first, ...others].map(({ fire }) => fire()));
  assert.deepEqual([actions.toSorted(), first.incidents().length], [["none", "none", "none", "opened"], 1]);
});

test("any key works, and keys that differ at all are different alerts", async () => {
  const { fire, incidents } = await open();
  const keys = [
    "a",
    "A",
    "a^NQb",
    "javascript:1",
    "NULL",
    "磁盘 🔥\n2",
    `${"x".repeat(5000)}1`,
    `${"x".repeat(5000)}2`,
  ];
  for (const expected of ["opened", "none"])
    for (const key of keys) assert.equal(await fire({ key }), expected, key);
  assert.equal(incidents().length, keys.length);
});

test("a full domain name finds its CI, and an unknown host, group or priority is put in the text", async () => {
  const desk = await open();
  await desk.fire({ ci: "vpn-gw-01.corp.example.com:9100", short_description: "x".repeat(500) });
  assert.equal(desk.incidents()[0].cmdb_ci, idOf(desk.sim, "cmdb_ci", "name", "vpn-gw-01"));
  const unknown = { key: "other", ci: "ghost-07", group: "Night owls", priority: "sev-x" };
  assertWarns(await desk.report(unknown), /ghost-07/);
  assert.match(desk.incidents()[1].description, /ghost-07.*Night owls.*sev-x/s);
});

test("a clear that commits late cannot undo the firing that follows it", async () => {
  const desk = await open();
  await desk.fire();
  desk.sim.addFault({ kind: "late-commit", afterMs: MINUTE, answer: "reset", match: { method: "PATCH" } });
  await desk.fails("outcome_unknown", "report_alert", { ...FIRING, status: "resolved" });
  await desk.fails("outcome_unknown", "report_alert", FIRING);
  desk.clock.advance(SETTLED);
  assert.deepEqual([await desk.fire(), desk.incidents().map(({ state }) => state)], ["reopened", ["1"]]);
});

test("monitoring's words for a severity count in any language, and a domain name may end in a dot", async () => {
  const { report, incidents, nameOf } = await open({ profile: "custom-pt-br" });
  for (const priority of ["critical", "SEV2"])
    await report({ key: priority, priority, ci: "vpn-gw-01.example.com.:9100" });
  assert.deepEqual(
    incidents().map((row) => [row.priority, nameOf("cmdb_ci", row.cmdb_ci)]),
    [
      ["1", "vpn-gw-01"],
      ["2", "vpn-gw-01"],
    ],
  );
});

test("a reopening asks for no field that an alert cannot give", async () => {
  const { fire, clear, report } = await open();
  await fire();
  await clear();
  const { action, warnings } = await report();
  assert.deepEqual([action, warnings], ["reopened", []]);
});

test("where the instance ignores sorts, each clear still finds the alert's latest incident", async () => {
  const { fire, clear, clock } = await open({ behaviours: { rangeQueries: "dropped" } });
  for (let round = 0; round < 9; round++) {
    assert.deepEqual([await fire(), await clear()], ["opened", "resolved"], `round ${round}`);
    clock.advance(61 * MINUTE);
  }
});
