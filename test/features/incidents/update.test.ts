import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROFILE_NAMES } from "../../../src/simulator/index.ts";
import { hasWarning, numbersOf, openDesk } from "../../support/desk.ts";

const statuses = ({ _changes }) =>
  Object.fromEntries(
    _changes.map(({ field, status, automatic }) => [field, automatic ? "automatic" : status]),
  );

for (const profile of PROFILE_NAMES) {
  describe(`writes on ${profile}`, () => {
    test("names and labels become ids and values, and what the instance did by itself is reported", async () => {
      const desk = await openDesk({ profile, settings: { CONFIRM: "none" } });
      const { unassigned, users } = desk.marks;
      const urgency = profile === "custom-pt-br" ? "alta" : "high";
      const { data, text } = await desk.ok("update_incident", {
        identifier: unassigned,
        fields: { assigned_to: "me", caller_id: "Priya Nair", urgency, work_notes: "Mine" },
      });
      assert.deepEqual(desk.writes()[0].body, {
        assigned_to: desk.sim.account.sysId,
        caller_id: users.colleague,
        urgency: "1",
        work_notes: "Mine",
      });
      const { assigned_to, work_notes, state } = statuses(data);
      assert.deepEqual([assigned_to, work_notes, state], ["applied", "applied", "automatic"]);
      assert.match(text, /assigned_to: \(empty\) → Alex Morgan/);
    });

    test("what is ambiguous, unknown or unsafe writes nothing", async () => {
      const desk = await openDesk({ profile });
      const cases = [
        ["ambiguous", { caller_id: "Maria Silva" }, /example.com.*example.com/],
        ["not_found", { assignment_group: "Nowhere" }, /Nowhere/],
        ["invalid_input", { state: "Pending" }, /\(2\)/],
        ["invalid_input", { urgancy: "1" }, /did you mean `urgency`/],
        ["invalid_input", { "Short Description": "x" }, /did you mean `short_description`/],
        ["invalid_input", { description: " JavaScript:gs.getUserName()" }, /script/],
        ["invalid_input", { due_date: "03/04/2026" }, /YYYY-MM-DD/],
        ["invalid_input", { knowledge: "yes" }, /true or false/],
      ];
      for (const [code, fields, pattern] of cases)
        await desk.fails(
          code,
          "update_incident",
          { identifier: desk.marks.catchUp, fields: { impact: "1", ...fields } },
          pattern,
        );
      assert.deepEqual(desk.writes(), []);
    });

    test("text past a field's length is refused, or its cut reported where lengths are unknown", async () => {
      const desk = await openDesk({ profile });
      const { text, isError } = await desk.call("create_incident", { short_description: "x".repeat(200) });
      assert.match(
        text,
        profile === "locked-down"
          ? /^Not applied: `short_description` was cut to 160/
          : /holds 160 characters and this is 200/,
      );
      assert.equal(desk.writes().length, isError ? 0 : 1);
    });

    test("a priority in `fields` is reached through impact and urgency", async () => {
      const desk = await openDesk({ profile });
      const identifier = desk.marks.catchUp;
      for (const priority of ["1", "4"]) {
        await desk.ok("update_incident", { identifier, fields: { priority: `P${priority}` } });
        assert.equal(desk.row(identifier).priority, priority);
      }
    });

    test("a group change that strands the assignee is explained", async () => {
      const desk = await openDesk({ profile });
      const given = {
        identifier: desk.marks.assignedToColleague,
        fields: { assignment_group: desk.marks.groups.database, assigned_to: "Priya Nair" },
      };
      await desk.fails(
        "rejected",
        "update_incident",
        given,
        /"Priya Nair" must be a member.*assigned_to: "".*Nothing was changed/,
      );
      assert.equal(
        hasWarning((await desk.ok("update_incident", { ...given, dry_run: true })).data, /must be a member/),
        profile !== "locked-down",
      );
      await desk.ok("update_incident", { ...given, fields: { ...given.fields, assigned_to: "nobody" } });
    });

    test("resolving takes the instance's own codes, and lists them after a wrong one", async () => {
      const desk = await openDesk({ profile });
      const identifier = desk.marks.catchUp;
      const used = desk.row(desk.marks.pastFix).close_code;
      const { value, label } = desk.sim.profile.closeCodes.find((code) => code.value === used);
      const text = await desk.fails(
        profile === "locked-down" ? "rejected" : "invalid_input",
        "resolve_incident",
        { identifier, code: "Fixed it", notes: "Done" },
      );
      assert.ok(text.includes(label), text);
      await desk.ok("resolve_incident", { identifier, code: label.toUpperCase(), notes: "Done" });
      assert.deepEqual([desk.row(identifier).state, desk.row(identifier).close_code], ["6", value]);
    });

    test("a parent with open children resolves only on request", async () => {
      const desk = await openDesk({ profile });
      const { outage, outageChildren, pastFix } = desk.marks;
      const given = {
        identifier: desk.number(outage),
        code: desk.row(pastFix).close_code,
        notes: "Certificate renewed",
      };
      const text = await desk.fails("invalid_input", "resolve_incident", given, /include_children/);
      for (const child of outageChildren) assert.ok(text.includes(desk.number(child)));
      const { data } = await desk.ok("resolve_incident", { ...given, dry_run: true });
      assert.deepEqual(numbersOf(data._children), outageChildren.map(desk.number).sort());
      assert.deepEqual(desk.writes(), []);
      await desk.ok("resolve_incident", { ...given, include_children: true });
      assert.deepEqual(
        [outage, ...outageChildren].filter((id) => desk.row(id).state !== "6"),
        [],
      );
    });
  });
}

test("expected_version names who got there first", async () => {
  const desk = await openDesk();
  const { unassigned: identifier, users } = desk.marks;
  const take = (expected_version) => ({ identifier, fields: { assigned_to: "me" }, expected_version });
  const read = desk.row(identifier).sys_mod_count;
  desk.sim.update("incident", identifier, { assigned_to: users.colleague });
  await desk.fails("conflict", "update_incident", take(read), /by "priya.nair" at 2026-06-17 17:30:00 UTC/);
  assert.deepEqual(desk.writes(), []);
  await desk.ok("update_incident", take(Number(read) + 1));
});

test("of two concurrent updates from one version, one conflicts", async () => {
  const desk = await openDesk();
  const update = (fields) =>
    desk.call("update_incident", { identifier: desk.marks.catchUp, fields, expected_version: "4" });
  const results = await Promise.all([
    update({ description: "A", work_notes: "a" }),
    update({ description: "B" }),
  ]);
  // Either may win.
  const conflicts = results.map(({ text }) => text.startsWith("conflict"));
  assert.deepEqual(conflicts.toSorted(), [false, true]);
  assert.equal(desk.row(desk.marks.catchUp).description, conflicts[0] ? "B" : "A");
});
