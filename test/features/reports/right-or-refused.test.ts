import assert from "node:assert/strict";
import { test } from "node:test";
import { assertConsistent } from "../../../src/features/reports/checks.ts";
import { SCAN } from "../../../src/records/scan-rows.ts";
import { openDesk } from "../../support/desk.ts";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const OWN = { query: "correlation_id=own" };

function limitScans(t, limits) {
  const before = { ...SCAN };
  Object.assign(SCAN, limits);
  t.after(() => Object.assign(SCAN, before));
}

async function deskWith(rows) {
  const desk = await openDesk({ incidentCount: 0 });
  for (const row of rows)
    desk.sim.insert("incident", {
      correlation_id: "own",
      opened_at: "2026-06-10 10:00:00",
      sys_updated_on: "2026-06-11 10:00:00",
      ...row,
    });
  return desk;
}

test("times to resolve come from the two times, whatever calendar_stc holds", async () => {
  const resolved = { state: "6", resolved_at: "2026-06-10 12:00:00" };
  const desk = await deskWith(["", "0", "99"].map((calendar_stc) => ({ ...resolved, calendar_stc })));
  const { metrics } = (await desk.ok("count_incidents", { ...OWN, metrics: ["mttr", "median_ttr"] })).data;
  assert.deepEqual([metrics.mttr.value, metrics.median_ttr.value, metrics.mttr.denominator], [7200, 7200, 3]);
});

for (const preferredRows of [5000, 0])
  test(`the state says whether an incident is open, resolved or cancelled, ${preferredRows ? "from rows" : "on the instance"}`, async (t) => {
    limitScans(t, { preferredRows });
    const resolved_at = "2026-06-10 12:00:00";
    const desk = await deskWith([
      { state: "2", active: "true", resolved_at },
      { state: "6", active: "true", resolved_at },
      { state: "8", active: "false" },
      { state: "8", active: "false", resolved_at, closed_at: "2026-06-11 09:00:00" },
    ]);
    const period = { ...OWN, period: "this_month" };
    const { metrics, basis } = (
      await desk.ok("count_incidents", { ...period, metrics: ["backlog", "resolved", "cancelled"] })
    ).data;
    assert.deepEqual(
      [basis, ...Object.values(metrics).map(({ value }) => value)],
      [preferredRows ? "readable" : "all", 1, 1, 2],
    );
    const { data } = await desk.ok("count_incidents", {
      ...period,
      date_field: "resolved",
      metrics: ["backlog"],
    });
    assert.deepEqual([data.total, data.metrics.backlog.value], [1, 1]);
  });

test("a compared trend sets like against like, names the dates, and adds up", async () => {
  const desk = await openDesk({ now: "2026-07-15T17:30:00Z" });
  const compared = async (given) => {
    const { data, text } = await desk.ok("count_incidents", { ...given, compare: true });
    assert.equal(sum(data.groups.map(({ previous }) => previous?.count ?? 0)), data.previous.total);
    assert.deepEqual(data.warnings, []);
    return {
      text,
      starts: data.groups.map(({ bucket, previous }) => [bucket, previous?.window.from.slice(0, 16)]),
    };
  };
  const weeks = await compared({ since: "30d", bucket: "week" });
  assert.deepEqual(weeks.starts.slice(0, 2), [
    ["2026-06-15", "2026-05-11T10:30"],
    ["2026-06-22", "2026-05-18T00:00"],
  ]);
  assert.match(weeks.text, /\n2026-06-22 \| \d+, was \d+ \| 2026-05-18 to 2026-05-24\n/);
  const months = await compared({ bucket: "month" });
  assert.deepEqual(
    [months.starts[0], months.starts[5]],
    [
      ["2026-02-01", "2025-08-01T00:00"],
      ["2026-07-01", "2026-01-01T00:00"],
    ],
  );
  const june = await compared({ period: "last_month", bucket: "day" });
  assert.deepEqual(june.starts.slice(-2), [
    ["2026-06-30", "2026-05-30T00:00"],
    [undefined, "2026-05-31T00:00"],
  ]);
  const may = await compared({ since: "2026-05-01", until: "2026-05-31", bucket: "day" });
  assert.deepEqual(may.starts.at(-1), ["2026-05-31", undefined]);
});

