import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertUnderstood, assertWarns, numbersOf } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { isLocked, scenario } = scenariosOn(profile);

  describe(`a major incident on ${profile}`, () => {
    scenario("Who is on call for Database?", async ({ ok, sim, marks, group }) => {
      const { data } = await ok("lookup_references", {
        kind: "group",
        text: group("database"),
        include: ["on_call"],
      });
      const [{ on_call }] = data.records;
      if (isLocked) return assert.equal(on_call, assertWarns(data, /Cannot read who is on call.*plugin/));
      const members = sim
        .rows("sys_user_grmember")
        .filter((link) => link.group === marks.groups.database)
        .map(({ user }) => sim.row("sys_user", user).email);
      assert.ok(
        on_call.length > 0 && on_call.every((person) => members.some((email) => person.includes(email))),
      );
    });

    scenario("Put these 30 under the outage", async ({ ok, sim, marks, row }) => {
      const rows = Array.from({ length: 30 }, () => sim.insert("incident", { short_description: "VPN" }));
      sim.addFault({ kind: "reset", when: "after", times: 5, match: { method: "PATCH" } });
      assert.match(
        (await ok("link_incidents", { identifiers: numbersOf(rows), parent: marks.outage })).text,
        /^30 of 30/,
      );
      assert.ok(rows.every(({ sys_id }) => row(sys_id).parent_incident === marks.outage));
    });

    scenario("Draft the customer update (two calls)", async ({ ok, sim, marks }) => {
      const seen = JSON.stringify(
        await ok("get_incident", { identifier: marks.outage, audience: "customer" }),
      );
      for (const { field, text } of sim.journal(marks.outage))
        assert.equal(seen.includes(text.slice(0, 25)), field === "comments");
      assertUnderstood(
        (
          await ok("add_incident_comment", {
            identifier: marks.outage,
            text: "A fix is coming.",
            field: "comments",
          })
        ).data,
        /5 active children, where their callers see it/,
      );
      assert.equal(sim.journal(marks.outage)[0].text, "A fix is coming.");
    });

    scenario("Fixed: resolve the parent (two calls)", async ({ ok, fails, marks, row }) => {
      const given = { identifier: marks.outage, code: row(marks.pastFix).close_code, notes: "Rolled back" };
      await fails("invalid_input", "resolve_incident", given, /5 open children, and their callers are told/);
      await ok("resolve_incident", { ...given, include_children: true });
      assert.deepEqual(
        marks.outageChildren.map((id) => row(id).state),
        ["6", "6", "6", "6", "6"],
      );
    });

    scenario("Give me the timeline for the review", async ({ ok, sim, marks }) => {
      const { data, text } = await ok("get_incident", {
        identifier: marks.outage,
        include: ["journal", "history", "changes"],
      });
      assert.deepEqual([data._journal, data._unreadable], [sim.journal(marks.outage), ["history"]]);
      assert.match(text, /Could not read history[\s\S]*opened_at: /);
    });
  });
}
