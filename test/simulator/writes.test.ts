import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./harness.ts";

const RESOLUTION = { state: "6", close_code: "Solution provided", close_notes: "Fixed." };

test("a create derives the priority and silently loses what does not fit", async () => {
  const { create } = start({ behaviours: { writeProtectedFields: ["category"] } });
  const { status, result } = await create({
    short_description: "x".repeat(200),
    description: "javascript:1+1",
    priority: "1",
    category: "network",
    caller_id: "nobody",
    colour: "red",
  });
  assert.deepEqual(
    [status, result.short_description.length, result.description, result.priority, result.category],
    [201, 160, "", "5", "inquiry"],
  );
  assert.deepEqual([result.caller_id, result.colour, result.sys_mod_count], ["nobody", undefined, "0"]);
  assert.match(result.sys_id, /^[0-9a-f]{32}$/);
});

test("a chosen sys_id is honoured once", async () => {
  const { create } = start();
  const sys_id = "a".repeat(32);
  assert.equal((await create({ sys_id })).result.sys_id, sys_id);
  assert.match((await create({ sys_id })).error.detail, /^Error during insert of incident \(INC/);
});

test("the data policy names translated labels, and an invalid code counts as missing", async () => {
  const { patch, landmarks } = start({ profile: "custom-pt-br" });
  const { status, error } = await patch(landmarks.catchUp, RESOLUTION);
  assert.equal(status, 403);
  assert.match(error.detail, /mandatory: Código de resolução$/);
});

test("business rules abort a known error and a group that the assignee is not in", async () => {
  const { patch, landmarks } = start();
  const id = landmarks.assignedToColleague;
  const assignment_group = landmarks.groups.database;
  assert.match(
    (await patch(id, { ...RESOLUTION, close_code: "Known error" })).error.detail,
    /Known error article/,
  );
  assert.match((await patch(id, { assignment_group })).error.detail, /Abort changes on group/);
  assert.equal((await patch(id, { assignment_group, assigned_to: "" })).result.reassignment_count, "1");
});

test("resolving, reopening and closing leave their stamps", async () => {
  const { patch, landmarks } = start();
  const resolved = (await patch(landmarks.catchUp, RESOLUTION)).result;
  assert.deepEqual([resolved.active, resolved.calendar_stc], ["true", String(26 * 3600)]);
  const reopened = (await patch(landmarks.catchUp, { state: "2" })).result;
  assert.deepEqual([reopened.reopen_count, reopened.close_code, reopened.resolved_at], ["1", "", ""]);
  const closed = (await patch(landmarks.catchUp, { ...RESOLUTION, state: "7" })).result;
  assert.deepEqual([closed.active, closed.closed_at], ["false", "2026-03-10 18:00:00"]);
});

test("an assignee starts work, and the caller's comment ends a hold", async () => {
  const { simulator, patch, landmarks } = start();
  assert.equal(
    (await patch(landmarks.unassigned, { assigned_to: simulator.account.sysId })).result.state,
    "2",
  );
  await patch(landmarks.catchUp, { state: "3", hold_reason: "1" });
  const row = simulator.update("incident", landmarks.catchUp, { comments: "Here it is." }, "tom.becker");
  assert.deepEqual([row.state, row.hold_reason], ["2", ""]);
});

test("notes count as updates and are stored only as display text", async () => {
  const { call, patch, landmarks } = start({ profile: "custom-pt-br" });
  assert.equal((await patch(landmarks.unassigned, { impact: "2" })).result.sys_mod_count, "0");
  assert.equal((await patch(landmarks.unassigned, { work_notes: "Feito." })).result.sys_mod_count, "1");
  const { result } = await call(`now/table/incident/${landmarks.unassigned}`, {
    sysparm_display_value: "all",
  });
  assert.deepEqual(result.work_notes, {
    value: "",
    display_value: "10/03/2026 15:00:00 - Alex Morgan (Anotações de trabalho)\nFeito.\n\n",
  });
});

test("children take their parent's notes and resolution", async () => {
  const { simulator, patch, landmarks } = start();
  await patch(landmarks.outage, { ...RESOLUTION, comments: "Restored." });
  await patch(landmarks.unassigned, { parent_incident: landmarks.outage });
  assert.equal(simulator.row("incident", landmarks.unassigned)?.state, "6");
  assert.equal(simulator.row("incident", landmarks.outage)?.child_incidents, "6");
  for (const child of landmarks.outageChildren) {
    assert.equal(simulator.row("incident", child)?.state, "6");
    assert.equal(simulator.journal(child)[0]?.text, "Restored.");
  }
});
