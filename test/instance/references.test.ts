import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";

test("accents may be left off a name, but other marks make it another person's", async () => {
  const { ok, fails, sim, marks } = await openDesk({ settings: { CONFIRM: "none" } });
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

test("a hint names only what works for the field", async () => {
  const { fails, marks } = await openDesk({ settings: { HIDDEN_FIELDS: "email" } });
  const set = (fields) => ({ identifier: marks.catchUp, fields });
  assert.doesNotMatch(
    await fails("not_found", "update_incident", set({ location: "Zzyzx" })),
    /lookup_references|Inactive/,
  );
  await fails(
    "ambiguous",
    "update_incident",
    set({ caller_id: "Maria Silva" }),
    /Give the user name or sys_id/,
  );
  await fails("ambiguous", "update_incident", set({ rfc: "CHG001" }), /Give the number or sys_id/);
});

test("a dropped search by name is noticed without a count", async () => {
  const { fails, sim } = await openDesk({ behaviours: { countHeader: false, ignoredQueryFields: ["name"] } });
  for (let count = 0; count < 2000; count++)
    sim.insert("cmdb_ci", { name: `host-${count}`, sys_id: String(count).padStart(32, "0") });
  // No incident names this CI, so the directory is the only way to it.
  await fails("forbidden", "list_incidents", { ci: "host-1999" }, /ignored the search/);
});
