import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";

test("a change, problem or article is named as one, with a call that reads it", async () => {
  const desk = await openDesk();
  for (const [table, noun, tool, more] of [
    ["change_request", "a change", "get_task", (identifier) => ({ identifier })],
    ["problem", "a problem", "get_task", (identifier) => ({ identifier })],
    ["kb_knowledge", "a knowledge article", "search_knowledge", (number) => ({ number })],
  ]) {
    const { number, sys_id } = desk.sim
      .rows(table)
      .find((row) => (row.workflow_state ?? "published") === "published");
    for (const identifier of [number, sys_id]) {
      const text = await desk.fails("not_found", "get_incident", { identifier }, RegExp(`It is ${noun}`));
      assert.ok(text.includes(`${tool} ${JSON.stringify(more(number))}`), text);
      assert.doesNotMatch(text, /leading zeros/);
    }
    assert.ok((await desk.ok(tool, more(number))).text.includes(number));
  }
});

test("a change that get_task may not read is left to lookup_references", async () => {
  const desk = await openDesk({ settings: { TASK_TABLES: "none" } });
  await desk.fails("not_found", "get_incident", { identifier: "CHG0010001" }, /a change.*lookup_references/);
});

test("every tool that takes an incident says so, whatever the prefix", async () => {
  const desk = await openDesk();
  const { number: identifier } = desk.sim.insert("change_request", { number: "MUD0000007" });
  for (const [tool, given] of [
    ["find_similar_incidents", { identifier }],
    ["update_incident", { identifier, fields: { urgency: "1" } }],
    ["add_incident_comment", { identifier, field: "work_notes", text: "Hello" }],

    ["list_incidents", { parent: identifier }],
  ])
    await desk.fails("not_found", tool, given, /It is a change/);
});

test("a number that cannot be found only looks like the kind of its prefix", async () => {
  const desk = await openDesk();
  const get = (identifier, pattern) => desk.fails("not_found", "get_incident", { identifier }, pattern);
  await get("CHG9999999", /looks like a change.*get_task/);
  await get("RITM9999999", /looks like a requested item.*get_task/);
  await get("CTASK9999999", /looks like a change task.*No tool here reads/);
  await get("SCTASK9999999", /looks like a catalog task/);
  await get("INC9999999", /leading zeros/);
  await get("CHGX9999999", /leading zeros/);
});

test("the task table names any kind of task, and is not believed if it ignores the filter", async () => {
  const { sim, clock } = await openDesk();
  const task = { sys_id: "a".repeat(32), number: "ITEM0000001", sys_class_name: "sc_req_item" };
  const fetch = async (url, init) =>
    url.includes("/table/task?") ? Response.json({ result: [task] }) : sim.fetch(url, init);
  const desk = await openDesk({ sim, clock, fetch });
  const get = (identifier, pattern) => desk.fails("not_found", "get_incident", { identifier }, pattern);
  await get(task.number, /It is a requested item/);
  await get(task.sys_id, /It is a requested item, ITEM0000001/);
  await get("ITEM0000002", /leading zeros/);
  task.sys_class_name = "u_repair";
  assert.doesNotMatch(await get(task.sys_id, /not among the kinds of task/), /u_repair|ITEM/);
  const listing = await openDesk({ sim, clock, fetch, settings: { TASK_TABLES: "u_repair" } });
  await listing.fails("not_found", "get_incident", { identifier: task.number }, /table u_repair.*get_task/);
});
