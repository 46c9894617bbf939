import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createBackend } from "../../src/app/wiring.ts";
import { readSettings } from "../../src/config/settings.ts";
import { createLog } from "../../src/core/log.ts";
import { createServer } from "../../src/mcp/server.ts";
import { createSimulator } from "../../src/simulator/index.ts";

export const ORIGIN = "https://acme.invalid";

/** A Wednesday, mid-morning in Los Angeles. */
const START = "2026-06-17T17:30:00Z";

export function testClock(start = START) {
  let now = Date.parse(start);
  const waits = [];
  return {
    waits,
    now: () => now,
    advance(ms) {
      now += ms;
    },
    async sleep(ms) {
      waits.push(ms);
      now += ms;
    },
  };
}

export const prefixed = (settings) =>
  Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [
      `SERVICENOW_${name}`,
      value === undefined ? value : String(value),
    ]),
  );

/** Calls as a test wants them: a result that must succeed, or an error that must have a code. */
export function toolCalls(client) {
  const call = async (name, given = {}, options = undefined) => {
    const result = await client.callTool({ name, arguments: given }, options);
    return {
      isError: result.isError,
      text: result.content[0].text,
      data: result.structuredContent,
      content: result.content,
    };
  };
  return {
    call,
    async ok(name, given = {}, options = undefined) {
      const result = await call(name, given, options);
      assert.ok(!result.isError, result.text);
      return result;
    },
    async fails(code, name, given = {}, pattern = /./) {
      const { isError, text, data } = await call(name, given);
      assert.ok(isError && text.startsWith(`${code}: `), `expected ${code}, got: ${text}`);
      assert.equal(data, undefined);
      assert.match(text, pattern);
      return text;
    },
  };
}

const ajv = new AjvJsonSchemaValidator();
const validators = new Map();
/** The client's own validator, except that a process compiles each schema once, when it is first needed. */
const jsonSchemaValidator = {
  getValidator: (schema) => (value) => {
    const key = JSON.stringify(schema);
    if (!validators.has(key)) validators.set(key, ajv.getValidator(schema));
    return validators.get(key)(value);
  },
};

/** With LOG_QUESTIONS=true, a client that could not ask approves everything, and prints what it was asked. */
function approveAloud({ message }) {
  console.log(`Question: ${JSON.stringify(message)}`);
  return { action: "accept", content: { approve: true } };
}

/** The real server behind a real MCP client, on a simulator that shares its clock. */
export async function openDesk(options = {}) {
  const { profile, behaviours, incidentCount, settings = {}, era = "legacy" } = options;
  const { onElicit = process.env.LOG_QUESTIONS ? approveAloud : undefined } = options;
  const clock = options.clock ?? testClock(options.now);
  const sim = options.sim ?? createSimulator({ profile, behaviours, incidentCount, now: clock.now });
  const account = options.account ?? sim.account;
  const logs = [];
  const variables = prefixed({
    INSTANCE_URL: ORIGIN,
    USERNAME: account.username,
    PASSWORD: account.password,
    ...settings,
  });
  const backend = createBackend(readSettings(variables), {
    clock,
    log: createLog("debug", (line) => logs.push(line)),
    fetch: options.network ? undefined : (options.fetch ?? sim.fetch),
    configFolder: options.configFolder,
    loginCommand: "servicenow-mcp login",
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  serveStdio(() => createServer(backend), { transport: far });
  const client = new Client(
    { name: options.clientName ?? "test", version: "1" },
    {
      jsonSchemaValidator,
      capabilities: { ...(onElicit && { elicitation: { form: {} } }), ...options.capabilities },
      ...(era === "modern" && { versionNegotiation: { mode: "auto" } }),
    },
  );
  if (onElicit) client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
  await client.connect(near);
  // Having seen the output schemas, the client holds every result to them.
  const { tools } = await client.listTools();
  const row = (id) => sim.row("incident", id);
  return {
    ...toolCalls(client),
    sim,
    clock,
    client,
    tools,
    logs,
    row,
    marks: sim.landmarks,
    number: (id) => row(id).number,
    nameOf: (table, id) => sim.row(table, id).name,
    readable: () => sim.rows("incident").filter(({ sys_id }) => sim.canRead(sys_id, account.username)),
    writes: () => sim.requests.filter(({ method, path }) => method !== "GET" && path.startsWith("/api/")),
    /** Fills the caches, and forgets the requests that it took. */
    async warm() {
      await this.ok("list_incidents", { limit: 1 });
      sim.requests.length = 0;
    },
  };
}

export const isOpen = (row) => row.active === "true" && row.state !== "6";
export const numbersOf = (rows) => rows.map(({ number }) => number).sort();
export const stored = (ms) => new Date(ms).toISOString().slice(0, 19).replace("T", " ");
export const hasWarning = (data, pattern) =>
  (data.warnings ?? data._warnings).some((warning) => pattern.test(warning));
export const assertWarns = (data, pattern) =>
  assert.ok(
    hasWarning(data, pattern),
    `no warning like ${pattern} in ${JSON.stringify(data.warnings ?? data._warnings)}`,
  );

/** Matches the requests of a tool's own work, not those for metadata. */
export const incidentList = ({ method, path, params }) =>
  method === "GET" && path === "/api/now/table/incident" && params.sysparm_fields !== "sys_id,sys_updated_on";

export const assertUnderstood = ({ _understood = [] }, pattern) =>
  assert.ok(
    _understood.some((note) => pattern.test(note)),
    `no note like ${pattern} in ${JSON.stringify(_understood)}`,
  );
