import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { serveInstance } from "../../support/company.ts";
import { incidentList, toolCalls } from "../../support/desk.ts";
import { needsPosix, tempFile, tempFolder } from "../../support/files.ts";
import { cleanEnv, run } from "../../support/program.ts";
import { connectAs, post, startReplica } from "../../support/team.ts";

const tokenOf = (name) => `PLANTED-token-of-${name}`;
const tokensFor = (names) => names.map((name) => `${name}:${tokenOf(name)}`).join(", ");
const YES = () => ({ action: "accept", content: { approve: true } });

async function shared(t, settings = {}) {
  const { sim, base, ways } = await serveInstance(t);
  const all = { ...base, ...ways.bearer, HTTP_TOKENS: tokensFor(["ana", "bo"]), ...settings };
  return { sim, settings: all, ...(await startReplica(t, all)) };
}

const callsInFlight = async (origin) =>
  Number(/^servicenow_mcp_calls_in_flight (\d+)/m.exec(await (await fetch(`${origin}/metrics`)).text())[1]);

async function until(condition) {
  for (let tries = 0; tries < 500 && !(await condition()); tries++) await delay(20);
  assert.ok(await condition());
}

test("with --demo on loopback it serves old and new clients, and checks Host and Origin", async (t) => {
  const { url, port } = await startReplica(t, {}, ["--demo", "--port", "0"]);
  const old = new OldClient({ name: "old", version: "1" });
  await old.connect(new OldTransport(new URL(url)));
  t.after(() => old.close());
  for (const client of [old, (await connectAs(t, url)).client]) {
    assert.deepEqual(
      [(await client.listTools()).tools.length, (await client.listPrompts()).prompts.length],
      [23, 8],
    );
    assert.equal((await toolCalls(client).ok("list_incidents")).data.total, 300);
  }
  assert.equal(
    (await post(url, undefined, undefined, { headers: { origin: "https://evil.invalid" } })).status,
    403,
  );
  const rebound = await new Promise((resolve) =>
    request(
      { host: "127.0.0.1", port, path: "/mcp", method: "POST", headers: { host: "evil.invalid" } },
      resolve,
    ).end(),
  );
  assert.equal(rebound.resume().statusCode, 403);
});

test("it refuses to start beyond loopback without authentication, or with doubtful settings", async () => {
  const cases = [
    [{}, ["--host", "0.0.0.0"], /needs authentication/],
    [{ PUBLIC_URL: "https://mcp.invalid" }, [], /needs authentication/],
    [{ HTTP_TOKENS: "ana:short" }, [], /16 characters/],
    [{ HTTP_TOKENS: `ana:${tokenOf("x")},bo:${tokenOf("x")}` }, [], /of its own/],
    [{ OIDC_ISSUER: "https://idp.invalid", PUBLIC_URL: "https://mcp.invalid" }, [], /OIDC_USER_CLAIM/],
  ];
  for (const [settings, words, pattern] of cases) {
    const { code, stderr } = await run(["--demo", "serve", "--port", "0", ...words], {
      env: cleanEnv(settings),
    });
    assert.equal(code, 1);
    assert.match(stderr, pattern);
  }
});

test("a named token is needed, and its name reaches the audit log but no metric or log", async (t) => {
  const AUDIT_LOG = join(tempFolder(), "audit.jsonl");
  const path = tempFile("a.txt", "x");
  const { sim, url, origin, output } = await shared(t, {
    AUDIT_LOG,
    UPLOAD_DIR: join(path, ".."),
    LOG_LEVEL: "debug",
  });
  for (const token of [undefined, "wrong", tokenOf("an")]) assert.equal((await post(url, token)).status, 401);
  const { ok, fails } = await connectAs(t, url, tokenOf("bo"));
  await ok("create_incident", { short_description: "PLANTED title" });
  await fails(
    "policy",
    "add_attachment",
    { identifier: sim.landmarks.catchUp, file_name: "a.txt", path },
    /team server/,
  );
  assert.equal(JSON.parse(readFileSync(AUDIT_LOG, "utf8").split("\n")[0]).principal, "bo");
  const metrics = await (await fetch(`${origin}/metrics`)).text();
  assert.match(metrics, /call_seconds_count\{tool="create_incident",outcome="ok"\} 1/);
  assert.match(metrics, /http_responses_total\{status="401"\} 3/);
  assert.doesNotMatch(metrics + output.stderr, /PLANTED|"bo"|alex/);
  assert.doesNotMatch(JSON.stringify(sim.requests), /PLANTED-token/);
});

