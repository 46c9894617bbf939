import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, hasWarning, numbersOf, openDesk, stored } from "../../support/desk.ts";

const DAY = 86_400_000;
const CI_PARTS = ["changes", "dependencies", "outages"];
const LINK_TABLES = ["task_ci", "task_cmdb_ci_service", "cmdb_ci_outage", "task_outage", "cmdb_rel_ci"];
const RESOLUTION = { close_code: "Solution provided", close_notes: "Rolled back" };

const around = (desk, identifier = desk.marks.outage) =>
  desk.ok("get_incident", { identifier, fields: ["number"], include: ["tasks", "impact"] });
const gateway = (desk, include = CI_PARTS) =>
  desk.ok("lookup_references", { kind: "ci", text: "vpn-gw-01", include });
const gatewayId = (desk) => desk.row(desk.marks.outage).cmdb_ci;

for (const [behaviour, words] of [
  ["closedTables", (table) => `table ${table} is closed`],
  ["absentTables", (table) => `has no table ${table}\\.`],
])
  test(`what is in ${behaviour} is unknown, and never none`, async () => {
    const tables = [...LINK_TABLES, "incident_task", "change_request"];
    const desk = await openDesk({ behaviours: { [behaviour]: tables } });
    const [incident, ci] = [await around(desk), await gateway(desk)];
    const { cis, services, outages } = incident.data._impact;
    assert.deepEqual([cis, services, outages, incident.data._unreadable], [null, null, null, ["tasks"]]);
    for (const part of CI_PARTS) assert.equal(ci.data.records[0][part], null, part);
    const text = incident.text + ci.text;
    for (const table of tables) assert.match(text, RegExp(words(table)));
    assert.doesNotMatch(text, /none recorded/);
    assert.equal(ci.text.match(/: unreadable\./g).length, 5);
  });

test("a dropped filter never passes off other records' rows", async () => {
  const ignoredQueryFields = ["task", "task_number", "parent", "child", "ci_item", "incident", "assigned_to"];
  const desk = await openDesk({ behaviours: { ignoredQueryFields } });
  const { _impact, _tasks = [] } = (await around(desk, desk.marks.stale)).data;
  assert.deepEqual([_impact.cis, _impact.services, _impact.outages, _tasks], [null, null, null, []]);
  assert.equal((await gateway(desk)).data.records[0].dependencies, null);
  const given = { kind: "user", text: "Tom Becker", include: ["devices"] };
  assert.equal((await desk.ok("lookup_references", given)).data.records[0].devices, null);
});

test("impact has an outage that is only linked, and the major-incident state where there is one", async () => {
  const desk = await openDesk();
  const { sim, marks } = desk;
  sim.addColumn({ name: "major_incident_state", label: "Major incident state", type: "string" });
  sim.update("incident", marks.outage, { major_incident_state: "accepted" });
  sim.insert("task_outage", { task: marks.stale, outage: marks.outageRecord });
  assert.match((await around(desk)).text, /Major incident: accepted/);
  const { data, text } = await around(desk, marks.stale);
  assert.deepEqual(
    data._impact.outages.map(({ ci }) => ci),
    ["vpn-gw-01"],
  );
  assert.match(text, /Major incident: not proposed/);
});

test("a CI's changes include those that list it as affected, and leave out old ones", async () => {
  const desk = await openDesk();
  const { sim, clock, marks } = desk;
  const ended = (daysAgo, fields) => {
    const time = stored(clock.now() - daysAgo * DAY);
    const times = { start_date: time, end_date: time, closed_at: time, sys_updated_on: time };
    return sim.insert("change_request", { active: "false", state: "3", ...times, ...fields });
  };
  ended(31, { cmdb_ci: gatewayId(desk) });
  const [recent, old] = [ended(29), ended(31)];
  for (const { sys_id } of [recent, old]) sim.insert("task_ci", { task: sys_id, ci_item: gatewayId(desk) });
  const { data } = await gateway(desk, ["changes"]);
  assert.deepEqual(
    [numbersOf(data.records[0].changes.recent), data.warnings],
    [numbersOf([recent, sim.row("change_request", marks.outageChange)]), []],
  );
});

