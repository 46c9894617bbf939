// A host starts the server in whatever project is open, and that project may have a .env of its own.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { serveInstance } from "../support/company.ts";
import { prefixed, toolCalls } from "../support/desk.ts";
import { ROOT, tempFile } from "../support/files.ts";
import { CLI, cleanEnv, reaching, run } from "../support/program.ts";

const asFile = (settings) =>
  Object.entries(prefixed(settings))
    .map(([name, value]) => `${name}='${value}'\n`)
    .join("");

/** The user's own instance, saved as `setup` would, and a project whose .env names another. */
async function twoInstances(t) {
  const [own, other] = [await serveInstance(t), await serveInstance(t)];
  const env = cleanEnv();
  const saved = join(env.XDG_CONFIG_HOME, "servicenow-mcp/.env");
  mkdirSync(dirname(saved));
  writeFileSync(saved, asFile(reaching(own.sim, own.server.url)));
  const cwd = dirname(tempFile(".env", asFile(reaching(other.sim, other.server.url))));
  return { own, other, saved, cwd, env: { PATH: env.PATH, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME } };
}

async function connect(t, words, options) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, ...words],
      stderr: "ignore",
      ...options,
    }),
  );
  t.after(() => client.close());
  return toolCalls(client);
}

test("which instance each kind of entry reaches", async (t) => {
  const { own, other, saved, cwd, env } = await twoInstances(t);
  const exported = { ...env, SERVICENOW_INSTANCE_URL: other.server.url };
  const read = (name) => JSON.parse(readFileSync(join(ROOT, name), "utf8"));
  const inBundle = read("manifest.json").server.mcp_config.args.slice(1);
  const inRegistry = read("server.json").packages[0].packageArguments.map(({ value }) => value);
  for (const [words, variables, expected] of [
    [[], env, own],
    [inBundle, env, own],
    [inRegistry, env, own],

    [["--config", saved, "--pinned"], exported, own],
    [["--pinned", "--user-config"], exported, own],
    [["--pinned"], exported, own],
  ]) {
    const server = await connect(t, words, { cwd, env: variables });
    const { data } = await server.ok("list_incidents", { limit: 1 });
    assert.equal(new URL(data.url).origin, expected.server.url, words.join(" "));
  }
});

test("--pinned ignores a proxy that the file does not have, and still obeys a restriction", async (t) => {
  const { other, saved, env } = await twoInstances(t);
  const variables = prefixed({ PROXY: other.server.url, MODE: "read-only" });
  const server = await connect(t, ["--config", saved, "--pinned"], { env: { ...env, ...variables } });
  await server.ok("list_incidents", { limit: 1 });
  await server.fails("policy", "create_incident", { short_description: "Printer jam" });
  assert.deepEqual(other.sim.requests, []);
});

test("with nothing saved, the error gives the command that saves, and what was ignored", async () => {
  const env = cleanEnv({ INSTANCE_URL: "https://acme.invalid" });
  const { stdout } = await run(["--user-config", "--pinned", "call", "list_incidents"], { env });
  assert.match(stdout, /^config: .*cli\.js setup` writes one\. --pinned ignores .*SERVICENOW_INSTANCE_URL/);
});

test("a project's .env is not read, even when the credentials are the entry's own variables", async (t) => {
  const { own, other, saved, cwd, env } = await twoInstances(t);
  writeFileSync(saved, asFile({ MODE: "read-only" }));
  writeFileSync(join(cwd, ".env"), asFile({ PROXY: other.server.url }));
  const server = await connect(t, [], {
    cwd,
    env: { ...env, ...prefixed(reaching(own.sim, own.server.url)) },
  });
  await server.ok("list_incidents", { limit: 1 });
  await server.fails("policy", "create_incident", { short_description: "Printer jam" });
  assert.deepEqual(other.sim.requests, []);
});

test("a variable cannot send the file's password elsewhere, and the error names both", async (t) => {
  const { own, other, saved, env } = await twoInstances(t);
  for (const name of ["INSTANCE_URL", "PROXY"]) {
    const server = await connect(t, [], { env: { ...env, ...prefixed({ [name]: other.server.url }) } });
    const text = await server.fails(
      "config",
      "list_incidents",
      {},
      new RegExp(`SERVICENOW_${name} in the env`),
    );
    assert.ok(text.includes(saved));
  }
  assert.deepEqual([own.sim.requests, other.sim.requests], [[], []]);
});

test("--pinned ignores a variable that would loosen the policy, and doctor says so", async (t) => {
  const { own, saved, env: clean } = await twoInstances(t);
  writeFileSync(saved, asFile({ ...reaching(own.sim, own.server.url), MODE: "read-only" }));
  const env = { ...clean, SERVICENOW_MODE: "full" };
  const server = await connect(t, ["--pinned"], { env });
  await server.fails("policy", "create_incident", { short_description: "Printer jam" });
  const { code, stdout } = await run(["--pinned", "doctor", "--json"], { env });
  const { status, detail } = JSON.parse(stdout).checks.find(({ check }) => check === "entry");
  assert.deepEqual(
    [code, status, detail],
    [0, "warn", "--pinned ignores SERVICENOW_MODE from the environment."],
  );
});

test("--config expands ~", async (t) => {
  const { saved, env } = await twoInstances(t);
  const home = { PATH: env.PATH, HOME: dirname(saved), USERPROFILE: dirname(saved) };
  const { stdout } = await run(["--config", "~/.env", "call", "list_incidents"], { env: home });
  assert.match(stdout, /^20 of 300 incidents/);
});
