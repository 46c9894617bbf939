import assert from "node:assert/strict";
import { test } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertUnderstood, numbersOf, openDesk } from "../support/desk.ts";

async function withLeaver(options = {}) {
  const desk = await openDesk(options);
  const { sim, marks } = desk;
  const add = (fields) => sim.insert("incident", { short_description: "Old", ...fields });
  const leaver = (name, user_name) =>
    sim.insert("sys_user", { name, user_name, email: `${user_name}@example.com`, active: "false" }).sys_id;
  const victor = marks.users.inactive;
  const called = [add({ caller_id: victor }), add({ caller_id: victor, assigned_to: victor })];
  add({ caller_id: leaver("Victor Haley", "victor.haley") });
  const found = async (filters) => numbersOf((await desk.ok("list_incidents", filters)).data.records);
  return { ...desk, add, leaver, called, found };
}

for (const profile of PROFILE_NAMES) {
  test(`someone who has left is found through their incidents on ${profile}`, async () => {
    const { ok, called, found } = await withLeaver({ profile });
    for (const caller of ["victor hale", "victor.hale", "victor.hale@example.com"])
      assert.deepEqual(await found({ caller }), numbersOf(called));
    assert.deepEqual(await found({ assigned_to: "Victor Hale" }), [called[1].number]);
    assertUnderstood(
      (await ok("count_incidents", { caller: "Victor Hale" })).data,
      /"Victor Hale" is hidden.*inactive/,
    );
  });
}

test("the display value finds them where dot-walks are dropped", async () => {
  const ignoredQueryFields = ["caller_id.name", "caller_id.user_name", "caller_id.email"];
  const { called, found } = await withLeaver({ behaviours: { ignoredQueryFields } });
  assert.deepEqual(await found({ caller: "Victor Hale" }), numbersOf(called));
});

test("an inactive user whom the account can see is used, and said to be inactive", async () => {
  const { ok, called } = await withLeaver({ behaviours: { hidesInactiveUsers: false } });
  const { data } = await ok("list_incidents", { caller: "Victor Hale" });
  assert.deepEqual(numbersOf(data.records), numbersOf(called));
  assertUnderstood(data, /is inactive/);
});

test("a disbanded group is found too", async () => {
  const { sim, add, found } = await withLeaver();
  const { sys_id } = sim.insert("sys_user_group", { name: "Telex Desk", active: "false" });
  const { number } = add({ assignment_group: sys_id });
  assert.deepEqual(await found({ group: "Telex Desk" }), [number]);
});

for (const behaviours of [{}, { countHeader: false }, { hidesInactiveUsers: false }]) {
  test(`a namesake is noticed behind many incidents, with ${JSON.stringify(behaviours)}`, async () => {
    const { call, add, leaver, marks } = await withLeaver({ behaviours });
    for (let count = 0; count < 600; count++) add({ caller_id: marks.users.inactive });
    const namesake = leaver("Victor Hale", "victor.hale2");
    add({ caller_id: namesake, sys_id: "f".repeat(32) });
    const { isError, text } = await call("list_incidents", { caller: "Victor Hale" });
    assert.ok(isError && text.includes(namesake) && text.includes(marks.users.inactive), text);
  });
}

test("a possible namesake on an unreadable incident is not passed over", async () => {
  const { fails, sim, marks, leaver } = await withLeaver({ profile: "locked-down" });
  sim.update("incident", marks.hidden, { caller_id: leaver("Victor Hale", "victor.hale2") });
  await fails("ambiguous", "list_incidents", { caller: "Victor Hale" }, /could not be ruled out/);
});

test("the search keeps to the server's groups and hidden fields", async () => {
  const scoped = await withLeaver({ settings: { GROUPS: "Database" } });
  await scoped.fails("not_found", "list_incidents", { caller: "Victor Hale" });
  const masked = await withLeaver({ settings: { HIDDEN_FIELDS: "email" } });
  await masked.fails("not_found", "list_incidents", { caller: "victor.hale@example.com" });
});

test("with no incident, and in a write, the error says that inactive users may be hidden", async () => {
  const { fails, marks, writes } = await withLeaver();
  await fails(
    "not_found",
    "list_incidents",
    { assigned_to: "Zebedee Quill" },
    /Inactive users are usually hidden/,
  );
  const given = { identifier: marks.catchUp, fields: { caller_id: "Victor Hale" } };
  await fails("not_found", "update_incident", given, /Inactive users are usually hidden/);
  assert.deepEqual(writes(), []);
});

for (const behaviours of [
  {},
  { hidesInactiveUsers: false },
  { countHeader: false },
  { ignoredQueryFields: ["caller_id.name", "caller_id.active"] },
])
  test(`an active namesake does not win over one who has left, with ${JSON.stringify(behaviours)}`, async () => {
    const { sim, add, fails, found, marks } = await withLeaver({ behaviours, incidentCount: 0 });
    const { sys_id } = sim.insert("sys_user", { name: "Victor Hale", user_name: "vhale", active: "true" });
    const { number } = add({ caller_id: sys_id });
    await fails(
      "ambiguous",
      "list_incidents",
      { caller: "Victor Hale" },
      new RegExp(`${sys_id}.*${marks.users.inactive}`),
    );
    for (const caller of ["vhale", sys_id]) assert.deepEqual(await found({ caller }), [number]);
  });

test("a new group does not win over a disbanded one of its name, unless no incident names that", async () => {
  const { sim, add, fails, found } = await withLeaver({ incidentCount: 0 });
  const group = (name, active) => sim.insert("sys_user_group", { name, active }).sys_id;
  add({ assignment_group: group("Telex", "false") });
  group("Telex", "true");
  await fails("ambiguous", "count_incidents", { group: "Telex" });
  group("Fax", "false");
  const { number } = add({ assignment_group: group("Fax", "true") });
  assert.deepEqual(await found({ group: "Fax" }), [number]);
});

test("where a directory is closed, a name that one record has on the incidents is enough", async () => {
  const closedTables = ["sys_user", "sys_user_group", "cmdb_ci"];
  const { sim, add, fails, found } = await withLeaver({ behaviours: { closedTables }, incidentCount: 0 });
  for (const [filter, field, table] of [
    ["caller", "caller_id", "sys_user"],
    ["group", "assignment_group", "sys_user_group"],
    ["ci", "cmdb_ci", "cmdb_ci"],
  ]) {
    const naming = (name) => add({ [field]: sim.insert(table, { name, active: "true" }).sys_id });
    const { number } = naming("Quokka");
    naming("Quokka Two");
    assert.deepEqual(await found({ [filter]: "quokka" }), [number]);
    naming("Quokka");
    for (const name of ["Quokka", "Wombat"])
      await fails("forbidden", "list_incidents", { [filter]: name }, new RegExp(table));
  }
});
