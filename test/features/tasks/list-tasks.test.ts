import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, numbersOf, openDesk, stored } from "../../support/desk.ts";
import { countingFetch } from "../../support/round-trips.ts";

const TOOL = "list_tasks";
const HR = "sn_hr_core_case";
const open = (options = {}) => openDesk({ incidentCount: 0, ...options });
const MINE = { assigned_to: "me", state: ["open"] };

test("a warm list of several kinds takes at most two round trips", async () => {
  const { sim, clock } = await open();
  const { count, reset, fetch } = countingFetch(sim);
  const desk = await openDesk({ sim, clock, fetch });
  const { next_cursor: cursor } = (await desk.ok(TOOL, { ...MINE, limit: 1 })).data;
  for (const given of [
    MINE,
    { ...MINE, cursor },
    { kind: ["approval"] },
    { requested_for: "Elena Petrova" },
    { ...MINE, fields: ["sla"] },
  ]) {
    await desk.ok(TOOL, given);
    reset();
    assert.ok((await desk.ok(TOOL, given)).data.records.length > 0);
    assert.ok(count.trips <= 2, `${count.trips} for ${JSON.stringify(given)}`);
  }
});

for (const behaviours of [{}, { closedTables: ["task"] }, { ignoredQueryFields: ["sys_class_name"] }])
  test(`a class outside TASK_TABLES is in no row and no total, with ${JSON.stringify(behaviours)}`, async () => {
    const desk = await open({ behaviours });
    desk.sim.insert("sc_task", { sys_class_name: "u_legal_task", short_description: "Salary dispute" });
    desk.sim.insert("sysapproval_approver", {
      approver: desk.sim.account.sysId,
      sysapproval: desk.marks.hrCase,
    });
    for (const given of [
      { text: "salary" },
      { query: `sys_class_name=${HR}^NQshort_descriptionLIKESalary` },
      { text: "salary", group_by: ["kind"] },
    ])
      assert.equal((await desk.ok(TOOL, given)).data.total, 0);
    assert.equal((await desk.ok(TOOL, { kind: ["approval"] })).data.total, 1);
    await desk.fails("policy", TOOL, { kind: [HR] }, /TASK_TABLES/);
    await desk.fails("policy", TOOL, { query: "parent.short_descriptionLIKESalary" });
  });

test("a state is read by each class's own labels, and a bare value needs one class", async () => {
  const desk = await open({ profile: "custom-pt-br" });
  const pending = desk.sim.insert("sc_task", { state: "-5" });
  const { records } = (await desk.ok(TOOL, { kind: ["catalog task", "change"], state: ["on hold"] })).data;
  assert.deepEqual(numbersOf(records), [pending.number]);
  await desk.fails("invalid_input", TOOL, { state: ["3"] }, /different things/);
  await desk.fails("invalid_input", TOOL, { state: ["parked"] }, /sc_task: Valid/);
  await desk.fails("invalid_input", TOOL, { kind: ["widget"] }, /Valid: incident, problem/);
  await desk.fails("invalid_input", TOOL, { query: "stagee=1", kind: ["RITM"] }, /sc_req_item has no field/);
  const { data } = await desk.ok(TOOL, { kind: ["catalog task", "change"], group_by: ["state"] });
  const labels = data.groups.filter(({ values }) => values.state === "-5").map(({ labels }) => labels.state);
  assert.deepEqual([data.group_by, labels], [["kind", "state"], [records[0]._labels.state]]);
});

test("a closed class is said to be left out", async () => {
  const desk = await open({ behaviours: { closedTables: ["task", "sc_task"] } });
  assertWarns((await desk.ok(TOOL, MINE)).data, /left out.*sc_task is closed/);
  await desk.fails("forbidden", TOOL, { kind: ["sc_task"] }, /sc_task is closed/);
});

test("what is due by some time includes what is overdue", async () => {
  const desk = await open();
  const due = (hours) =>
    desk.sim.insert("sc_task", { due_date: stored(desk.clock.now() + hours * 3_600_000) });
  const expected = [due(-5), due(3)];
  due(5);
  const { data } = await desk.ok(TOOL, { kind: ["sc_task"], date_field: "due", until: "4h" });
  assert.deepEqual(numbersOf(data.records), numbersOf(expected));
});

test("the leak guard knows the descriptions that a list has shown", async () => {
  const desk = await open({ settings: { TASK_WRITES: "sc_req_item" } });
  const description = "The finance director's laptop was seized by legal, and nobody may hear of it";
  desk.sim.update("problem", desk.marks.problem, { description });
  await desk.ok(TOOL, { kind: ["problem"], fields: ["description"] });
  await desk.fails("policy", "update_task", { identifier: "RITM0010001", comment: description }, /PRB/);
});

test("a queue summary names the task whose SLA is due first, and only my own has approvals", async () => {
  const desk = await open();
  const planned_end_time = stored(desk.clock.now() + 600_000);
  const { sla } = desk.sim.rows("task_sla")[0];
  desk.sim.insert("task_sla", { task: desk.marks.incidentTask, sla, stage: "in_progress", planned_end_time });
  const { data, text } = await desk.ok("get_queue_summary", { limit: 1 });
  assert.deepEqual([data.other_tasks.top, data.approvals.top], [["TASK0010002"], ["RITM0010002"]]);
  assert.match(
    text,
    /TASK0010002 "Test remote sign-in.*SLA due.*Waiting for your approval: 1\n- RITM0010002 "Design/s,
  );
  assert.equal((await desk.ok(TOOL, data.other_tasks.list)).data.total, data.other_tasks.total);
  assert.equal((await desk.ok("get_queue_summary", { assigned_to: "Priya Nair" })).data.approvals, undefined);
});

test("approvals say whom each order is for, also where only the item's request does", async () => {
  const { ok, sim, marks } = await open();
  const forWhom = async (given) =>
    (await ok(TOOL, given)).data.records.map(({ _labels }) => _labels.requested_for);
  assert.match((await ok(TOOL, { kind: ["approval"] })).text, /RITM0010002.*Elena Petrova/);
  sim.update("sc_req_item", marks.itemToApprove, { requested_for: "" });
  assert.deepEqual(await forWhom({ kind: ["approval"] }), ["Elena Petrova"]);
  const mixed = { kind: ["request"], text: "licence", fields: ["requested_for"] };
  assert.deepEqual(await forWhom(mixed), ["Elena Petrova", "Elena Petrova"]);
  assert.deepEqual((await ok(TOOL, mixed)).data.warnings, []);
  const hiding = await open({ settings: { HIDDEN_FIELDS: "requested_for" } });
  assert.doesNotMatch(JSON.stringify(await hiding.ok(TOOL, { kind: ["approval"] })), /Petrova/);
});

test("a pending approval is one that waits, whatever the state of its task", async () => {
  const { ok, fails } = await open();
  for (const word of ["pending", "Requested", "pendentes", "open"])
    assert.equal((await ok(TOOL, { kind: ["approval"], state: [word] })).data.total, 1, word);
  await fails("invalid_input", TOOL, { kind: ["approval"], state: ["approved"] }, /only what still waits/);
});

test("a period beside an ended state says which time it is about", async () => {
  const { ok } = await open();
  const given = { kind: ["catalog task"], state: ["fulfilled"], since: "this_month" };
  assert.match((await ok(TOOL, given)).text, /when they were opened.*date_field: closed/);
  const { text, data } = await ok(TOOL, { ...given, date_field: "closed" });
  assert.deepEqual([data.total, /when they were opened/.test(text)], [1, false]);
});
