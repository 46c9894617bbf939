import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { numbersOf, openDesk } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";
import { addFamily, addIncident, changeOf, openApprovingDesk, userId } from "./arrange.ts";

const RESOLUTION = { code: "Solution provided", notes: "Restarted the gateway" };
const dryRun = (desk, tool, given) => desk.ok(tool, { ...given, dry_run: true });

/** One call of each tool that writes. */
function everyWrite(desk) {
  const identifier = addIncident(desk).number;
  return [
    ["create_incident", { short_description: "No dial tone" }],
    ["update_incident", { identifier, fields: { urgency: "1" } }],
    ["add_incident_comment", { identifier, field: "comments", text: "On it" }],
    ["resolve_incident", { identifier, ...RESOLUTION }],
    ["link_incidents", { identifiers: [identifier], parent: desk.marks.outage }],
    ["add_attachment", { identifier, file_name: "a.txt", text: "a" }],
  ];
}

async function assertForetold(desk, code, tool, given, pattern) {
  const { data, text } = await dryRun(desk, tool, given);
  assert.deepEqual(
    data._blockers?.map((blocker) => blocker.code),
    [code],
    tool,
  );
  assert.match(data._blockers[0].message, pattern);
  assert.match(text, pattern);
  await desk.fails(code, tool, given);
}

test("linking under a resolved incident shows the resolution and all who follow, and asks once", async () => {
  const desk = await openApprovingDesk({ settings: { CONFIRM: "all" } });
  const { parent, child, grandchild } = addFamily(desk);
  const single = addIncident(desk);
  const given = {
    identifiers: [parent.number, single.number],
    parent: addIncident(desk, { state: "6" }).number,
    include_children: true,
  };

  const { data, text } = await dryRun(desk, "link_incidents", given);
  assert.equal(data._needs_approval, true);
  for (const { changes, audience } of data.results) {
    const { from, to, automatic } = changeOf(changes, "state");
    assert.deepEqual([from, to, automatic], ["2", "6", true]);
    assert.match(audience, /caller/);
  }
  assert.deepEqual(numbersOf(data.results[0].children), [child.number, grandchild.number]);

  await desk.ok("link_incidents", given);
  assert.equal(desk.asked.length, 1);
  assert.equal(desk.row(grandchild.sys_id).state, "6");
  for (const shown of [text, desk.asked[0]])
    for (const part of ["Resolved", "Replaced the cable", child.number, grandchild.number, single.number])
      assert.ok(shown.includes(part), `${part} is not in:\n${shown}`);
});

test("a parent that is set as a field shows the same consequences as a link", async () => {
  const desk = await openApprovingDesk({ settings: { CONFIRM: "customer-visible" } });
  const { parent, grandchild } = addFamily(desk);
  const fields = { parent_incident: addIncident(desk, { state: "6" }).sys_id };
  await desk.ok("update_incident", { identifier: parent.number, fields, include_children: true });
  await desk.ok("create_incident", { short_description: "Same fault", fields, include_children: true });
  assert.match(desk.asked[0], new RegExp(`Resolved.*${grandchild.number}`, "s"));
  assert.match(desk.asked[1], /Resolved.*Replaced the cable/s);
  for (const message of desk.asked) assert.ok(message.includes(desk.number(fields.parent_incident)));
});

test("a dry run says that open children would stop a resolution", async () => {
  const desk = await openDesk();
  const given = { identifier: desk.marks.outage, ...RESOLUTION };
  await assertForetold(desk, "invalid_input", "resolve_incident", given, /include_children/);
  const { data } = await dryRun(desk, "resolve_incident", { ...given, include_children: true });
  assert.deepEqual(data._blockers ?? [], []);
});

test("every tool's dry run says that the write cap is used up", async () => {
  const desk = await openDesk({ settings: { MAX_WRITES_PER_HOUR: 1 } });
  await desk.ok("create_incident", { short_description: "Uses the one write" });
  for (const [tool, given] of everyWrite(desk))
    await assertForetold(desk, "policy", tool, given, /MAX_WRITES_PER_HOUR/);
});

test("every tool's dry run says that this client cannot ask for approval", async () => {
  const desk = await openDesk({ settings: { CONFIRM: "all" } });
  for (const [tool, given] of everyWrite(desk))
    await assertForetold(desk, "policy", tool, given, /cannot ask/);
});

test("every tool's dry run says that the audit log cannot be written", async () => {
  for (const AUDIT_LOG of [join(tempFolder(), "missing", "audit.jsonl"), tempFolder()]) {
    const desk = await openDesk({ settings: { AUDIT_LOG } });
    for (const [tool, given] of everyWrite(desk))
      await assertForetold(desk, "policy", tool, given, /AUDIT_LOG/);
  }
});

test("a dry run names the stock rules that would refuse the write", async () => {
  const desk = await openDesk();
  const identifier = addIncident(desk, { assigned_to: desk.marks.users.colleague }).number;
  const update = (fields, pattern) =>
    assertForetold(desk, "rejected", "update_incident", { identifier, fields }, pattern);
  await update({ assignment_group: "Database", assigned_to: "Priya Nair" }, /member/);
  await update({ state: "Resolved" }, /close_code/);
  await update({ state: "Closed", close_code: RESOLUTION.code }, /close_notes/);
  const fields = { assignment_group: "Database", assigned_to: "me" };
  await assertForetold(desk, "rejected", "create_incident", { short_description: "x", fields }, /member/);
});

