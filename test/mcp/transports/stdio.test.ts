import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { createSimulator, listen } from "../../../src/simulator/index.ts";
import { toolCalls } from "../../support/desk.ts";
import { tempFile } from "../../support/files.ts";
import { CLI, cleanEnv, reaching, run, start } from "../../support/program.ts";

const INFO = { name: "test", version: "1" };
const launch = (env, words = []) => ({
  command: process.execPath,
  args: [CLI, ...words],
  env,
  stderr: "ignore",
});

const CLIENTS = {
  "an SDK v1 client": (server) => [new OldClient(INFO), new OldTransport(server)],
  "a v2 client that opens with initialize": (server) => [new Client(INFO), new StdioClientTransport(server)],
  "a 2026-07-28 client": (server) => [
    new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    new StdioClientTransport(server),
  ],
};

for (const [name, make] of Object.entries(CLIENTS)) {
  test(`${name} works the five base tools against a separately started simulator`, async (t) => {
    const simulator = start(["simulate", "--port", "0"]);
    t.after(() => simulator.child.kill());
    await simulator.printed(/SERVICENOW_PASSWORD=.+\n/);
    const [client, transport] = make(
      launch(cleanEnv(), ["--config", tempFile(".env", simulator.output.stdout)]),
    );
    await client.connect(transport);
    t.after(() => client.close());
    await client.listTools();
    const { ok, fails } = toolCalls(client);
    const { number: identifier } = (await ok("create_incident", { short_description: "Over stdio" })).data;
    await ok("update_incident", { identifier, fields: { urgency: "High" } });
    await ok("add_incident_comment", { identifier, text: "Noted", field: "work_notes" });
    const { data } = await ok("get_incident", { identifier });
    assert.deepEqual([data.urgency, data._journal[0].text], ["1", "Noted"]);
    assert.equal((await ok("list_incidents")).data.total, 301);
    await fails("not_found", "get_incident", { identifier: "INC1" });
  });
}

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const opening = (protocolVersion) =>
  line({ id: 1, method: "initialize", params: { protocolVersion, capabilities: {}, clientInfo: INFO } }) +
  line({ method: "notifications/initialized" });
const LIST_CALL = line({ id: 2, method: "tools/call", params: { name: "list_incidents" } });

for (const revision of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
  test(`revision ${revision} is spoken, with only protocol on stdout`, async () => {
    const server = start(["--demo"], { env: cleanEnv({ LOG_LEVEL: "debug" }) });
    server.child.stdin.write(opening(revision) + LIST_CALL);
    await server.printed(/20 of 300 incidents.*\n/);
    server.child.stdin.end();
    const { code, stdout, stderr } = await server.ended;
    assert.equal(code, 0);
    assert.deepEqual(
      stdout
        .trim()
        .split("\n")
        .map((text) => JSON.parse(text))
        .map(({ id, result }) => [id, result.protocolVersion]),
      [
        [1, revision],
        [2, undefined],
      ],
    );
    assert.match(stderr, /"event":"call"/);
  });
}

test("the process exits when stdin closes, even with a request hanging", async (t) => {
  const sim = createSimulator();
  const instance = await listen(sim);
  t.after(() => instance.close());
  const server = start([], { env: cleanEnv({ ...reaching(sim, instance.url), TIMEOUT: 300 }) });
  sim.addFault({ kind: "hang", match: () => Boolean(server.child.stdin.end()) });
  server.child.stdin.write(opening("2025-11-25") + LIST_CALL);
  assert.equal((await server.ended).code, 0);
  assert.equal(sim.requests.length, 1);
});

test("with no settings the server still lists its tools, and a call names the setting", async (t) => {
  const client = new Client(INFO);
  await client.connect(new StdioClientTransport(launch(cleanEnv(), ["--config", tempFile(".env", "")])));
  t.after(() => client.close());
  assert.ok((await client.listTools()).tools.some(({ name }) => name === "create_incident"));
  await toolCalls(client).fails("config", "list_incidents", {}, /SERVICENOW_INSTANCE_URL is not set/);
});

test("the command line prints results, and exits 1 on errors", async () => {
  const [version, help, tools, json, missing, badJson, badTool, badProfile] = await Promise.all(
    [
      ["--version"],
      ["--help"],
      ["tools", "--demo"],
      ["--demo=custom-pt-br", "call", "list_incidents", '{"limit":1}', "--json"],
      ["call", "--demo", "get_incident", '{"identifier":"INC1"}'],
      ["--demo", "call", "list_incidents", "{limit:1}"],
      ["--demo", "call", "list_incident"],
      ["--demo=nope", "call", "list_incidents"],
    ].map((words) => run(words)),
  );
  assert.match(version.stdout, /^\d+\.\d+\.\d+\n$/);
  assert.match(help.stdout, /call.*\n[\s\S]*simulate/);
  assert.match(tools.stdout, /^list_incidents\n/);
  assert.match(JSON.parse(json.stdout).records[0].number, /^CHM/);
  for (const [result, pattern] of [
    [missing, /^not_found/],
    [badJson, /not JSON/],
    [badTool, /did you mean `list_incidents`/],
    [badProfile, /itil, custom-pt-br/],
  ]) {
    assert.equal(result.code, 1);
    assert.match(result.stdout + result.stderr, pattern);
  }
});
