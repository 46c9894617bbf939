import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "gpt-tokenizer";
import { openDesk } from "../../support/desk.ts";

const desk = await openDesk();

test("20 incidents cost at most 850 tokens, with room for a host's wrapping", async (context) => {
  for (const given of [{}, { state: ["open"] }]) {
    const { data, text } = await desk.ok("list_incidents", given);
    const tokens = encode(text).length;
    context.diagnostic(`${JSON.stringify(given)}: ${tokens} tokens`);
    assert.equal(data.records.length, 20);
    assert.ok(tokens <= 820, `${tokens} tokens:\n${text}`);
  }
});

test("a long table says once what its rows share, and an empty one has no link", async () => {
  const { text } = await desk.ok("list_incidents", { state: ["Closed"] });
  assert.match(text, /In every row: state Closed\..*Year: 2026\./s);
  assert.doesNotMatch((await desk.ok("list_incidents", { query: "number=INC1" })).text, /https:|Times/);
});
