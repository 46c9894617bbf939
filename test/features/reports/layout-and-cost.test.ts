import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk, stored } from "../../support/desk.ts";

const DAY = 86_400_000;

async function yearOf5000() {
  const desk = await openDesk({ incidentCount: 0 });
  for (let index = 0; index < 5000; index++) {
    const opened = desk.clock.now() - (index * 364 * DAY) / 5000 - 3 * DAY;
    const times = { opened_at: stored(opened), resolved_at: stored(opened + DAY), calendar_stc: "86400" };
    const { sys_id: task } = desk.sim.insert("incident", { ...times, state: "7", active: "false" });
    for (const _ of [1, 2]) desk.sim.insert("task_sla", { task, stage: "completed", has_breached: "false" });
  }
  return desk;
}

test("a year's weekly trend with two metrics takes at most 12 requests on a desk of 5,000 a year", async () => {
  const desk = await yearOf5000();
  for (const metrics of [
    ["mttr", "sla_met"],
    ["backlog", "resolved"],
    ["median_ttr", "reopen_rate"],
    ["backlog", "resolution_sla_met"],
  ]) {
    const given = { bucket: "week", since: "1y", metrics };
    await desk.ok("count_incidents", given);
    desk.sim.requests.length = 0;
    const { data } = await desk.ok("count_incidents", given);
    assert.ok(data.total > 4900 && desk.sim.requests.length <= 12, `${metrics}: ${desk.sim.requests.length}`);
  }
});

test("a report that would outlast the host says so after its first page, and how to narrow it", async () => {
  const { sim, clock } = await openDesk({ incidentCount: 20_000 });
  let pages = 0;
  const fetch = (url, init) => {
    if (url.includes("sysparm_limit=2500") && ++pages) clock.advance(10_000);
    return sim.fetch(url, init);
  };
  const given = { group_by: ["hour"] };
  await (await openDesk({ sim, clock, fetch })).fails(
    "timeout",
    "count_incidents",
    given,
    /about 8\d s.*Shorten the period/,
  );
  assert.equal(pages, 1);
  const patient = await openDesk({ sim, clock, fetch, settings: { REPORT_TIMEOUT: 100 } });
  assert.equal((await patient.ok("count_incidents", given)).data.total, 20_000);
});

test("the period before is like for like", async () => {
  const before = async (now, given) => {
    const { from, to } = (
      await (await openDesk({ now, incidentCount: 0 })).ok("count_incidents", { ...given, compare: true })
    ).data.previous.window;
    return [from, to].map((time) => time.slice(0, 16));
  };
  const now = "2026-06-17T17:30:00Z";
  assert.deepEqual(await before(now, { period: "this_month" }), ["2026-05-01T00:00", "2026-05-17T10:30"]);
  assert.deepEqual(await before(now, { since: "2026-06-01" }), ["2026-05-01T00:00", "2026-05-17T10:30"]);
  assert.deepEqual(await before(now, { period: "last_month" }), ["2026-04-01T00:00", "2026-05-01T00:00"]);
  assert.deepEqual(await before(now, { period: "this_week" }), ["2026-06-08T00:00", "2026-06-10T10:30"]);
  assert.deepEqual(await before(now, { since: "7d" }), ["2026-06-03T10:30", "2026-06-10T10:30"]);
  assert.deepEqual(await before("2026-03-31T17:00:00Z", { period: "this_month" }), [
    "2026-02-01T00:00",
    "2026-03-01T00:00",
  ]);
  assert.deepEqual(await before("2026-03-17T17:00:00Z", { period: "last_week" }), [
    "2026-03-02T00:00",
    "2026-03-09T00:00",
  ]);
  await (await openDesk()).fails("invalid_input", "count_incidents", { compare: true }, /needs a period/);
  await (await openDesk()).fails("invalid_input", "count_incidents", { top: 3 }, /needs `group_by`/);
});

test("two fields make a pivot table in the choices' own order, and namesakes get their user names", async () => {
  const desk = await openDesk();
  const { text } = await desk.ok("count_incidents", { group_by: ["state", "priority"] });
  assert.match(
    text,
    /state by priority \| 1 - Critical \| 2 - High \| 3 - Moderate .*total\n.*\nNew .*\nIn Progress .*\nOn Hold /,
  );
  assert.match(text, /\ntotal( \| \d+)+ \| 300\n/);
  const marias = desk.sim.rows("sys_user").filter(({ name }) => name === "Maria Silva");
  for (const { sys_id } of marias) desk.sim.insert("incident", { caller_id: sys_id, correlation_id: "m" });
  const byCaller = await desk.ok("count_incidents", { query: "correlation_id=m", group_by: ["caller"] });
  for (const { user_name } of marias)
    assert.ok(byCaller.text.includes(`Maria Silva (${user_name})`), byCaller.text);
});

test("response and resolution SLAs are apart and add up, and those with no target are counted and named", async () => {
  const metrics = ["sla_met", "response_sla_met", "resolution_sla_met"];
  const { data } = await (await openDesk()).ok("count_incidents", { metrics });
  const [blended, response, resolution] = metrics.map((name) => data.metrics[name]);
  assert.equal(response.denominator + resolution.denominator, blended.denominator);
  assert.notEqual(response.value, resolution.value);
  const untargeted = (
    await (await openDesk({ behaviours: { slaTargets: "empty" } })).ok("count_incidents", { metrics })
  ).data;
  assert.deepEqual([untargeted.metrics.response_sla_met.value, untargeted.metrics.sla_met], [null, blended]);
  assertWarns(
    untargeted,
    new RegExp(`^${blended.denominator} SLAs have neither response nor resolution as target.*"Priority 1 re`),
  );
});
