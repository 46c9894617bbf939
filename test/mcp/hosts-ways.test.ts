// What real hosts and gateways send that the protocol does not quite foresee.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { readSettings } from "../../src/config/settings.ts";
import { serveInstance } from "../support/company.ts";
import { openDesk, prefixed } from "../support/desk.ts";
import { CLI, cleanEnv, run } from "../support/program.ts";
import { startReplica } from "../support/team.ts";
import { addIncident } from "../writes/arrange.ts";

const WITH_NULLS = [
  { method: "tools/list", params: null },
  { method: "tools/list", params: { cursor: null } },
  { method: "tools/call", params: { name: "list_incidents", arguments: null, _meta: null } },
  { method: "prompts/get", params: { name: "shift_handover", arguments: { group: null } } },
].map((request, id) => ({ jsonrpc: "2.0", id: id + 1, ...request }));

test("hosts that would show only the structured form get text, and all others both", async () => {
  for (const era of ["legacy", "modern"])
    for (const [clientName, RESULTS, isStructured] of [
      ["claude-code", undefined, false],
      ["codex-mcp-client", undefined, false],
      ["claude-code", "both", true],
      ["my-script", undefined, true],
    ]) {
      const desk = await openDesk({ era, clientName, settings: { RESULTS }, incidentCount: 0 });
      const { data } = await desk.ok("list_incidents");
      assert.deepEqual([data !== undefined, "outputSchema" in desk.tools[0]], [isStructured, isStructured]);
    }
});

test("null counts as omitted on stdio", async (t) => {
  const server = spawn(process.execPath, [CLI, "--demo"], {
    env: cleanEnv(),
    stdio: ["pipe", "pipe", "ignore"],
  });
  t.after(() => server.kill());
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  const answers = createInterface(server.stdout)[Symbol.asyncIterator]();
  for (const request of [{ jsonrpc: "2.0", id: 0, method: "initialize", params }, ...WITH_NULLS]) {
    server.stdin.write(`${JSON.stringify(request)}\n`);
    const { result, error } = JSON.parse((await answers.next()).value);
    assert.ok(result && !result.isError, JSON.stringify(error));
  }
});

test("over HTTP, null counts as omitted, a trailing slash is served, and a page on an allowed origin may call", async (t) => {
  const { base, ways } = await serveInstance(t, { incidentCount: 0 });
  const { url } = await startReplica(t, { ...base, ...ways.bearer });
  const origin = "http://localhost:6274";
  for (const request of WITH_NULLS) {
    const headers = { "content-type": "application/json", origin };
    const response = await fetch(`${url}/`, { method: "POST", headers, body: JSON.stringify(request) });
    assert.equal(response.headers.get("access-control-allow-origin"), origin);
    assert.ok((await response.json()).result, request.method);
  }
  const ask = (from) =>
    fetch(url, {
      method: "OPTIONS",
      headers: { origin: from, "access-control-request-headers": "authorization" },
    });
  const [allowed, other] = await Promise.all([ask(origin), ask("https://elsewhere.example")]);
  assert.deepEqual(
    [allowed.status, allowed.headers.get("access-control-allow-headers")],
    [204, "authorization"],
  );
  assert.deepEqual([other.status, other.headers.get("access-control-allow-origin")], [403, null]);
});

test("setup takes a host's name in part, if only one fits", async () => {
  const setUp = (client) => run(["--demo", "setup", "--client", client], { env: cleanEnv() });
  assert.match((await setUp("Gemini")).stderr, /\.gemini/);
  assert.match((await setUp("claude")).stderr, /claude-desktop, claude-code/);
});

test("a gateway's headers go with every request, token requests too, and a bad line is named without its value", async () => {
  const { sim, clock } = await openDesk({ incidentCount: 0 });
  sim.addOauthClient({ id: "app", secret: "s", grants: ["password"] });
  const paths = [];
  const fetch = (url, init) => {
    assert.deepEqual([init.headers["x-api-key"], init.headers["x-tenant"]], ["k:1", "acme"]);
    paths.push(new URL(url).pathname);
    return sim.fetch(url, init);
  };
  const settings = {
    HEADERS: "X-Api-Key: k:1\r\n x-tenant:acme\n",
    CLIENT_ID: "app",
    CLIENT_SECRET: "s",
    OAUTH_GRANT: "password",
  };
  await (await openDesk({ sim, clock, fetch, settings })).ok("list_incidents");
  assert.ok(paths.includes("/oauth_token.do") && paths.includes("/api/now/table/incident"));
  for (const HEADERS of ["x-api-key=PLANTED", "Authorization: PLANTED"]) {
    const { message } = readSettings(prefixed({ INSTANCE_URL: "acme", HEADERS })).settings;
    assert.match(message, /SERVICENOW_HEADERS/);
    assert.doesNotMatch(message, /PLANTED/);
  }
});

test("a prompt's arguments that a host split at spaces are joined, and a placeholder gives the default", async () => {
  const { client } = await openDesk({ incidentCount: 0 });
  for (const [name, given, expected] of [
    [
      "shift_handover",
      { group: "Network", since: "Operations" },
      'group "Network Operations" and since "8h"',
    ],
    ["shift_handover", { group: '"Level', since: '2"' }, 'group "Level 2" and since "8h"'],
    ["shift_handover", { group: "Database", since: "14:00" }, 'group "Database" and since "14:00"'],
    ["shift_handover", { group: ".", since: '""' }, 'group "mine" and since "8h"'],
    ["weekly_report", { group: "Service", period: "Desk" }, 'group "Service Desk", period "last_week"'],
  ]) {
    const { text } = (await client.getPrompt({ name, arguments: given })).messages[0].content;
    assert.ok(text.includes(expected), text);
  }
});

test("a record that changes during every approval gives two questions, and then a conflict", async () => {
  for (const era of ["legacy", "modern"]) {
    let questions = 0;
    const onElicit = () => {
      desk.sim.update("incident", identifier, { description: `Edit ${questions++}` });
      return { action: "accept", content: { approve: true } };
    };
    const desk = await openDesk({ era, onElicit, settings: { CONFIRM: "all" }, incidentCount: 0 });
    const identifier = addIncident(desk).sys_id;
    await desk.fails(
      "conflict",
      "update_incident",
      { identifier, description: "Mine" },
      /Nothing was changed/,
    );
    assert.deepEqual([questions, desk.writes()], [2, []]);
  }
});
