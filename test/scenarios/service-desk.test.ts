import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertWarns, isOpen, numbersOf } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { say, scenario } = scenariosOn(profile);

  describe(`a service desk on ${profile}`, () => {
    scenario("What's on my plate?", async ({ ok, sim }) => {
      const { data, text } = await ok("get_queue_summary");
      assert.equal(
        data.open,
        sim.rows("incident").filter((row) => isOpen(row) && row.assigned_to === sim.account.sysId).length,
      );
      assert.match(text, /me, which is the account Alex Morgan/);
    });

    scenario("Catch me up on this incident", async ({ ok, sim, marks, number }) => {
      const { text } = await ok("get_incident", { identifier: number(marks.outage) });
      for (const entry of sim.journal(marks.outage)) assert.ok(text.includes(entry.text.split("\n")[0]));
    });

    scenario("Log it for Maria Silva, VPN down", async ({ ok, fails, writes, sim, marks, row, number }) => {
      const logFor = (caller_id) => ({
        short_description: row(marks.outage).short_description,
        fields: { caller_id },
      });
      const [email] = /[\w.]+@example\.com/.exec(
        await fails("ambiguous", "create_incident", logFor("Maria Silva")),
      );
      assert.deepEqual(writes(), []);
      const { data } = await ok("create_incident", logFor(email));
      assert.equal(sim.row("sys_user", row(data.sys_id).caller_id).email, email);
      assert.equal(data._similar[0].number, number(marks.outage));
    });

    scenario("Is this a known outage?", async ({ ok, marks, number }) => {
      const { data } = await ok("find_similar_incidents", {
        text: say("The VPN is down, I work remote", "A VPN está fora do ar, trabalho remoto"),
        state: ["open"],
      });
      assert.equal(data.records[0].number, number(marks.outage));
    });

    scenario("Is there an article for this?", async ({ ok, sim, marks }) => {
      const { data, text } = await ok("search_knowledge", { text: "VPN" });
      const isListed = (id) => numbersOf(data.articles).includes(sim.row("kb_knowledge", id).number);
      assert.deepEqual(
        [marks.articles.published, marks.articles.draft, marks.articles.retired].map(isListed),
        [true, false, false],
      );
      assert.doesNotMatch(text, /<\/?\w+>|&amp;/);
    });

    scenario("Send it to Network", async ({ ok, fails, marks, row, group }) => {
      const { catchUp: identifier, groups } = marks;
      const text = await fails("ambiguous", "update_incident", {
        identifier,
        fields: { assignment_group: say("Network", "Rede") },
      });
      assert.ok(text.includes(group("network")) && text.includes(group("networkSecurity")));
      await ok("update_incident", { identifier, fields: { assignment_group: group("networkSecurity") } });
      assert.equal(row(identifier).assigned_to, "");
      await ok("update_incident", { identifier, fields: { assignment_group: group("network") } });
      assert.equal(row(identifier).assignment_group, groups.network);
    });

    scenario("Note: rebooted, no change", async ({ ok, fails, sim, marks }) => {
      const given = { identifier: marks.catchUp, text: "Rebooted, no change" };
      await fails("invalid_input", "add_incident_comment", given, /`work_notes` is internal/);
      assert.match(
        (await ok("add_incident_comment", { ...given, field: "work_notes" })).text,
        /Seen by staff only/,
      );
      assert.deepEqual(
        sim
          .journal(marks.catchUp)
          .filter(({ text }) => text === given.text)
          .map(({ field }) => field),
        ["work_notes"],
      );
    });

    scenario("Hold it, waiting on the user", async ({ ok, marks, row }) => {
      const fields = {
        state: say("On Hold", "Em espera"),
        hold_reason: say("Awaiting Caller", "Aguardando solicitante"),
      };
      assertWarns(
        (await ok("update_incident", { identifier: marks.catchUp, fields })).data,
        /demands a comment/,
      );
      assert.deepEqual([row(marks.catchUp).state, row(marks.catchUp).hold_reason], ["3", "1"]);
    });

    scenario("Resolve it: password reset", async ({ ok, call, marks, row, sim }) => {
      const given = { identifier: marks.catchUp, notes: "Password reset" };
      const { text } = await call("resolve_incident", { ...given, code: "Solved (Permanently)" });
      assert.doesNotMatch(text, /^forbidden/);
      const { label, value } = sim.profile.closeCodes.findLast((code) => text.includes(code.label));
      await ok("resolve_incident", { ...given, code: label });
      assert.deepEqual([row(marks.catchUp).state, row(marks.catchUp).close_code], ["6", value]);
    });
  });
}
