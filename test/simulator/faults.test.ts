import assert from "node:assert/strict";
import { test } from "node:test";
import { listen } from "../../src/simulator/index.ts";
import { start } from "./harness.ts";

test("a write takes effect only if its fault strikes after it", async () => {
  const { simulator, patch, landmarks } = start();
  for (const kind of ["reset", "truncated-json", "hibernating", "discarded"] as const) {
    for (const when of ["before", "after"] as const) {
      const text = `${kind} ${when}`;
      simulator.addFault({ kind, when });
      await assert.rejects(patch(landmarks.catchUp, { work_notes: text }));
      assert.equal(simulator.journal(landmarks.catchUp)[0]?.text === text, when === "after");
    }
  }
});

test("a late commit lands when the clock reaches it", async () => {
  const { simulator, clock, patch, landmarks } = start();
  simulator.addFault({ kind: "late-commit", afterMs: 5000, answer: 504 });
  assert.equal((await patch(landmarks.catchUp, { work_notes: "Late." })).status, 504);
  assert.equal(simulator.journal(landmarks.catchUp).length, 4);
  clock.now += 60_000;
  assert.equal(simulator.journal(landmarks.catchUp)[0]?.time, "2026-03-10 18:00:05");
});

test("hangs and stalls last until the caller gives up", async () => {
  const { simulator, call } = start();
  for (const kind of ["hang", "stall-body"] as const) {
    simulator.addFault({ kind });
    const signal = AbortSignal.timeout(30);
    await assert.rejects(call("now/ui/user/current_user", {}, { signal }), { name: "TimeoutError" });
  }
});

test("some failures have status 200", async () => {
  const { simulator, call, list, landmarks } = start();
  simulator.addFault({ kind: "transaction-cancelled" });
  assert.equal((await list("state=1")).result.at(-1), "");
  simulator.addFault({ kind: "wrong-record" });
  assert.notEqual((await call(`now/table/incident/${landmarks.outage}`)).result.sys_id, landmarks.outage);
});

test("over a socket, answers are compressed and faults are real", async (context) => {
  const { simulator } = start();
  const server = await listen(simulator);
  context.after(() => server.close());
  const { username, password } = simulator.account;
  const headers = { authorization: `Basic ${btoa(`${username}:${password}`)}` };
  const get = (query = "", signal?: AbortSignal) =>
    fetch(`${server.url}/api/now/table/incident?sysparm_limit=1&${query}`, { headers, signal });

  const response = await get();
  assert.equal(response.headers.get("content-encoding"), "gzip");
  assert.equal(JSON.parse(await response.text()).result.length, 1);
  assert.equal((await get("x".repeat(20_000))).status, 414);
  simulator.addFault({ kind: "oversized", bytes: 1_000_000 });
  assert.equal((await (await get()).text()).length, 1_000_000);
  simulator.addFault({ kind: "reset" });
  await assert.rejects(get(), { message: "fetch failed" });
  simulator.addFault({ kind: "stall-body" });
  const caller = new AbortController();
  const stalled = (await get("", caller.signal)).text();
  setTimeout(() => caller.abort(), 30);
  await assert.rejects(stalled, { name: "AbortError" });
  assert.ok(server.connections() > 1);
});
