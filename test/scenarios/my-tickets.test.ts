import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { isOpen, numbersOf, stored } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { isLocked, scenario } = scenariosOn(profile);

  describe(`my tickets on ${profile}`, () => {
    scenario("What changed on my tickets since yesterday 17:00?", async ({ ok, sim, now, readable }) => {
      const since = now.minus({ days: 1 }).set({ hour: 17, minute: 0, second: 0 }).toMillis();
      const assigned_to = sim.account.sysId;
      const longAgo = stored(since - 86_400_000);
      const { sys_id } = sim.insert("incident", { assigned_to, opened_at: longAgo, sys_created_on: longAgo });
      sim.addJournal(sys_id, { field: "comments", text: "Just before five", time: stored(since - 1000) });
      sim.addJournal(sys_id, { field: "work_notes", text: "On the stroke of five", time: stored(since) });
      const { data, text } = await ok("list_incidents", {
        assigned_to: "me",
        since: "yesterday 17:00",
        fields: ["new_notes"],
      });
      const changed = readable().filter(
        (row) => row.assigned_to === assigned_to && row.sys_updated_on >= stored(since),
      );
      assert.deepEqual(numbersOf(data.records), numbersOf(changed));
      const told = (entries) =>
        entries.map(({ time, field, author, text }) => [time, field, author, text].join()).sort();
      for (const record of data.records)
        assert.deepEqual(
          told(record.new_notes),
          told(sim.journal(record.sys_id).filter(({ time }) => time >= stored(since))),
        );
      assert.match(text, /17:00 .*, work note:\n> On the stroke of five/);
      assert.doesNotMatch(text, /Just before five/);
    });

    scenario("My queue, by SLA", async ({ ok, fails, sim, readable }) => {
      const given = { assigned_to: "me", state: ["open"], sort: "sla" };
      if (isLocked)
        await fails("forbidden", "list_incidents", given, /cannot read SLAs.*"priority,opened_at"/);
      const { data, text } = await ok(
        "list_incidents",
        isLocked ? { ...given, sort: "priority,opened_at" } : given,
      );
      const mine = readable().filter((row) => isOpen(row) && row.assigned_to === sim.account.sysId);
      assert.deepEqual(numbersOf(data.records), numbersOf(mine));
      if (isLocked) {
        const priorities = data.records.map(({ priority }) => priority);
        assert.deepEqual(priorities, priorities.toSorted());

        assert.ok(data.records.every((record) => !("sla" in record)));
        return;
      }
      const due = data.records.map(
        ({ sys_id }) =>
          sim
            .rows("task_sla")
            .filter((sla) => sla.task === sys_id && sla.active === "true")
            .filter((sla) => sla.stage === "in_progress" || sla.has_breached === "true")
            .map((sla) => sla.planned_end_time)
            .sort()[0] ?? "never",
      );
      assert.ok(new Set(due).size > 2);
      assert.deepEqual(due, due.toSorted());
      assert.equal(data.records[0].sla[0].breach_time, due[0]);
      assert.match(text, /left, breaches|breached .* ago/);
    });
  });
}
