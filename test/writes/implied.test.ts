import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, openDesk } from "../support/desk.ts";
import { addIncident, changeOf, copiesOf, openApprovingDesk, titled } from "./arrange.ts";

const LEVELS = ["1", "2", "3"];
const CELLS = LEVELS.flatMap((impact) => LEVELS.map((urgency) => ({ impact, urgency })));
const MATRICES = { itil: ["123", "234", "345"], "custom-pt-br": ["112", "234", "455"] };
const given = ({ sim }, { impact, urgency }) => MATRICES[sim.profile.name][impact - 1][urgency - 1];
const addAt = (desk, cell) => addIncident(desk, { ...cell, priority: given(desk, cell) });
const differences = (a, b) => ["impact", "urgency"].filter((field) => a[field] !== b[field]).length;

for (const profile of Object.keys(MATRICES))
  test(`every priority is reached from every cell, changing as few fields as the ${profile} matrix allows`, async () => {
    const desk = await openDesk({ profile, settings: { MAX_WRITES_PER_HOUR: 1000 } });
    for (const cell of CELLS) addAt(desk, cell);
    for (const start of CELLS)
      for (const priority of ["1", "2", "3", "4", "5"]) {
        const { sys_id } = addAt(desk, start);
        const { data } = await desk.ok("update_incident", { identifier: sys_id, priority: `P${priority}` });
        const ways = CELLS.filter((cell) => given(desk, cell) === priority);
        assert.equal(desk.row(sys_id).priority, priority);
        assert.equal(
          differences(desk.row(sys_id), start),
          Math.min(...ways.map((way) => differences(way, start))),
        );
        if (given(desk, start) !== priority) assertUnderstood(data, /follows impact and urgency/);
      }
  });

test("a new incident takes its fields from the top level, and its preview has the priority that it gets", async () => {
  const desk = await openDesk({ behaviours: { writtenPriority: "kept" } });
  const call = {
    short_description: "Badge reader is dead",
    caller: "me",
    group: desk.nameOf("sys_user_group", desk.marks.groups.network),
    category: "Hardware",
    description: "At the east door",
    work_note: "Rang facilities",
    priority: "Moderate",
    assigned_to: null,
    ci: "",
  };
  const preview = await desk.ok("create_incident", { ...call, dry_run: true });
  assert.equal(changeOf(preview.data._changes, "priority").to, "3");
  await desk.ok("create_incident", call);
  const [row] = titled(desk.sim, call.short_description);
  assert.deepEqual(
    [row.impact, row.urgency, row.priority, row.category, row.description, row.assignment_group],
    ["2", "2", "3", "hardware", call.description, desk.marks.groups.network],
  );
  assert.equal(copiesOf(desk.sim, row.sys_id, call.work_note), 1);
});

test("an impact that is given is kept, and one that cannot give the priority writes nothing", async () => {
  const desk = await openDesk();
  const { sys_id: identifier } = addAt(desk, { impact: "3", urgency: "3" });
  const call = { identifier, priority: "P1", fields: { impact: "3" } };
  await desk.fails("invalid_input", "update_incident", call, /comes from impact "1 - High" and urgency/);
  await desk.fails("invalid_input", "update_incident", { ...call, fields: { priority: "2" } }, /same field/);
  assert.deepEqual(desk.writes(), []);
  await desk.ok("update_incident", { identifier, priority: "P3", fields: { impact: "2" } });
  assert.deepEqual([desk.row(identifier).impact, desk.row(identifier).urgency], ["2", "2"]);
});

test("a priority that no incident shows the way to writes nothing", async () => {
  const desk = await openDesk();
  for (const { sys_id, priority } of desk.sim.rows("incident"))
    if (priority === "1") desk.sim.update("incident", sys_id, { urgency: "2", priority: "2" });
  const call = { identifier: addAt(desk, CELLS[8]).sys_id, priority: "P1", work_note: "Escalating" };
  await desk.fails("invalid_input", "update_incident", call, /do not show which give "1 - Critical"/);
  assert.deepEqual(desk.writes(), []);
});

