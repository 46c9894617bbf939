import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { PROFILE_NAMES } from "../../../src/simulator/index.ts";
import { serveInstance } from "../../support/company.ts";
import { assertUnderstood, assertWarns, numbersOf, ORIGIN, openDesk } from "../../support/desk.ts";
import { findProgram, needsPosix, tempFolder, unless } from "../../support/files.ts";
import { NO_LIBREOFFICE, openInLibreOffice } from "../../support/libreoffice.ts";
import { CLI, cleanEnv, run, start } from "../../support/program.ts";
import { connectAs, startReplica } from "../../support/team.ts";

const TOOL = "export_incidents";
const read = (path) => parse(readFileSync(path), { bom: true, delimiter: [",", ";"] });
const laterPage = ({ params }) =>
  params.sysparm_query?.includes("sys_id>") && params.sysparm_fields.includes("number");

async function exporting({ settings, ...options } = {}) {
  const folder = tempFolder();
  const desk = await openDesk({ ...options, settings: { EXPORT_DIR: folder, ...settings } });
  return { ...desk, folder, save: async (given) => (await desk.ok(TOOL, given)).data };
}

const TEXTS = [
  "Impressão 日本",
  "=1+1",
  "  =1+1",
  "+1",
  "-2",
  "@SUM(1)",
  "007",
  "12345678901234567890",
  "3/4",
  "1E5",
  "Mar 1",
  "TRUE",
  "10%",
  "12:30",
  "R$ 5",
  "１２３",
  "Monday, March 2, 2026",
  "2 de março de 2026",
  "P1",
  "two\nlines",
  'a "b", c; d',
];

