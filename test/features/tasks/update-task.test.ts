import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { USUAL_TASK_WRITES } from "../../../src/config/schema.ts";
import { PROFILE_NAMES } from "../../../src/simulator/index.ts";
import { openDesk } from "../../support/desk.ts";
import { tempFile } from "../../support/files.ts";
import { copiesOf, MINUTE, openApprovingDesk, SETTLED, userId } from "../../writes/arrange.ts";

const TOOL = "update_task";
const withTasks = (desk) => ({ ...desk, task: (mark) => desk.sim.row("task", desk.marks[mark]) });
const open = async ({ settings, ...options } = {}, opener = openDesk) =>
  withTasks(
    await opener({ incidentCount: 0, ...options, settings: { TASK_WRITES: USUAL_TASK_WRITES, ...settings } }),
  );
const myApproval = ({ sim }) =>
  sim.rows("sysapproval_approver").find(({ approver }) => approver === sim.account.sysId);

test("only the classes that TASK_WRITES names are changed, and a refusal names the setting", async () => {
  const off = await open({ settings: { TASK_WRITES: undefined } });
  assert.ok(!off.tools.some(({ name }) => name === TOOL));
  const some = await open({ settings: { TASK_WRITES: "problem" } }, openApprovingDesk);
  for (const desk of [off, some]) {
    await desk.fails(
      "policy",
      TOOL,
      { identifier: desk.marks.catalogTask, work_note: "x" },
      /SERVICENOW_TASK_WRITES/,
    );
    await desk.fails(
      "policy",
      TOOL,
      { identifier: desk.marks.itemToApprove, approval: "approved" },
      /SERVICENOW_TASK_WRITES/,
    );
    assert.deepEqual(desk.writes(), []);
  }
  const scoped = await open({ settings: { GROUPS: "Database" } });
  await scoped.fails(
    "policy",
    TOOL,
    { identifier: scoped.marks.catalogTask, work_note: "x" },
    /SERVICENOW_GROUPS/,
  );
});

for (const profile of PROFILE_NAMES) {
  test(`on ${profile}, closing the last task closes its item, and the preview and the result say so`, async () => {
    const desk = await open({ profile });
    const [identifier, item] = ["catalogTask", "requestedItem"].map((mark) => desk.task(mark).number);
    const given = { identifier, state: "closed", work_note: "Imaged" };
    assert.match(
      (await desk.ok(TOOL, { ...given, dry_run: true })).text,
      RegExp(`last open one under ${item}`),
    );
    const { text, data } = await desk.ok(TOOL, given);
    assert.match(text, RegExp(`That closed ${item} too`));
    assert.deepEqual(
      [data._warnings, desk.task("catalogTask").active, desk.task("requestedItem").state],
      [[], "false", "3"],
    );
    assert.ok(data._url.includes("sc_task.do"));
    await desk.fails("invalid_input", TOOL, { identifier, state: "2" }, /include_closed/);
  });

  test(`on ${profile}, a problem's workaround is stored as text, and its state is refused with a link`, async () => {
    const desk = await open({ profile });
    const identifier = desk.task("problem").number;
    await desk.ok(TOOL, {
      identifier,
      assigned_to: "Priya Nair",
      fields: { workaround: "If a < b,\ndo NOT <b>reboot</b>" },
    });
    const { workaround, assigned_to } = desk.task("problem");
    assert.deepEqual(
      [workaround, assigned_to],
      ["If a &lt; b,<br />do NOT &lt;b&gt;reboot&lt;/b&gt;", desk.marks.users.colleague],
    );
    await desk.fails(
      "invalid_input",
      TOOL,
      { identifier, state: "106" },
      /cannot be changed.*problem\.do\?sys_id=/,
    );
    assert.equal(desk.writes().length, 1);
  });
}

test("a task that is not the last leaves its item open, and a hold uses the class's own state", async () => {
  const desk = await open({ profile: "custom-pt-br" });
  const other = desk.sim.insert("sc_task", { request_item: desk.marks.requestedItem });
  await desk.ok(TOOL, { identifier: other.number, state: "on hold" });
  assert.equal(desk.sim.row("sc_task", other.sys_id).state, "-5");
  const { text } = await desk.ok(TOOL, { identifier: desk.marks.catalogTask, state: "Concluído" });
  assert.match(text, RegExp(`stays open, as ${other.number}`));
});

test("a comment says who really sees it, and internal text does not reach a requester", async () => {
  const desk = await open();
  const [task, item] = ["catalogTask", "requestedItem"].map((mark) => desk.task(mark).number);
  assert.match(
    (await desk.ok(TOOL, { identifier: task, comment: "Ships Thursday" })).text,
    RegExp(`not the requester.*${item}`),
  );
  assert.match(
    (await desk.ok(TOOL, { identifier: item, comment: "Ships Thursday" })).text,
    /Seen by the requester/,
  );
  const text = "The finance director's laptop was seized by legal, and nobody may hear of it";
  desk.sim.addJournal(desk.marks.catchUp, { field: "work_notes", text });
  await desk.ok("get_incident", { identifier: desk.marks.catchUp });
  await desk.fails("policy", TOOL, { identifier: item, comment: text }, /repeats a work note/);
  await desk.ok(TOOL, { identifier: desk.marks.problem, fields: { cause_notes: text } });
});

