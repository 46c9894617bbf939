import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { SCAN } from "../../../src/records/scan-rows.ts";
import { openDesk } from "../../support/desk.ts";

const EVERY_METRIC = [
  "first_time_fix",
  "backlog",
  "resolved",
  "cancelled",
  "sla_met",
  "reopen_rate",
  "reassignment_rate",
];

describe("count_incidents", () => {
  test("is exact past the scan limit; without aggregates it scans with progress, and refuses what it cannot finish", async (t) => {
    assert.equal(SCAN.maxRows, 200_000);
    SCAN.maxRows = 7500;
    t.after(() => Object.assign(SCAN, { maxRows: 200_000 }));
    const desk = await openDesk({ incidentCount: 8000 });
    const rows = desk.sim.rows("incident");
    const given = { group_by: ["priority"], metrics: ["reopen_rate"] };
    const { data } = await desk.ok("count_incidents", given);
    assert.equal(data.total, 8000);
    for (const { values, count } of data.groups)
      assert.equal(count, rows.filter((row) => row.priority === values.priority).length);
    assert.equal(
      data.metrics.reopen_rate.value,
      Number((rows.filter((row) => row.reopen_count > "0").length / 8000).toFixed(4)),
    );

    desk.sim.behaviours.aggregates = false;
    await desk.fails("forbidden", "count_incidents", given, /At most 7500 are read, and 8000 match. Shorten/);
    SCAN.maxRows = 8000;
    const progress = [];
    const scanned = await desk.ok("count_incidents", given, {
      onprogress: (update) => progress.push(update.progress),
    });
    assert.deepEqual([scanned.data.groups, progress.slice(0, 2)], [data.groups, [2500, 5000]]);
  });

  test("a scan gives the same figures as the Aggregate API", async (t) => {
    SCAN.preferredRows = 0;
    t.after(() => Object.assign(SCAN, { preferredRows: 5000 }));
    const given = {
      bucket: "month",
      since: "2026-04-15",
      group_by: ["category"],
      metrics: EVERY_METRIC,
      query: "priority<4^NQcategory=network",
    };
    const [exact, scanned, uncounted] = await Promise.all(
      [{}, { aggregates: false }, { aggregates: false, countHeader: false }].map(
        async (behaviours) => (await (await openDesk({ behaviours })).ok("count_incidents", given)).data,
      ),
    );
    for (const other of [scanned, uncounted])
      assert.deepEqual(
        [other.total, other.groups, other.metrics],
        [exact.total, exact.groups, exact.metrics],
      );
    assert.deepEqual([exact.basis, scanned.basis, exact.warnings], ["all", "readable", []]);
    assert.match(exact.groups[0].window.from, /^2026-04-15T00:00/);
  });

  test("days are the user's, across a change of clocks, and empty ones are shown", async () => {
    const desk = await openDesk({ now: "2026-03-11T20:00:00Z" });
    for (const opened_at of [
      "2026-03-08 07:59:59",
      "2026-03-08 08:00:00",
      "2026-03-09 06:59:59",
      "2026-03-10 07:00:00",
    ])
      desk.sim.insert("incident", { opened_at, correlation_id: "dst" });
    const { data } = await desk.ok("count_incidents", {
      query: "correlation_id=dst",
      bucket: "day",
      since: "2026-03-07",
      until: "2026-03-10",
    });
    assert.deepEqual(
      data.groups.map(({ bucket, count }) => [bucket, count]),
      [
        ["2026-03-07", 1],
        ["2026-03-08", 2],
        ["2026-03-09", 0],
        ["2026-03-10", 1],
      ],
    );
  });

  test("a day so far is set against as much of a day whose clocks went back", async () => {
    const desk = await openDesk({ now: "2026-11-21T09:40:07Z", incidentCount: 0 });
    const { data } = await desk.ok("count_incidents", { bucket: "day", since: "2026-11-02", compare: true });
    assert.equal(data.previous.window.to, "2026-11-01T01:40:07-07:00");
  });

  test("what cannot be counted is refused", async () => {
    const desk = await openDesk();
    await desk.fails("invalid_input", "count_incidents", { group_by: ["priorty"] }, /did you mean/);
    await desk.fails("invalid_input", "count_incidents", { group_by: ["opened_at"] }, /`bucket`/);
    await desk.fails(
      "invalid_input",
      "count_incidents",
      { bucket: "day", since: "2y" },
      /more than 100 days/,
    );
    assert.equal(
      (await desk.ok("count_incidents", { since: "2030-01-01", metrics: ["mttr"] })).data.metrics.mttr.value,
      null,
    );
  });
});
