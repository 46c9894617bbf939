import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { openDesk } from "../support/desk.ts";

const desk = await openDesk();
const named = (matches) => desk.tools.filter(matches).map(({ name }) => name);

test("there are at most 22 tools, in at most 4,800 tokens", (t) => {
  const tokens = countTokens(
    JSON.stringify(
      desk.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    ),
  );
  t.diagnostic(`${tokens} tokens`);
  assert.ok(desk.tools.length <= 22);
  assert.ok(tokens <= 4800, `${tokens} tokens`);
});

test("every tool is titled and described, and its schema is flat and portable", () => {
  for (const { name, title, description, inputSchema, outputSchema } of desk.tools) {
    assert.ok(title && description && outputSchema, name);
    assert.deepEqual(
      Object.keys(inputSchema).filter((key) => !["type", "properties", "required"].includes(key)),
      [],
    );
    for (const [
      key,
      { type, description: meaning, items, enum: _, minimum: __, maximum: ___, ...rest },
    ] of Object.entries(inputSchema.properties)) {
      assert.deepEqual(
        [typeof type, Boolean(meaning), items?.type, rest],
        ["string", true, type === "array" ? "string" : undefined, {}],
        `${name}.${key}`,
      );
    }
  }
});

test("a description of `include` or `metrics` names every value", () => {
  const lists = desk.tools.flatMap(({ inputSchema: { properties } }) =>
    [properties.include, properties.metrics].filter((list) => list?.items.enum),
  );
  assert.ok(lists.length >= 3);
  for (const { description, items } of lists)
    for (const value of items.enum) assert.ok(description.includes(`\`${value}\``), value);
});

test("the hints are true", () => {
  assert.deepEqual(
    named(({ annotations }) => annotations.destructiveHint),
    ["update_incident", "resolve_incident", "update_incidents", "link_incidents"],
  );
  assert.deepEqual(
    named(({ annotations }) => !annotations.readOnlyHint),
    named(({ name, inputSchema }) => "dry_run" in inputSchema.properties || name === "export_incidents"),
  );
  assert.deepEqual(
    named(
      ({ annotations }) =>
        !annotations.openWorldHint || annotations.idempotentHint !== annotations.readOnlyHint,
    ),
    [],
  );
});

test("prompts name only tools that exist, quote their arguments and complete them", async () => {
  const { prompts } = await desk.client.listPrompts();
  assert.deepEqual(
    prompts.map(({ name }) => name),
    [
      "triage_incident",
      "shift_handover",
      "customer_update",
      "post_incident_review",
      "weekly_report",
      "coordinate_outage",
      "review_approvals",
      "watch_queue",
    ],
  );
  for (const { name, arguments: [first] = [] } of prompts) {
    const given = first ? { [first.name]: 'x"\ny' } : {};
    const { text } = (await desk.client.getPrompt({ name, arguments: given })).messages[0].content;
    assert.equal(text.includes('"x\\" y"'), Boolean(first));
    for (const tool of text.match(/\b(get|find|search|list|count)_[a-z_]+/g))
      assert.ok(named(() => true).includes(tool), tool);
  }
  const complete = async (ref, name, value) =>
    (await desk.client.complete({ ref, argument: { name, value } })).completion.values;
  assert.deepEqual(await complete({ type: "ref/prompt", name: "shift_handover" }, "group", "netw"), [
    "Network Operations",
    "Network Security",
  ]);
  assert.deepEqual(await complete({ type: "ref/prompt", name: "weekly_report" }, "period", "th"), [
    "this_week",
  ]);
  assert.equal(
    (await complete({ type: "ref/resource", uri: "servicenow://incident/{number}" }, "number", "inc001001"))
      .length,
    10,
  );
});

test("an incident is a resource", async () => {
  const number = desk.number(desk.marks.catchUp);
  const { contents } = await desk.client.readResource({ uri: `servicenow://incident/${number}` });
  const { text } = await desk.ok("get_incident", { identifier: number, include: ["journal", "slas"] });
  assert.equal(contents[0].text, text);
  await assert.rejects(desk.client.readResource({ uri: "servicenow://incident/INC1" }), /not found/i);
});
