import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulator } from "../../src/simulator/index.ts";
import { incidentList, openDesk, testClock } from "../support/desk.ts";

const status = (code, more = {}) => ({ kind: "status", status: code, ...more });

/** Fault, the code of a read, the code of a write that it stopped, and what the error says. */
const FAULTS = [
  [status(400), "rejected", "rejected", /HTTP 400/],
  [status(401), "unauthorized", "unauthorized", /SERVICENOW_PASSWORD/],
  [status(403), "forbidden", "forbidden", /HTTP 403.*ACL/],
  [status(404), "not_found", "not_found", /HTTP 404/],
  [status(409), "conflict", "conflict", /Read it again/],
  [status(422), "rejected", "rejected", /HTTP 422/],
  [status(429, { headers: { "Retry-After": "900" } }), "rate_limited", "rate_limited", /in 900 s/],
  [status(500), "unavailable", "outcome_unknown", /HTTP 500/],
  [status(503, { body: "<html>down</html>" }), "unavailable", "outcome_unknown", /HTTP 503/],
  [{ kind: "reset" }, "connection", "outcome_unknown", /ECONNRESET/],
  [{ kind: "hang" }, "timeout", "outcome_unknown", /within 0.3 s/],
  [{ kind: "stall-body" }, "timeout", "outcome_unknown", /within 0.3 s/],
  [{ kind: "hibernating" }, "unavailable", "unavailable", /hibernating/],
  [{ kind: "login-page" }, "unauthorized", "unauthorized", /login page/],
  [{ kind: "redirect" }, "unexpected_response", "unexpected_response", /never followed/],
  [{ kind: "discarded" }, "unavailable", "unavailable", /discarded/],
  [{ kind: "transaction-cancelled" }, "timeout", "outcome_unknown", /cancelled the transaction/],
  [{ kind: "truncated-json" }, "unexpected_response", "outcome_unknown", /cut off/],
];

for (const [fault, readCode, writeCode, pattern] of FAULTS) {
  test(`${fault.kind} ${fault.status ?? ""}: a read is ${readCode}, a write ${writeCode} and sent once`, async () => {
    const desk = await openDesk({
      settings: { TIMEOUT: /hang|stall/.test(fault.kind) ? 0.3 : 30, RETRIES: 0 },
    });
    await desk.warm();
    desk.sim.addFault({ ...fault, match: incidentList });
    await desk.fails(readCode, "list_incidents", {}, pattern);
    desk.clock.advance(Number(fault.headers?.["Retry-After"] ?? 0) * 1000);
    desk.sim.addFault({ ...fault, match: { method: "PATCH" } });
    const text = await desk.fails(
      writeCode,
      "add_incident_comment",
      { identifier: desk.marks.catchUp, text: "Hello", field: "work_notes" },
      pattern,
    );
    assert.equal(text.endsWith("Nothing was changed."), writeCode !== "outcome_unknown");
    assert.equal(desk.writes().length, 1);
  });
}

test("a record other than the one asked for is an error", async () => {
  const desk = await openDesk();
  await desk.warm();
  for (const identifier of [desk.marks.catchUp, desk.number(desk.marks.catchUp)]) {
    desk.sim.addFault({ kind: "wrong-record", match: { path: "/table/incident" } });
    await desk.fails("unexpected_response", "get_incident", { identifier }, /a record other than/);
  }
});

test("an answer past the size limit is refused", async () => {
  const desk = await openDesk();
  desk.sim.addFault({ kind: "oversized", bytes: 40_000_000, match: incidentList });
  await desk.fails("unexpected_response", "list_incidents", {}, /larger than 32 MB/);
});

test("reads are retried on what may pass, with growing waits", async () => {
  for (const fault of [
    status(429),
    status(502),
    status(503),
    status(504),
    { kind: "discarded" },
    { kind: "reset" },
  ]) {
    const desk = await openDesk();
    desk.sim.addFault({ ...fault, headers: { "Retry-After": "" }, match: incidentList, times: 2 });
    assert.equal((await desk.ok("list_incidents")).data.total, 300);
    const [first, second] = desk.clock.waits;
    assert.ok(first >= 125 && first < 250 && second >= 250 && second < 500, `${desk.clock.waits}`);
  }
});

