import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";

const HOUR = 3_600_000;
const LATE = { kind: "late-commit", afterMs: 5000, answer: 504, match: { method: "PATCH" } };
const copies = (desk, id, text) => desk.sim.journal(id).filter((entry) => entry.text === text).length;

describe("the repeat of an unanswered update", () => {
  test("never says that nothing was changed when it could not check", async () => {
    const desk = await openDesk({ settings: { GROUPS: "Network Operations" } });
    const handover = {
      identifier: desk.marks.assignedToColleague,
      fields: { assignment_group: "Database", assigned_to: "" },
    };
    desk.sim.addFault(LATE);
    await desk.fails("outcome_unknown", "update_incident", handover);
    desk.sim.addFault({ kind: "status", status: 500, match: { path: desk.marks.assignedToColleague } });
    await desk.fails("unavailable", "update_incident", handover, /may have been stored\.$/);
    desk.clock.advance(10_000);
    await desk.fails("policy", "update_incident", handover, /may have been stored\.$/);
  });

  test("does not take the value that it adds to for a cut copy of its own", async () => {
    const desk = await openDesk({ incidentCount: 0, profile: "locked-down", settings: { CONFIRM: "none" } });
    const identifier = desk.marks.catchUp;
    const watch_list = Array.from({ length: 10 }, (_, n) => `watcher${n}@a.test`).join();
    const description = "An account of the trouble. ".repeat(5).trim();
    desk.sim.update("incident", identifier, { watch_list, description });
    for (const fields of [{ watch_list: "+new@a.test" }, { description: `${description} And new@a.test.` }]) {
      desk.sim.addFault({ kind: "status", status: 504, match: { method: "PATCH" } });
      for (const _ of [1, 2]) await desk.fails("outcome_unknown", "update_incident", { identifier, fields });
      desk.clock.advance(200_000);
      await desk.ok("update_incident", { identifier, fields });
      assert.match(desk.row(identifier)[Object.keys(fields)[0]], /new@a\.test/);
    }
  });

  test("does not undo what a colleague did since it landed", async () => {
    const desk = await openDesk();
    const identifier = desk.marks.catchUp;
    const given = { identifier, fields: { work_notes: "Raising", urgency: "1" }, expected_version: "4" };
    desk.sim.addFault(LATE);
    await desk.fails("outcome_unknown", "update_incident", given);
    desk.clock.advance(10_000);
    desk.sim.update("incident", identifier, { urgency: "3" });
    assertWarns((await desk.ok("update_incident", given)).data, /Not as asked: urgency/);
    assert.deepEqual([desk.row(identifier).urgency, desk.writes().length], ["3", 1]);
  });

  test("is not satisfied by a colleague's words, and is a new write after four hours", async () => {
    const desk = await openDesk();
    const identifier = desk.marks.catchUp;
    const given = { identifier, text: "Approved", field: "comments" };
    desk.sim.addFault({ kind: "reset", match: LATE.match });
    await desk.fails("outcome_unknown", "add_incident_comment", given);
    desk.sim.addJournal(identifier, { field: "comments", text: "Approved" });
    desk.clock.advance(HOUR);
    desk.sim.addFault(LATE);
    await desk.fails("outcome_unknown", "add_incident_comment", given);
    desk.clock.advance(4 * HOUR);
    await desk.ok("add_incident_comment", given);
    assert.equal(copies(desk, identifier, "Approved"), 3);
  });
});