test("a dry run says that an update of which nothing takes is an error", async () => {
  const desk = await openDesk();
  const identifier = addIncident(desk).number;
  for (const fields of [{ category: null }, { category: null, urgency: "3" }])
    await assertForetold(desk, "rejected", "update_incident", { identifier, fields }, /would not take/);
});

test("a dry run gives the priority that will be stored, and where it comes from", async () => {
  const desk = await openDesk();
  const identifier = addIncident(desk).number;
  for (const [tool, given, stored] of [
    ["create_incident", { short_description: "Down", fields: { priority: "P1" } }, "1"],
    ["create_incident", { short_description: "Slow", fields: { impact: "1" } }, "3"],
    ["update_incident", { identifier, fields: { urgency: "2" } }, "4"],
  ]) {
    const { data, text } = await dryRun(desk, tool, given);
    assert.equal(changeOf(data._changes, "priority").to, stored);
    assert.match(text, /impact|urgency/);
    assert.equal((await desk.ok(tool, given)).data.priority, stored);
  }
});

test("reopening shows the resolution that is wiped, whole, before and after", async () => {
  const desk = await openApprovingDesk({ settings: { CONFIRM: "all" } });
  const close_notes = `${"The relay was misconfigured. ".repeat(40)}Ask for the runbook.`;
  for (const state of ["6", "7"]) {
    const given = {
      identifier: addIncident(desk, { state, close_notes }).number,
      fields: { state: "2" },
      include_closed: true,
    };
    for (const { data, text } of [
      await dryRun(desk, "update_incident", given),
      await desk.ok("update_incident", given),
    ]) {
      const { from, to, automatic } = changeOf(data._changes, "close_notes");
      assert.deepEqual([from, to, automatic], [close_notes, "", true]);
      assert.ok(text.includes(close_notes), text);
    }
    assert.ok(desk.asked.at(-1).includes(close_notes));
  }
});

test("replacing or clearing a list shows everyone who is dropped, before and after", async () => {
  const desk = await openApprovingDesk({ settings: { CONFIRM: "all" } });
  const watchers = desk.sim.rows("sys_user").filter(({ user_name }) => user_name !== "hana.sato");
  const watch_list = watchers.map(({ sys_id }) => sys_id).join(",");
  for (const [value, stored] of [
    ["hana.sato", userId(desk.sim, "hana.sato")],
    ["", ""],
  ]) {
    const given = {
      identifier: addIncident(desk, { watch_list }).number,
      fields: { watch_list: value },
      replace_lists: true,
    };
    for (const { data, text } of [
      await dryRun(desk, "update_incident", given),
      await desk.ok("update_incident", given),
    ]) {
      const { from, to } = changeOf(data._changes, "watch_list");
      assert.deepEqual([from, to], [watch_list, stored]);
      for (const { name } of watchers) assert.ok(text.includes(name), `${name} is not in:\n${text}`);
    }
    for (const { name } of watchers) assert.ok(desk.asked.at(-1).includes(name));
  }
});

test("with parent_incident hidden, no result, error or approval names a child", async () => {
  const desk = await openApprovingDesk({ settings: { HIDDEN_FIELDS: "parent_incident", CONFIRM: "all" } });
  const { parent, child, grandchild } = addFamily(desk);
  const identifier = parent.number;
  const results = [];
  for (const [tool, given] of [
    ["add_incident_comment", { identifier, field: "comments", text: "On it" }],
    ["update_incident", { identifier, fields: { state: "3", hold_reason: "4" } }],
    ["resolve_incident", { identifier, ...RESOLUTION }],
    ["resolve_incident", { identifier, ...RESOLUTION, include_children: true }],
  ])
    results.push(await dryRun(desk, tool, given), await desk.call(tool, given));
  assert.deepEqual(
    results.filter(({ isError }) => isError).map(({ text }) => text.split(":")[0]),
    ["invalid_input"],
  );
  const everything = JSON.stringify([results, desk.asked]);
  for (const { number, sys_id } of [child, grandchild])
    assert.doesNotMatch(everything, new RegExp(`${number}|${sys_id}`));
});

test("a hidden value is in no preview, blocker, approval or refusal", async () => {
  const settings = { HIDDEN_FIELDS: "close_notes,assigned_to,work_notes_list", CONFIRM: "all" };
  const desk = await openApprovingDesk({ settings });
  const secrets = {
    assigned_to: userId(desk.sim, "diego.ramos"),
    work_notes_list: userId(desk.sim, "hana.sato"),
  };
  const resolved = addIncident(desk, { state: "6", close_notes: "PLANTED", ...secrets }).number;
  const results = [];
  for (const [tool, given] of [
    ["link_incidents", { identifiers: [addIncident(desk).number], parent: resolved, include_children: true }],
    ["update_incident", { identifier: resolved, fields: { assignment_group: "Database" } }],
    ["update_incident", { identifier: resolved, fields: { state: "2", work_notes: "Back again" } }],
  ])
    results.push(await dryRun(desk, tool, given), await desk.call(tool, given));
  assert.equal(desk.asked.length, 3);
  assert.doesNotMatch(
    JSON.stringify([results, desk.asked]),
    new RegExp(["PLANTED", "Diego", "Hana", ...Object.values(secrets)].join("|")),
  );
});
