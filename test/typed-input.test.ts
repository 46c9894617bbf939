import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, ORIGIN, openDesk } from "./support/desk.ts";

test("a Workspace link that holds two incidents is not taken for either", async () => {
  const { ok, fails, marks, writes } = await openDesk();
  const link = `${ORIGIN}/now/sow/record/incident/${marks.outage}/params/selected-tab-index/0/sub/record`;
  const [child] = marks.outageChildren;
  await fails(
    "ambiguous",
    "add_incident_comment",
    { identifier: `${link}/incident/${child}`, field: "comments", text: "x" },
    new RegExp(child),
  );
  assert.deepEqual(writes(), []);
  assert.equal(
    (await ok("get_incident", { identifier: `${link}/sys_user/${child}` })).data.sys_id,
    marks.outage,
  );
});

test("accents may be left off a name, but other marks make it another person's", async () => {
  const { ok, fails, sim, marks } = await openDesk();
  const setCaller = (caller_id) => ({ identifier: marks.catchUp, fields: { caller_id } });
  const pairs = [
    ["Nguyễn Văn Hưng", "Nguyễn Văn Hùng"],
    ["सुनील कुमार", "सुनीला कुमारी"],
    ["佐藤 ケンジ", "佐藤 ケンシ"],
  ];
  const [hung] = pairs.map(([name], index) =>
    sim.insert("sys_user", { name, user_name: `u${index}`, active: "true" }),
  );
  for (const [, typed] of pairs) await fails("not_found", "update_incident", setCaller(typed));
  assert.equal((await ok("update_incident", setCaller("nguyen Văn hung"))).data.caller_id, hung.sys_id);
});

test("a watch list takes addresses as people paste them, and says what it could not match", async () => {
  const { ok, fails, sim, marks } = await openDesk();
  const change = (watch_list) => ({ identifier: marks.catchUp, fields: { watch_list } });
  const edit = async (text) => (await ok("update_incident", change(text))).data;
  const added = await edit("Jane Doe <Jane@Vendor.example>; me");
  assert.equal(added.watch_list, `Jane@Vendor.example,${sim.account.sysId}`);
  assertWarns(added, /"Jane@Vendor.example".*outside address/);
  const removed = await edit("-jane@vendor.example");
  assert.deepEqual([removed.watch_list, removed._warnings], [sim.account.sysId, []]);
  assertWarns(await edit("-jane@vendor.example"), /did not hold 1/);
  assertWarns(await edit(`+${"0".repeat(32)}`), /points to no record/);
  await fails("not_found", "update_incident", change("+@alex.morgan"));
});