test("dependencies stop at two levels, and a long level says that it is cut", async () => {
  const desk = await openDesk();
  const add = (name, child) => {
    const { sys_id } = desk.sim.insert("cmdb_ci", { name });
    desk.sim.insert("cmdb_rel_ci", { parent: sys_id, child });
    return sys_id;
  };
  add("third", add("second", add("first", gatewayId(desk))));
  const { text } = await gateway(desk, ["dependencies"]);
  assert.match(text, /- second, via first/);
  assert.doesNotMatch(text, /third|Warning/);
  for (let index = 0; index < 60; index++) add(`host-${index}`, gatewayId(desk));
  assertWarns((await gateway(desk, ["dependencies"])).data, /Level 1 of what depends on it has more/);
});

test("a user has VIP and devices, unless they are hidden", async () => {
  const given = { kind: "user", text: "Sofia Lindgren", include: ["devices"] };
  const [user] = (await (await openDesk()).ok("lookup_references", given)).data.records;
  assert.deepEqual([user.details.vip, user.devices.map(({ name }) => name)], ["true", ["lt-2041"]]);
  const hiding = await openDesk({ settings: { HIDDEN_FIELDS: "vip,asset_tag" } });
  assert.doesNotMatch(JSON.stringify(await hiding.ok("lookup_references", given)), /vip|P1002041/);
});

test("the policy holds for what surrounds an incident or CI", async () => {
  const hiding = await openDesk({
    settings: { HIDDEN_FIELDS: "cmdb_ci,business_service,short_description" },
  });
  assert.doesNotMatch(JSON.stringify(await around(hiding)), /vpn-gw-01|Remote access|rollback/i);
  const network = await openDesk({ settings: { GROUPS: "Network Operations" } });
  assert.deepEqual(numbersOf((await around(network)).data._tasks), ["TASK0010002"]);
  const outside = await openDesk({ settings: { GROUPS: "Service Desk" } });
  await outside.fails("policy", "get_incident", { identifier: outside.marks.outage, include: ["impact"] });
  assert.doesNotMatch(JSON.stringify(await gateway(outside)), /INC\d/);
});

test("every way of ending an incident warns of its open tasks, and of no others", async () => {
  const desk = await openDesk();
  const { sim, marks } = desk;
  const identifier = desk.number(marks.stale);
  const resolve = { identifier, code: RESOLUTION.close_code, notes: RESOLUTION.close_notes, dry_run: true };
  sim.insert("incident_task", { incident: marks.stale, active: "false", state: "3" });
  assert.ok(!hasWarning((await desk.ok("resolve_incident", resolve)).data, /task/));
  const { number } = sim.insert("incident_task", { incident: marks.stale });
  for (const [tool, given] of [
    ["resolve_incident", resolve],
    ["resolve_incident", { ...resolve, identifier: marks.stale }],
    ["update_incident", { identifier, fields: { state: "Closed", ...RESOLUTION }, dry_run: true }],
    ["update_incident", { identifier, fields: { state: "Canceled" }, dry_run: true }],
    ["update_incidents", { identifiers: [identifier], fields: { state: "Resolved", ...RESOLUTION } }],
  ])
    assert.match((await desk.ok(tool, given)).text, RegExp(`1 open incident task \\(${number}\\)`));
});

test("open tasks of another group are counted and not named, and a closed table is a doubt", async () => {
  const resolve = async (options) => {
    const desk = await openDesk(options);
    desk.sim.update("incident_task", desk.marks.incidentTask, {
      assignment_group: desk.marks.groups.serviceDesk,
    });
    const given = { identifier: desk.marks.outage, code: "Solution provided", notes: "Done", dry_run: true };
    return (await desk.ok("resolve_incident", given)).text;
  };
  assert.match(await resolve({ settings: { GROUPS: "Network Operations" } }), /1 open incident task\. /);
  assert.match(await resolve({ behaviours: { closedTables: ["incident_task"] } }), /may have open tasks/);
  assert.doesNotMatch(await resolve({ behaviours: { absentTables: ["incident_task"] } }), /task/);
});
