import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serveInstance } from "../../support/company.ts";
import { openDesk, stored } from "../../support/desk.ts";
import { tempFolder } from "../../support/files.ts";
import { cleanEnv, run, start } from "../../support/program.ts";
import { connectAs, startReplica } from "../../support/team.ts";

const MINUTE = 60_000;
const P1 = { impact: "1", urgency: "1" };

async function open(filters, { settings, ...options } = {}) {
  const shared = { STATE_DIR: tempFolder(), ...settings };
  const desk = await openDesk({ incidentCount: 60, ...options, settings: shared });
  const { sim, clock } = desk;
  const caller =
    sim.rows("sys_user").find(({ user_name }) => user_name === "beth.anglin") ?? sim.rows("sys_user").at(-1);
  const add = (more) =>
    sim.insert("incident", {
      ...{
        short_description: "PLANTED title",
        state: "1",
        active: "true",
        impact: "3",
        urgency: "3",
        priority: "5",
      },
      ...{ caller_id: caller.sys_id, sys_mod_count: "0", sys_updated_by: "someone", ...more },
    });
  const row = add({ number: "INC0099001" });
  let cursor = (await desk.ok("watch_incidents", filters)).data.next_cursor;
  return {
    ...desk,
    incident: row,
    caller,
    add,
    folder: shared.STATE_DIR,
    cursor: () => cursor,
    change(fields, by) {
      clock.advance(1000);
      sim.update("incident", row.sys_id, fields, by);
    },
    /** Each time through a new process if `isRestart`. */
    async next(more = {}, isRestart = false) {
      const from = isRestart ? await openDesk({ sim, clock, settings: shared }) : desk;
      const { data } = await from.ok("watch_incidents", { ...filters, cursor, ...more });
      cursor = data.next_cursor;
      return data.events.filter(({ kind, number }) => kind !== "sla_due" || number === row.number);
    },
  };
}

const kinds = (events) => events.map(({ kind }) => kind);

for (const profile of ["itil", "custom-pt-br", "locked-down"])
  test(`an upgrade, a reply, a change and a downgrade each come once, across restarts, on ${profile}`, async () => {
    const { change, next, caller, incident, sim } = await open({ priority: ["1"] }, { profile });
    assert.deepEqual(await next(), []);
    change(P1);
    assert.deepEqual(
      (await next({}, true)).map(({ kind, number }) => [kind, number]),
      [["entered", incident.number]],
    );
    change({ comments: "Still down" }, caller.user_name);
    change({ comments: "Looking" });
    assert.deepEqual(
      (await next()).map(({ kind, from_caller }) => [kind, from_caller]),
      [
        ["note", true],
        ["note", false],
      ],
    );
    change({ short_description: "Other words" });
    assert.deepEqual(
      (await next({}, true)).map(({ kind, fields }) => [kind, fields]),
      [["changed", ["short_description"]]],
    );
    change({ impact: "3" });
    assert.deepEqual(
      (await next()).map(({ kind, fields }) => [kind, fields]),
      [["left", ["priority"]]],
    );
    assert.deepEqual(await next(), []);
    assert.ok(sim.requests.every(({ method }) => method === "GET"));
  });

test("the watcher's own writes are left out, and a colleague's between them are not", async () => {
  const { change, next, ok, incident } = await open({ priority: ["P1"], state: ["open"] });
  const identifier = incident.number;
  await ok("update_incident", { identifier, priority: "P1" });
  await ok("create_incident", {
    short_description: "Mine",
    priority: "P1",
    caller: "me",
    group: "Network Operations",
  });
  assert.deepEqual(await next(), []);
  await ok("update_incident", { identifier, state: "In Progress" });
  change({ work_notes: "Theirs" });
  await ok("update_incident", { identifier, work_note: "Mine", category: "Network" });
  assert.deepEqual(kinds(await next()), ["note"]);
  change({ description: "Theirs" });
  await ok("add_incident_comment", { identifier, text: "Mine again", field: "comments" });
  assert.deepEqual(
    (await next()).map(({ fields }) => fields),
    [["description"]],
  );
});

