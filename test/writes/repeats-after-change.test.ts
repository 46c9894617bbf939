import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, assertWarns, openDesk } from "../support/desk.ts";
import { addIncident, copiesOf, PATCH } from "./arrange.ts";

const NOTE = "Waiting for the vendor";

test("a write with a note is sent again after it was undone, and its note is not", async () => {
  for (const [fields, undo] of [
    [{ state: "3", hold_reason: "4" }, { state: "2" }],
    [{ urgency: "1" }, { urgency: "3" }],
    [{ state: "6", close_code: "Duplicate", close_notes: "See the other" }, { state: "2" }],
  ]) {
    for (const isUndoneByColleague of [false, true]) {
      const desk = await openDesk({ incidentCount: 0 });
      const identifier = addIncident(desk).sys_id;
      const given = { identifier, fields: { ...fields, work_notes: NOTE } };
      await desk.ok("update_incident", given);
      if (isUndoneByColleague) desk.sim.update("incident", identifier, undo);
      else await desk.ok("update_incident", { identifier, fields: undo });
      await desk.ok("get_incident", { identifier });

      const { data } = await desk.ok("update_incident", given);
      assert.equal(data._replayed, undefined);
      assertUnderstood(data, /not added again/);
      for (const [name, value] of Object.entries(fields)) assert.equal(desk.row(identifier)[name], value);
      assert.equal(copiesOf(desk.sim, identifier, NOTE), 1);
    }
  }
});

test("the repeat of a write that was never answered does not undo a colleague's later change", async () => {
  const desk = await openDesk();
  const identifier = addIncident(desk).sys_id;
  const given = { identifier, fields: { urgency: "1", work_notes: NOTE } };
  desk.sim.addFault({ kind: "late-commit", afterMs: 1000, answer: "reset", match: PATCH });
  await desk.fails("outcome_unknown", "update_incident", given);
  desk.clock.advance(2000);
  desk.sim.update("incident", identifier, { urgency: "2" });
  const { data } = await desk.ok("update_incident", given);
  assertWarns(data, /urgency/);
  assert.deepEqual([data._replayed, desk.row(identifier).urgency, desk.writes().length], [true, "2", 1]);
});
