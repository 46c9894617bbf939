import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { SCAN } from "../../src/records/scan-rows.ts";
import { isOpen, numbersOf, openDesk } from "../support/desk.ts";
import { IS_POSIX, tempFolder } from "../support/files.ts";

const writers = ({ tools }) =>
  tools
    .filter(({ name, annotations }) => !annotations.readOnlyHint && name !== "export_incidents")
    .map(({ name }) => name);
const note = (identifier, field = "work_notes", text = "Hello") => ({ identifier, text, field });

describe("MODE", () => {
  test("read-only, in either spelling, lists and allows no write", async () => {
    for (const settings of [{ MODE: "Read_Only" }, { READ_ONLY: "true", MODE: "full" }]) {
      const desk = await openDesk({ settings });
      assert.deepEqual(writers(desk), []);
      await desk.fails("policy", "create_incident", { short_description: "x" }, /read-only/);
      await desk.fails("policy", "add_incident_comment", note(desk.marks.catchUp));
      assert.deepEqual(desk.writes(), []);
    }
  });

  test("notes-only allows a work note and nothing else", async () => {
    const desk = await openDesk({ settings: { MODE: "notes-only" } });
    assert.deepEqual(writers(desk), ["add_incident_comment"]);
    await desk.fails(
      "policy",
      "add_incident_comment",
      note(desk.marks.catchUp, "comments"),
      /only work notes/,
    );
    await desk.fails("policy", "update_incident", {
      identifier: desk.marks.catchUp,
      fields: { work_notes: "x" },
    });
    await desk.ok("add_incident_comment", note(desk.marks.catchUp));
  });
});

test("a policy that cannot be understood fails closed", async () => {
  const broken = [
    { MODE: "readonyl" },
    { READ_ONLY: "maybe" },
    { READONLY: "true" },
    { GROUP: "Database" },
    { GROUPS: "," },
    { GROUPS: "Network" },
    { CONFIRM: "yes" },
    { MAX_WRITES_PER_HOUR: "ten" },
    { HIDDEN_FIELDS: "work notes" },
    { HIDDEN_FIELDS: "work_note" },
    { HIDDEN_FIELDS: "u_external_ref" },
    { HIDDEN_FIELDS: "notes" },
  ];
  for (const settings of broken) {
    const desk = await openDesk({ settings });
    await desk.fails(
      "config",
      "get_incident",
      { identifier: desk.marks.catchUp },
      new RegExp(`SERVICENOW_${Object.keys(settings)[0]}`),
    );
    await desk.fails("config", "create_incident", { short_description: "x" });
  }
  assert.deepEqual(writers(await openDesk({ settings: { MODE: "readonyl" } })), []);
});

test("a hidden name that fits no column is reported, and one of another table is not", async () => {
  const desk = await openDesk({ settings: { HIDDEN_FIELDS: "u_salary,name,email,notes,work_notes" } });
  const { warnings } = (await desk.ok("describe_instance")).data;
  assert.deepEqual(warnings.join().match(/`\w+`/g), ["`u_salary`", "`notes`"]);
});

test("a warning never asks for a hidden field", async () => {
  const desk = await openDesk({ settings: { HIDDEN_FIELDS: "caller_id,hold_reason,comments" } });
  const created = await desk.ok("create_incident", { short_description: "x" });
  const held = await desk.ok("update_incident", { identifier: created.data.sys_id, fields: { state: "3" } });
  assert.doesNotMatch(created.text + held.text, /caller_id|hold_reason|`comments`/);
});

test("the hourly cap holds for concurrent calls, spares dry runs, and frees up", async () => {
  const desk = await openDesk({ settings: { MAX_WRITES_PER_HOUR: 3 } });
  const { catchUp, stale, unassigned, breached, outage } = desk.marks;
  await desk.fails(
    "policy",
    "link_incidents",
    { identifiers: [catchUp, stale, unassigned, breached], parent: outage },
    /3 left, 4 needed/,
  );
  await Promise.all(
    [1, 2, 3, 4, 5].map((index) => desk.call("create_incident", { short_description: `No. ${index}` })),
  );
  assert.equal(desk.writes().length, 3);
  await desk.ok("create_incident", { short_description: "x", dry_run: true });
  desk.clock.advance(3_599_000);
  await desk.fails("policy", "create_incident", { short_description: "x" }, /free in 1 min/);
  desk.clock.advance(1000);
  await desk.ok("create_incident", { short_description: "x" });
});

test("with no policy, any dot-walk or related list may be used", async () => {
  const desk = await openDesk();
  await desk.ok("list_incidents", {
    fields: ["parent_incident.number"],
    query: "RLQUERYincident.parent_incident,>=1^ENDRLQUERY",
  });
});

