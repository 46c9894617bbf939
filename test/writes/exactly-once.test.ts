import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import { faultRun } from "../../bench/fault-run.ts";
import { assertUnderstood, assertWarns, hasWarning, ORIGIN, openDesk } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";

const SETTLED = 121_000;
const POST = { method: "POST" };
const PATCH = { method: "PATCH" };
const TITLE = "Badge reader: dead";
const created = (desk) => desk.sim.rows("incident").filter((row) => row.short_description === TITLE);
const notes = (desk) => desk.sim.journal(desk.marks.catchUp).filter(({ text }) => text === "Rebooted").length;
const note = (desk, more = {}) => ({
  identifier: desk.marks.catchUp,
  text: "Rebooted",
  field: "work_notes",
  ...more,
});

for (const clientSysId of ["honoured", "ignored", "refused"]) {
  describe(`where a client's sys_id is ${clientSysId}`, () => {
    const open = (settings = {}) =>
      openDesk({ settings, behaviours: { clientSysId, sysIdCollision: "overwrites" } });
    const given = { short_description: TITLE };

    test("one key gives one incident, from any process, and a different text is a conflict", async () => {
      // An instance that picks its own sys_ids leaves only the ledger to know the key by.
      const settings = clientSysId === "honoured" ? {} : { STATE_DIR: tempFolder() };
      const desk = await open(settings);
      const keyed = { ...given, idempotency_key: "k1" };
      const [first, twin] = await Promise.all([
        desk.ok("create_incident", keyed),
        desk.ok("create_incident", keyed),
      ]);
      const posts = desk.writes().length;
      const elsewhere = await (await openDesk({ sim: desk.sim, clock: desk.clock, settings })).ok(
        "create_incident",
        keyed,
      );
      await desk.fails("conflict", "create_incident", { ...keyed, short_description: "Other words" });
      const raised = await desk.ok("create_incident", { ...keyed, fields: { urgency: "1" } });
      for (const { data } of [twin, elsewhere, raised])
        assert.deepEqual([data.number, data._replayed], [first.data.number, true]);
      assertWarns(raised.data, /differs from this call in urgency/);
      assert.equal(desk.writes().length, posts);
    });

    test("another key, or `allow_duplicate` and none, gives another incident", async () => {
      const desk = await open();
      for (const idempotency_key of ["k1", "k2", undefined, undefined])
        await desk.ok("create_incident", { ...given, idempotency_key, allow_duplicate: true });
      assert.equal(created(desk).length, 4);
    });

    test("a lost answer is found by reading back, and an earlier twin is not mistaken for it", async () => {
      const desk = await open();
      await desk.ok("create_incident", given);
      desk.sim.addFault({ kind: "reset", when: "after", match: POST });
      const twin = { ...given, allow_duplicate: true };
      assertUnderstood((await desk.ok("create_incident", twin)).data, /answer was lost/);
      desk.sim.addFault({ kind: "reset", match: POST });
      await desk.fails("outcome_unknown", "create_incident", twin);
      assert.equal(created(desk).length, 2);
    });

    test("a run of two processes under faults and kills has no duplicate, loss or false success", async () => {
      const run = await faultRun({ writes: 30, seed: 7, clientSysId });
      const {
        faults,
        repeats,
        races,
        writes,
        unsettled,
        falseSuccesses,
        duplicates,
        losses,
        overwrittenEdits,
      } = run;
      assert.ok(faults > 5 && repeats > 5 && races + run.recurrences > 0);
      assert.deepEqual(
        [writes, unsettled, falseSuccesses, duplicates, losses, overwrittenEdits],
        [30, 0, 0, 0, 0, 0],
      );
    });
  });
}

const WRITES = {
  "a create": {
    match: POST,
    count: (desk) => created(desk).length,
    call: () => ["create_incident", { short_description: TITLE }],
  },
  "a note": { match: PATCH, count: notes, call: (desk) => ["add_incident_comment", note(desk)] },
  "a note that allows duplicates": {
    match: PATCH,
    count: notes,
    call: (desk) => ["add_incident_comment", note(desk, { allow_duplicate: true })],
  },
  "a note in an update": {
    match: PATCH,
    count: notes,
    call: (desk) => [
      "update_incident",
      { identifier: desk.marks.catchUp, fields: { work_notes: "Rebooted", impact: "1" } },
    ],
  },
  "a change of fields": {
    match: PATCH,
    count: (desk) => Number(desk.row(desk.marks.catchUp).impact === "1"),
    call: (desk) => [
      "update_incident",
      { identifier: desk.marks.catchUp, fields: { impact: "1" }, expected_version: "4" },
    ],
  },
};

