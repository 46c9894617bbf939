import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readEnvFile } from "../../src/config/env-file.ts";
import { saveEnvFile } from "../../src/config/save-env-file.ts";
import { CLIENT, serveInstance } from "../support/company.ts";
import { toolCalls } from "../support/desk.ts";
import { findProgram, tempFile, tempFolder, unless } from "../support/files.ts";
import { CLI, cleanEnv, logIn, run } from "../support/program.ts";

const savedIn = (env) => join(env.XDG_CONFIG_HOME, "servicenow-mcp/.env");

test("in a real terminal it asks, hides the password, tests, saves and prints the entry", {
  skip: unless(findProgram("tmux"), "tmux"),
}, async (t) => {
  const { sim, server } = await serveInstance(t);
  const env = { ...cleanEnv(), LANG: "C.UTF-8" };
  const socket = join(tempFolder(), "tmux");
  const tmux = (...words) =>
    execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...words], { env, encoding: "utf8" });
  tmux(
    "new-session",
    "-d",
    "-x",
    "200",
    "-y",
    "80",
    `'${process.execPath}' '${CLI}' setup; echo "exit $?"; read line`,
  );
  t.after(() => tmux("kill-server"));
  async function screenShowing(pattern) {
    for (let tries = 0; tries < 400 && !pattern.test(tmux("capture-pane", "-p")); tries++) await delay(50);
    const screen = tmux("capture-pane", "-p");
    assert.match(screen, pattern);
    return screen;
  }
  const steps = [
    [/Your instance/, "http://acme.invalid", "Enter"],
    [/must use https/, "C-u", server.url, "Enter"],
    [/How do you sign in/, "Down", "Enter"],
    [/ServiceNow user name/, sim.account.username, "Enter"],
    [/ Password/, sim.account.password, "Enter"],
    [/Who are you/, "Enter"],
    [/may save exports/, "/exports", "Enter"],
    [/change other tasks/, "Down", "Enter"],
    [/Which assistant/, "Enter"],
  ];
  for (const [prompt, ...keys] of steps) {
    await screenShowing(prompt);
    for (const key of keys) tmux("send-keys", key);
  }
  const screen = await screenShowing(/Connected to .* as Alex Morgan[\s\S]*"mcpServers"[\s\S]*exit 0/);
  assert.ok(!screen.includes(sim.account.password));
  assert.match(readFileSync(savedIn(env), "utf8"), /SERVICENOW_EXPORT_DIR=.?\/exports/);
  assert.match(readFileSync(savedIn(env), "utf8"), /SERVICENOW_TASK_WRITES=.?sc_task,/);
  assert.equal(statSync(savedIn(env)).mode & 0o777, 0o600);
});

test("with flags, it prints for each host an entry that works and holds no secret", async (t) => {
  const { sim, server } = await serveInstance(t);
  const env = cleanEnv({ PASSWORD: sim.account.password });
  const entries = {};
  for (const host of ["claude-desktop", "claude-code", "cursor", "vscode", "codex", "gemini-cli"]) {
    const { stdout, stderr } = await run(
      [
        "setup",
        "--instance",
        server.url,
        "--auth",
        "basic",
        "--username",
        sim.account.username,
        "--client",
        host,
      ],
      { env },
    );
    assert.ok(stdout.includes(savedIn(env)) && !(stdout + stderr).includes(sim.account.password), stderr);
    assert.equal(stdout.includes("SERVICENOW_RESULTS"), host === "vscode");
    assert.match(stdout, /--pinned/);
    entries[host] = stdout;
  }
  const launch = JSON.parse(entries.cursor).mcpServers.servicenow;
  assert.ok([launch.command, launch.args[0]].every(isAbsolute));
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ ...launch, cwd: "/" }));
  t.after(() => client.close());
  assert.equal((await toolCalls(client).ok("list_incidents")).data.total, 300);
});

