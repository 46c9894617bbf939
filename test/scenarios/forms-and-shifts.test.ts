import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertWarns } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { isLocked, say, scenario } = scenariosOn(profile);

  describe(`forms, articles and shifts on ${profile}`, () => {
    scenario("What did they pick on the form?", async ({ ok, marks, nameOf }) => {
      for (const identifier of ["RITM0010001", "SCTASK0010002"]) {
        const { data, text } = await ok("get_task", { identifier });
        assert.match(text, say(/stage:? Fulfillment/, /stage:? Atendimento/));
        if (isLocked) {
          assertWarns(data, /form's answers.*sc_item_option_mtom is closed/);
          assert.doesNotMatch(text, /Form answers/);
        } else
          assert.deepEqual(
            data._answers.map(({ row, answer }) => (row ? `${row} ${answer}` : answer)),
            [
              say("14-inch, 16 GB", "14 polegadas, 16 GB"),
              nameOf("sys_user", marks.users.caller),
              "[masked password]",
              "1 Dock",
              "1 1",
              "2 Monitor",
              "2 2",
            ],
          );
      }
    });

    scenario("Who still has to approve?", async ({ ok, marks }) => {
      const { data, text } = await ok("get_task", { identifier: marks.itemToApprove });
      if (isLocked) return assertWarns(data, /approvals.*sysapproval_approver is closed/);
      assert.deepEqual(data._approvals.map(({ approver, state }) => `${approver} ${state}`).sort(), [
        "Alex Morgan requested",
        "Hana Sato approved",
      ]);
      assert.match(text, /Alex Morgan: \S+, yet to decide/);
    });

    scenario("Which article fits this ticket?", async ({ ok, sim, marks, number }) => {
      const { data } = await ok("search_knowledge", { identifier: number(marks.outage) });
      assert.match(data.articles[0].title, /VPN/);
      const odd = sim.insert("incident", { short_description: "Aquarium pump rattles" });
      assert.deepEqual((await ok("search_knowledge", { identifier: odd.number })).data.articles, []);
    });

    scenario("When is my next shift?", async ({ ok, sim, marks, group }) => {
      const { serviceDesk } = marks.groups;
      const members = sim
        .rows("sys_user_grmember")
        .filter((row) => row.group === serviceDesk)
        .map(({ user }) => user);
      // The roster passes to the next member in a week.
      sim.setOnCall(serviceDesk, [members.at(members.indexOf(sim.account.sysId) - 1)]);
      const { data } = await ok("lookup_references", { kind: "user", text: "me", include: ["shifts"] });
      const [{ shifts }] = data.records;
      if (!isLocked)
        return assert.deepEqual(
          shifts.find((shift) => shift.group === group("serviceDesk")),
          { group: group("serviceDesk"), start: "2026-06-24 00:00:00", end: "2026-07-01 00:00:00" },
        );
      assert.equal(shifts, null);
      assertWarns(data, /Could not read shifts.*closed/);
    });

    scenario("Log this; I do not know whose it is", async ({ ok, sim, marks, group }) => {
      const short_description = "Aquarium pump rattles";
      const caller = marks.users.caller;
      const first = await ok("create_incident", { short_description: "Xylophone detuned", caller });
      assert.match(first.text, /nobody's queue/);
      assert.equal(first.data._unrouted.suggested_group, undefined);
      for (let count = 0; count < 8; count++)
        sim.insert("incident", { short_description, state: "6", assignment_group: marks.groups.database });
      const { data } = await ok("create_incident", { short_description, caller });
      assert.equal(data._unrouted.suggested_group, group("database"));
      const routed = await ok("create_incident", {
        short_description: "Lamp flickers",
        caller,
        group: group("network"),
      });
      assert.equal(routed.data._unrouted, undefined);
    });
  });
}
