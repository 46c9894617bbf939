import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk, stored } from "../support/desk.ts";

const PATCH = { method: "PATCH" };
const SETTLED = 200_000;
const copies = (desk) =>
  desk.sim.journal(desk.marks.catchUp).filter(({ text }) => text.trim() === "Again").length;
const note = (desk, more = {}) => ({
  identifier: desk.marks.catchUp,
  text: "Again",
  field: "work_notes",
  ...more,
});
const update = (desk, fields) => ({ identifier: desk.marks.catchUp, fields });

/** An account that may add work notes, but not read them. */
async function writeOnlyDesk() {
  const { sim, clock } = await openDesk();
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    return new Response(
      JSON.stringify(await response.json(), (key, value) =>
        key === "work_notes" && !url.includes("ui/meta") ? undefined : value,
      ),
      response,
    );
  };
  return openDesk({ sim, clock, fetch });
}

test("an old copy of a note is not taken for one that was lost", async () => {
  const desk = await openDesk();
  await desk.ok("add_incident_comment", note(desk));
  desk.clock.advance(SETTLED);
  desk.sim.addFault({ kind: "reset", match: PATCH });
  await desk.fails("outcome_unknown", "add_incident_comment", note(desk));
  await desk.fails(
    "outcome_unknown",
    "add_incident_comment",
    note(desk, { text: "Again\n" }),
    /^outcome_unknown: An earlier try.*any other way\.$/,
  );
  desk.clock.advance(SETTLED);
  await desk.ok("add_incident_comment", note(desk));
  assert.equal(copies(desk), 2);
});

test("a note that cannot be read back is sent again only if the record has not changed", async () => {
  const desk = await writeOnlyDesk();
  desk.sim.addFault({ kind: "reset", match: PATCH });
  await desk.fails("outcome_unknown", "add_incident_comment", note(desk));
  desk.clock.advance(SETTLED);
  assertWarns((await desk.ok("add_incident_comment", note(desk))).data, /unconfirmed/);
  assert.equal((await desk.ok("add_incident_comment", note(desk))).data._replayed, true);

  desk.clock.advance(SETTLED);
  desk.sim.addFault({ kind: "reset", when: "after", match: PATCH });
  await desk.fails("outcome_unknown", "add_incident_comment", note(desk));
  desk.clock.advance(SETTLED);
  await desk.fails("outcome_unknown", "add_incident_comment", note(desk), /may have changed since/);
  assert.equal(copies(desk), 2);
  await desk.ok("add_incident_comment", note(desk, { allow_duplicate: true }));
  assert.equal(copies(desk), 3);
});

test("a note that was ignored is not remembered as stored", async () => {
  const desk = await openDesk({ behaviours: { writeProtectedFields: ["work_notes"] } });
  await desk.fails("rejected", "add_incident_comment", note(desk));
  desk.sim.behaviours.writeProtectedFields = [];
  await desk.ok("add_incident_comment", note(desk));
  assert.equal(copies(desk), 1);
});

test("a repeated note is dropped, and only fields that differ make the rest a write", async () => {
  const desk = await openDesk();
  await desk.ok("add_incident_comment", note(desk));
  assert.equal(
    (await desk.ok("update_incident", update(desk, { work_notes: "Again", impact: "2" }))).data._replayed,
    true,
  );
  await desk.ok("update_incident", update(desk, { work_notes: "Again", impact: "2", urgency: "1" }));
  await desk.ok("update_incident", update(desk, { work_notes: "Again", comments: "New" }));
  assert.deepEqual(
    desk
      .writes()
      .slice(1)
      .map(({ body }) => body),
    [{ impact: "2", urgency: "1" }, { comments: "New" }],
  );
});

