import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { withMemoryFallback } from "../../src/store/fallback-store.ts";
import { FileStore } from "../../src/store/file-store.ts";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { RedisStore } from "../../src/store/redis-store.ts";
import { testClock } from "../support/desk.ts";
import { tempFile, tempFolder } from "../support/files.ts";
import { needsRedis, startRedis } from "../support/redis.ts";

/** Each gives two handles on one store, as two calls or two processes would have. */
const STORES = {
  memory: (clock) => Array(2).fill(new MemoryStore(clock)),
  files(clock) {
    const folder = tempFolder();
    return [new FileStore(folder, clock), new FileStore(folder, clock)];
  },
  redis: async (_clock, t) => {
    const { url } = await startRedis(t);
    return [1, 2].map(() => new RedisStore({ url, onFault() {} }));
  },
  "files that cannot be written"(clock) {
    const open = withMemoryFallback(
      new FileStore(`${tempFile("plain", "")}/state`, clock),
      new MemoryStore(clock),
    );
    return [open(() => {}), open(() => {})];
  },
};

for (const [name, open] of Object.entries(STORES)) {
  describe(`a store in ${name}`, name === "redis" ? needsRedis : {}, () => {
    test("gives back a value until it expires or is deleted", async (t) => {
      const clock = testClock();
      const [one, other] = await open(clock, t);
      await one.set("write-a", { copies: 1 }, 1500);
      await one.set("write-b", 0, 500_000);
      assert.deepEqual([await other.get("write-a"), await other.get("write-c")], [{ copies: 1 }, undefined]);
      clock.advance(1500);
      // Redis keeps its own time.
      if (name === "redis") await delay(1600);
      assert.deepEqual([await other.get("write-a"), await other.get("write-b")], [undefined, 0]);
      await other.delete("write-b");
      assert.equal(await one.get("write-b"), undefined);
    });

    test("counts without losing an increment, and keeps a counter's first lifetime", async (t) => {
      const stores = await open(testClock(), t);
      const first = await stores[0].increment("rate-a", 2, 60_000);
      const later = await Promise.all(
        [...stores, ...stores].map((store) => store.increment("rate-a", 1, 900_000)),
      );
      assert.deepEqual([first.count, ...later.map(({ count }) => count).sort()], [2, 3, 4, 5, 6]);
      assert.ok(later.every(({ msLeft }) => msLeft > 0 && msLeft <= 60_000));
    });

    test("lets one holder of a key in at a time, and holders of other keys at once", async (t) => {
      const stores = await open(testClock(), t);
      const unrelated = await stores[0].lock("turn-b");
      assert.equal(unrelated.wasContended, false);
      const increment = async (store) => {
        const lock = await store.lock("turn-a");
        await store.set("write-a", ((await store.get("write-a")) ?? 0) + 1, 500_000);
        await lock.release();
        return lock.wasContended;
      };
      const contended = await Promise.all([...stores, ...stores, ...stores].map(increment));
      assert.equal(await stores[0].get("write-a"), 6);
      assert.ok(contended.includes(true));
      await unrelated.release();
    });
  });
}

test(
  "a Redis database that does not exist is a config error, and nothing lands in database 0",
  needsRedis,
  async (t) => {
    const { url } = await startRedis(t);
    const open = (database) => new RedisStore({ url: `${url}/${database}`, onFault() {} });
    const missing = open(99);
    await Promise.all(
      [1, 2].map((value) => assert.rejects(missing.set("key", value, 60_000), { code: "config" })),
    );
    await open(3).set("key", 3, 60_000);
    assert.deepEqual([await open(0).get("key"), await open(3).get("key")], [undefined, 3]);
  },
);
