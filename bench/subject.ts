import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createSimulator, listen } from "../src/simulator/index.ts";
import { ROOT, tempFolder } from "../test/support/files.ts";
import { CLI, cleanEnv } from "../test/support/program.ts";

export const PROGRAMS = { product: CLI, baseline: join(ROOT, "bench/baseline.mjs") };

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function startInstance(options = {}) {
  const sim = createSimulator(options);
  const { url, close } = await listen(sim);
  return {
    sim,
    close,
    settings: { INSTANCE_URL: url, ACCESS_TOKEN: sim.account.accessToken, LOG_LEVEL: "error" },
  };
}

const cwd = tempFolder();

/** A server on stdio, spoken to in bare JSON-RPC so that no client's cost is in the figures. */
export async function startSubject(program, settings, { isProbed = false } = {}) {
  const flags = isProbed ? ["--expose-gc", "--import", join(ROOT, "bench/probe.mjs")] : [];
  const env = cleanEnv(settings);
  const started = performance.now();
  const child = spawn(process.execPath, [...flags, program], {
    cwd,
    env,
    stdio: ["pipe", "pipe", "inherit", ...(isProbed ? ["ipc"] : [])],
  });
  const waiting = new Map();
  let lastId = 0;
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    waiting.get(id)?.(result);
    waiting.delete(id);
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params = {}) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ id: lastId, method, params });
    });
  await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  send({ method: "notifications/initialized" });
  const { tools } = await request("tools/list");
  const call = (name, given = {}) => request("tools/call", { name, arguments: given });
  return {
    readyMs: performance.now() - started,
    tools,
    call,
    async ok(name, given = {}) {
      const result = await call(name, given);
      if (result.isError) throw new Error(result.content[0].text);
      return result;
    },
    rssMb: () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])) / 1024,
    probe: async () => (child.send("report") && (await once(child, "message")))[0],
    stop: () => child.kill() && once(child, "exit"),
  };
}
