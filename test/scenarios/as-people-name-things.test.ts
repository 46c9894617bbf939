import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { openDesk } from "../support/desk.ts";

test("a person is found as mail, Windows and chat write them, and as oneself or nobody in Portuguese", async () => {
  const { ok, row, marks, sim } = await openDesk();
  const tom = sim.rows("sys_user").find(({ user_name }) => user_name === "tom.becker").sys_id;
  for (const [text, id] of [
    ["Tom Becker <tom.becker@example.com>", tom],
    ["eu", sim.account.sysId],
    ["ACME\\tom.becker", tom],
    ["ninguém", ""],
    ["@tom.becker", tom],
  ]) {
    await ok("update_incident", { identifier: marks.catchUp, fields: { assigned_to: text } });
    assert.equal(row(marks.catchUp).assigned_to, id, text);
    const { data } = await ok("list_incidents", { assigned_to: text });
    assert.ok(data.query.includes(id ? `assigned_to=${id}` : "assigned_toISEMPTY"), text);
    if (id) assert.equal((await ok("lookup_references", { kind: "user", text })).data.records[0].sys_id, id);
  }
});

test("a misspelt or contracted name is offered, and never written", async () => {
  const { ok, fails, marks, sim } = await openDesk();
  for (let count = 0; count < 60; count++)
    sim.insert("sys_user", { name: `April Nia${count}`, active: "true" });
  for (const [kind, field, text, name] of [
    ["user", "assigned_to", "Priya Niar", "Priya Nair"],
    ["group", "assignment_group", "network ops", "Network Operations"],
  ]) {
    await fails(
      "not_found",
      "update_incident",
      { identifier: marks.catchUp, fields: { [field]: text } },
      RegExp(name),
    );
    const { records } = (await ok("lookup_references", { kind, text })).data;
    assert.deepEqual(
      records.map((each) => [each.name, each.exact]),
      [[name, false]],
    );
  }
});

test("a write goes to the group that has the name now", async () => {
  const { ok, row, marks, sim } = await openDesk();
  await ok("list_incidents", { group: "Database" });
  sim.update("sys_user_group", marks.groups.database, { name: "Legacy data" });
  sim.update("sys_user_group", marks.groups.networkSecurity, { name: "Database" });
  await ok("update_incident", { identifier: marks.catchUp, fields: { assignment_group: "Database" } });
  assert.equal(row(marks.catchUp).assignment_group, marks.groups.networkSecurity);
});

test("two published articles with one number are told apart by sys_id", async () => {
  const { ok, fails, marks, sim } = await openDesk({ settings: { FOLLOW_UPS: true } });
  const { number } = sim.row("kb_knowledge", marks.articles.published);
  const twin = sim.insert("kb_knowledge", {
    number,
    workflow_state: "published",
    short_description: "Twin",
    text: "Quokka",
  });
  await fails("ambiguous", "search_knowledge", { number }, RegExp(`"Twin" \\(sys_id ${twin.sys_id}`));
  await fails("ambiguous", "link_incidents", { identifiers: [marks.catchUp], article: number });
  const [article] = (await ok("search_knowledge", { number: twin.sys_id })).data.articles;
  assert.deepEqual([article.number, article.markdown], [number, "Quokka"]);
  assert.ok(article.url.endsWith(`sys_kb_id=${twin.sys_id}`));
});

test("a service's outages include those of what it depends on, and the open incidents there", async () => {
  const { ok, marks, number } = await openDesk();
  const { data, text } = await ok("lookup_references", {
    kind: "service",
    text: "Remote Access",
    include: ["outages"],
  });
  const [{ outages, open_incidents }] = data.records;
  assert.ok(
    outages.some(({ ci, end }) => ci === "vpn-gw-01" && !end),
    text,
  );
  assert.equal(open_incidents[0].number, number(marks.outage));
  assert.ok(text.includes(number(marks.outage)));
});

test("where nothing is alike, weak matches are shown as weak, and routing suggests nothing", async () => {
  const { ok, sim } = await openDesk();
  const { data, text } = await ok("find_similar_incidents", {
    text: "broken headphones",
    also: ["headset not working"],
  });
  assert.deepEqual(data.records, []);
  assert.match(text, /weak matches[\s\S]*\n- INC\d+ ".*headset/i);
  const stray = sim.insert("incident", { short_description: "The car park barrier is stuck" });
  const routing = await ok("suggest_routing", { identifier: stray.number });
  assert.deepEqual(
    [routing.data.suggestions.assignment_group, routing.data.warnings],
    [[], []],
    routing.text,
  );
});

test("an ordinary update has no warning, and leaves a host 15 of 120 tokens", async (context) => {
  const { ok, marks } = await openDesk();
  for (const [identifier, fields] of [
    [marks.unassigned, { assigned_to: "me" }],
    [marks.catchUp, { priority: "P1" }],
    [marks.catchUp, { assignment_group: "Network Security" }],
    [marks.catchUp, { work_notes: "Rebooted, no change" }],
  ]) {
    const { data, text } = await ok("update_incident", { identifier, fields });
    context.diagnostic(`${encode(text).length} tokens: ${JSON.stringify(fields)}`);
    assert.deepEqual(data._warnings, []);
    assert.ok(encode(text).length <= 105, text);
  }
});

test("a column goes by its filter's name in fields, sort and group_by alike", async () => {
  const { ok, marks } = await openDesk();
  for (const [tool, given] of [
    ["list_incidents", (caller, group) => ({ fields: [caller, `${caller}.email`, group], sort: group })],
    ["get_incident", (caller, group) => ({ identifier: marks.catchUp, fields: [caller, group] })],
    ["count_incidents", (caller, group) => ({ group_by: [caller, group], top: 3 })],
    ["list_tasks", (_, group) => ({ fields: [group], sort: `-${group}` })],
  ]) {
    const byColumn = await ok(tool, given("caller_id", "assignment_group"));
    assert.equal(
      (await ok(tool, given("caller", "group"))).text.replace(/cursor.*/, ""),
      byColumn.text.replace(/cursor.*/, ""),
    );
  }
});

test("a search by words shows whose each ticket is", async () => {
  const { ok, row } = await openDesk();
  const { records } = (await ok("list_incidents", { text: "vpn" })).data;
  assert.ok(records.length > 0 && records.every((one) => one.caller_id === row(one.sys_id).caller_id));
});
