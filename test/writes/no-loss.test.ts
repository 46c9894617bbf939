import assert from "node:assert/strict";
import { test } from "node:test";
import { PROFILES } from "../../src/simulator/profiles.ts";
import { assertUnderstood, openDesk } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";
import { addIncident, MINUTE, titled, userId } from "./arrange.ts";

const open = (options = {}) => openDesk({ incidentCount: 0, settings: { FOLLOW_UPS: true }, ...options });

/** The dry run names the refusal, the real call meets it, and neither sends anything. */
async function assertBlocked(desk, tool, given, pattern) {
  const sent = desk.writes().length;
  const { data } = await desk.ok(tool, { ...given, dry_run: true });
  assert.match(data._blockers?.[0]?.message ?? "no blocker", pattern, tool);
  const text = await desk.fails("invalid_input", tool, given, pattern);
  assert.equal(desk.writes().length, sent, tool);
  return text;
}

const fieldCalls = ({ sim }, identifier, fields) => [
  ["update_incident", { identifier, fields }],
  ["update_incidents", { identifiers: [identifier], fields }],
  ["update_incidents", { identifiers: [identifier], each: { [identifier]: fields } }],
  ["resolve_incident", { identifier, fields, code: sim.profile.closeCodes[3].value, notes: "Done" }],
];

for (const profile of ["itil", "locked-down"])
  test(`a list that would drop someone is refused in every tool, with a call that works (${profile})`, async () => {
    const desk = await open({ profile });
    const [hana, tom] = ["hana.sato", "tom.becker"].map((name) => userId(desk.sim, name));
    for (const list of ["watch_list", "work_notes_list"]) {
      const { number: identifier, sys_id } = addIncident(desk, { [list]: hana, caller_id: "" });
      const set = async (fields, more = {}) => {
        await desk.ok("update_incident", { identifier, fields, ...more });
        return desk.row(sys_id)[list];
      };
      let refusal = "";
      for (const value of [",", "Tom Becker"])
        for (const [tool, given] of fieldCalls(desk, identifier, { [list]: value }))
          refusal = await assertBlocked(desk, tool, given, /would drop "Hana Sato"/);
      assert.equal(await set(JSON.parse(/{.*}/.exec(refusal)[0])), `${hana},${tom}`);
      assert.equal(await set({ [list]: "Tom Becker, Hana Sato" }), `${tom},${hana}`);
      assert.equal(await set({ [list]: "Tom Becker" }, { replace_lists: true }), tom);
      assert.equal(await set({ [list]: "" }), "");
    }
  });

test("a list that cannot be read is replaced only with consent", async (t) => {
  const desk = await open();
  PROFILES.itil.unreadableFields.push("watch_list");
  t.after(() => PROFILES.itil.unreadableFields.pop());
  const { number: identifier } = addIncident(desk, { watch_list: userId(desk.sim, "hana.sato") });
  const given = { identifier, fields: { watch_list: "Tom Becker", urgency: "1" } };
  await assertBlocked(desk, "update_incident", given, /cannot be read.*replace_lists/);
  await desk.ok("update_incident", { ...given, replace_lists: true });
  assert.equal(desk.writes().length, 1);
});

for (const state of ["7", "8"])
  test(`no tool changes an incident in state ${state} without include_closed`, async () => {
    const desk = await open();
    const { sim, marks } = desk;
    const article = sim.rows("kb_knowledge").find((row) => row.workflow_state === "published").number;
    const calls = (identifier, identifiers = [identifier]) => [
      ...fieldCalls(desk, identifier, { correlation_id: "x" }),
      ["add_incident_comment", { identifier, field: "work_notes", text: "Late" }],
      ["add_incident_comment", { identifier, field: "comments", text: "Late" }],
      ["add_attachment", { identifier, file_name: "late.txt", text: "Late" }],
      ["link_incidents", { identifiers, parent: addIncident(desk).number }],
      ["link_incidents", { identifiers, problem: sim.row("problem", marks.problem).number }],
      ["link_incidents", { identifiers, article }],
      ["create_follow_up", { identifiers, kind: "problem" }],
      ["create_follow_up", { identifiers, kind: "incident_task", short_description: "Late" }],
    ];
    for (const index of calls("").keys()) {
      const [tool, given] = calls(addIncident(desk, { state }).number)[index];
      await assertBlocked(desk, tool, given, /is "(Closed|Canceled)".*include_closed: true/);
      const sent = desk.writes().length;
      await desk.ok(tool, { ...given, include_closed: true });
      assert.ok(desk.writes().length > sent, tool);
    }
  });

test("reopening a closed incident says what is lost, and one closed incident stops a batch", async () => {
  const desk = await open();
  const [closed, resolved] = ["7", "6"].map((state) => addIncident(desk, { state }).number);
  await assertBlocked(desk, "update_incident", { identifier: closed, state: "2" }, /wipes its resolution/);
  const batch = { identifiers: [resolved, closed], fields: { work_notes: "Audited" } };
  await assertBlocked(desk, "update_incidents", batch, RegExp(`(?<!, )${closed}: The incident is`));
  await desk.ok("update_incident", { identifier: closed, state: "Closed" });
  await desk.ok("update_incident", { identifier: resolved, state: "In Progress" });
});

const JAM = { short_description: "Printer jam" };

test("the same keyless create gives the same incident for two minutes from the first", async () => {
  const desk = await open();
  const create = async (more = {}) => (await desk.ok("create_incident", { ...JAM, ...more })).data;
  const first = await create();
  desk.clock.advance(1.5 * MINUTE);
  const repeat = await create();
  assert.deepEqual([repeat.number, repeat._replayed], [first.number, true]);
  assertUnderstood(repeat, /allow_duplicate/);
  desk.clock.advance(MINUTE);
  await create();
  await create({ allow_duplicate: true });
  await create({ caller: "Tom Becker" });
  assert.equal(titled(desk.sim, JAM.short_description).length, 4);
});

for (const clientSysId of ["honoured", "ignored", "refused"])
  test(`keyless creates that race on servers with one state folder make one record (${clientSysId})`, async () => {
    const settings = { STATE_DIR: tempFolder(), FOLLOW_UPS: true };
    const desk = await open({ settings, behaviours: { clientSysId } });
    const { sim, clock } = desk;
    const desks = [desk, desk, await open({ settings, sim, clock })];
    const identifiers = [addIncident(desk).number];
    for (const [table, tool, given] of [
      ["incident", "create_incident", JAM],
      ["incident_task", "create_follow_up", { ...JAM, identifiers, kind: "incident_task" }],
      ["problem", "create_follow_up", { ...JAM, identifiers, kind: "problem" }],
    ]) {
      const count = () =>
        sim.rows(table).filter((row) => row.short_description === JAM.short_description).length;
      await Promise.all(desks.map(({ ok }) => ok(tool, given)));
      await (await open({ settings, sim, clock })).ok(tool, given);
      assert.equal(count(), 1, table);
      await desk.ok(tool, { ...given, allow_duplicate: true });
      assert.equal(count(), 2, table);
    }
  });
