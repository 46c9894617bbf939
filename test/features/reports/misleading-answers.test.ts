import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, hasWarning, openDesk, stored, testClock } from "../../support/desk.ts";

test("a trend of what is open now says so, and `backlog` gives what was open then", async () => {
  const desk = await openDesk();
  const trend = { bucket: "week", since: "8w" };
  const { text } = await desk.ok("count_incidents", { ...trend, state: ["open"] });
  assert.match(text, /in that state now, by the week in which they were opened.*`backlog`/);
  const openAt = (time) =>
    desk.sim
      .rows("incident")
      .filter((row) => row.opened_at < time && !((row.resolved_at || row.closed_at || "9") < time)).length;
  for (const aggregates of [true, false]) {
    desk.sim.behaviours.aggregates = aggregates;
    const { data } = await desk.ok("count_incidents", { ...trend, metrics: ["backlog"] });
    const ends = [...data.buckets.slice(1).map((day) => `${day} 07:00:00`), stored(desk.clock.now() + 1000)];
    assert.deepEqual(
      data.groups.map(({ metrics }) => metrics.backlog.value),
      ends.map(openAt),
    );
    assert.ok(!data.warnings.some((warning) => /in that state now/.test(warning)));
  }
});

test("sla_met is the same whether resolution SLAs pause or complete, and whatever a finished one is called", async () => {
  const figures = await Promise.all(
    [{ resolutionSlaOnResolve: "completes" }, {}, { slaStages: "compatibility" }].map(async (behaviours) => {
      const desk = await openDesk({ behaviours });
      return (await desk.ok("count_incidents", { metrics: ["sla_met"] })).data.metrics.sla_met;
    }),
  );
  assert.ok(figures[0].value > 0.5 && figures[0].value < 1);
  assert.deepEqual(figures.slice(1), [figures[0], figures[0]]);
});

test("a great many breached SLAs do not hide the few that are about to breach", async () => {
  const desk = await openDesk();
  const totals = async () => {
    const { sections } = (await desk.ok("get_queue_summary", { group: desk.marks.groups.network })).data;
    return sections
      .filter(({ name }) => name.startsWith("sla_"))
      .map(({ total, at_least }) => [total, at_least]);
  };
  const [[breached], breaching] = await totals();
  assert.ok(breaching[0] > 0);
  for (let count = 0; count < 550; count++) {
    const { sys_id: task } = desk.sim.insert("incident", {
      assignment_group: desk.marks.groups.network,
      state: "2",
      active: "true",
    });
    const sla = {
      task,
      active: "true",
      stage: "in_progress",
      has_breached: "true",
      planned_end_time: "2026-06-01 00:00:00",
    };
    for (const _ of ["response", "resolution"]) desk.sim.insert("task_sla", sla);
  }
  assert.deepEqual(await totals(), [[breached + 550, undefined], breaching]);
});

for (const sort of [undefined, "sla"])
  test(`an offset is refused with a cursor when rows have left the pages before it, by ${sort ?? "default"}`, async () => {
    const desk = await openDesk();
    const unassigned = { assigned_to: "nobody", state: ["open"], limit: 3, sort };
    const { records, next_offset: offset } = (await desk.ok("list_incidents", unassigned)).data;
    const second = (await desk.ok("list_incidents", { ...unassigned, offset })).data;
    assert.deepEqual(second.warnings, []);
    await desk.ok("update_incident", { identifier: records[0].number, fields: { assigned_to: "me" } });
    const refusal = await desk.fails(
      "conflict",
      "list_incidents",
      { ...unassigned, offset },
      /skips or repeats/,
    );
    const [, cursor] = /cursor (\S+)/.exec(refusal);
    const { data } = await desk.ok("list_incidents", { ...unassigned, cursor });
    assert.deepEqual(
      data.records.map(({ number }) => number),
      second.records.map(({ number }) => number),
    );
  });

test("two times of day make the latest such stretch that has begun", async () => {
  const desk = await openDesk({ now: "2026-06-17T10:55:00Z" });
  const windowOf = async (since, until) => {
    const { from, to } = (await desk.ok("list_incidents", { since, until })).data.window;
    return [from, to].map((time) => time.slice(8, 16));
  };
  assert.deepEqual(await windowOf("22:00", "23:00"), ["16T22:00", "16T23:00"]);
  assert.deepEqual(await windowOf("22:00", "06:00"), ["16T22:00", "17T06:00"]);
  assert.deepEqual(await windowOf("01:00", "02:00"), ["17T01:00", "17T02:00"]);
});

for (const [tool, given] of [
  ["list_incidents", { sla_within: "2h" }],
  ["list_incidents", { since: "5m" }],
  ["count_incidents", { bucket: "day" }],
  ["get_queue_summary", {}],
]) {
  test(`a first ${tool} ${JSON.stringify(given)} goes by the instance's clock`, async () => {
    const settings = { TIME_ZONE: "UTC" };
    const right = await openDesk({ settings });
    const skewed = await openDesk({ settings, sim: right.sim, clock: testClock("2026-06-18T03:40:00Z") });
    assert.deepEqual((await skewed.ok(tool, given)).data, (await right.ok(tool, given)).data);
  });
}

test("a sort on a dead or empty column is said to mean nothing, and is never suggested", async () => {
  const desk = await openDesk();
  assertWarns(
    (await desk.ok("list_incidents", { sort: "sla_due" })).data,
    /not maintained.*order means nothing/,
  );
  assertWarns((await desk.ok("list_incidents", { sort: "-due_date" })).data, /empty in every row/);
  assert.ok(!hasWarning((await desk.ok("list_incidents", { sort: "-opened_at" })).data, /./));
  assert.doesNotMatch(
    await desk.fails("invalid_input", "list_incidents", { query: "sla=1" }),
    /sla_due|made_sla/,
  );
});

test("GROUPBY groups a count, and is said only to sort a list", async () => {
  const desk = await openDesk();
  const query = "GROUPBYpriority";
  const groupsOf = async (given) => (await desk.ok("count_incidents", given)).data.groups;
  assert.deepEqual(await groupsOf({ query }), await groupsOf({ group_by: ["priority"] }));
  assertWarns((await desk.ok("list_incidents", { query })).data, /only sorts a list/);
  assertWarns((await desk.ok("count_incidents", { date_field: "updated" })).data, /has no effect/);
});

test("a share is rounded once", async () => {
  const desk = await openDesk();
  for (let index = 0; index < 34; index++)
    desk.sim.insert("incident", { correlation_id: "share", reopen_count: index < 28 ? "1" : "0" });
  assert.match(
    (await desk.ok("count_incidents", { query: "correlation_id=share", metrics: ["reopen_rate"] })).text,
    /82\.4% \(28 of 34\)/,
  );
});