test("size, rate and load are refused at once, and one busy person leaves room for another", async (t) => {
  const { sim, url } = await shared(t, { MAX_REQUESTS_PER_MINUTE: 12 });
  const [ana, bo] = ["ana", "bo"].map(tokenOf);
  const huge = new Blob(["x".repeat(5_000_000)]);
  const declared = await new Promise((resolve) =>
    request(
      url,
      { method: "POST", headers: { authorization: `Bearer ${bo}`, "content-length": huge.size } },
      resolve,
    ).flushHeaders(),
  );
  assert.equal(declared.destroy().statusCode, 413);
  assert.equal((await (await post(url, bo, undefined, { body: "{" })).json()).error.code, -32700);

  sim.addFault({ kind: "delay", ms: 400, times: 8, match: incidentList });
  const answers = await Promise.all(Array.from({ length: 10 }, () => post(url, ana)));
  assert.deepEqual(answers.map(({ status }) => status).sort(), [...Array(8).fill(200), 429, 429]);
  assert.match(await (await post(url, bo)).text(), /1 of 300/);
  await Promise.all(answers.map((answer) => answer.text()));
  const limited = (await Promise.all([1, 2, 3, 4, 5].map(() => post(url, ana)))).filter(
    ({ status }) => status === 429,
  );
  assert.ok(limited.length > 0 && limited.every(({ headers }) => Number(headers.get("retry-after")) > 0));
});

test("a full server answers 503, and the instance sees no more than its limit", async (t) => {
  const names = Array.from({ length: 33 }, (_, index) => `p${index}`);
  const { sim, url, origin } = await shared(t, {
    HTTP_TOKENS: tokensFor(names),
    MAX_INSTANCE_REQUESTS: 2,
    TIMEOUT: 300,
  });
  sim.addFault({ kind: "hang", times: Number.POSITIVE_INFINITY, match: incidentList });
  const hangUp = new AbortController();
  const waiting = names
    .slice(1)
    .flatMap((name) =>
      Array.from({ length: 8 }, () =>
        post(url, tokenOf(name), undefined, { signal: hangUp.signal }).then((answer) => answer.text()),
      ),
    );
  const settled = Promise.allSettled(waiting);
  await until(async () => (await callsInFlight(origin)) === 256);
  assert.equal((await post(url, tokenOf("p0"))).status, 503);
  assert.ok(sim.peakInFlight <= 2);
  hangUp.abort();
  await settled;
  await until(async () => (await callsInFlight(origin)) === 0);
});

for (const [era, CONFIRM] of [
  ["legacy", "none"],
  ["legacy", "customer-visible"],
  ["modern", "none"],
]) {
  test(`a cancelled call writes nothing and frees its place (${era} client, CONFIRM=${CONFIRM})`, async (t) => {
    const { sim, url, origin } = await shared(t, { CONFIRM, TIMEOUT: 300 });
    const [first, second] = [
      await connectAs(t, url, tokenOf("ana"), { era }),
      await connectAs(t, url, tokenOf("ana"), { era }),
    ];
    const identifier = sim.landmarks.catchUp;
    const isLookUp = ({ method, path }) => method === "GET" && path.endsWith(identifier);
    const stop = new AbortController();
    const note = (client, text, signal = undefined) =>
      client.ok(
        "add_incident_comment",
        { identifier, field: "work_notes", text },
        { signal, timeout: 15_000 },
      );
    const seen = [];
    sim.addFault({ kind: "hang", match: (request) => isLookUp(request) && seen.push(request) > 0 });
    const cancelled = note(first, "Cancelled", stop.signal);
    await until(() => seen.length > 0);
    // This one has the same person and request id, and gets its turn only once the first is aborted.
    const kept = note(second, "Kept");
    await until(async () => (await callsInFlight(origin)) === 2);
    stop.abort();
    await assert.rejects(cancelled);
    await kept;
    await until(async () => (await callsInFlight(origin)) === 0);
    assert.equal(sim.requests.filter(({ method }) => method === "PATCH").length, 1);
    assert.ok(sim.journal(identifier).some(({ text }) => text === "Kept"));
  });
}