test("a note on a task that commits late is stored once, and audited under its table", async () => {
  const AUDIT_LOG = tempFile("audit.log", "");
  const desk = await open({ settings: { AUDIT_LOG } });
  const given = { identifier: desk.marks.catalogTask, work_note: "Imaged" };
  desk.sim.addFault({ kind: "late-commit", afterMs: MINUTE, answer: "reset", match: { method: "PATCH" } });
  await desk.fails("outcome_unknown", TOOL, given);
  desk.clock.advance(SETTLED);
  assert.equal((await desk.ok(TOOL, given)).data._replayed, true);
  assert.equal(copiesOf(desk.sim, given.identifier, "Imaged"), 1);
  assert.equal(JSON.parse(readFileSync(AUDIT_LOG, "utf8").split("\n")[0]).table, "sc_task");
});

test("an approval always needs the person's yes, to a question that says what is asked for and by whom", async () => {
  const settings = { CONFIRM: "none" };
  const given = ({ marks }) => ({ identifier: marks.itemToApprove, approval: "approved" });
  for (const onElicit of [undefined, () => ({ action: "decline" })]) {
    const desk = await open({ settings, onElicit });
    await desk.fails("policy", TOOL, given(desk));
    assert.deepEqual(desk.writes(), []);
  }
  const desk = await open({ settings }, openApprovingDesk);
  const { text } = await desk.ok(TOOL, given(desk));
  assert.match(desk.asked[0], /^Approve RITM\d+.*Design software licence.*Elena Petrova.*Priya Nair/s);
  assert.match(text, /^RITM\d+ approved.*overall approval is now "Approved"/s);
  assert.deepEqual([myApproval(desk).state, desk.task("itemToApprove").approval], ["approved", "approved"]);
  assert.equal((await desk.ok(TOOL, given(desk))).data._replayed, true);
  await desk.fails(
    "conflict",
    TOOL,
    { ...given(desk), approval: "rejected", comment: "No" },
    /no longer waits/,
  );
  assert.deepEqual([desk.asked.length, desk.writes().length], [1, 1]);
});

test("a rejection needs a reason, and nobody's approval but one's own can be given", async () => {
  const desk = await open({}, openApprovingDesk);
  const identifier = desk.marks.itemToApprove;
  await desk.fails("invalid_input", TOOL, { identifier, approval: "rejected" }, /needs a reason/);
  await desk.fails(
    "invalid_input",
    TOOL,
    { identifier, fields: { approval: "approved" } },
    /approvers' decisions/,
  );
  const theirs = { approver: userId(desk.sim, "omar.haddad"), sysapproval: desk.marks.requestedItem };
  const { sys_id } = desk.sim.insert("sysapproval_approver", theirs);
  await desk.fails(
    "not_found",
    TOOL,
    { identifier: theirs.sysapproval, approval: "approved" },
    /Omar Haddad/,
  );
  await desk.fails("not_found", TOOL, { identifier: sys_id, state: "approved" });
  assert.deepEqual(desk.writes(), []);
  await desk.ok(TOOL, { identifier, approval: "rejected", comment: "We have spare seats" });
  assert.deepEqual(
    [copiesOf(desk.sim, myApproval(desk).sys_id, "We have spare seats"), desk.task("itemToApprove").approval],
    [1, "rejected"],
  );
});

test("where approvals are closed, deciding is refused with that cause", async () => {
  const desk = await open({ profile: "locked-down" }, openApprovingDesk);
  await desk.fails(
    "forbidden",
    TOOL,
    { identifier: desk.marks.itemToApprove, approval: "approved" },
    /sysapproval_approver/,
  );
});

test("the question about a whole request shows its items and their forms, and an item's refusal leads there", async () => {
  const desk = await open({}, openApprovingDesk);
  const { number, request } = desk.sim.update("sc_req_item", desk.marks.itemToApprove, { requested_for: "" });
  desk.sim.update("sysapproval_approver", myApproval(desk).sys_id, { sysapproval: request });
  await desk.fails("not_found", TOOL, { identifier: number, approval: "approved" }, /belongs to REQ0010002/);
  await desk.ok(TOOL, { identifier: "REQ0010002", approval: "approved" });
  assert.match(desk.asked[0], /Its item "RITM0010002".*For: "Elena Petrova".*depot floor plans/s);
});

test("closing an item says what is unfinished under it", async () => {
  const { ok, marks } = await open();
  const closing = async (identifier, dry_run) =>
    (await ok(TOOL, { identifier, state: "closed", dry_run })).text;
  assert.match(await closing(marks.itemToApprove, true), /still waits for approval/);
  for (const isDryRun of [true, false])
    assert.match(await closing(marks.requestedItem, isDryRun), /Still open under it.*SCTASK0010002/);
});

for (const profile of PROFILE_NAMES)
  test(`${profile}: a note leaves a problem's priority as it is`, async () => {
    const { ok, sim } = await open({ profile });
    await ok(TOOL, { identifier: "PRB0010001", work_note: "Asked the vendor" });
    assert.equal(sim.rows("problem").find(({ number }) => number === "PRB0010001").priority, "2");
  });