describe("GROUPS", () => {
  const scoped = (behaviours = {}) => openDesk({ behaviours, settings: { GROUPS: "Network Operations" } });

  test("holds for lists, every branch, and single reads", async () => {
    const desk = await scoped();
    const inScope = desk.readable().filter((row) => row.assignment_group === desk.marks.groups.network);
    for (const query of [
      undefined,
      "priority=1^NQnumberISNOTEMPTY",
      "priority=1^ORnumberISNOTEMPTY^EQ^NQactive=false",
    ]) {
      assert.deepEqual(
        numbersOf((await desk.ok("list_incidents", { query, limit: 100 })).data.records),
        numbersOf(inScope),
      );
    }
    await desk.fails("invalid_input", "list_incidents", { query: "^ORnumberISNOTEMPTY" });
    await desk.fails("policy", "list_incidents", { group: "Database" });
    await desk.fails("policy", "get_incident", { identifier: desk.marks.catchUp, fields: ["description"] });
    await desk.fails("policy", "list_incidents", { parent: desk.marks.catchUp });
  });

  test("can name several groups, and says which", async () => {
    const desk = await openDesk({ settings: { GROUPS: "Database, Service Desk" } });
    await desk.ok("get_incident", { identifier: desk.marks.catchUp });
    await desk.fails(
      "policy",
      "get_incident",
      { identifier: desk.marks.outage },
      /GROUPS: Database, Service Desk/,
    );
  });

  test("does not blame the setting for an outage", async () => {
    const desk = await scoped();
    desk.sim.addFault({ kind: "status", status: 500, match: { path: "table/sys_user_group" } });
    await desk.fails("unavailable", "list_incidents");
  });

  test("refuses every path to another incident", async () => {
    const desk = await openDesk({ settings: { GROUPS: "Network Operations", VALIDATE: "warn" } });
    const escapes = [
      { fields: ["parent_incident.description"] },
      { fields: ["problem_id.parent.short_description"] },
      { fields: ["parent.ref_incident.close_notes"] },
      { fields: ["u_unknown.description"] },
      { sort: "parent.short_description" },
      { query: `sys_idDYNAMIC${"a".repeat(32)}` },
      { query: "parent_incident.descriptionLIKEsecret" },
      { query: "descriptionSAMEASparent_incident.description" },
      { query: "RLQUERYincident.parent_incident,>=1^descriptionLIKEsecret^ENDRLQUERY" },
      { query: "RLQUERYtask_sla.task,>=1^task.parent.descriptionLIKEsecret^ENDRLQUERY" },
    ];
    for (const given of escapes) await desk.fails("policy", "list_incidents", given);
    await desk.fails("policy", "get_incident", {
      identifier: desk.marks.outage,
      fields: ["parent_incident.description"],
    });
    await desk.ok("list_incidents", {
      fields: ["caller_id.email"],
      query:
        "cmdb_ci.nameLIKEvpn^sys_idISNOTEMPTY^assigned_toDYNAMIC90d1921e5f510100a9ad2572f2b477fe^RLQUERYtask_sla.task,>=1^ENDRLQUERY",
    });
  });

  test("keeps related records outside it out of results", async () => {
    const desk = await scoped();
    const { outage, groups } = desk.marks;
    const parent = desk.sim.insert("incident", {
      short_description: "SECRET parent",
      assignment_group: groups.database,
    });
    desk.sim.insert("incident", {
      short_description: "SECRET child",
      assignment_group: groups.database,
      parent_incident: outage,
    });
    desk.sim.update("incident", outage, { parent_incident: parent.sys_id });
    assert.doesNotMatch(
      JSON.stringify(await desk.ok("get_incident", { identifier: outage, include: ["related"] })),
      /SECRET/,
    );
  });

  test("returns nothing when the instance drops the restriction", async () => {
    const ignoring = await scoped({ ignoredQueryFields: ["assignment_group"] });
    for (const given of [{}, { offset: 1000 }, { query: "descriptionLIKEnowhere" }])
      await ignoring.fails("policy", "list_incidents", given, /ignored the restriction/);
    // The rows still tell, where the instance changes after it was probed.
    const changing = await scoped();
    await changing.warm();
    changing.sim.behaviours.ignoredQueryFields = ["assignment_group"];
    for (const tool of ["list_incidents", "count_incidents"])
      await changing.fails("policy", tool, {}, /ignored the restriction/);
  });

  test("holds for writes, creates, links and cascades, and allows a handover", async () => {
    const desk = await scoped();
    const { catchUp, assignedToColleague: own, groups } = desk.marks;
    const add = (assignment_group, parent_incident = "") =>
      desk.sim.insert("incident", { short_description: "x", assignment_group, parent_incident }).sys_id;
    const grandparent = add(groups.network);
    add(groups.database, add(groups.network, grandparent));
    await desk.fails("policy", "add_incident_comment", note(catchUp));
    await desk.fails("policy", "create_incident", { short_description: "x" }, /Set `assignment_group`/);
    await desk.fails("policy", "create_incident", {
      short_description: "x",
      fields: { assignment_group: "Database" },
    });
    await desk.fails("policy", "link_incidents", { identifiers: [own], parent: catchUp });
    await desk.fails("policy", "link_incidents", {
      identifiers: [own, grandparent],
      parent: add(groups.network),
    });
    await desk.fails("policy", "update_incident", { identifier: own, fields: { parent_incident: catchUp } });
    await desk.fails("policy", "add_incident_comment", note(grandparent), /reach a child/);
    await desk.fails(
      "policy",
      "update_incident",
      { identifier: grandparent, fields: { assigned_to: "me" } },
      /reach a child/,
    );
    await desk.fails("policy", "resolve_incident", {
      identifier: grandparent,
      code: "Duplicate",
      notes: "x",
      include_children: true,
    });
    assert.deepEqual(desk.writes(), []);
    await desk.ok("update_incident", { identifier: grandparent, fields: { impact: "1" } });
    await desk.ok("create_incident", {
      short_description: "x",
      fields: { assignment_group: "network operations" },
    });
    await desk.ok("update_incident", {
      identifier: own,
      fields: { assignment_group: "Database", assigned_to: "" },
    });
  });
});

