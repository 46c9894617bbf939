import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { numbersOf, stored } from "../support/desk.ts";
import { ms, scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { isLocked, scenario } = scenariosOn(profile);

  describe(`a desk lead on ${profile}`, () => {
    scenario("Last week by group and priority", async ({ ok, sim, readable, local, now }) => {
      const { data } = await ok("count_incidents", { period: "last_week", group_by: ["group", "priority"] });
      const inWeek = (rows) =>
        rows.filter((row) => local(row.opened_at).hasSame(now.minus({ weeks: 1 }), "week"));
      const expected = {};
      for (const row of inWeek(readable()))
        expected[[row.assignment_group, row.priority]] =
          (expected[[row.assignment_group, row.priority]] ?? 0) + 1;
      assert.deepEqual(
        Object.fromEntries(data.groups.map(({ values, count }) => [Object.values(values), count])),
        expected,
      );
      assert.equal(data.total, inWeek(readable()).length);
      assert.equal(data.total + (data.hidden ?? 0), inWeek(sim.rows("incident")).length);
    });

    scenario("What share met SLA?", async ({ ok, fails, sim, row, marks, group }) => {
      const given = { metrics: ["sla_met"], group: group("network") };
      if (isLocked) return fails("forbidden", "count_incidents", given, /made_sla is no substitute/);
      const decided = sim
        .rows("task_sla")
        .filter(
          (sla) =>
            row(sla.task).assignment_group === marks.groups.network &&
            sla.stage !== "cancelled" &&
            (sla.stage === "completed" ||
              sla.has_breached === "true" ||
              (sla.stage === "paused" && row(sla.task).state === "6")),
        );
      const { value, denominator } = (await ok("count_incidents", given)).data.metrics.sla_met;
      assert.deepEqual(
        [Math.round(value * denominator), denominator],
        [decided.filter((sla) => sla.has_breached === "false").length, decided.length],
      );
      assert.ok(value < 1);
    });

    scenario("What breaches in the next two hours?", async ({ ok, fails, sim, row, clock }) => {
      if (isLocked) return fails("forbidden", "list_incidents", { sla_within: "2h" }, /cannot read SLAs/);
      const due = sim
        .rows("task_sla")
        .filter(
          (sla) =>
            sla.stage === "in_progress" &&
            sla.has_breached === "false" &&
            sla.planned_end_time <= stored(clock.now() + 7_200_000),
        );
      assert.deepEqual(numbersOf((await ok("list_incidents", { sla_within: "2h" })).data.records), [
        ...new Set(numbersOf(due.map(({ task }) => row(task)))),
      ]);
      assert.ok(due.length > 0);
    });

    scenario("Time to resolve, week by week", async ({ ok, readable, local, now }) => {
      const { data } = await ok("count_incidents", {
        metrics: ["mttr"],
        bucket: "week",
        date_field: "resolved",
      });
      const resolved = readable().filter(
        (row) => row.resolved_at && local(row.resolved_at) >= now.minus({ weeks: 7 }).startOf("week"),
      );
      const mean = (rows) =>
        Math.round(
          rows.reduce((sum, row) => sum + (ms(row.resolved_at) - ms(row.opened_at)) / 1000, 0) / rows.length,
        );
      assert.deepEqual([data.metrics.mttr.value, data.groups.length], [mean(resolved), 8]);
      for (const { bucket, metrics } of data.groups)
        assert.equal(
          metrics.mttr.value,
          mean(resolved.filter((row) => local(row.resolved_at).startOf("week").toISODate() === bucket)),
        );
    });

    scenario("Handover since 14:00", async ({ ok, sim, marks, group, local, now, number }) => {
      const { data, text } = await ok("get_queue_summary", { group: group("network"), since: "14:00" });
      const start = now.set({ hour: 14, minute: 0 }).minus({ days: now.hour < 14 ? 1 : 0 });
      const own = sim.rows("incident").filter((row) => row.assignment_group === marks.groups.network);
      const totals = Object.fromEntries(data.sections.map(({ name, total }) => [name, total]));
      assert.deepEqual(
        [totals.opened, totals.resolved],
        ["opened_at", "resolved_at"].map(
          (field) => own.filter((row) => row[field] && local(row[field]) >= start).length,
        ),
      );
      assert.equal(data.incidents[number(marks.outage)].last_note.time, sim.journal(marks.outage)[0].time);
      assert.match(text, isLocked ? /SLA breached.*: unreadable/ : /SLA due 2026/);
    });
  });
}
