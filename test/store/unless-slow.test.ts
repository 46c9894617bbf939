import assert from "node:assert/strict";
import { test } from "node:test";
import { unlessSlow } from "../../src/store/unless-slow.ts";

test("only the first read waits for a store that hangs, and it is used again once it answers", async () => {
  const store = {};
  const hung = () => new Promise(() => {});
  assert.equal(await unlessSlow(store, hung()), undefined);
  const nextTurn = new Promise((resolve) => setImmediate(resolve, "waited"));
  assert.equal(await Promise.race([unlessSlow(store, hung()), nextTurn]), undefined);
  await unlessSlow(store, Promise.resolve(1));
  await new Promise(setImmediate);
  assert.equal(await unlessSlow(store, Promise.resolve(2)), 2);
});
