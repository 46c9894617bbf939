import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";

test("a watch list is added to and taken from", async () => {
  for (const profile of ["itil", "locked-down"]) {
    const desk = await openDesk({ profile, settings: { CONFIRM: "none" } });
    const { catchUp: identifier } = desk.marks;
    const set = async (watch_list) =>
      (await desk.ok("update_incident", { identifier, fields: { watch_list } })).data;
    await set("Priya Nair, guest@elsewhere.invalid");
    assert.equal(
      (await set("+me, -priya.nair@example.com")).watch_list,
      `guest@elsewhere.invalid,${desk.sim.account.sysId}`,
    );

    await desk.fails(
      "invalid_input",
      "list_incidents",
      { query: "watch_listLIKETom Becker" },
      /holds sys_ids/,
    );
    await desk.fails(
      "invalid_input",
      "update_incident",
      { identifier, fields: { watch_list: "a,".repeat(51) } },
      /at most 50/,
    );
    await desk.fails(
      "invalid_input",
      "update_incident",
      { identifier, fields: { description: "NULL" } },
      /order to clear/,
    );
  }
});

test("a watch list takes addresses as people paste them, and says what it could not match", async () => {
  const { ok, fails, sim, marks } = await openDesk({ settings: { CONFIRM: "none" } });
  const change = (watch_list) => ({ identifier: marks.catchUp, fields: { watch_list } });
  const edit = async (text) => (await ok("update_incident", change(text))).data;
  const added = await edit("Jane Doe <Jane@Vendor.example>; me");
  assert.equal(added.watch_list, `Jane@Vendor.example,${sim.account.sysId}`);
  assertWarns(added, /"Jane@Vendor.example".*outside address/);
  const removed = await edit("-jane@vendor.example");
  assert.deepEqual([removed.watch_list, removed._warnings], [sim.account.sysId, []]);
  assertWarns(await edit("-jane@vendor.example"), /did not hold 1/);
  assertWarns(await edit(`+${"0".repeat(32)}`), /points to no record/);
  await fails("not_found", "update_incident", change("+@no.such.user"));
});
