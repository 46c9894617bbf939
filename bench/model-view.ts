// Lets a model that knows only the tool list work bench/model-requests.json, and keeps what a grader needs.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { USUAL_TASK_WRITES } from "../src/config/schema.ts";
import { createSimulator } from "../src/simulator/index.ts";
import { openDesk, testClock } from "../test/support/desk.ts";

const [command, given] = process.argv.slice(2);
if (command !== "serve" || !given) {
  console.error("Usage: npm run bench:model -- serve <folder>");
  process.exit(2);
}
const folder = resolve(given);
const { mending, measuring } = JSON.parse(readFileSync(new URL("model-requests.json", import.meta.url)));
const requests = new Map([...mending, ...measuring].map((entry) => [entry.id, entry]));

const CALL_SCRIPT = `#!/bin/sh
[ $# -ge 2 ] || { echo "Usage: call <id> <tool> '<json>', or call <id> answer '<text>'" >&2; exit 2; }
printf %s "$3" | curl -sS --noproxy '*' --max-time 120 --data-binary @- \\
  "http://127.0.0.1:$(cat "$(dirname "$0")/port")/$1/$2"
`;
const WRITTEN_TABLES =
  "incident problem incident_task sc_task sc_req_item sysapproval_approver m2m_kb_task sys_attachment".split(
    " ",
  );
const JOURNAL = "sys_journal_field";

const desks = new LRUCache({ max: 60, dispose: (desk) => desk.client.close() });
const transcriptOf = (id) => join(folder, "transcripts", `${id}.jsonl`);
const record = (id, entry) => appendFileSync(transcriptOf(id), `${JSON.stringify(entry)}\n`);

/** Each role has the settings that the manual gives it. A person approves whatever they are asked; a script cannot. */
async function deskAs(role, profile) {
  const onElicit = () => ({ action: "accept", content: { approve: true } });
  if (role !== "employee")
    return openDesk({
      profile,
      onElicit: role === "automation" ? undefined : onElicit,
      settings: { TASK_WRITES: USUAL_TASK_WRITES, FOLLOW_UPS: true, ALERTS: role === "automation" },
    });
  const clock = testClock();
  const sim = createSimulator({ profile, now: clock.now });
  const account = sim.addAccount({ userName: "tom.becker", roles: [] });
  return openDesk({ sim, clock, account, settings: { MODE: "requester" } });
}

async function deskFor({ id, role, profile }) {
  if (!desks.has(id)) {
    // After an answer, an eviction or a restart, earlier writes are gone, and a grader must know.
    if (existsSync(transcriptOf(id))) record(id, { freshSimulator: true });
    desks.set(id, await deskAs(role, profile));
  }
  return desks.get(id);
}

const snapshot = (sim) =>
  new Map(
    [...WRITTEN_TABLES, JOURNAL].flatMap((table) =>
      sim.rows(table).map((row) => [row.sys_id, { table, row }]),
    ),
  );

/** Compares rows, so that what a business rule did to other records is seen too. */
function storedChanges(sim, before) {
  const after = snapshot(sim);
  const named = (value) => {
    const row = ["sys_user", "sys_user_group", "cmdb_ci", "cmdb_ci_service", "change_request"]
      .map((table) => sim.row(table, value))
      .find(Boolean);
    return row?.user_name ?? row?.name ?? row?.number ?? after.get(value)?.row.number ?? value;
  };
  return [...after].flatMap(([id, { table, row }]) => {
    const old = before.get(id)?.row;
    if (isDeepStrictEqual(old, row)) return [];
    if (table === JOURNAL) return [{ record: named(row.element_id), [row.element]: row.value }];
    const fields = Object.entries(row)
      .filter(([name, value]) => !name.startsWith("sys_") && value !== (old?.[name] ?? ""))
      .map(([name, value]) => [name, named(value)]);
    return [{ record: row.number ?? table, isNew: !old, fields: Object.fromEntries(fields) }];
  });
}

async function shownBy(desk, tool, body) {
  try {
    const { content, isError = false } = await desk.call(tool, JSON.parse(body || "{}"));
    const parts = content.map((part) => part.text ?? part.resource?.text ?? `[${part.type} content]`);
    return { isError, text: parts.join("\n") };
  } catch (error) {
    return { isError: true, text: error.message };
  }
}

async function work(id, tool, body) {
  if (!requests.has(id)) return `There is no request ${id}.`;
  if (tool === "answer") {
    record(id, { answer: body });
    desks.delete(id);
    return "Recorded.";
  }
  const desk = await deskFor(requests.get(id));
  const before = snapshot(desk.sim);
  desk.sim.requests.length = 0;
  const shown = await shownBy(desk, tool, body);
  const writes = desk.writes().map(({ method, path, body: sent }) => ({
    method,
    path,
    body: sent instanceof Uint8Array ? `${sent.length} bytes` : sent,
  }));
  record(id, { tool, arguments: body, ...shown, writes, stored: storedChanges(desk.sim, before) });
  return shown.text;
}

mkdirSync(join(folder, "transcripts"), { recursive: true });
for (const role of ["agent", "automation", "employee"]) {
  const { client, tools } = await deskAs(role);
  const toolList = {
    instructions: client.getInstructions(),
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  };
  await client.close();
  writeFileSync(join(folder, `tools-${role}.json`), `${JSON.stringify(toolList)}\n`);
}
for (const [name, set] of Object.entries({ mending, measuring }))
  writeFileSync(
    join(folder, `${name}.txt`),
    set.map(({ id, role, request }) => `${id} [${role}] ${request}\n`).join(""),
  );
writeFileSync(join(folder, "call"), CALL_SCRIPT, { mode: 0o755 });

// One call at a time, so that each is credited with its own writes alone.
let queue = Promise.resolve();
const server = createServer((request, response) => {
  const [, id, tool] = request.url.split("/");
  queue = queue
    .then(async () => work(id, tool, await text(request)))
    .catch((error) => `The bench failed: ${error.message}`)
    .then((shown) => response.end(`${shown}\n`));
});
server.listen(0, "127.0.0.1", () => {
  writeFileSync(join(folder, "port"), `${server.address().port}\n`);
  writeFileSync(join(folder, "pid"), `${process.pid}\n`);
  console.log(`Serving ${requests.size} requests in ${folder}`);
});