test("on SIGTERM it finishes the calls in flight", needsPosix, async (t) => {
  const { sim, url, origin, child, ended, printed } = await shared(t);
  assert.deepEqual(
    await Promise.all(["healthz", "readyz"].map(async (path) => (await fetch(`${origin}/${path}`)).status)),
    [200, 200],
  );
  sim.addFault({
    kind: "delay",
    ms: 1500,
    match: ({ method }) => method === "POST" && child.kill("SIGTERM"),
  });
  const creating = (await connectAs(t, url, tokenOf("ana"))).ok("create_incident", {
    short_description: "In flight",
  });
  await printed(/stopping/);
  assert.notEqual(
    await fetch(`${origin}/readyz`).then(
      ({ status }) => status,
      () => "refused",
    ),
    200,
  );
  assert.match((await creating).text, /created/);
  assert.equal((await ended).code, 0);
});

test("an approval given at one replica holds at another, for that person only", async (t) => {
  const first = await shared(t, { CONFIRM: "all", APPROVAL_KEY: "k".repeat(32) });
  const second = await startReplica(t, first.settings);
  const send = async ({ url }, name, requestState = undefined) => {
    const { client } = await connectAs(t, url, tokenOf(name), { onElicit: YES });
    return client.callTool(
      {
        name: "create_incident",
        arguments: { short_description: "A" },
        requestState,
        inputResponses: { approval: YES() },
      },
      { allowInputRequired: true },
    );
  };
  const { requestState } = await send(first, "ana");
  assert.ok((await send(second, "bo", requestState)).requestState);
  assert.match((await send(second, "ana", requestState)).content[0].text, /created/);
});

test("an older client is asked inside a session that only its owner can use", async (t) => {
  const { url } = await shared(t, { CONFIRM: "all" });
  const { ok, transport } = await connectAs(t, url, tokenOf("ana"), { era: "legacy", onElicit: YES });
  await ok("create_incident", { short_description: "Approved" });
  const inSession = async (name) =>
    (await post(url, tokenOf(name), undefined, { headers: { "mcp-session-id": transport.sessionId } }))
      .status;
  assert.deepEqual([await inSession("bo"), await inSession("ana")], [404, 200]);
});

test("an answer to an approval is still taken after SIGTERM", needsPosix, async (t) => {
  const { url, child, printed, ended } = await shared(t, { CONFIRM: "all" });
  const onElicit = async () => child.kill("SIGTERM") && (await printed(/stopping/)) && YES();
  await (await connectAs(t, url, tokenOf("ana"), { era: "legacy", onElicit })).ok("create_incident", {
    short_description: "Late",
  });
  assert.equal((await ended).code, 0);
});

test("unfinished bodies count against their sender", async (t) => {
  const { url } = await shared(t);
  const uploads = Array.from({ length: 5 }, () =>
    request(url, { method: "POST", headers: { authorization: `Bearer ${tokenOf("ana")}` } }).on(
      "error",
      () => {},
    ),
  );
  const answered = Promise.race(
    uploads.map((upload) => new Promise((resolve) => upload.on("response", resolve))),
  );
  for (const upload of uploads) upload.write(Buffer.alloc(4_000_000));
  assert.equal((await answered).statusCode, 429);
  assert.equal((await post(url, tokenOf("bo"))).status, 200);
  for (const upload of uploads) upload.destroy();
});

test("metrics need a token unless they are asked for on loopback", async (t) => {
  const statusAt = ({ origin }, headers) =>
    new Promise((resolve) =>
      request(`${origin}/metrics`, { headers }, (answer) => resolve(answer.resume().statusCode)).end(),
    );
  const from = (name) => ({ host: "mcp.example.com", authorization: `Bearer ${tokenOf(name)}` });
  const server = await shared(t, { METRICS_TOKEN: tokenOf("scraper") });
  for (const [headers, status] of [
    [{}, 200],
    [{ host: "mcp.example.com" }, 401],
    [{ "x-forwarded-for": "192.0.2.1" }, 401],
    [from("stranger"), 401],
    [from("scraper"), 200],
  ])
    assert.equal(await statusAt(server, headers), status, JSON.stringify(headers));
  assert.equal((await post(server.url, tokenOf("scraper"))).status, 401);
  assert.equal(await statusAt(await shared(t), from("ana")), 200);
});
