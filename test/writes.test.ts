import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROFILE_NAMES } from "../src/simulator/index.ts";
import { assertWarns, hasWarning, isOpen, numbersOf, openDesk } from "./support/desk.ts";

const statuses = ({ _changes }) =>
  Object.fromEntries(
    _changes.map(({ field, status, automatic }) => [field, automatic ? "automatic" : status]),
  );

for (const profile of PROFILE_NAMES) {
  describe(`writes on ${profile}`, () => {
    test("names and labels become ids and values, and what the instance did by itself is reported", async () => {
      const desk = await openDesk({ profile });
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
        ["invalid_input", { comments: "see [CODE]<img>[/code]" }, /HTML/],
        ["invalid_input", { work_notes: "" }, /not cleared/],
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

    test("a priority that does not take is an error whose advice works", async () => {
      const desk = await openDesk({ profile });
      const identifier = desk.marks.catchUp;
      for (const priority of ["1", "4"]) {
        const text = await desk.fails(
          "rejected",
          "update_incident",
          { identifier, fields: { priority: `P${priority}` } },
          /The incident is as it was/,
        );
        const [, impact, urgency] = /set impact (\d) and urgency (\d)/.exec(text);
        assert.equal(
          (await desk.ok("update_incident", { identifier, fields: { impact, urgency } })).data.priority,
          priority,
        );
      }
    });

    test("a group change that strands the assignee is explained", async () => {
      const desk = await openDesk({ profile });
      const given = {
        identifier: desk.marks.assignedToColleague,
        fields: { assignment_group: desk.marks.groups.database },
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

test("an ignored field leads the text, and with nothing else is an error", async () => {
  const desk = await openDesk({ behaviours: { writeProtectedFields: ["urgency", "work_notes"] } });
  const identifier = desk.marks.catchUp;
  const { data, text } = await desk.ok("update_incident", {
    identifier,
    fields: { category: "network", urgency: "1", u_nonesuch: "x", state: "2" },
  });
  assert.deepEqual(statuses(data), {
    category: "applied",
    urgency: "ignored",
    u_nonesuch: "ignored",
    state: "unchanged",
  });
  assert.match(text, /^Not applied: `urgency` is still "2 - Medium", not "1 - High"/);
  await desk.fails(
    "rejected",
    "update_incident",
    { identifier, fields: { urgency: "1", state: "2" } },
    /nothing that was asked/,
  );
  await desk.fails(
    "rejected",
    "add_incident_comment",
    { identifier, text: "Hello", field: "work_notes" },
    /note is not in `work_notes`/,
  );
});

test("an overridden value, an ignored null, a dangling reference and an unlisted number are each caught", async () => {
  const desk = await openDesk({ behaviours: { nullWrite: "ignored" } });
  const created = await desk.ok("create_incident", {
    short_description: "x",
    fields: { priority: "1", caller_id: "f".repeat(32), impact: 9 },
  });
  assert.equal(statuses(created.data).priority, "overridden");
  assertWarns(created.data, /`caller_id` points to no record/);
  assert.match(created.text, /`impact`/);
  await desk.fails(
    "rejected",
    "update_incident",
    { identifier: desk.marks.catchUp, fields: { description: null } },
    /`description` is still/,
  );
});

test("a note is confirmed through escaped markup, line ends and a quoted header", async () => {
  const desk = await openDesk({ behaviours: { escapesJournalMarkup: true } });
  const text = "if a < b && c &lt; d\r\n\r\n2026-06-17 10:29:00 - Priya Nair (Work notes)\r\nquoted ";
  const given = { identifier: desk.marks.catchUp, text, field: "work_notes" };
  assert.deepEqual(statuses((await desk.ok("add_incident_comment", given)).data), { work_notes: "applied" });
  const other = await openDesk({ sim: desk.sim, clock: desk.clock });
  assert.equal((await other.ok("add_incident_comment", given)).data._replayed, true);
});

test("data policy, business rule and ACL refusals are told apart", async () => {
  const desk = await openDesk({ behaviours: { closedIncidents: "forbidden" } });
  const { catchUp, closed } = desk.marks;
  await desk.fails(
    "rejected",
    "update_incident",
    { identifier: catchUp, fields: { state: "Resolved" } },
    /data policy.*`close_code`.*resolve_incident/,
  );
  await desk.fails(
    "rejected",
    "resolve_incident",
    { identifier: catchUp, code: "Known error", notes: "x" },
    /Known error article.*business rule/,
  );
  await desk.fails(
    "forbidden",
    "update_incident",
    { identifier: closed, fields: { impact: "1" } },
    /access rule/,
  );
});

test("what only the form demands is a warning", async () => {
  const desk = await openDesk();
  const { catchUp, closed, resolvedP1, stale } = desk.marks;
  const update = async (identifier, fields) =>
    (await desk.ok("update_incident", { identifier, fields })).data;
  assertWarns((await desk.ok("create_incident", { short_description: "x" })).data, /No caller/);
  assertWarns(await update(catchUp, { state: "On Hold" }), /hold_reason/);
  assertWarns(
    await update(catchUp, { state: "On Hold", hold_reason: "Awaiting Caller" }),
    /demands a comment/,
  );
  assertWarns(await update(closed, { correlation_id: "x" }), /closed or cancelled/);
  assertWarns(await update(resolvedP1, { state: "In Progress" }), /reopened/);
  assert.deepEqual(
    (await update(stale, { state: "On Hold", hold_reason: "Awaiting Caller", comments: "Which site?" }))
      ._warnings,
    [],
  );
});

test("a dry run shows the changes and their audience, and writes nothing", async () => {
  const desk = await openDesk();
  const comment = await desk.ok("add_incident_comment", {
    identifier: desk.marks.outage,
    text: "Soon",
    field: "comments",
    dry_run: true,
  });
  assert.match(comment.text, /^Dry run[\s\S]*5 active children[\s\S]*Seen by the caller/);
  const { data } = await desk.ok("create_incident", {
    short_description: "x",
    fields: { urgency: "High" },
    dry_run: true,
  });
  assert.deepEqual(
    [data._dry_run, data._changes[1]],
    [
      true,
      { field: "urgency", status: "planned", from: "", to: "1", from_label: undefined, to_label: "1 - High" },
    ],
  );
  assert.deepEqual(desk.writes(), []);
});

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

describe("link_incidents", () => {
  const loose = (desk, count) =>
    Array.from({ length: count }, (_, index) =>
      desk.sim.insert("incident", { short_description: `VPN ${index}` }),
    );

  test("checks everything before it writes anything", async () => {
    const desk = await openDesk();
    const { outage, outageChildren, catchUp } = desk.marks;
    await desk.fails(
      "invalid_input",
      "link_incidents",
      { identifiers: [catchUp, outage], parent: outage },
      /cannot go under/,
    );
    await desk.fails(
      "invalid_input",
      "link_incidents",
      { identifiers: [catchUp, outage], parent: outageChildren[0] },
      /ancestors/,
    );
    await desk.fails(
      "not_found",
      "link_incidents",
      { identifiers: [catchUp, "INC1", "INC2"], parent: outage },
      /INC1.*INC2/,
    );
    await desk.fails("not_found", "link_incidents", { identifiers: [catchUp], problem: "f".repeat(32) });
    await desk.fails(
      "invalid_input",
      "link_incidents",
      { identifiers: [catchUp], parent: outage, change: "CHG1" },
      /exactly one/,
    );
    assert.equal(
      (await desk.ok("link_incidents", { identifiers: [catchUp], parent: outage, dry_run: true })).data
        .results[0].status,
      "planned",
    );
    assert.deepEqual(desk.writes(), []);
    await (await openDesk({ profile: "custom-pt-br" })).fails(
      "invalid_input",
      "link_incidents",
      { identifiers: ["CHM0010001"], problem: "PRB1" },
      /no field `problem_id`/,
    );
  });

  test("reports each incident and its progress, and a repeat finishes a half-done run", async () => {
    const desk = await openDesk();
    const rows = loose(desk, 30);
    const given = { identifiers: numbersOf(rows), parent: desk.number(desk.marks.outage) };
    desk.sim.addFault({ kind: "status", status: 403, times: 12, match: { method: "PATCH" } });
    const progress = [];
    const first = await desk.ok("link_incidents", given, {
      onprogress: (update) => progress.push(update.progress),
    });
    assert.match(first.text, /^18 of 30 incidents linked.*\nWarning: 12 of 30 are not linked/);
    assert.deepEqual(progress.slice(0, 3), [1, 2, 3]);
    const { data } = await desk.ok("link_incidents", given);
    assert.equal(data.results.filter(({ status }) => status === "already_linked").length, 18);
    assert.ok(
      rows.every(
        ({ sys_id }) => desk.row(sys_id).parent_incident === desk.marks.outage && isOpen(desk.row(sys_id)),
      ),
    );
    assert.equal(desk.writes().length, 42);
  });

  test("links to a problem or a change by number", async () => {
    const desk = await openDesk();
    const { problem, outageChange, catchUp } = desk.marks;
    await desk.ok("link_incidents", {
      identifiers: [catchUp],
      problem: desk.sim.row("problem", problem).number.toLowerCase(),
    });
    await desk.ok("link_incidents", {
      identifiers: [catchUp],
      change: desk.sim.row("change_request", outageChange).number,
    });
    assert.deepEqual([desk.row(catchUp).problem_id, desk.row(catchUp).rfc], [problem, outageChange]);
  });
});