test("a commit with an old time, and an incident that opens and closes between polls, are not missed", async () => {
  const { add, next, clock } = await open({ priority: ["P1"] });
  clock.advance(120 * MINUTE);
  await next();
  add({ number: "INC0099002", priority: "1", sys_updated_on: stored(clock.now() - 90 * MINUTE) });
  add({ number: "INC0099003", priority: "1", state: "7", active: "false", closed_at: stored(clock.now()) });
  assert.deepEqual(kinds(await next()), ["entered", "entered"]);
  for (const _ of [1, 2, 3]) {
    clock.advance(20 * 60 * MINUTE);
    assert.deepEqual(
      (await next()).filter(({ number }) => number.startsWith("INC0099")),
      [],
    );
  }
});

test("a deadline is told once, half an hour ahead, and also if it passed while nobody polled", async () => {
  const { sim, clock, next, change, incident } = await open({ identifiers: ["inc0099001"] });
  const [model] = sim.rows("task_sla");
  for (const minutes of [100, 400])
    sim.insert("task_sla", {
      ...{
        sla: model.sla,
        task: incident.sys_id,
        stage: "in_progress",
        active: "true",
        has_breached: "false",
      },
      planned_end_time: stored(clock.now() + minutes * MINUTE),
    });
  const told = [];
  for (let minute = 1; minute <= 110; minute++) {
    clock.advance(MINUTE);
    if (kinds(await next()).includes("sla_due")) told.push(minute);
  }
  assert.deepEqual(told, [70]);
  clock.advance(400 * MINUTE);
  assert.deepEqual(
    (await next()).map(({ sla }) => sla.breached),
    [true],
  );
  change({ work_notes: "Late" });
  assert.ok(!(await next()).some(({ sla }) => sla?.breached));
});

test("an idle poll is one request, a wait is bounded, and a busy instance is left alone", async () => {
  const { sim, clock, next, cursor, call } = await open({ group: "Network Operations", state: ["open"] });
  const [before, began] = [cursor(), clock.now()];
  sim.requests.length = 0;
  clock.waits.length = 0;
  await next({ wait: 20 });
  assert.deepEqual(
    [sim.requests.length, clock.now() - began, cursor()],
    [clock.waits.length + 1, 20_000, before],
  );
  assert.match((await call("watch_incidents", { wait: 51 })).text, /^invalid_input.*50/);
  sim.addFault({ kind: "status", status: 429, headers: { "Retry-After": "600" } });
  sim.requests.length = 0;
  for (const _ of [1, 2]) await assert.rejects(next({ wait: 20 }), /rate_limited/);
  assert.equal(sim.requests.length, 1);
});

test("a flood comes in parts, a lost answer can be asked for again, and the store holds no text", async () => {
  const desk = await open({ priority: ["P1"] });
  for (let n = 100; n < 220; n++) desk.add({ number: `INC0099${n}`, priority: "1" });
  const again = () => desk.ok("watch_incidents", { priority: ["P1"], cursor: desk.cursor() });
  const lost = await again();
  assert.ok(lost.data.has_more);
  const parts = [await desk.next(), await desk.next(), await desk.next(), await desk.next()];
  assert.deepEqual(parts[0], lost.data.events);
  assert.equal(new Set(parts.flat().map(({ number }) => number)).size, 120);
  assert.deepEqual(
    parts.map(({ length }) => length),
    [50, 50, 20, 0],
  );
  for (const name of readdirSync(desk.folder).filter((file) => file.endsWith(".json")))
    assert.doesNotMatch(readFileSync(join(desk.folder, name), "utf8"), /PLANTED/);
});

