import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, assertWarns, ORIGIN, openDesk } from "../../support/desk.ts";

const HR = "sn_hr_core_case";
const DEFAULT_TABLES = ["problem", "change_request", "incident_task", "sc_request", "sc_req_item", "sc_task"];

/** An account that the instance lets read HR cases, so that only the policy stands in the way. */
async function openAsHr(settings = {}, behaviours = {}) {
  const { sim, clock } = await openDesk({ behaviours });
  const account = sim.addAccount({ userName: "hr.agent", roles: ["itil", "sn_hr_core.case_reader"] });
  return openDesk({ sim, clock, account, settings });
}

for (const closedTables of [[], ["task"]])
  test(`each listed kind is read by number, sys_id or link, with [${closedTables}] closed`, async () => {
    const desk = await openDesk({ behaviours: { closedTables } });
    for (const table of DEFAULT_TABLES) {
      const [{ sys_id, number }] = desk.sim.rows(table);
      const renamed = desk.sim.insert(table, { number: `X${number}` });
      const url = `${ORIGIN}/${table}.do?sys_id=${sys_id}`;
      for (const identifier of [
        number.toLowerCase(),
        sys_id,
        url,
        `${ORIGIN}/now/sow/record/${table}/${sys_id}`,
      ])
        assert.equal((await desk.ok("get_task", { identifier })).data._url, url);
      assert.equal((await desk.ok("get_task", { identifier: renamed.number })).data.sys_id, renamed.sys_id);
    }
  });

test("a shortened number is completed, and an incident or a typo is named as one", async () => {
  const desk = await openDesk();
  assertUnderstood((await desk.ok("get_task", { identifier: "RITM10001" })).data, /taken as RITM0010001/);
  await desk.fails("invalid_input", "get_task", { identifier: "INC0010291" }, /with get_incident/);
  await desk.fails("not_found", "get_task", { identifier: "RITM9999999" }, /Check the number/);
  await desk.fails("invalid_input", "get_task", { identifier: "my laptop" }, /not a task number/);
});

test("a request that waits for approval says so", async () => {
  const desk = await openDesk();
  desk.sim.update("sc_req_item", desk.marks.requestedItem, { approval: "requested" });
  assert.match((await desk.ok("get_task", { identifier: "RITM0010001" })).text, /^approval: Requested$/im);
});

test("of an HR case nothing is shown, and nothing is fetched but its class", async () => {
  const desk = await openAsHr();
  const { sys_id, number } = desk.sim.update(HR, desk.marks.hrCase, { assigned_to: desk.sim.account.sysId });
  const secret = new RegExp(`Salary|${HR}`);
  for (const identifier of [number, sys_id]) {
    const refusals = [
      await desk.fails("policy", "get_task", { identifier }, /SERVICENOW_TASK_TABLES/),
      await desk.fails("not_found", "get_incident", { identifier }),
    ].join();
    assert.doesNotMatch(refusals, secret);
    assert.equal(refusals.includes(number), identifier === number);
  }
  const { number: child } = desk.sim.insert("problem", { parent: sys_id });
  const withParent = await desk.ok("get_task", { identifier: child });
  assertWarns(withParent.data, /`parent` cannot be read \(policy\)/);
  const queue = await desk.ok("get_queue_summary", { assigned_to: "Alex Morgan" });
  assert.equal(queue.data.other_tasks.total, 2);
  assert.doesNotMatch(JSON.stringify([withParent, queue]), secret);
  assert.ok(!desk.sim.requests.some(({ path }) => path.includes(HR)));

  const listing = await openAsHr({ TASK_TABLES: HR });
  assert.match((await listing.ok("get_task", { identifier: number })).text, /Salary review/);
  await listing.fails("policy", "get_task", { identifier: "RITM0010001" });
});

test("a class that extends a listed table is refused too, also as a parent or a subtask", async () => {
  const desk = await openDesk();
  const hiddenClass = { sys_class_name: "u_legal_item", short_description: "Lawsuit" };
  desk.sim.update("sc_req_item", desk.marks.requestedItem, hiddenClass);
  const shown = [
    await desk.fails("policy", "get_task", { identifier: "RITM0010001" }),
    await desk.ok("get_task", { identifier: "SCTASK0010002" }),
    await desk.ok("get_task", { identifier: "REQ0010001" }),
  ];
  assert.doesNotMatch(JSON.stringify(shown), /Lawsuit|u_legal_item/);
});