describe("HIDDEN_FIELDS", () => {
  const settings = { HIDDEN_FIELDS: "Work_Notes, caller_id,description,email", VALIDATE: "warn" };

  test("are in no result, label, journal or history", async () => {
    const { sim, clock, marks } = await openDesk();
    const desk = await openDesk({
      sim,
      clock,
      settings,
      account: sim.addAccount({ userName: "auditor", roles: ["itil", "audit_viewer"] }),
    });
    const caller = sim.insert("sys_user", { name: "SECRET Caller", user_name: "sc", active: "true" });
    sim.update("incident", marks.catchUp, {
      work_notes: "SECRET note",
      description: "SECRET text",
      caller_id: caller.sys_id,
    });
    const results = [
      await desk.ok("get_incident", {
        identifier: marks.catchUp,
        include: ["journal", "history", "related"],
      }),
      await desk.ok("update_incident", { identifier: marks.catchUp, fields: { impact: "1" } }),
      await desk.ok("update_incident", { identifier: marks.catchUp, fields: { impact: "2" }, dry_run: true }),
      await desk.call("list_incidents", { assigned_to: "Maria Silva" }),
    ];
    assert.equal(results[0].data.number, desk.number(marks.catchUp));
    assert.doesNotMatch(JSON.stringify(results), new RegExp(`SECRET|${caller.sys_id}|@example`));
    assert.equal((await desk.ok("list_incidents", { text: "SECRET" })).data.total, 0);
  });

  test("cannot be asked for, filtered, sorted or written", async () => {
    const desk = await openDesk({ settings });
    const identifier = desk.marks.catchUp;
    const reads = [
      { fields: ["DESCRIPTION"] },
      { fields: ["comments_and_work_notes"] },
      { fields: ["caller_id.name"] },
      { fields: ["assigned_to.email"] },
      { fields: ["parent_incident.description"] },
      { caller: "Tom Becker" },
      { sort: "description" },
      { query: "active=true^NQdescriptionLIKEx" },
      { query: "short_descriptionSAMEASdescription" },
      { query: "123TEXTQUERY321=secret" },
      { query: "RLQUERYsys_journal_field.element_id,>=1^valueLIKEx^ENDRLQUERY" },
      { query: "RLQUERYtask_sla.task,>=1^task.descriptionLIKEx^ENDRLQUERY" },
    ];
    for (const given of reads) await desk.fails("policy", "list_incidents", given);
    await desk.fails("policy", "add_incident_comment", note(identifier));
    await desk.fails("policy", "update_incident", { identifier, fields: { Description: "x" } });
    await desk.fails("policy", "create_incident", { short_description: "x", fields: { caller_id: "me" } });
  });
});