test("a cursor that is in use lasts, and one that is old, foreign or for other filters says so", async () => {
  const { fails, cursor, clock, next } = await open({ identifiers: ["INC0099001"] });
  const given = () => ({ identifiers: ["INC0099001"], cursor: cursor() });
  for (const _ of [1, 2, 3]) {
    clock.advance(6 * 24 * 60 * MINUTE);
    await next();
  }
  await fails("invalid_input", "watch_incidents", { cursor: cursor() }, /other filters/);
  await fails("invalid_input", "watch_incidents", { cursor: "2.abc" }, /not a `next_cursor`/);
  await fails("not_found", "watch_incidents", { identifiers: ["INC0099999"] });
  clock.advance(9 * 24 * 60 * MINUTE);
  await fails("not_found", "watch_incidents", given(), /expired/);
});

test("on a shared account, another replica goes on, and a colleague's write is not the watcher's own", async (t) => {
  const { sim, base, ways } = await serveInstance(t, { incidentCount: 0 });
  const tokens = { ann: "a".repeat(40), bob: "b".repeat(40) };
  const HTTP_TOKENS = Object.entries(tokens)
    .map((pair) => pair.join(":"))
    .join();
  const settings = { ...base, ...ways.bearer, STATE_DIR: tempFolder(), HTTP_TOKENS };
  const [first, second] = await Promise.all([startReplica(t, settings), startReplica(t, settings)]);
  const [ann, annElsewhere, bob] = await Promise.all([
    connectAs(t, first.url, tokens.ann),
    connectAs(t, second.url, tokens.ann),
    connectAs(t, second.url, tokens.bob),
  ]);
  const identifier = sim.rows("incident").find(({ state }) => state === "2").number;
  const filters = { identifiers: [identifier] };
  const cursor = (await ann.ok("watch_incidents", filters)).data.next_cursor;
  await bob.ok("update_incident", { identifier, work_note: "From Bob" });
  await ann.ok("update_incident", { identifier, work_note: "From Ann" });
  assert.deepEqual(kinds((await annElsewhere.ok("watch_incidents", { ...filters, cursor })).data.events), [
    "note",
  ]);
  await bob.fails("not_found", "watch_incidents", { ...filters, cursor });
});

test("the command rides out an outage, and resumes where it stopped", async (t) => {
  const { sim, base, ways } = await serveInstance(t, { incidentCount: 0 });
  const env = cleanEnv({ ...base, ...ways.bearer, STATE_DIR: tempFolder() });
  const { sys_id, number } = sim.rows("incident").find(({ state }) => state === "2");
  assert.equal((await run(["watch", number, "--once"], { env })).stdout, "");
  sim.update("incident", sys_id, { short_description: "First" });
  sim.addFault({
    kind: "status",
    status: 503,
    times: 4,
    match: ({ params }) =>
      /sys_mod_count/.test(params.sysparm_fields) && params.sysparm_query?.includes(sys_id),
  });
  const running = start(["watch", number], { env });
  t.after(() => running.child.kill());
  await running.printed(/The watch goes on/);
  await running.printed(new RegExp(`${number} changed short_description: "First"`));
  // Its place is saved just after the line is printed.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  running.child.kill("SIGKILL");
  sim.update("incident", sys_id, { work_notes: "Second" });
  const { stdout } = await run(["watch", number, "--once", "--json"], { env });
  assert.deepEqual(kinds(stdout.trim().split("\n").map(JSON.parse)), ["note"]);
});

test("what an alert does is news, although it came through the watcher's account", async () => {
  const { ok, next } = await open({ priority: ["P1"], state: ["open"] }, { settings: { ALERTS: true } });
  const alert = async (status) => {
    const { number } = (await ok("report_alert", { key: "down", status, priority: "P1" })).data;
    return { number, events: (await next()).map(({ kind, fields }) => [kind, fields]) };
  };
  const { number, events } = await alert("firing");
  assert.deepEqual(events, [["entered", undefined]]);
  await ok("add_incident_comment", { identifier: number, field: "work_notes", text: "Looking" });
  assert.deepEqual(await next(), []);
  assert.deepEqual((await alert("resolved")).events, [["left", ["state"]]]);
});
