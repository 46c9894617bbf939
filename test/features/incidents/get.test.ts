import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { PROFILE_NAMES } from "../../../src/simulator/index.ts";
import { numbersOf, openDesk } from "../../support/desk.ts";

const ALL = ["journal", "slas", "related", "changes", "history", "attachments"];

for (const profile of PROFILE_NAMES) {
  describe(`get_incident on ${profile}`, async () => {
    const desk = await openDesk({ profile });
    const { marks } = desk;

    test("catching up is one call: names, every note, and SLAs or the word that they are closed", async () => {
      const { data, text } = await desk.ok("get_incident", { identifier: desk.number(marks.catchUp) });
      assert.deepEqual(data._journal, desk.sim.journal(marks.catchUp));
      assert.match(text, /caller_id: Tom Becker/);
      assert.doesNotMatch(text.replace(data._url, ""), /[\da-f]{32}|sys_domain/);
      assert.deepEqual(
        [data._slas?.length, data._unreadable],
        profile === "locked-down" ? [undefined, ["slas", "answers"]] : [2, undefined],
      );
    });

    test("results keep to their token budgets", async () => {
      const list = await desk.ok("list_incidents");
      const one = await desk.ok("get_incident", { identifier: marks.catchUp });
      const used = [list.text, JSON.stringify(list.data), one.text, JSON.stringify(one.data)].map((text) =>
        countTokens(text),
      );
      assert.ok(
        [1300, 3300, 650, 1600].every((budget, index) => used[index] <= budget),
        `${used}`,
      );
    });

    test("a part that is refused is reported, and the rest still comes", async () => {
      const { data } = await desk.ok("get_incident", { identifier: marks.outage, include: ALL });
      assert.deepEqual(numbersOf(data._related.children), marks.outageChildren.map(desk.number).sort());
      assert.ok(
        numbersOf(data._ci_changes).includes(desk.sim.row("change_request", marks.outageChange).number),
      );
      assert.ok(data._unreadable.includes("history") && !("_history" in data));
      assert.equal("problem" in data._related, profile !== "custom-pt-br");
      assert.equal(
        (await desk.ok("get_incident", { identifier: marks.outageChildren[0], include: ["related"] })).data
          ._related.parent.number,
        data.number,
      );
    });

    test("the customer's view holds nothing internal", async () => {
      const result = await desk.ok("get_incident", {
        identifier: marks.outage,
        audience: "customer",
        include: ALL,
      });
      const journal = desk.sim.journal(marks.outage);
      assert.deepEqual(
        result.data._journal,
        journal.filter(({ field }) => field === "comments"),
      );
      for (const { text } of journal.filter(({ field }) => field === "work_notes"))
        assert.ok(!JSON.stringify(result).includes(text.slice(0, 30)));
      assert.deepEqual(
        ["cmdb_ci", "assigned_to", "_slas", "_related"].filter((key) => key in result.data),
        [],
      );
    });
  });
}

test("history is in names and labels where the audit table is readable", async () => {
  const { sim, marks } = await openDesk();
  const desk = await openDesk({
    sim,
    account: sim.addAccount({ userName: "auditor", roles: ["itil", "audit_viewer"] }),
  });
  sim.update("incident", marks.unassigned, { assigned_to: marks.users.colleague });
  const { text } = await desk.ok("get_incident", { identifier: marks.unassigned, include: ["history"] });
  assert.match(text, /priya.nair: assigned_to \(empty\) → Priya Nair/);
  assert.match(text, /state New → In Progress/);
});

test("`fields` brings only those fields, and a journal field brings its entries", async () => {
  const desk = await openDesk();
  const { data } = await desk.ok("get_incident", {
    identifier: desk.marks.catchUp,
    fields: ["state", "upon_reject"],
  });
  assert.deepEqual(
    Object.keys(data).filter((key) => !key.startsWith("_")),
    ["state", "upon_reject"],
  );
  assert.equal(data._journal, undefined);
  const notes = await desk.ok("get_incident", { identifier: desk.marks.catchUp, fields: ["work_notes"] });
  assert.deepEqual(
    notes.data._journal.map(({ field }) => field),
    ["work_notes", "work_notes"],
  );
});