test("what is open now is neither compared nor given a past", async () => {
  const desk = await openDesk({ incidentCount: 0 });
  for (const given of [
    { state: ["open"], since: "30d", compare: true },
    { query: "active=true", period: "last_week", compare: true },
    { state: ["In Progress"], bucket: "week", metrics: ["backlog"] },
  ])
    await desk.fails("invalid_input", "count_incidents", given, /open now.*`backlog`/);
});

test("hidden incidents are in no figure, with or without the Aggregate API, and the answer says so", async () => {
  const desk = await openDesk({ profile: "locked-down" });
  const rows = desk.sim.rows("incident");
  const readable = rows.filter(({ sys_id }) => desk.sim.canRead(sys_id));
  for (const aggregates of [false, true]) {
    desk.sim.behaviours.aggregates = aggregates;
    const { data, text } = await desk.ok("count_incidents", {
      bucket: "month",
      since: "2y",
      metrics: ["resolved", "backlog"],
    });
    assert.deepEqual(
      [data.basis, data.total, sum(data.groups.map(({ count }) => count)), data.hidden, data.warnings],
      ["readable", readable.length, readable.length, rows.length - readable.length, []],
    );
    assert.match(text, /can open; access rules hide \d+ more/);
  }
});

test("a hidden incident that is past the first hundred rows is in no group", async () => {
  const desk = await openDesk({ profile: "locked-down", behaviours: { aggregates: true } });
  const hidden = desk.sim.rows("incident").findLast(({ sys_id }) => !desk.sim.canRead(sys_id));
  const readable = desk.sim.rows("incident").filter(({ sys_id }) => desk.sim.canRead(sys_id));
  for (const { sys_id } of [...readable, hidden])
    desk.sim.update("incident", sys_id, { correlation_id: "own" });
  const { groups } = (await desk.ok("count_incidents", { ...OWN, group_by: ["priority"] })).data;
  assert.ok(readable.length > 100);
  assert.equal(sum(groups.map(({ count }) => count)), readable.length);
});

test("counts on the instance that miss their total are not given", async (t) => {
  limitScans(t, { preferredRows: 0 });
  const { sim, clock } = await openDesk();
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    if (!url.includes("sysparm_group_by")) return response;
    return Response.json({ result: (await response.json()).result.slice(1) });
  };
  const { data } = await (await openDesk({ sim, clock, fetch })).ok("count_incidents", {
    group_by: ["priority"],
  });
  assert.deepEqual([data.total, data.basis], [sim.rows("incident").length, "readable"]);
});

test("figures that contradict each other are an error", () => {
  const metrics = (median, p90, denominator) => ({
    median_ttr: { value: median, denominator },
    p90_ttr: { value: p90, denominator },
  });
  const group = { count: 2, metrics: metrics(1, 2, 2), previous: { count: 1 } };
  const sound = { total: 4, metrics: metrics(1, 2, 4), groups: [group, group], previous: { total: 2 } };
  assertConsistent(sound);
  for (const [change, message] of [
    [{ total: 5 }, /groups add up to 4, and their total is 5/],
    [{ previous: { total: 3 } }, /add up to 2, and their total is 3/],
    [{ metrics: metrics(1, 2, 5) }, /groups of median_ttr add up to 4/],
    [{ metrics: metrics(3, 2, 4) }, /median of 3 s is above/],
    [{ groups: [group, { ...group, metrics: metrics(9, 2, 2) }] }, /median of 9 s is above/],
  ])
    assert.throws(() => assertConsistent({ ...sound, ...change }), message);
});

test("an empty count has no link", async () => {
  const { text } = await (await openDesk({ incidentCount: 0 })).ok("count_incidents", OWN);
  assert.doesNotMatch(text, /https?:|Times:/);
});

test("an SLA in a stage of the instance's own is not counted as met", async () => {
  const desk = await deskWith([{ state: "7", active: "false" }]);
  const { sys_id: task } = desk.sim.rows("incident").find(({ correlation_id }) => correlation_id === "own");
  for (const [stage, has_breached] of [
    ["completed", "true"],
    ["u_waived", "false"],
  ])
    desk.sim.insert("task_sla", { task, stage, has_breached });
  const { metrics, warnings } = (await desk.ok("count_incidents", { ...OWN, metrics: ["sla_met"] })).data;
  assert.deepEqual([metrics.sla_met.value, metrics.sla_met.denominator], [0, 1]);
  assert.match(warnings.join(), /u_waived/);
});
