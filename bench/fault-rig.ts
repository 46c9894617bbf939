import { existsSync, readdirSync, readFileSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createSimulator, listen } from "../src/simulator/index.ts";
import { toolCalls } from "../test/support/desk.ts";
import { tempFolder } from "../test/support/files.ts";
import { CLI, cleanEnv, reaching } from "../test/support/program.ts";

/** The built program behind a real MCP client. A call that a kill cuts off returns as an error. */
async function startProcess(program, env) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [program],
    env,
    cwd: tempFolder(),
    stderr: "ignore",
  });
  const client = new Client({ name: "fault-run", version: "1" });
  await client.connect(transport);
  const ended = new Promise((resolve) => {
    client.onclose = resolve;
  });
  const { pid } = transport;
  const server = {
    ...toolCalls(client),
    wasKilled: false,
    call: (tool, given) =>
      toolCalls(client)
        .call(tool, given)
        .catch((error) => {
          if (!server.wasKilled) throw error;
          return { isError: true, text: "killed" };
        }),
    async tellTime() {
      while ((await server.call("list_incidents", { limit: 1, fields: ["number"] })).isError) await delay(50);
    },
    /** Resolves once the process has gone and the client has read all that it wrote. */
    kill() {
      if (!server.wasKilled) process.kill(pid, "SIGKILL");
      server.wasKilled = true;
      return ended;
    },
    close: () => client.close(),
  };
  return server;
}

/**
 * A simulator on a loopback socket, and server processes that share it and one state folder. `watch` sees every
 * request first, and may answer it.
 */
export async function openRig({
  seed = 1,
  clientSysId = "honoured",
  timeoutSeconds,
  program = CLI,
  watch = () => {},
}) {
  let skippedMs = 0;
  const now = () => Date.now() + skippedMs;
  const sim = createSimulator({ seed, now, behaviours: { clientSysId } });
  let interceptors = [];
  let inFlight = 0;
  const listener = await listen({
    async fetch(url, init) {
      const request = { url, method: init.method, body: String(init.body ?? "") };
      const answer = watch(request);
      if (answer) return answer;
      const interceptor = interceptors.find(({ matches }) => matches(request));
      interceptors = interceptors.filter((other) => other !== interceptor);
      const deliver = (fault) => {
        if (fault) sim.addFault({ ...fault, match: (logged) => isSameRequest(logged, request) });
        return sim.fetch(url, init);
      };
      inFlight++;
      try {
        return await (interceptor ? interceptor.handle(deliver) : deliver());
      } finally {
        inFlight--;
      }
    },
  });
  const stateDir = join(tempFolder(), "state");
  const env = cleanEnv({
    ...reaching(sim, listener.url),
    TIMEOUT: timeoutSeconds,
    CONFIRM: "none",
    TASK_WRITES: "sc_task",
    STATE_DIR: stateDir,
  });
  const started = [];
  const stateEntries = () => (existsSync(stateDir) ? readdirSync(stateDir) : []);

  return {
    sim,
    now,
    stateDir,
    async start() {
      const server = await startProcess(program, env);
      started.push(server);
      return server;
    },
    /** Hands the next matching request to `handle`, whose `deliver(fault?)` passes it on to the simulator. */
    intercept(matches, handle) {
      interceptors.push({ matches, handle });
    },
    /** Drops unused faults, and moves the instance's clock on. */
    async skip(ms) {
      // A request that is still on its way would otherwise seem to have taken the whole of the skipped time.
      do await delay(2);
      while (inFlight > 0);
      interceptors = [];
      sim.clearFaults();
      skippedMs += ms;
    },
    /** Cuts short the ledger's entry of every write whose outcome is not known, and gives their number. */
    damageLedger() {
      const paths = stateEntries()
        .filter((name) => /^write-.*json$/.test(name))
        .map((name) => join(stateDir, name));
      const open = paths.filter((path) =>
        /"sending"|"unknown"/.test(unlessRemoved(() => readFileSync(path, "utf8")) ?? ""),
      );
      for (const path of open) unlessRemoved(() => truncateSync(path, 40));
      return open.length;
    },
    /** A process notes that it has answered just afterwards, which takes real time that `skip` does not give it. */
    async answersNoted(since) {
      const entryOf = (name) =>
        unlessRemoved(
          () => statSync(join(stateDir, name)).mtimeMs >= since && readFileSync(join(stateDir, name), "utf8"),
        );
      const stored = stateEntries()
        .filter((name) => /^write-.*json$/.test(name))
        .map((name) => entryOf(name) || "");
      const calls = stored.flatMap((text) => /"stored","call":"([^"]+)"/.exec(text)?.[1] ?? []);
      // A call that ended without a clear answer leaves no mark.
      for (
        let tries = 0;
        tries < 300 && !calls.every((call) => existsSync(join(stateDir, `answered-${call}.json`)));
        tries++
      )
        await delay(10);
    },
    /** Backdates the locks, to save the 5 s after which a dead process's locks go stale by themselves. */
    ageLocks() {
      const longAgo = new Date(Date.now() - 60_000);
      for (const name of unlessRemoved(stateEntries) ?? [])
        if (name.endsWith(".lock")) unlessRemoved(() => utimesSync(join(stateDir, name), longAgo, longAgo));
    },
    async close() {
      await Promise.all(started.map((server) => server.close()));
      await listener.close();
    },
  };
}

/** The surviving process may release a lock while we are looking at it. */
function unlessRemoved(work) {
  try {
    return work();
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
}

const isSameRequest = (logged, { method, url, body }) =>
  logged.method === method &&
  logged.path === new URL(url).pathname &&
  (logged.body instanceof Uint8Array || !body || JSON.stringify(logged.body) === body);

/** Matches the request that carries a write with this text. */
export const carrying = (text) => (request) => request.method !== "GET" && request.body.includes(text);

export const isRead = ({ method }) => method === "GET";

/**
 * The moments at which a process can be killed. Each is an interceptor for the write's request: `kill`
 * ends the process, and `random` lies in [0, 1).
 */
export const KILL_POINTS = {
  "before the write arrives": async (deliver, { kill }) => {
    await kill();
    return deliver({ kind: "reset" });
  },
  "after the commit, before the answer": async (deliver, { kill }) => {
    const response = await deliver();
    await kill();
    return response;
  },
  "during a late commit": (deliver, { kill, random }) =>
    deliver({ kind: "late-commit", afterMs: 20_000 + random() * 39_000, answer: 504 }).finally(kill),
  "during the read-back": (deliver, { kill, rig }) =>
    deliver({ kind: "status", status: 502, when: "after" }).finally(() =>
      rig.intercept(isRead, (deliverRead) => deliverRead().finally(kill)),
    ),
  // The server needs a few milliseconds from the instance's answer to its own, so this falls on either side.
  "as the result is sent": (deliver, { kill, random }) => deliver().finally(() => kill(random() * 25)),
};
