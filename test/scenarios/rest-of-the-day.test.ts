import assert from "node:assert/strict";
import { describe } from "node:test";
import { USUAL_TASK_WRITES } from "../../src/config/schema.ts";
import { PROFILE_NAMES, PROFILES } from "../../src/simulator/profiles.ts";
import { isOpen, numbersOf, stored } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

const writing = {
  settings: { TASK_WRITES: USUAL_TASK_WRITES },
  onElicit: () => ({ action: "accept", content: { approve: true } }),
};

for (const profile of PROFILE_NAMES) {
  describe(`the rest of a desk's day, on ${profile}`, () => {
    const { isLocked, say, scenario } = scenariosOn(profile);

    scenario("Everything assigned to me, the lot", async ({ ok, sim, marks, desk }) => {
      const me = sim.account.sysId;
      const [complete] = PROFILES[profile].catalogTaskEnds;
      sim.insert("sc_task", { assigned_to: me, state: complete, active: "false" });
      sim.insert("problem", { assigned_to: me, state: "106" });
      sim.insert("incident", { assigned_to: me, state: "6" });
      const held = sim.insert("incident", { assigned_to: me, state: "3" });
      const { data } = await ok("list_tasks", { assigned_to: "me", state: ["open"], limit: 100 });
      const incidents = desk.readable().filter((row) => row.assigned_to === me && isOpen(row));
      const others = [marks.catalogTask, marks.incidentTask].map((id) => sim.row("task", id));
      assert.deepEqual(numbersOf(data.records), numbersOf([...incidents, ...others]));
      const { kind, _labels } = data.records.find(({ number }) => number === held.number);
      assert.equal(kind, "incident");
      assert.match(_labels.state, say(/^On Hold$/, /^Em espera$/i));
    });

    scenario("Which catalog tasks are with the Service Desk?", async ({ ok, sim, marks, group }) => {
      const { data } = await ok("list_tasks", {
        kind: ["catalog tasks"],
        group: group("serviceDesk"),
        state: ["open"],
      });
      assert.deepEqual(numbersOf(data.records), [sim.row("task", marks.catalogTask).number]);
      const mistaken = await ok("list_incidents", { group: group("serviceDesk"), text: "SCTASK" });
      assert.match(mistaken.text, /Only incidents were searched.*list_tasks/);
    });

    scenario("How many did we fulfil last month?", async ({ ok, sim, marks, group, now }) => {
      const [complete, incomplete] = PROFILES[profile].catalogTaskEnds;
      const start = now.startOf("month").toMillis();
      for (const [state, at] of [
        [complete, start - 1000],
        [complete, start - 9e8],
        [complete, start],
        [incomplete, start - 1000],
      ])
        sim.insert("sc_task", {
          state,
          active: "false",
          closed_at: stored(at),
          assignment_group: marks.groups.serviceDesk,
        });
      const { data } = await ok("list_tasks", {
        kind: ["catalog task"],
        group: group("serviceDesk"),
        state: ["fulfilled"],
        date_field: "closed",
        since: "last_month",
        until: "last_month",
      });
      assert.equal(data.total, 2);
    });

    scenario(
      "She's asking where her laptop order is, and has no number",
      async ({ ok, sim, marks, nameOf }) => {
        const { requested_for, request } = sim.row("task", marks.requestedItem);
        for (const [table, id] of [
          ["sc_request", request],
          ["sc_req_item", marks.requestedItem],
        ])
          sim.update(table, id, { opened_by: marks.users.colleague });
        const { data, text } = await ok("list_tasks", { requested_for: nameOf("sys_user", requested_for) });
        assert.deepEqual(numbersOf(data.records), [
          "REQ0010001",
          "RITM0010001",
          "SCTASK0010001",
          "SCTASK0010002",
        ]);
        assert.equal(data.records.find(({ kind }) => kind === "sc_req_item").stage, "fulfillment");
        assert.match(text, say(/Standard laptop/, /Notebook padrão/));
      },
    );

    scenario(
      "I've imaged it: close the task",
      async ({ ok, sim, marks }) => {
        await ok("update_task", { identifier: "SCTASK0010002", state: "closed", work_note: "Imaged" });
        assert.equal(sim.row("task", marks.catalogTask).state, PROFILES[profile].catalogTaskEnds[0]);
      },
      writing,
    );

    scenario(
      "Tell the requester that it ships Thursday",
      async ({ ok, sim, marks }) => {
        const { text } = await ok("update_task", { identifier: "RITM0010001", comment: "It ships Thursday" });
        assert.match(text, /Seen by the requester/);
        assert.equal(sim.journal(marks.requestedItem)[0].text, "It ships Thursday");
      },
      writing,
    );

    scenario(
      "What's waiting for my approval? Approve that one",
      async ({ ok, fails, sim, marks }) => {
        const given = { kind: ["approval"] };
        if (isLocked) return fails("forbidden", "list_tasks", given, /sysapproval_approver is closed/);
        const { records } = (await ok("list_tasks", given)).data;
        assert.deepEqual(
          records.map(({ sys_id }) => sys_id),
          [marks.itemToApprove],
        );
        await ok("update_task", { identifier: records[0].number, approval: "approved" });
        assert.equal(sim.row("task", marks.itemToApprove).approval, "approved");
        assert.equal((await ok("list_tasks", given)).data.total, 0);
      },
      writing,
    );

    scenario(
      "Put the workaround on the problem, and give it to Priya",
      async ({ ok, sim, marks }) => {
        const identifier = sim.row("task", marks.problem).number;
        await ok("update_task", {
          identifier,
          assigned_to: "Priya Nair",
          fields: { workaround: "Use the second gateway" },
        });
        const { workaround, assigned_to } = sim.row("task", marks.problem);
        assert.deepEqual([workaround, assigned_to], ["Use the second gateway", marks.users.colleague]);
      },
      writing,
    );

    scenario("What changes run tonight?", async ({ ok, sim, now }) => {
      const at = (hours) => stored(now.startOf("day").plus({ hours }).toMillis());
      const plan = ([from, to]) =>
        sim.insert("change_request", { state: "-2", start_date: at(from), end_date: at(to) }).number;
      const tonight = [
        [17, 19],
        [22, 23],
        [29, 31],
      ].map(plan);
      for (const other of [
        [-2, -1],
        [16, 18],
        [30, 31],
      ])
        plan(other);
      for (const window of [{ since: "tonight" }, { since: "6pm", until: "06:00" }]) {
        const { data } = await ok("list_tasks", { kind: ["changes"], ...window });
        assert.deepEqual(
          data.records.map(({ number }) => number),
          tonight,
        );
      }
    });

    scenario("Any problems with nobody assigned?", async ({ ok, sim }) => {
      sim.insert("problem", { state: "101" });
      sim.insert("problem", { state: "106" });
      const { data } = await ok("list_tasks", { kind: ["problems"], assigned_to: "nobody", state: ["open"] });
      const expected = sim.rows("problem").filter(({ assigned_to, state }) => !assigned_to && state < "106");
      assert.deepEqual(numbersOf(data.records), numbersOf(expected));
    });
  });
}