for (const [separator, language] of [
  ["comma", 1033],
  ["semicolon", 1046],
])
  test(`LibreOffice reads text as text and values as values, with a ${separator}`, {
    skip: NO_LIBREOFFICE,
  }, async () => {
    const desk = await exporting({ settings: { TIME_ZONE: "America/Sao_Paulo" } });
    const same = {
      correlation_id: "X",
      opened_at: "2026-06-01 02:30:00",
      business_duration: "1970-01-02 01:30:00",
    };
    for (const short_description of TEXTS) desk.sim.insert("incident", { ...same, short_description });
    const fields = ["short_description", "opened_at", "business_duration"];
    const { path } = await desk.save({ query: "correlation_id=X", fields, separator, file_name: "a" });
    const { sheet, rows } = openInLibreOffice(path, separator, language);
    assert.deepEqual(
      rows.map((cells) => cells.map(({ type, value }) => value ?? type)),
      TEXTS.map(() => ["string", "2026-05-31T23:30:00", "25.5"]),
    );
    assert.doesNotMatch(sheet, /table:formula=/);
    for (const text of ["Impressão 日本", "007", "12345678901234567890"])
      assert.ok(sheet.includes(`${text}<`), text);
    assert.ok(read(path).some(([cell]) => cell === "P1"));
    assert.deepEqual(
      read(path)
        .slice(1)
        .map(([cell]) => cell.replace(/^'/, "")),
      TEXTS,
    );
  });

const TYPED_COLUMNS = {
  number: "string",
  short_description: "string",
  description: "string",
  state: "string",
  priority: "string",
  assignment_group: "string",
  "caller_id.email": "string",
  opened_at: "date",
  reassignment_count: "float",
  business_duration: "float",
};

for (const profile of PROFILE_NAMES)
  test(`LibreOffice gives every cell of an export on ${profile} its column's type`, {
    skip: NO_LIBREOFFICE,
  }, async () => {
    const desk = await exporting({ profile });
    const fields = Object.keys(TYPED_COLUMNS);
    const { path, separator } = await desk.save({ fields });
    const { rows } = openInLibreOffice(path, separator, separator === "comma" ? 1033 : 1046);
    assert.equal(rows.length, desk.readable().length);
    assert.deepEqual(
      fields.map((_, column) => [...new Set(rows.flatMap((cells) => cells[column]?.type ?? []))].join()),
      Object.values(TYPED_COLUMNS),
    );
  });

test("labels and the middle of a text cannot start a formula, and a long cell is cut", async () => {
  const desk = await exporting();
  const { sys_id } = desk.sim.insert("sys_user_group", { name: "=1+1" });
  desk.sim.insert("incident", {
    correlation_id: "X",
    assignment_group: sys_id,
    short_description: "see;=1+1",
    description: "x".repeat(40_000),
  });
  const fields = ["assignment_group", "short_description", "description"];
  const data = await desk.save({ query: "correlation_id=X", fields, separator: "comma" });
  const [, [group, title, description]] = read(data.path);
  assert.deepEqual([group, title, description.length], ["'=1+1", "see;'=1+1", 32_767]);
  assertWarns(data, /`description` is cut in 1 row/);
});

test("nothing is overwritten or written elsewhere, in a race or through a link", async () => {
  const desk = await exporting();
  const outside = join(tempFolder(), "target");
  symlinkSync(outside, join(desk.folder, "link.csv"));
  await desk.fails("conflict", TOOL, { file_name: "link.csv" });
  assert.ok(!existsSync(outside));
  for (const file_name of ["../a", "a\\b", "a:b", "NUL.csv", "a.xlsx"])
    await desk.fails("invalid_input", TOOL, { file_name });
  const twice = (given) => Promise.all([desk.call(TOOL, given), desk.call(TOOL, given)]);
  assert.equal((await twice({ file_name: "a" })).filter(({ isError }) => isError).length, 1);
  await twice({});
  assert.deepEqual(readdirSync(desk.folder).sort(), [
    "a.csv",
    "incidents-2026-06-17-2.csv",
    "incidents-2026-06-17.csv",
    "link.csv",
  ]);
});

test("a failed or cancelled export leaves nothing, and a large one admits its order", async () => {
  const desk = await exporting({ incidentCount: 5200, settings: { RETRIES: 0 } });
  desk.sim.addFault({ kind: "status", status: 503, match: laterPage });
  assert.ok((await desk.call(TOOL)).isError);
  assert.deepEqual(readdirSync(desk.folder), []);
  desk.sim.addFault({ kind: "hang", match: laterPage });
  const cancel = new AbortController();
  await assert.rejects(desk.call(TOOL, {}, { signal: cancel.signal, onprogress: () => cancel.abort() }));
  for (let tries = 0; tries < 200 && readdirSync(desk.folder).length > 0; tries++) await delay(20);
  assert.deepEqual(readdirSync(desk.folder), []);
  desk.sim.clearFaults();
  await desk.fails(
    "invalid_input",
    TOOL,
    { sort: "-opened_at", fields: ["number"] },
    /can sort at most 5000/,
  );
  assert.deepEqual(readdirSync(desk.folder), []);
  const data = await desk.save({ fields: ["number"] });
  assert.deepEqual(read(data.path).slice(1).flat().sort(), numbersOf(desk.readable()));
});

test("an export waits out a rate limit, and one that outlasts its call is collected by a repeat", async () => {
  const { sim, clock } = await openDesk({ incidentCount: 600 });
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const fetch = async (url, init) => {
    if (clock.waits.length > 0) await opened;
    return sim.fetch(url, init);
  };
  const desk = await exporting({ sim, clock, fetch });
  sim.addFault({ kind: "status", status: 429, headers: { "retry-after": "600" }, match: laterPage });
  await desk.fails("timeout", TOOL, { fields: ["number"] }, /still running, and has read 250 of 600.*Repeat/);
  open();
  const data = await desk.save({ fields: ["number"] });
  assert.deepEqual(read(data.path).slice(1).flat(), numbersOf(desk.readable()));
  assert.deepEqual([readdirSync(desk.folder).length, sim.requests.filter(laterPage).length], [1, 3]);
});

test("hidden rows are reported", async () => {
  const desk = await exporting({ profile: "locked-down" });
  const hidden = desk.sim.rows("incident").length - desk.readable().length;
  assertUnderstood(await desk.save({}), new RegExp(`lacks ${hidden} row`));
});

test("the policy holds for the file and for the instance's link", async () => {
  const settings = { GROUPS: "Network Operations", HIDDEN_FIELDS: "caller_id" };
  const [desk, linking] = [await exporting({ settings }), await openDesk({ settings })];
  const { network } = desk.marks.groups;
  const ours = desk.readable().filter((row) => row.assignment_group === network);
  const [header, ...rows] = read((await desk.save({})).path);
  assert.deepEqual([header.includes("Caller"), rows.map(([number]) => number)], [false, numbersOf(ours)]);
  const { data } = await linking.ok(TOOL, { query: "priority=3^NQpriority=4" });
  const { searchParams } = new URL(data.url);
  assert.deepEqual([data.path, [...searchParams.keys()][0]], [null, "CSV"]);
  assert.deepEqual(
    searchParams
      .get("sysparm_query")
      .split("^NQ")
      .map((part) => part.includes(network)),
    [true, true],
  );
  assert.doesNotMatch(searchParams.get("sysparm_fields"), /caller_id/);
  for (const each of [desk, linking]) await each.fails("policy", TOOL, { fields: ["caller_id.email"] });
});

test("a list's link and an unlisted filter select the same, and an ignored filter gets no link", async () => {
  const behaviours = { ignoredQueryFields: ["priority"] };
  const desk = await exporting({ behaviours });
  const expected = desk.readable().filter(({ priority }) => priority === "3").length;
  const links = [
    "incident_list.do?sysparm_query=priority%3D3",
    "now/nav/ui/classic/params/target/incident_list.do%3Fsysparm_query%3Dpriority%253D3",
  ];
  for (const given of [{ priority: "P3" }, ...links.map((link) => ({ query: `${ORIGIN}/${link}` }))])
    assert.equal((await desk.save(given)).rows, expected);
  await desk.fails("invalid_input", TOOL, { query: `${ORIGIN}/problem_list.do` });
  await (await openDesk({ behaviours })).fails("rejected", TOOL, { priority: "P3" }, /ignores/);
});

test("the command writes the named file once, in the system's locale", async () => {
  const cwd = tempFolder();
  const words = ["--demo", "export", "open.csv", "--state", "open", "--fields", "number,state"];
  const env = { PATH: process.env.PATH, XDG_CONFIG_HOME: cwd, LC_ALL: "de_DE.UTF-8" };
  assert.match((await run(words, { cwd, env })).stdout, /^Saved \d+ incidents/);
  assert.match(readFileSync(join(cwd, "open.csv"), "utf8"), /^\ufeffNumber;State\r\nINC/);
  const again = await run(words, { cwd, env });
  assert.deepEqual([again.code, again.stderr.split(":")[0]], [1, "conflict"]);
});

test("what only a list can work out is refused by name", async () => {
  const desk = await exporting();
  for (const given of [{ sort: "-last_note" }, { fields: ["number", "last_note"] }])
    await desk.fails("invalid_input", TOOL, given, /Only list_incidents gives/);
});

test("a draft that a killed process left is removed by a later export, and nothing else is", async () => {
  const desk = await exporting();
  const [abandoned, inUse] = [1, 2].map(() => `.incidents-${randomUUID()}.partial`);
  for (const name of [abandoned, inUse, "film.partial"]) writeFileSync(join(desk.folder, name), "");
  for (const name of [abandoned, "film.partial"]) utimesSync(join(desk.folder, name), 0, 0);
  await desk.save({ file_name: "a" });
  assert.deepEqual(readdirSync(desk.folder).sort(), [inUse, "a.csv", "film.partial"]);
});

test("the command takes a folder, and ~ is the home folder in the setting too", async () => {
  const [cwd, HOME] = [tempFolder(), tempFolder()];
  const env = cleanEnv({ EXPORT_DIR: "~/set" }, { HOME });
  const { stderr } = await run(["--demo", "export", "~/named/", "--waiting-on", "caller"], { cwd, env });
  assert.deepEqual(readdirSync(HOME), ["named"], stderr);
  await run(["--demo", "export"], { cwd, env });
  for (const folder of ["named", "set"])
    assert.match(readdirSync(join(HOME, folder)).join(), /^incidents-[\d-]+\.csv$/);
  assert.deepEqual(readdirSync(cwd), []);
});

async function stalledInstance(t) {
  const { sim, base, ways } = await serveInstance(t);
  sim.addFault({ kind: "hang", match: laterPage });
  return cleanEnv({ ...base, ...ways.bearer });
}

async function until(condition) {
  for (let tries = 0; tries < 1000 && !condition(); tries++) await delay(30);
  assert.ok(condition());
}

test("in a real terminal the command shows a progress bar, and Ctrl-C leaves no file", {
  skip: unless(findProgram("tmux"), "tmux"),
}, async (t) => {
  const [cwd, socket] = [tempFolder(), join(tempFolder(), "tmux")];
  const env = { ...(await stalledInstance(t)), LANG: "C.UTF-8" };
  const tmux = (...words) =>
    execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...words], { cwd, env, encoding: "utf8" });
  tmux("new-session", "-d", `trap : INT; '${process.execPath}' '${CLI}' export; echo "exit $?"; read line`);
  t.after(() => tmux("kill-server"));
  await until(() => /█+░+ 250 of 3\d\d incidents/.test(tmux("capture-pane", "-p")));
  assert.match(readdirSync(cwd).join(), /\.partial$/);
  tmux("send-keys", "C-c");
  await until(() => /exit 130/.test(tmux("capture-pane", "-p")));
  assert.deepEqual(readdirSync(cwd), []);
});