test("with TASK_TABLES=none no other task is asked for", async () => {
  const desk = await openDesk({ settings: { TASK_TABLES: "none" } });
  await desk.fails("policy", "get_task", { identifier: "RITM0010001" }, /TASK_TABLES: none/);
  assert.equal((await desk.ok("get_queue_summary")).data.other_tasks, undefined);
  const { data } = await desk.ok("get_incident", { identifier: desk.marks.outage, include: ["tasks"] });
  assert.deepEqual([data._tasks, data._unreadable], [undefined, ["tasks"]]);
  assert.ok(!desk.sim.requests.some(({ path }) => /\/(task|incident_task|sc_\w+)$/.test(path)));
  assert.match((await desk.ok("describe_instance")).text, /task_tables none/);
});

test("GROUPS holds for a task, its parent, its subtasks and the queue's count", async () => {
  const desk = await openDesk({ settings: { GROUPS: "Service Desk" } });
  for (const identifier of ["RITM0010001", desk.marks.requestedItem, "REQ0010001", "TASK0010002"])
    assert.doesNotMatch(await desk.fails("policy", "get_task", { identifier }, /GROUPS/), /laptop|rollback/);
  const { data } = await desk.ok("get_task", { identifier: "SCTASK0010002" });
  assert.deepEqual(data._parent, { number: "RITM0010001" });
  assert.deepEqual((await desk.ok("get_queue_summary")).data.other_tasks.top, ["SCTASK0010002"]);

  const workplace = await openDesk({ settings: { GROUPS: "Workplace Support" } });
  const item = (await workplace.ok("get_task", { identifier: "RITM0010001" })).data;
  assert.deepEqual(
    item._tasks.map(({ number }) => number),
    ["SCTASK0010001"],
  );
  assertWarns(item, /outside SERVICENOW_GROUPS are left out/);
});

test("HIDDEN_FIELDS holds for a task, its journal, its parent and its subtasks", async () => {
  const desk = await openDesk({
    settings: { HIDDEN_FIELDS: "short_description,comments,assigned_to,cat_item" },
  });
  const result = await desk.ok("get_task", { identifier: "RITM0010001" });
  assert.deepEqual([result.data._tasks.length, result.data._parent.number], [2, "REQ0010001"]);
  assert.doesNotMatch(JSON.stringify(result), /laptop|standard image|Noah|Amira|my trip/i);
  assertWarns(result.data, /journal lacks comments/);
});

for (const [behaviour, code, words] of [
  ["closedTables", "forbidden", /table sc_task is closed/],
  ["absentTables", "not_found", /has no table sc_task/],
])
  test(`one of the ${behaviour} is said to be so`, async () => {
    const desk = await openDesk({ behaviours: { [behaviour]: ["sc_task"] } });
    await desk.fails(code, "get_task", { identifier: "SCTASK0010002" }, words);
    const { data, text } = await desk.ok("get_task", { identifier: "RITM0010001" });
    assert.deepEqual([data._tasks, data._unreadable], [undefined, ["tasks"]]);
    assert.match(text, words);
  });

test("a task that may be in a closed table is not called missing, nor is one behind a wrong password", async () => {
  const desk = await openDesk({ behaviours: { closedTables: ["task", "sc_task"] } });
  const given = { identifier: desk.marks.catalogTask };
  await desk.fails("forbidden", "get_task", given, /closed to it: task, sc_task\./);
  const stranger = await openDesk({ settings: { PASSWORD: "wrong" } });
  await stranger.fails("unauthorized", "get_task", given);
  assert.ok(!stranger.sim.isLocked(stranger.sim.account.username));
});

test("other tasks are not counted where their class cannot be read, as it may be an unlisted one", async () => {
  const { sim } = await openDesk();
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    const withoutClass = JSON.stringify(await response.json(), (key, value) =>
      key === "sys_class_name" ? undefined : value,
    );
    return new Response(withoutClass, response);
  };
  const { data } = await (await openDesk({ sim, fetch })).ok("get_queue_summary");
  assert.equal(data.other_tasks.total, null);
  assertWarns(data, /cannot read `sys_class_name`/);
});

test("the queue's count of other tasks is whole, a lower bound or unknown", async () => {
  const count = async (behaviours, given = {}) =>
    (await (await openDesk({ behaviours })).ok("get_queue_summary", given)).data.other_tasks;
  const brief = ({ total, at_least }) => [total, at_least];
  assert.deepEqual(brief(await count({ closedTables: ["task"] })), [2, undefined]);
  assert.equal((await count({ ignoredQueryFields: ["sys_class_name"] })).total, 2);
  assert.deepEqual(brief(await count({ closedTables: ["sc_task"] })), [1, true]);
  assert.deepEqual(brief(await count({ closedTables: ["task", "sc_task"] })), [1, true]);
  assert.deepEqual(brief(await count({ closedTables: ["task", ...DEFAULT_TABLES] })), [null, undefined]);
  assert.deepEqual((await count({}, { group: "Service Desk" })).by_table, { sc_req_item: 1, sc_task: 1 });
});
