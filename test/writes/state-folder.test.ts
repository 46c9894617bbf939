import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { assertWarns, openDesk } from "../support/desk.ts";
import { IS_POSIX, tempFile, tempFolder } from "../support/files.ts";
import { addIncident, copiesOf, MINUTE, SETTLED, titled } from "./arrange.ts";

const SECRET = "PLANTED-ticket-text";
const isWrite = ({ method }) => method !== "GET";
const pathsIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
const filesIn = (folder) =>
  pathsIn(folder).filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

const writesTo = (identifier) => [
  ["create_incident", { short_description: SECRET }],
  ["add_incident_comment", { identifier, field: "comments", text: SECRET }],
  ["add_attachment", { identifier, file_name: `${SECRET}.txt`, text: SECRET }],
];
const copiesStored = (sim, id) => [
  titled(sim, SECRET).length,
  copiesOf(sim, id, SECRET),
  sim.rows("sys_attachment").filter((row) => row.table_sys_id === id).length,
];

/** `another` starts a second process, or the same one anew, on the same instance and folder. */
async function openWithFolder(STATE_DIR = join(tempFolder(), "state")) {
  const settings = { STATE_DIR };
  const desk = await openDesk({ settings, incidentCount: 0 });
  const another = () => openDesk({ sim: desk.sim, clock: desk.clock, settings });
  return { desk, another, folder: STATE_DIR, id: addIncident(desk).sys_id };
}

async function leaveUnanswered(desk, id, fault = { kind: "reset" }) {
  desk.sim.addFault({ ...fault, match: isWrite, times: 3 });
  for (const [tool, given] of writesTo(id)) await desk.fails("outcome_unknown", tool, given);
}

test("a write that lands late is stored once, though it is repeated after a restart", async () => {
  const { desk, another, id } = await openWithFolder();
  await leaveUnanswered(desk, id, { kind: "late-commit", afterMs: MINUTE, answer: "reset" });
  for (const [tool, given] of writesTo(id)) await (await another()).fails("outcome_unknown", tool, given);
  desk.clock.advance(60 * MINUTE);
  for (const [tool, given] of writesTo(id))
    assert.equal((await (await another()).ok(tool, given)).data._replayed, true, tool);
  assert.deepEqual(copiesStored(desk.sim, id), [1, 1, 1]);
});

test("a write that never arrived is sent by its repeat after a restart", async () => {
  const { desk, another, id } = await openWithFolder();
  await leaveUnanswered(desk, id);
  desk.clock.advance(SETTLED);
  for (const [tool, given] of writesTo(id)) await (await another()).ok(tool, given);
  assert.deepEqual(copiesStored(desk.sim, id), [1, 1, 1]);
});

test("two processes that race one note, upload or keyed create store it once", async () => {
  const { desk, another, id } = await openWithFolder();
  const desks = [desk, await another()];
  desk.sim.addFault({ kind: "delay", ms: 20, match: isWrite, times: 6 });
  for (const [tool, given] of writesTo(id)) {
    const key = tool === "create_incident" ? { idempotency_key: "k" } : {};
    const results = await Promise.all(desks.map((one) => one.call(tool, { ...given, ...key })));
    assert.ok(results.some(({ isError }) => !isError));
  }
  assert.deepEqual([copiesStored(desk.sim, id), desk.writes().length], [[1, 1, 1], 3]);
});

test("entries carry a version, hold no ticket text, and are for their owner only", async () => {
  const { desk, folder, id } = await openWithFolder();
  await leaveUnanswered(desk, id);
  assert.ok(filesIn(folder).length >= 3);
  for (const path of filesIn(folder)) {
    const content = readFileSync(path, "utf8");
    assert.equal(JSON.parse(content).version, 1);
    assert.ok(!(path + content).includes(SECRET));
  }
  if (IS_POSIX)
    for (const path of [folder, ...pathsIn(folder)]) assert.equal(statSync(path).mode & 0o077, 0, path);
});