describe("AUDIT_LOG", () => {
  test("has a line before and after each write, with no incident text", async () => {
    const AUDIT_LOG = join(tempFolder(), "audit.jsonl");
    const desk = await openDesk({ settings: { AUDIT_LOG } });
    const { data } = await desk.ok("create_incident", {
      short_description: "SECRET",
      fields: { description: "SECRET" },
    });
    desk.sim.addFault({ kind: "reset", match: { method: "PATCH" } });
    await desk.call("add_incident_comment", note(data.number, "comments", "SECRET"));
    await desk.call("update_incident", { identifier: data.number, fields: { category: "network" } });
    desk.sim.addFault({ kind: "status", status: 403, match: { method: "PATCH" } });
    await desk.call("update_incident", { identifier: data.number, fields: { impact: "2" } });
    await desk.ok("update_incident", { identifier: data.number, fields: { impact: "1" }, dry_run: true });
    const text = readFileSync(AUDIT_LOG, "utf8");
    const entries = text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      entries.map(({ phase, outcome }) => outcome ?? phase),
      ["before", "stored", "before", "outcome_unknown", "before", "stored", "before", "forbidden"],
    );
    const { transaction_id, ...after } = entries[1];
    assert.match(transaction_id, /^\w+$/);
    assert.deepEqual(after, {
      version: 1,
      time: "2026-06-17T17:30:00.000Z",
      id: entries[0].id,
      phase: "after",
      instance: "https://acme.invalid",
      user: "alex.morgan",
      principal: null,
      client: "test 1",
      tool: "create_incident",
      record: { sys_id: data.sys_id, number: data.number },
      fields: ["short_description", "description"],
      outcome: "stored",
    });
    assert.doesNotMatch(text, /SECRET/);
    if (IS_POSIX) assert.equal(statSync(AUDIT_LOG).mode & 0o777, 0o600);
  });

  test("that cannot be written stops the write", async () => {
    const desk = await openDesk({ settings: { AUDIT_LOG: tempFolder() } });
    await desk.fails(
      "policy",
      "create_incident",
      { short_description: "x" },
      /AUDIT_LOG cannot be written.*Nothing was changed/,
    );
    assert.deepEqual(desk.writes(), []);
  });
});

test("a hidden column cannot be searched through a name, nor a script hidden behind a helper", async () => {
  const desk = await openDesk({ settings: { HIDDEN_FIELDS: "email,parent_incident" } });
  assert.doesNotMatch(
    await desk.fails("not_found", "list_incidents", { caller: "m.becker@example." }),
    /Tom/,
  );
  assert.equal(
    (
      await desk.ok("add_incident_comment", {
        identifier: desk.marks.outage,
        text: "x",
        field: "comments",
        dry_run: true,
      })
    ).data._children,
    undefined,
  );
  await desk.fails(
    "invalid_input",
    "list_incidents",
    { query: "short_description=javascript:gs.now();@a;new Foo().bar()" },
    /is a script/,
  );
});

test("every report obeys GROUPS and HIDDEN_FIELDS", async () => {
  const desk = await openDesk({
    settings: { GROUPS: "Database", HIDDEN_FIELDS: "work_notes,close_notes,assigned_to" },
  });
  const { sim, marks } = desk;
  const own = sim.rows("incident").filter((row) => row.assignment_group === marks.groups.database);
  for (const { sys_id } of own.filter(isOpen))
    sim.addJournal(sys_id, { field: "work_notes", text: "SECRET" });
  const count = await desk.ok("count_incidents", {
    query: "priority=1^NQnumberISNOTEMPTY",
    metrics: ["sla_met"],
  });
  assert.equal(count.data.total, own.length);
  assert.ok(count.data.metrics.sla_met.denominator <= 2 * own.length);
  const results = JSON.stringify([
    await desk.ok("get_queue_summary", { group: "Database" }),
    await desk.ok("find_similar_incidents", { text: "VPN down ORA-12516" }),
  ]);
  assert.deepEqual(
    results.match(/INC\d+/g).filter((number) => !numbersOf(own).includes(number)),
    [],
  );
  assert.doesNotMatch(results, /SECRET|"close_notes":|"assigned_to":/);
  await desk.fails("policy", "count_incidents", { group_by: ["assigned_to.name"] });
  await desk.fails("policy", "count_incidents", { group_by: ["parent_incident.short_description"] });
  await desk.fails("policy", "get_queue_summary", { group: "Service Desk" });
  await desk.fails("policy", "find_similar_incidents", { identifier: marks.outage });
  await desk.fails("policy", "read_attachment", { identifier: marks.outage, attachment: "x" });
  await desk.fails("policy", "add_attachment", { identifier: marks.outage, file_name: "x.txt", text: "x" });
  await assert.rejects(
    desk.client.readResource({ uri: `servicenow://incident/${desk.number(marks.outage)}` }),
    /policy/,
  );
  const { completion } = await desk.client.complete({
    ref: { type: "ref/prompt", name: "triage_incident" },
    argument: { name: "incident", value: "inc" },
  });
  assert.deepEqual(completion.values, numbersOf(own).reverse().slice(0, 20));

  const fetch = (url, init) =>
    sim.fetch(url.includes("/stats/") ? url.replace("assignment_group%3D", "nothing%3D") : url, init);
  const { preferredRows } = SCAN;
  SCAN.preferredRows = 0;
  await (await openDesk({ sim, fetch, settings: { GROUPS: "Database" } }))
    .fails("policy", "count_incidents", { group_by: ["state"] }, /ignored the restriction/)
    .finally(() => Object.assign(SCAN, { preferredRows }));
});