for (const [name, { match, count, call }] of Object.entries(WRITES)) {
  test(`${name} that commits late is not sent again, however late the repeat`, async () => {
    const desk = await openDesk();
    desk.sim.addFault({ kind: "late-commit", afterMs: 59_000, answer: 504, match });
    await desk.fails("outcome_unknown", ...call(desk), /HTTP 504.*Repeat this same call/);
    desk.clock.advance(58_000);
    await desk.fails("outcome_unknown", ...call(desk), /for 62 s/);
    desk.clock.advance(3_600_000);
    assert.equal((await desk.ok(...call(desk))).data._replayed, true);
    assert.deepEqual([count(desk), desk.writes().length], [1, 1]);
  });

  test(`${name} that was lost is sent again once it has settled`, async () => {
    const desk = await openDesk();
    desk.sim.addFault({ kind: "reset", match });
    await desk.fails("outcome_unknown", ...call(desk));
    desk.clock.advance(SETTLED - 2000);
    await desk.fails("outcome_unknown", ...call(desk));
    desk.clock.advance(2000);
    assert.equal((await desk.ok(...call(desk))).data._replayed, undefined);
    assert.deepEqual([count(desk), desk.writes().length], [1, 2]);
  });

  test(`${name} whose answer was lost is reported as stored`, async () => {
    const desk = await openDesk();
    desk.sim.addFault({ kind: "status", status: 502, when: "after", match });
    assertUnderstood((await desk.ok(...call(desk))).data, /answer was lost/);
    assert.deepEqual([count(desk), desk.writes().length], [1, 1]);
  });
}

test("the same note by the same author is a repeat only for a while, and only unless allowed", async () => {
  const desk = await openDesk({ profile: "locked-down" });
  desk.sim.addJournal(desk.marks.catchUp, { field: "work_notes", text: "Rebooted" });
  await Promise.all([
    desk.ok("add_incident_comment", note(desk)),
    desk.ok("add_incident_comment", note(desk, { identifier: desk.number(desk.marks.catchUp) })),
  ]);
  assert.equal(notes(desk), 2);
  const elsewhere = await openDesk({ sim: desk.sim, clock: desk.clock });
  assert.match((await elsewhere.ok("add_incident_comment", note(desk))).text, /^Already done/);
  await desk.ok("update_incident", {
    identifier: desk.marks.catchUp,
    fields: { work_notes: "Rebooted", impact: "1" },
  });
  assert.deepEqual([notes(desk), desk.writes().at(-1).body], [2, { impact: "1" }]);
  await desk.ok("add_incident_comment", note(desk, { allow_duplicate: true }));
  await desk.ok("add_incident_comment", note(desk, { field: "comments" }));
  desk.clock.advance(SETTLED + 60_000);
  await desk.ok("add_incident_comment", note(desk));
  assert.equal(notes(desk), 5);
});

test("two processes racing with one key make one incident", async () => {
  const desk = await openDesk();
  const other = await openDesk({ sim: desk.sim, clock: desk.clock });
  const keyed = { short_description: TITLE, idempotency_key: "race" };
  desk.sim.addFault({ kind: "delay", ms: 50, match: POST, times: 2 });
  const results = await Promise.all([desk, other].map(({ ok }) => ok("create_incident", keyed)));
  assert.deepEqual([created(desk).length, results.filter(({ data }) => data._replayed).length], [1, 1]);
});

test("a key whose incident has gone out of sight is not created again", async () => {
  const { sim, clock, marks } = await openDesk();
  const account = sim.addAccount({ userName: "narrow", readableGroups: [marks.groups.network] });
  const keyed = {
    short_description: TITLE,
    idempotency_key: "k",
    fields: { assignment_group: marks.groups.network },
  };
  const { data } = await (await openDesk({ sim, clock, account })).ok("create_incident", keyed);
  sim.update("incident", data.sys_id, { assignment_group: marks.groups.database });
  await (await openDesk({ sim, clock, account })).fails(
    "conflict",
    "create_incident",
    keyed,
    /already created/,
  );
});

test("keys are per user, and their derivation is fixed", async () => {
  const desk = await openDesk();
  const other = await openDesk({
    sim: desk.sim,
    clock: desk.clock,
    account: desk.sim.addAccount({ userName: "other" }),
  });
  const keyed = { short_description: TITLE, idempotency_key: "k" };
  const sha256 = (json) => createHash("sha256").update(json).digest("hex");
  const stem = sha256(`["incident","${ORIGIN}","${desk.sim.account.sysId}","k"]`).slice(0, 24);
  assert.equal(
    (await desk.ok("create_incident", keyed)).data.sys_id,
    stem + sha256(`["sys_id","${stem}"]`).slice(0, 8),
  );
  assert.equal((await other.ok("create_incident", keyed)).data._replayed, undefined);
});

test("a keyed replay points out a note that it dropped", async () => {
  const desk = await openDesk();
  const create = (work_notes) =>
    desk.ok("create_incident", { short_description: "x", idempotency_key: "k", fields: { work_notes } });
  await create("First");
  assert.equal(hasWarning((await create("First")).data, /differs/), false);
  assertWarns((await create("Second")).data, /differs from this call in work_notes/);
});