for (const [name, fault, wasStored] of [
  ["lands late", { kind: "late-commit", afterMs: MINUTE, answer: "reset" }, true],
  ["never arrives", { kind: "reset" }, undefined],
])
  test(`a write that ${name} is stored once, though its ledger entry is damaged`, async () => {
    for (const damage of ["", '{"version":1,"sta', "null", '{"version":1}', '{"version":99}']) {
      const { desk, another, folder, id } = await openWithFolder();
      await leaveUnanswered(desk, id, fault);
      for (const path of filesIn(folder)) writeFileSync(path, damage);
      for (const [tool, given] of writesTo(id)) await (await another()).fails("outcome_unknown", tool, given);
      desk.clock.advance(SETTLED);
      for (const [tool, given] of writesTo(id))
        assert.equal((await (await another()).ok(tool, given)).data._replayed, wasStored, tool);
      assert.deepEqual(copiesStored(desk.sim, id), [1, 1, 1]);
    }
  });

test("a process does not take its own older memory for an entry that another wrote and that is damaged", async () => {
  const { desk, another, folder } = await openWithFolder();
  const [second, given] = [await another(), { short_description: SECRET }];
  await desk.ok("create_incident", { short_description: "Shows that our sys_ids are kept" });
  const leaveDamaged = async (sender, fault) => {
    desk.sim.addFault({ ...fault, match: isWrite });
    await sender.fails("outcome_unknown", "create_incident", given);
    for (const path of filesIn(folder)) writeFileSync(path, "{");
  };
  await leaveDamaged(desk, { kind: "reset" });
  await second.fails("outcome_unknown", "create_incident", given);
  desk.clock.advance(SETTLED);
  await leaveDamaged(second, { kind: "late-commit", afterMs: MINUTE, answer: "reset" });
  desk.clock.advance(SETTLED);
  await desk.ok("create_incident", given);
  assert.equal(titled(desk.sim, SECRET).length, 1);
});

test("a process does not take its own older memory for an entry that another has removed", async () => {
  const { desk, another, id } = await openWithFolder();
  const second = await another();
  await leaveUnanswered(desk, id, { kind: "late-commit", afterMs: MINUTE, answer: "reset" });
  desk.clock.advance(SETTLED);
  for (const [tool, given] of writesTo(id)) await second.ok(tool, given);
  desk.clock.advance(SETTLED);
  // The incident and the comment are asked for anew. The second process is turned away, and so removes the entry.
  const anew = writesTo(id).slice(0, 2);
  desk.sim.addFault({ kind: "status", status: 403, match: isWrite, times: 2 });
  for (const [tool, given] of anew) await second.fails("forbidden", tool, given);
  for (const [tool, given] of anew) await desk.ok(tool, given);
  assert.deepEqual(copiesStored(desk.sim, id), [2, 2, 1]);
});

test("a folder that cannot be written gives a warning, and repeats are still caught in memory", async () => {
  const { desk, id } = await openWithFolder(join(tempFile("a-file", ""), "state"));
  const { data } = await desk.ok("add_incident_comment", { identifier: id, field: "work_notes", text: "Hi" });
  assertWarns(data, /SERVICENOW_STATE_DIR/);
  await leaveUnanswered(desk, id, { kind: "late-commit", afterMs: MINUTE, answer: "reset" });
  for (const [tool, given] of writesTo(id)) await desk.fails("outcome_unknown", tool, given);
  desk.clock.advance(SETTLED);
  for (const [tool, given] of writesTo(id)) assert.equal((await desk.ok(tool, given)).data._replayed, true);
  assert.deepEqual(copiesStored(desk.sim, id), [1, 1, 1]);
});

test("entries expire, and their files are removed", async () => {
  const { desk, another, folder, id } = await openWithFolder();
  await leaveUnanswered(desk, id);
  await desk.ok("create_incident", { short_description: "Keyed", idempotency_key: "k" });
  // The mark of the last sweep, and the facts, are written anew by the next process.
  const old = filesIn(folder).filter((path) => !/swept|facts-/.test(path));
  assert.ok(old.length >= 4);
  desk.clock.advance(365 * 24 * 60 * MINUTE);
  await (await another()).ok("create_incident", { short_description: "A year later" });
  // The sweep may run beside the write.
  const left = () => filesIn(folder).filter((path) => old.includes(path));
  for (let tries = 0; tries < 200 && left().length > 0; tries++) await delay(10);
  assert.deepEqual(left(), []);
});