test("retries are bounded in number and by one deadline, and honour Retry-After", async () => {
  const tries = async (fault, settings = {}) => {
    const desk = await openDesk({ settings });
    await desk.warm();
    desk.sim.addFault({ ...fault, match: incidentList, times: Number.POSITIVE_INFINITY });
    assert.ok((await desk.call("list_incidents")).isError);
    return [desk.sim.requests.length, desk.clock.waits.map((ms) => Math.floor(ms / 1000))];
  };
  assert.deepEqual(await tries(status(503)), [3, [0, 0]]);
  assert.deepEqual(await tries(status(503), { RETRIES: 0 }), [1, []]);
  assert.deepEqual(await tries(status(500)), [1, []]);
  assert.deepEqual(await tries(status(429, { headers: { "Retry-After": "20" } })), [2, [20]]);
  assert.deepEqual(
    await tries(status(429, { headers: { "Retry-After": "Wed, 17 Jun 2026 17:30:05 GMT" } }), { RETRIES: 1 }),
    [2, [5]],
  );
});

test("at most four reads are in flight, each on a session of its own", async () => {
  const { sim } = await openDesk();
  const busy = new Set();
  let [sessions, most] = [0, 0];
  const fetch = async (url, init) => {
    const cookie = init.headers.cookie ?? `JSESSIONID=${++sessions}`;
    assert.ok(!busy.has(cookie));
    most = Math.max(most, busy.add(cookie).size);
    await new Promise(setImmediate);
    const response = await sim.fetch(url, init);
    busy.delete(cookie);
    const headers = new Headers(response.headers);
    headers.set("set-cookie", `${cookie}; Path=/; HttpOnly`);
    return new Response(response.body, { status: response.status, headers });
  };
  const desk = await openDesk({ sim, fetch });
  const many = () => Promise.all(Array.from({ length: 20 }, () => desk.ok("list_incidents")));
  // The first calls also fetch the metadata, on sessions that later reads take over.
  await many();
  const opened = sessions;
  most = 0;
  await many();
  assert.deepEqual([most, sessions], [4, opened]);
});

test("a wrong password is not tried often enough to lock the account", async () => {
  const desk = await openDesk({ settings: { PASSWORD: "wrong" } });
  const get = () => desk.fails("unauthorized", "get_incident", { identifier: "INC0010001" });
  await Promise.all([get(), get(), get()]);
  for (let call = 0; call < 6; call++) await get();
  assert.match(await get(), /not tried again/);
  desk.clock.advance(86_400_000);
  await get();
  assert.equal(desk.sim.requests.length, 3);
});

test("nor is a password that was changed while the server ran", async () => {
  const clock = testClock();
  const sim = createSimulator({ now: clock.now, latencyMs: 20 });
  let authorization;
  const fetch = (url, init) =>
    sim.fetch(url, { ...init, headers: { ...init.headers, ...(authorization && { authorization }) } });
  const desk = await openDesk({ sim, clock, fetch });
  await desk.warm();
  // After an idle hour the facts are fetched beside the call's own requests, which is when most are in flight.
  clock.advance(3_600_000);
  authorization = `Basic ${btoa(`${sim.account.username}:old`)}`;
  for (let call = 0; call < 3; call++) await desk.fails("unauthorized", "get_queue_summary");
  assert.deepEqual([sim.requests.length, sim.isLocked(sim.account.username)], [4, false]);
});

test("logs hold no credential, query or incident text", async () => {
  const desk = await openDesk();
  await desk.ok("create_incident", {
    short_description: "PLANTED one",
    fields: { work_notes: "PLANTED two" },
  });
  await desk.ok("list_incidents", { text: "PLANTED", query: "short_descriptionLIKEPLANTED" });
  await desk.fails("not_found", "list_incidents", { caller: "PLANTED three" });
  const log = desk.logs.join("");
  assert.match(log, /"path":"\/api\/now\/table\/incident"/);
  const basic = Buffer.from(`${desk.sim.account.username}:${desk.sim.account.password}`).toString("base64");
  for (const secret of ["PLANTED", desk.sim.account.password, basic, "sysparm"])
    assert.ok(!log.includes(secret), secret);
});