test("a lost change of fields counts as stored only on this account's own mark", async () => {
  const desk = await openDesk();
  const { sim, marks } = desk;
  sim.addFault({ kind: "reset", when: "after", match: PATCH });
  assert.match(
    (await desk.ok("update_incident", update(desk, { category: "network", contact_type: null }))).text,
    /^Not applied: `contact_type`/,
  );

  sim.addFault({ kind: "reset", match: PATCH });
  await desk.fails("outcome_unknown", "update_incident", update(desk, { category: "network", urgency: "1" }));
  await desk.fails("outcome_unknown", "update_incident", update(desk, { urgency: "1", category: "network" }));

  const colleagueSets = (fields) => ({
    kind: "reset",
    match: ({ method }) => method === "PATCH" && Boolean(sim.update("incident", marks.catchUp, fields)),
  });
  sim.addFault(colleagueSets({ impact: "1" }));
  await desk.fails("outcome_unknown", "update_incident", update(desk, { impact: "1", correlation_id: "x" }));
  sim.addFault(colleagueSets({ impact: "3" }));
  await desk.ok("update_incident", update(desk, { impact: "3" }));
  await desk.ok("update_incident", update(desk, { impact: "3" }));
  assert.equal(desk.writes().length, 5);
});

test("once a repeat has checked, or where there was no earlier try, a refusal says that nothing was changed", async () => {
  const desk = await openDesk();
  const refusal = async () => {
    desk.sim.addFault({ kind: "status", status: 403, match: PATCH });
    await desk.fails("forbidden", "add_incident_comment", note(desk), /HTTP 403.*Nothing was changed\.$/);
  };
  await refusal();
  desk.sim.addFault({ kind: "reset", match: PATCH });
  await desk.fails("outcome_unknown", "add_incident_comment", note(desk));
  desk.clock.advance(SETTLED);
  await refusal();
});

test("a write that was sent is never said to have changed nothing", async () => {
  const desk = await openDesk();
  assert.doesNotMatch(
    await desk.fails("rejected", "update_incident", update(desk, { contact_type: null })),
    /Nothing was changed/,
  );
});

test("a new key is not taken for finished work with the same words", async () => {
  const { ok, sim, clock } = await openDesk();
  const short_description = "Password reset";
  const old = sim.insert("incident", {
    short_description,
    sys_created_by: sim.account.username,
    state: "6",
    close_code: "Duplicate",
    close_notes: "x",
    sys_created_on: stored(clock.now() - 5 * 3_600_000),
  });
  const { data } = await ok("create_incident", { short_description, idempotency_key: "new" });
  assert.deepEqual([data._replayed, data.sys_id === old.sys_id], [undefined, false]);
});

test("a create or upload that is repeated, and fails before it can check, does not say that nothing changed", async () => {
  const desk = await openDesk();
  const calls = {
    create_incident: { short_description: "Late", fields: { caller_id: "Tom Becker" } },
    add_attachment: { identifier: desk.marks.catchUp, file_name: "a.txt", text: "Late" },
  };
  for (const [tool, given] of Object.entries(calls)) {
    desk.sim.clearFaults();
    desk.sim.addFault({ kind: "late-commit", afterMs: 30_000, match: { method: "POST" } });
    await desk.fails("outcome_unknown", tool, given);
    desk.clock.advance(11 * 60_000);
    desk.sim.addFault({
      kind: "status",
      status: 503,
      times: Number.POSITIVE_INFINITY,
      match: { path: "/table/" },
    });
    assert.doesNotMatch(
      await desk.fails("unavailable", tool, given, /may have been stored/),
      /Nothing was changed/,
    );
  }
});

test("resolving what a colleague has resolved says whose resolution it replaces", async () => {
  const { ok, sim } = await openDesk();
  const { sys_id: identifier } = sim.rows("incident").find((row) => row.state === "6" && row.resolved_by);
  const given = { identifier, code: "Duplicate", notes: "Mine" };
  assertWarns(
    (await ok("resolve_incident", { ...given, dry_run: true })).data,
    /already resolved, by "\w+ .*close_notes/,
  );
});
