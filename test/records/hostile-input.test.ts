import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { feed, TARGETS } from "../../bench/fuzz-targets.ts";

const outcomesOf = (target, numRuns) =>
  new Set(fc.sample(target.input, { seed: 1, numRuns }).map((text) => feed(target, text)));

test("a hostile query is accepted or refused, and never crashes the checker", () => {
  assert.deepEqual(outcomesOf(TARGETS.query, 20_000), new Set(["accepted", "refused"]));
});

test("hostile text never crashes masking, or changes without a marker", () => {
  assert.deepEqual(outcomesOf(TARGETS.masking, 30), new Set(["accepted"]));
});

test("a hostile journal is always split into entries", () => {
  assert.deepEqual(outcomesOf(TARGETS.journal, 30), new Set(["accepted"]));
});