test("a change of sign-in replaces the credentials and keeps the policy", async (t) => {
  const { sim, server, ways } = await serveInstance(t);
  const path = tempFile(
    ".env",
    "# Pilot\nSERVICENOW_MODE=read-only\nSERVICENOW_USERNAME=old\nSERVICENOW_PASSWORD=old\n",
  );
  const env = cleanEnv({
    CONFIRM: "all",
    CLIENT_SECRET: CLIENT.secret,
    REDIRECT_URI: ways.authorization_code.REDIRECT_URI,
  });
  const setupBy = (auth) => [
    "--config",
    path,
    "setup",
    "--instance",
    server.url,
    "--auth",
    auth,
    "--client",
    "vscode",
  ];
  const words = [...setupBy("browser"), "--client-id", CLIENT.id, "--no-browser"];
  assert.equal((await logIn(sim, env, undefined, words)).code, 0);
  assert.match(
    readFileSync(path, "utf8"),
    /^# Pilot\nSERVICENOW_MODE=read-only\nSERVICENOW_INSTANCE_URL=[\s\S]*CONFIRM=.all/,
  );
  assert.equal(
    (await run(["--config", path, "call", "list_incidents"], { env: { HOME: tempFolder() } })).code,
    0,
  );

  const saved = () =>
    readdirSync(join(env.XDG_CONFIG_HOME, "servicenow-mcp")).map((name) =>
      join(env.XDG_CONFIG_HOME, "servicenow-mcp", name),
    );
  const { access_token } = JSON.parse(readFileSync(saved()[0], "utf8"));
  const statusWithToken = async () =>
    (
      await sim.fetch(`${server.url}/api/now/table/incident`, {
        headers: { authorization: `Bearer ${access_token}` },
      })
    ).status;
  assert.equal(await statusWithToken(), 200);
  const { stderr } = await run(setupBy("token"), {
    env: cleanEnv({ ACCESS_TOKEN: sim.account.accessToken }),
  });
  assert.deepEqual([saved(), await statusWithToken()], [[], 401], stderr);
  assert.match((await run(["--config", path, "logout"])).stderr, /no browser sign-in/);
});

test("a settings file that would be found before the saved one is named", async (t) => {
  const { sim, server } = await serveInstance(t);
  const cwd = tempFolder();
  const besidePackage = join(dirname(CLI), "../.env");
  writeFileSync(besidePackage, "SERVICENOW_MODE=read-only\n");
  t.after(() => rmSync(besidePackage));
  const env = cleanEnv({ ACCESS_TOKEN: sim.account.accessToken });
  const setup = await run(["setup", "--instance", server.url, "--auth", "token", "--client", "cursor"], {
    env,
    cwd,
  });
  const doctor = await run(["doctor"], { env, cwd });
  for (const text of [setup.stderr, doctor.stdout])
    assert.match(text, /is found first, so .*servicenow-mcp.\.env is read only with --config/);
});

test("what does not work, or is not given, is not saved", async (t) => {
  const { server } = await serveInstance(t);
  const words = [
    "setup",
    "--instance",
    server.url,
    "--auth",
    "basic",
    "--username",
    "x",
    "--client",
    "cursor",
  ];
  for (const [settings, pattern] of [
    [{ PASSWORD: "wrong" }, /^unauthorized: .*No settings were saved/],
    [{}, /Set SERVICENOW_PASSWORD/],
  ]) {
    const env = cleanEnv(settings);
    const { code, stderr } = await run(words, { env });
    assert.deepEqual([code, existsSync(savedIn(env))], [1, false]);
    assert.match(stderr, pattern);
  }
});

test("a saved secret reads back the same, whatever it holds", async () => {
  const path = join(tempFolder(), ".env");
  for (const SERVICENOW_PASSWORD of ["pa#ss", "it's", "a'b`c", ' \\n"$x ', "ação='#"]) {
    await saveEnvFile(path, { SERVICENOW_PASSWORD }, []);
    assert.deepEqual(readEnvFile(path), { path, variables: { SERVICENOW_PASSWORD }, doubts: {} });
  }
});