test("a priority that the instance does not arrive at leads the result", async () => {
  const desk = await openDesk({ behaviours: { writeProtectedFields: ["impact"] } });
  const identifier = addAt(desk, { impact: "3", urgency: "3" }).sys_id;
  const { text } = await desk.ok("update_incident", { identifier, priority: "P1" });
  assert.match(text, /^Not applied: `priority` is "3 - Moderate", not "1 - Critical"/);
});

/** An assigned incident, and a group that its assignee is or is not in. */
function addAssigned(desk, isMember) {
  const user = desk.marks.users.colleague;
  const group = desk.sim.insert("sys_user_group", { name: "Night shift", active: "true" });
  if (isMember) desk.sim.insert("sys_user_grmember", { user, group: group.sys_id });
  return { identifier: addIncident(desk, { assigned_to: user }).sys_id, user, group };
}

test("a new group clears an assignee who is not in it, and the preview, approval and result say so", async () => {
  const desk = await openApprovingDesk({ settings: { CONFIRM: "all" } });
  const { identifier, group } = addAssigned(desk, false);
  const call = { identifier, group: group.name };
  const preview = await desk.ok("update_incident", { ...call, dry_run: true });
  assert.equal(preview.data._blockers, undefined);
  const { text } = await desk.ok("update_incident", call);
  for (const said of [preview.text, desk.asked[0], text])
    assert.match(said, /clears the assignee, as ".+" is not in "Night shift"/);
  assert.deepEqual(
    [desk.row(identifier).assignment_group, desk.row(identifier).assigned_to],
    [group.sys_id, ""],
  );
});

test("an assignee stays who is in the new group, and no other, however the group is given", async () => {
  for (const isMember of [true, false]) {
    const desk = await openDesk();
    const { group, user } = addAssigned(desk, isMember);
    for (const spelling of [
      { group: group.name },
      { fields: { group: group.name } },
      { fields: { assignment_group: group.sys_id } },
    ]) {
      const identifier = addIncident(desk, { assigned_to: user }).sys_id;
      await desk.ok("update_incident", { identifier, ...spelling });
      assert.equal(desk.row(identifier).assigned_to, isMember ? user : "");
    }
  }
});

test("where priority is set by hand, it is stored though no impact and urgency give it", async () => {
  const desk = await openDesk({ behaviours: { writtenPriority: "kept" }, incidentCount: 0 });
  for (const { sys_id, priority } of desk.sim.rows("incident"))
    if (priority === "1") desk.sim.update("incident", sys_id, { urgency: "2", priority: "2" });
  for (const priority of ["1", "5", "5"]) addIncident(desk, { impact: "3", urgency: "3", priority });
  const identifier = addAt(desk, CELLS[8]).sys_id;
  await desk.ok("update_incident", { identifier, priority: "P1" });
  assert.deepEqual([desk.writes()[0].body, desk.row(identifier).priority], [{ priority: "1" }, "1"]);
});

test("where memberships are closed, an assignee stays only if they hold one of the group's incidents", async () => {
  for (const isMember of [true, false]) {
    const desk = await openDesk({ behaviours: { closedTables: ["sys_user_grmember"] } });
    const { identifier, group, user } = addAssigned(desk, isMember);
    if (isMember) addIncident(desk, { assigned_to: user, assignment_group: group.sys_id });
    const { data } = await desk.ok("update_incident", { identifier, group: group.name });
    assert.equal(desk.row(identifier).assigned_to, isMember ? user : "");
    if (!isMember) assertUnderstood(data, /memberships cannot be read/);
  }
});

test("a note that holds [code] is stored once as harmless text, and a blank one beside it is omitted", async () => {
  const desk = await openDesk();
  const identifier = addIncident(desk).sys_id;
  const call = { identifier, work_note: "ERRORS[code] [CODE]<b>x</b>[/code]", fields: { comments: " " } };
  assertUnderstood((await desk.ok("update_incident", call)).data, /written as "\[ code \]"/);
  await desk.ok("update_incident", call);
  assert.deepEqual(
    desk.sim.journal(identifier).map(({ text }) => text),
    ["ERRORS[ code ] [ CODE ]<b>x</b>[ /code ]"],
  );
  await desk.fails(
    "invalid_input",
    "update_incident",
    { identifier, fields: { work_notes: "" } },
    /needs text/,
  );
});