test("a server that its host stops during an export leaves no file", needsPosix, async (t) => {
  for (const stop of [(child) => child.kill("SIGTERM"), (child) => child.stdin.end()]) {
    const folder = tempFolder();
    const { child, ended } = start([], {
      env: { ...(await stalledInstance(t)), SERVICENOW_EXPORT_DIR: folder },
    });
    const hello = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    };
    for (const [id, method, params] of [
      [1, "initialize", hello],
      [2, "tools/call", { name: TOOL }],
    ])
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    await until(() => readdirSync(folder).length > 0);
    stop(child);
    await ended;
    assert.deepEqual(readdirSync(folder), []);
  }
});

test("a team server gives the instance's link, even with an export folder", async (t) => {
  const { base, ways } = await serveInstance(t);
  const [EXPORT_DIR, token] = [tempFolder(), "a-token-for-ana-alone"];
  const { url } = await startReplica(t, { ...base, ...ways.bearer, EXPORT_DIR, HTTP_TOKENS: `ana:${token}` });
  const { data, text } = await (await connectAs(t, url, token)).ok(TOOL, { state: ["open"] });
  assert.deepEqual([data.path, readdirSync(EXPORT_DIR)], [null, []]);
  assert.ok(text.includes(`${base.INSTANCE_URL}/incident_list.do?CSV&sysparm_query=active`));
});
