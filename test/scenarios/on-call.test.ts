import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { isOpen, numbersOf } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { scenario } = scenariosOn(profile);

  describe(`on call on ${profile}`, () => {
    scenario("List open high-priority incidents", async ({ ok, readable, marks, number }) => {
      const found = numbersOf(
        (await ok("list_incidents", { state: ["open"], priority: ["P1", "P2"] })).data.records,
      );
      assert.deepEqual(found, numbersOf(readable().filter((row) => isOpen(row) && row.priority <= "2")));
      assert.ok(!found.includes(number(marks.resolvedP1)));
    });

    scenario("Have we seen this error? What fixed it?", async ({ ok, marks, row }) => {
      const text =
        "2026-06-17 09:14:02 ERROR java.sql.SQLException: ORA-12516\n\tat oracle.jdbc.driver.T4CConnection.logon(T4CConnection.java:501)\n\tat com.example.Billing.run(Billing.java:88)\n\t... 14 more";
      const [best, ...others] = (await ok("find_similar_incidents", { text })).data.records;
      assert.deepEqual(
        [best.number, best.close_notes, others],
        [row(marks.pastFix).number, row(marks.pastFix).close_notes, []],
      );
      assert.ok(best._matched.includes("ORA-12516"));
    });

    scenario("What changed on this CI today?", async ({ ok, sim, marks }) => {
      const { data } = await ok("get_incident", {
        identifier: marks.outage,
        include: ["changes"],
        since: "today",
      });
      assert.deepEqual(numbersOf(data._ci_changes), [sim.row("change_request", marks.outageChange).number]);
    });

    scenario("Read the attached log (two calls)", async ({ ok, fails, sim, marks }) => {
      const identifier = marks.withAttachments;
      const line = Buffer.from(`${"INFO all is well".padEnd(99)}\n`.repeat(1000));
      function* chunks() {
        for (let index = 0; index < 400; index++) yield line;
        yield Buffer.from("FATAL disk full");
      }
      sim.attach(identifier, { name: "planner.log", contentType: "text/plain", size: 40_000_015, chunks });
      const [, attachment] = /40000015 bytes.*?sys_id (\w+)/.exec(
        await fails("ambiguous", "read_attachment", { identifier, attachment: "planner.log" }),
      );
      const { data } = await ok("read_attachment", { identifier, attachment, offset: -1000 });
      assert.deepEqual(
        [data.text.length, data.text.endsWith("FATAL disk full"), data.next_offset],
        [1000, true, null],
      );
    });

    scenario("I'll take it", async ({ fails, sim, marks, row }) => {
      const expected_version = row(marks.unassigned).sys_mod_count;
      sim.update("incident", marks.unassigned, { assigned_to: marks.users.colleague });
      await fails(
        "conflict",
        "update_incident",
        { identifier: marks.unassigned, fields: { assigned_to: "me" }, expected_version },
        /priya.nair/,
      );
      assert.equal(row(marks.unassigned).assigned_to, marks.users.colleague);
    });

    scenario("Make it a P1", async ({ ok, marks, row }) => {
      await ok("update_incident", { identifier: marks.catchUp, fields: { priority: "P1" } });
      assert.deepEqual([row(marks.catchUp).impact, row(marks.catchUp).urgency], ["1", "1"]);
      assert.equal(row(marks.catchUp).priority, "1");
    });

    scenario("That note timed out, try again", async ({ ok, fails, sim, marks, clock }) => {
      const given = { identifier: marks.catchUp, text: "Failed over", field: "work_notes" };
      sim.addFault({ kind: "late-commit", afterMs: 30_000, answer: 504, match: { method: "PATCH" } });
      await fails("outcome_unknown", "add_incident_comment", given);
      clock.advance(40_000);
      await ok("add_incident_comment", given);
      assert.equal(sim.journal(marks.catchUp).filter(({ text }) => text === given.text).length, 1);
    });
  });
}
