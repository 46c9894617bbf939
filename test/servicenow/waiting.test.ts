import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { Connection } from "../../src/servicenow/connection.ts";
import { FairQueue } from "../../src/servicenow/fair-queue.ts";
import { incidentList, ORIGIN, openDesk, testClock } from "../support/desk.ts";

const READ = { path: "/api/now/table/incident" };
const WRITE = { ...READ, method: "POST" };
const answer = () => Response.json({ result: [] });
const comeBack = (seconds, status = 429) => ({
  kind: "status",
  status,
  headers: { "Retry-After": String(seconds) },
});
const hang = ({ signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const codeOf = (request) =>
  request.then(
    () => "ok",
    (error) => error.code ?? error,
  );

function connect(respond, options = {}) {
  const sent = [];
  const connection = new Connection({
    origin: ORIGIN,
    credentials: { headers: async () => ({}), advice: "" },
    clock: testClock(),
    log() {},
    timeoutMs: 300,
    retries: 0,
    async send(url, init) {
      sent.push(url);
      return respond(init);
    },
    ...options,
  });
  return { sent, request: (request) => connection.request(request) };
}

describe("Retry-After", () => {
  for (const [status, code] of [
    [429, "rate_limited"],
    [503, "unavailable"],
  ]) {
    test(`on a ${status} stops every read and write until then, and says how long is left`, async () => {
      const desk = await openDesk();
      await desk.warm();
      desk.sim.addFault({ ...comeBack(1800, status), match: incidentList });
      await desk.fails(code, "list_incidents", {}, /in 1800 s/);
      desk.clock.advance(300_000);
      const identifier = desk.marks.catchUp;
      await desk.fails(code, "get_queue_summary", {}, /in 1500 s/);
      await desk.fails(code, "get_incident", { identifier }, /in 1500 s/);
      await desk.fails(code, "create_incident", { short_description: "x" }, /1500 s.*Nothing was changed/);
      assert.equal(desk.sim.requests.length, 1);
      desk.clock.advance(1_500_000);
      await desk.ok("create_incident", { short_description: "x" });
    });
  }

  test("that is short is waited out by a read, and refuses a write", async () => {
    const clock = testClock();
    const answers = [new Response("", { status: 429, headers: { "Retry-After": "5" } }), answer()];
    const { request, sent } = connect(() => answers.shift(), { clock, timeoutMs: 30_000 });
    assert.equal(await codeOf(request(READ)), "rate_limited");
    await assert.rejects(request(WRITE), { code: "rate_limited", message: /in 5 s/ });
    await request(READ);
    assert.deepEqual([sent.length, clock.waits], [2, [5000]]);
  });

  test("also stops the requests that were already in the queue", async () => {
    const { request, sent } = connect(
      () => new Response("", { status: 429, headers: { "Retry-After": "1800" } }),
    );
    const { signal } = new AbortController();
    const codes = await Promise.all(times(20, () => codeOf(request({ ...READ, signal }))));
    assert.deepEqual([new Set(codes), sent.length], [new Set(["rate_limited"]), 4]);
  });
});

describe("the deadline", () => {
  test("covers the wait for a slot, so that calls to a hung instance all end together", async () => {
    const desk = await openDesk({ settings: { TIMEOUT: 0.5 } });
    await desk.warm();
    desk.sim.addFault({ kind: "hang", match: incidentList, times: Number.POSITIVE_INFINITY });
    const calls = times(20, () => desk.fails("timeout", "list_incidents", {}, /0\.5 s/));
    const order = [];
    await Promise.any(calls);
    // A second round of four would end a whole timeout after the first.
    await Promise.all([
      Promise.all(calls).then(() => order.push("all ended")),
      delay(450).then(() => order.push("second round")),
    ]);
    assert.deepEqual(order, ["all ended", "second round"]);
  });

  test("makes a write that never left a timeout, and one that did an unknown outcome", async () => {
    const { request, sent } = connect(hang);
    const codes = await Promise.all(times(10, () => codeOf(request(WRITE))));
    assert.deepEqual(codes, [...times(8, () => "outcome_unknown"), "timeout", "timeout"]);
    assert.equal(sent.length, 8);
  });

  test("covers the wait behind other identities", async () => {
    const sharedLimit = new FairQueue(1);
    const release = new AbortController();
    const busy = connect(hang, { sharedLimit, timeoutMs: 3000 });
    const held = codeOf(busy.request({ ...READ, signal: release.signal }));
    const { request, sent } = connect(answer, { sharedLimit });
    assert.deepEqual(await Promise.all([READ, WRITE].map((one) => codeOf(request(one)))), [
      "timeout",
      "timeout",
    ]);
    release.abort();
    await held;
    await request(READ);
    assert.equal(sent.length, 1);
  });

  test("lets a report take longer while it gets answers, and another call pass it", async () => {
    const { request, sent } = connect(() => delay(100).then(answer), { timeoutMs: 500 });
    const { signal } = new AbortController();
    const report = times(40, () => request({ ...READ, signal }));
    await Promise.all([...report, request({ path: "/other", signal: new AbortController().signal })]);
    assert.ok(sent.indexOf(`${ORIGIN}/other`) < 8);
  });
});

test("a cancelled request leaves the queue at once, and is never sent", async () => {
  const { request, sent } = connect(hang, { timeoutMs: 3000 });
  const [others, mine] = times(2, () => new AbortController());
  let ended = 0;
  const ahead = [READ, WRITE].flatMap((one) =>
    times(one === READ ? 4 : 8, () => codeOf(request({ ...one, signal: others.signal })).then(() => ended++)),
  );
  const waiting = [READ, WRITE].map((one) => codeOf(request({ ...one, signal: mine.signal })));
  await delay(10);
  mine.abort("cancelled");
  assert.deepEqual([await Promise.all(waiting), ended], [["cancelled", "cancelled"], 0]);
  others.abort();
  await Promise.all(ahead);
  assert.equal(sent.length, 12);
});
