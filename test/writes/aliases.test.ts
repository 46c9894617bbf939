import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";
import { addIncident, idOf } from "./arrange.ts";

/** For each name that reads use: its column, a value as a person gives it, and what is stored. */
function aliasesOn({ sim, marks }) {
  return {
    caller: ["caller_id", "priya.nair", marks.users.colleague],
    group: ["assignment_group", "Database", marks.groups.database],
    ci: ["cmdb_ci", "mail-relay-01", idOf(sim, "cmdb_ci", "name", "mail-relay-01")],
    problem: ["problem_id", sim.row("problem", marks.problem).number, marks.problem],
    change: ["rfc", sim.row("change_request", marks.outageChange).number, marks.outageChange],
  };
}

const writesOf = (desk, fields) => [
  ["create_incident", { short_description: "Mail is slow", fields }],
  ["update_incident", { identifier: addIncident(desk).number, fields }],
  ["resolve_incident", { identifier: addIncident(desk).number, code: "Duplicate", notes: "Same", fields }],
];

for (const profile of ["itil", "locked-down"]) {
  test(`the names that reads use work in writes, on ${profile}`, async () => {
    // The leak guard would ask about each change of caller, as other tickets have been shown.
    const desk = await openDesk({ profile, settings: { CONFIRM: "none" } });
    for (const [alias, [column, value, stored]] of Object.entries(aliasesOn(desk))) {
      for (const [tool, given] of writesOf(desk, { category: "software", [alias]: value })) {
        const { data } = await desk.ok(tool, given);
        assert.equal(desk.row(data.sys_id)[column], stored, `${alias} in ${tool}`);
        assert.ok(data._changes.every(({ status }) => status === "applied"));
      }
    }
  });
}

test("a real column wins over an alias of its name", async () => {
  const desk = await openDesk();
  desk.sim.addColumn({ name: "ci", label: "Build", type: "string" });
  for (const [tool, given] of writesOf(desk, { ci: "mail-relay-01" })) {
    const { ci, cmdb_ci } = desk.row((await desk.ok(tool, given)).data.sys_id);
    assert.deepEqual([ci, cmdb_ci], ["mail-relay-01", ""]);
  }
});

test("a hidden column cannot be written under its alias", async () => {
  for (const [alias, [column, value]] of Object.entries(aliasesOn(await openDesk()))) {
    const desk = await openDesk({ settings: { HIDDEN_FIELDS: column } });
    for (const [tool, given] of writesOf(desk, { [alias]: value }))
      await desk.fails("policy", tool, given, /hidden/);
    assert.deepEqual(desk.writes(), []);
  }
});

test("an alias counts as its column for the scope and for approval", async () => {
  const scoped = await openDesk({ settings: { GROUPS: "Database" } });
  await scoped.ok("create_incident", { short_description: "In scope", fields: { group: "Database" } });
  await scoped.fails("policy", "create_incident", {
    short_description: "x",
    fields: { group: "Service Desk" },
  });

  const desk = await openDesk({ settings: { CONFIRM: "customer-visible" } });
  const identifier = addIncident(desk).number;
  await desk.ok("update_incident", { identifier, fields: { ci: "mail-relay-01" } });
  await desk.fails("policy", "update_incident", { identifier, fields: { caller: "me" } }, /must approve/);
});

test("an alias beside its column, with another value, is refused", async () => {
  const desk = await openDesk();
  for (const [tool, given] of writesOf(desk, { ci: "mail-relay-01", cmdb_ci: "vpn-gw-01" }))
    await desk.fails("invalid_input", tool, given, /cmdb_ci/);
  assert.deepEqual(desk.writes(), []);
});
