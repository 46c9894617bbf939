import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../../support/desk.ts";
import { countingFetch } from "../../support/round-trips.ts";
import { addIncident, MINUTE } from "../../writes/arrange.ts";

const SECRET = /tulip-4471/;
const LAPTOP = { identifier: "RITM0010001" };
const open = (options = {}) => openDesk({ incidentCount: 0, ...options });

function addAnswer({ sim, marks }, question, value) {
  const item_option_new = sim.insert("item_option_new", { order: "900", ...question }).sys_id;
  const sc_item_option = sim.insert("sc_item_option", { item_option_new, value }).sys_id;
  sim.insert("sc_item_option_mtom", { request_item: marks.requestedItem, sc_item_option });
}

test("a masked variable is masked whatever MASK_SECRETS says, and one of unknown type is not shown", async () => {
  const desk = await open({ settings: { MASK_SECRETS: false } });
  addAnswer(desk, { question_text: "Untyped" }, "tulip-4471-again");
  const result = await desk.ok("get_task", LAPTOP);
  assert.doesNotMatch(JSON.stringify(result), SECRET);
  assert.match(result.text, /"Disk unlock code": "\[masked password\]"\n- "Untyped": unreadable/);
});

test("a plain answer is masked where its question calls it a password", async () => {
  const desk = await open();
  addAnswer(desk, { type: "6", question_text: "Admin password" }, "Xk29!mqp7");
  assert.doesNotMatch(JSON.stringify(await desk.ok("get_task", LAPTOP)), /Xk29/);
});

test("lists are named, times are local, and what has no readable label says so", async () => {
  const desk = await open({
    behaviours: { closedTables: ["question_choice", "sc_multi_row_question_answer"] },
  });
  const { network, database } = desk.marks.groups;
  addAnswer(
    desk,
    { type: "21", list_table: "sys_user_group", question_text: "Teams" },
    `${network},${database}`,
  );
  addAnswer(desk, { type: "10", question_text: "When" }, "2026-06-20 17:00:00");
  const { text } = await desk.ok("get_task", LAPTOP);
  for (const line of [
    `"Teams": "Network Operations; ${desk.nameOf("sys_user_group", database)}"`,
    '"When": 2026-06-20 10:00',
    '"std_14" (as stored; no readable name)',
    '"Multi-row sets, if the form has any": unreadable',
  ])
    assert.ok(text.includes(line), text);
});

test("where the instance drops the filter, no other item's answers show", async () => {
  const desk = await open({ behaviours: { ignoredQueryFields: ["request_item"] } });
  const { sim } = desk;
  const fetch = (url, init) => sim.fetch(String(url).replace(/(mtom.*?sysparm_query=)[^&]*/, "$1"), init);
  const { data, text } = await (await open({ sim, fetch })).ok("get_task", LAPTOP);
  assert.ok(data._unreadable.includes("answers"));
  assert.doesNotMatch(text, /floor plans|Form answers/);
});

test("answers keep to the policy", async () => {
  const scoped = await open({ settings: { GROUPS: "Service Desk" } });
  const { data } = await scoped.ok("get_task", { identifier: "SCTASK0010002" });
  assert.deepEqual([data._answers, data._unreadable], [undefined, ["answers", "approvals"]]);
  assertWarns(data, /SERVICENOW_GROUPS/);
  await scoped.fails("policy", "read_attachment", { ...LAPTOP, attachment: "quote.txt" });
  assert.ok(!scoped.sim.requests.some(({ path }) => /sc_item_option|question/.test(path)));
  for (const [HIDDEN_FIELDS, gone] of [
    ["variables", /Which model/],
    ["deliver_to", /Deliver to/],
  ])
    assert.doesNotMatch(
      (await (await open({ settings: { HIDDEN_FIELDS } })).ok("get_task", LAPTOP)).text,
      gone,
    );
});

test("a task's SLAs and files are shown, and its files can be read", async () => {
  const { sim, marks, ok, fails } = await open();
  const file = { name: "quote.txt", contentType: "text/plain", bytes: Buffer.from("1,200 euros") };
  const { sys_id } = sim.attach(marks.outage, file);
  sim.update("sys_attachment", sys_id, { table_name: "sc_req_item", table_sys_id: marks.requestedItem });
  sim.insert("task_sla", {
    task: marks.requestedItem,
    stage: "paused",
    sla: sim.rows("contract_sla")[0].sys_id,
  });
  const { data } = await ok("get_task", LAPTOP);
  assert.deepEqual([data._attachments[0].file_name, data._slas[0].stage], ["quote.txt", "Paused"]);
  for (const identifier of [LAPTOP.identifier, marks.requestedItem, data._url])
    assert.equal(
      (await ok("read_attachment", { identifier, attachment: "quote.txt" })).data.text,
      "1,200 euros",
    );
  await fails("not_found", "read_attachment", { identifier: "INC9999999", attachment: "quote.txt" });
});

test("an incident shows a record producer's answers, and one without a form takes one round trip", async () => {
  const { sim, clock, marks, number } = await open();
  const { count, reset, fetch } = countingFetch(sim);
  const desk = await open({
    sim,
    clock,
    fetch,
    settings: { PASSWORD: "", ACCESS_TOKEN: sim.account.accessToken },
  });
  const identifier = number(marks.withAttachments);
  assert.match(
    (await desk.ok("get_incident", { identifier })).text,
    /"What have you tried\?": "Restarted twice/,
  );
  assert.doesNotMatch(
    (await desk.ok("get_incident", { identifier, audience: "customer" })).text,
    /Restarted twice/,
  );
  await desk.ok("get_incident", { identifier: number(marks.catchUp) });
  reset();
  assert.equal(
    (await desk.ok("get_incident", { identifier: number(marks.catchUp) })).data._answers,
    undefined,
  );
  assert.equal(count.trips, 1);
  const closed = await open({ behaviours: { closedTables: ["sc_item_produced_record"] } });
  assert.equal((await closed.ok("get_incident", { identifier })).data._answers.length, 1);
});

test("an answer is not copied to another caller", async () => {
  const desk = await open();
  const [{ answer }] = (await desk.ok("get_task", { identifier: desk.marks.itemToApprove })).data._answers;
  desk.clock.advance(MINUTE);
  const { isError, text } = await desk.call("add_incident_comment", {
    identifier: addIncident(desk).number,
    field: "comments",
    text: answer,
  });
  assert.ok(isError && text.includes("RITM0010002"), text);
  assert.deepEqual(desk.writes(), []);
});

for (const [closedTables, words] of [
  [[], /On the form, "Why is it needed\?": "To redraw the depot/],
  [["sc_item_option_mtom"], /The form's answers cannot be read/],
])
  test(`with [${closedTables}] closed, an approver is told what the form says, or that it is unreadable`, async () => {
    const asked = [];
    const onElicit = ({ message }) => {
      asked.push(message);
      return { action: "accept", content: { approve: true } };
    };
    const desk = await open({
      onElicit,
      behaviours: { closedTables },
      settings: { TASK_WRITES: "sysapproval_approver" },
    });
    await desk.ok("update_task", { identifier: desk.marks.itemToApprove, approval: "approved" });
    assert.match(asked.join(), words);
  });
