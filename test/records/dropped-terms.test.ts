import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, openDesk } from "../support/desk.ts";

const healthy = await openDesk();
const DROPPING = { ignoredQueryFields: ["priority", "opened_at", "short_description", "category"] };

for (const [behaviours, given] of [
  [DROPPING, { priority: ["1"] }],
  [DROPPING, { query: "priority<=2^ORstate=3" }],
  [DROPPING, { query: "priority=1^NQcategory=network^active=true" }],
  [DROPPING, { query: "short_descriptionLIKEvpn" }],
  [DROPPING, { since: "1d", state: ["open"] }],
  // Nearly every row meets this, so no page of rows would show that it was dropped.
  [DROPPING, { query: "priority!=1" }],
  [{ relatedListQueries: "dropped" }, { sla: "breached" }],
  [{ relatedListQueries: "markers-dropped" }, { sla: "running" }],
  [{ relatedListQueries: "no-rows" }, { sla: "running" }],
  [{ relatedListQueries: "dropped" }, { sla_within: "4h", state: ["open"] }],
]) {
  test(`${JSON.stringify(given)} has a healthy instance's answer where it is dropped`, async () => {
    const desk = await openDesk({ behaviours });
    const page = { ...given, sort: "-number", limit: 5, offset: 1 };
    const [right, got] = await Promise.all([healthy, desk].map((each) => each.ok("list_incidents", page)));
    assert.ok(right.data.total > 0);
    for (const key of ["records", "total", "next_offset"])
      assert.deepEqual(got.data[key], right.data[key], key);
    assertUnderstood(got.data, /so it was applied here/);

    const count = { ...given, group_by: ["category"], metrics: ["sla_met", "mttr"] };
    const [exact, counted] = await Promise.all(
      [healthy, desk].map((each) => each.ok("count_incidents", count)),
    );
    for (const key of ["total", "groups", "metrics"])
      assert.deepEqual(counted.data[key], exact.data[key], key);
  });
}

test("where a dropped term cannot be tested here, a count and a list are refused", async () => {
  const desk = await openDesk({ behaviours: DROPPING });
  const query = "opened_at>javascript:gs.daysAgoStart(2)";
  assert.doesNotMatch(
    await desk.fails("forbidden", "count_incidents", { query }, /ignored the filter on `opened_at`/),
    /\d+ incidents/,
  );
  await desk.fails("forbidden", "list_incidents", { query }, /`opened_at`.*Use other filters/);
});

test("a dropped term on too many rows is refused after one page", async () => {
  const desk = await openDesk({ incidentCount: 21_000, behaviours: DROPPING });
  await desk.fails("forbidden", "count_incidents", { priority: ["1"] }, /more than 20000 rows/);
  assert.ok(desk.sim.requests.length < 15, String(desk.sim.requests.length));
});

test("SLA figures need no walk into the incident table, and never ask for one as a field", async () => {
  const given = { query: "category=network", group_by: ["subcategory"], metrics: ["sla_met"] };
  const right = (await healthy.ok("count_incidents", given)).data;
  for (const behaviours of [{ refIncidentWalks: "dropped" }, { aggregates: false }]) {
    const desk = await openDesk({ behaviours });
    const { data } = await desk.ok("count_incidents", given);
    assert.deepEqual([data.metrics, data.groups], [right.metrics, right.groups]);
    assert.ok(!desk.sim.requests.some(({ params }) => params.sysparm_fields?.includes("ref_incident")));
  }
});

test("a period is counted rightly where the instance reads times in the user's zone", async () => {
  const desk = await openDesk({ behaviours: { timeLiterals: "user-zone" } });
  const [right, got] = await Promise.all(
    [healthy, desk].map((each) => each.ok("count_incidents", { since: "3h" })),
  );
  assert.ok(right.data.total > 0);
  assert.equal(got.data.total, right.data.total);
});

test("a dropped sort is done here, though the rows cannot show that it was dropped", async () => {
  const desk = await openDesk({ behaviours: { rangeQueries: "dropped" } });
  for (const given of [{ priority: ["1"], sort: "-number", limit: 100 }, { offset: 40 }]) {
    const [right, got] = await Promise.all([healthy, desk].map((each) => each.ok("list_incidents", given)));
    assert.deepEqual([got.data.records, got.data.warnings], [right.data.records, []]);
  }
});

test("text with a caret is found where two carets part terms", async () => {
  const { sim, clock } = await openDesk({ incidentCount: 0 });
  const { number } = sim.insert("incident", { short_description: "Prints ^M at each line" });
  const fetch = (url, init) => sim.fetch(String(url).replaceAll(/%5E%5E|\^\^/g, "%5E"), init);
  const desk = await openDesk({ sim, clock, fetch });
  const { data } = await desk.ok("list_incidents", { query: "short_description=Prints ^^M at each line" });
  assert.deepEqual(
    data.records.map((record) => record.number),
    [number],
  );
});

test("a dropped term is noticed where no total is given and most rows are hidden", async () => {
  const behaviours = { countHeader: false, rangeDeniedFields: ["sys_id"] };
  const { sim, clock, marks } = await openDesk({ behaviours });
  const { network, serviceDesk } = marks.groups;
  const account = sim.addAccount({ userName: "two.groups", readableGroups: [network, serviceDesk] });
  for (let start = 0; start < 6; start++) {
    const desk = await openDesk({ sim, clock, account });
    const ids = desk.readable().map(({ sys_id }) => sys_id);
    const { records } = (await desk.ok("list_incidents")).data;
    assert.deepEqual(
      records.map(({ sys_id }) => sys_id),
      ids.sort().slice(0, 20),
    );
  }
});
