import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, openDesk } from "../support/desk.ts";

test("bad input is refused before any request", async () => {
  const desk = await openDesk();
  await desk.warm();
  const identifier = desk.marks.catchUp;
  const cases = [
    ["list_incidents", { limit: 101 }, /limit/],
    ["list_incidents", { offset: -1 }, /offset/],
    ["list_incidents", { limt: 5 }, /no argument "limt"; did you mean `limit`/],
    ["list_incidents", { fields: ["number&x=1"] }, /not a column name/],
    ["list_incidents", { query: "a".repeat(7000) }, /query/],
    ["get_incident", {}, /`identifier` is required/],
    ["get_incident", { identifier: "INC1^NQactive=true" }, /not an incident number/],
    ["get_incident", { identifier: "../sys_user/1" }, /not an incident number/],
    [
      "get_incident",
      { identifier: `https://other.invalid/incident.do?sys_id=${identifier}` },
      /link is to other.invalid/,
    ],
    ["create_incident", { short_description: "  " }, /blank/],
    ["create_incident", { short_description: "a", urgency: "1" }, /go inside `fields`/],
    ["create_incident", { short_description: "a", fields: { short_description: "b" } }, /once/],
    ["create_incident", { short_description: "a", fields: { number: "INC1" } }, /set by the instance/],
    ["update_incident", { identifier, fields: {} }, /empty/],
    ["update_incident", { identifier, fields: { SYS_ID: "1" } }, /set by the instance/],
    ["update_incident", { identifier, fields: { "caller_id.email": "x" } }, /another record/],
    ["update_incident", { identifier, fields: { description: { a: 1 } } }, /fields.description/],
    ["add_incident_comment", { identifier, text: "hi" }, /`field` is required/],
    ["add_incident_comment", { identifier, text: "x".repeat(100_001), field: "comments" }, /100000/],
  ];
  for (const [tool, given, pattern] of cases) await desk.fails("invalid_input", tool, given, pattern);
  assert.deepEqual(desk.sim.requests, []);
});

test("arguments as hosts really send them give the same result as clean ones", async () => {
  const desk = await openDesk();
  const clean = await desk.ok("list_incidents", {
    limit: 5,
    fields: ["number", "state"],
    priority: ["3"],
    period: "this_month",
  });
  const sloppy = [
    {
      limit: "5",
      fields: '["number","state"]',
      priority: 3,
      period: "This Month",
      query: null,
      offset: "",
      state: [],
    },
    { limit: 5, fields: "Number, state", priority: "3", period: "this_month", offset: "null", sla: "" },
  ];
  for (const given of sloppy) assert.deepEqual(await desk.ok("list_incidents", given), clean);
  const { data } = await desk.ok("update_incident", {
    identifier: desk.marks.catchUp,
    fields: '{"impact":"1"}',
    dry_run: "false",
  });
  assert.equal(data.impact, "1");
});

test("what known hosts add is ignored, and any other unknown argument is refused", async () => {
  const desk = await openDesk();
  const clean = await desk.ok("list_incidents", { limit: 2 });
  const n8n = {
    toolCallId: "call_1",
    tool: "MCP_list",
    sessionId: "s",
    action: "sendMessage",
    chatInput: "hi",
  };
  for (const extras of [{ wait_for_previous: true }, n8n])
    assert.deepEqual(await desk.ok("list_incidents", { limit: 2, ...extras }), clean);
  for (const unknown of [
    { location: "Paris" },
    { action: "close" },
    { tool: "Outlook" },
    { constructor: "x" },
  ])
    await desk.fails("invalid_input", "list_incidents", unknown, /has no argument/);
});

test("an argument under another name is read and said, unless it is given twice", async () => {
  const desk = await openDesk();
  const number = desk.number(desk.marks.catchUp);
  const { data } = await desk.ok("get_incident", { number });
  assert.equal(data.number, number);
  assertUnderstood(data, /"number" was taken as `identifier`/);
  const [byText, byQuery] = await Promise.all(
    [{ text: "vpn" }, { query: "vpn" }].map((given) => desk.ok("search_knowledge", given)),
  );
  assert.ok(byText.data.articles.length > 0);
  assert.deepEqual(byQuery.data.articles, byText.data.articles);
  await desk.ok("update_incident", { number, work_notes: "Rang them", dryRun: true });
  await desk.fails(
    "invalid_input",
    "update_incident",
    { number, identifier: "INC0010001", state: "2" },
    /twice/,
  );
  assert.deepEqual(desk.writes(), []);
});

test("placeholders in a list are omitted, and a list of people is joined", async () => {
  const desk = await openDesk();
  const total = async (given) => (await desk.ok("count_incidents", given)).data.total;
  assert.equal(await total({ state: ["null"], priority: [null, ""] }), await total({}));
  assert.equal(await total({ state: ["null", "open"] }), await total({ state: ["open"] }));
  const identifier = desk.marks.catchUp;
  const { colleague, caller } = desk.marks.users;
  await desk.ok("update_incident", { identifier, fields: { watch_list: [colleague, caller] } });
  assert.equal(desk.row(identifier).watch_list, `${colleague},${caller}`);
  for (const fields of [{ watch_list: [] }, { watch_list: ["Reyes, Dana"] }, { description: ["a", "b"] }])
    await desk.fails("invalid_input", "update_incident", { identifier, fields }, /must be text/);
});

test("an argument of absurd size is refused by its size, in every form that it can take", async () => {
  const desk = await openDesk();
  await desk.warm();
  const identifier = desk.marks.catchUp;
  const many = Array(50_000).fill("x");
  const wide = (count, value) =>
    Object.fromEntries(many.slice(0, count).map((_, index) => [`u_${index}`, value]));
  for (const include of [many, JSON.stringify(many), many.join(","), [many]])
    await desk.fails("invalid_input", "get_incident", { identifier, include }, /more than 1000 items/);
  const cases = [
    [wide(5000, 1), /more than 1000 items/],
    [{ watch_list: many }, /more than 1000 items/],
    [wide(200, wide(200, 1)), /more than 25000 values/],
    [`${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`, /nested more than 8 deep/],
  ];
  for (const [fields, pattern] of cases)
    await desk.fails("invalid_input", "update_incident", { identifier, fields }, pattern);
  assert.deepEqual(desk.sim.requests, []);
});
