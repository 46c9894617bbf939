import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { openBrowser } from "../support/company.ts";
import { NEEDS_CHROMIUM, openViews, PHONE, scenario } from "../support/views.ts";

const copiesOf = ({ sim }, id, text) => sim.journal(id).filter((entry) => entry.text === text).length;
const approving = (asked) => (request) => {
  asked.push(JSON.stringify(request));
  return { action: "accept", content: { approve: true } };
};

/** Takes a field's first choice. Where the choices are only partly known, they are buttons. */
async function choose(view, field) {
  const input = view.locator(`#input-${field}`);
  if ((await input.evaluate((own) => own.tagName)) === "SELECT") await input.press("ArrowDown");
  else await view.locator(`#input-${field} ~ .candidates button`).first().press("Enter");
}

describe("the card's forms", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  for (const profile of ["itil", "custom-pt-br", "locked-down"])
    test(`on ${profile}, one comments, reassigns, holds and resolves, on a phone and by keyboard`, async (t) => {
      const { desk, view, show, press, text, assertAccessible } = await openViews(t, browser, {
        profile,
        viewport: PHONE,
        checksEachStep: true,
      });
      const id = desk.marks.unassigned;
      const input = (field) => view.locator(`#input-${field}`);
      const finish = async (readers, send) => {
        await press("Preview");
        assert.match(await view.locator(".editor .reach").innerText(), readers);
        await press(send);
        assert.match(await text(), /Done\./);
      };
      await show("get_incident", { identifier: id });
      await press("Comment to the caller");
      await view.locator(":focus").fill("We are on it");
      await finish(/The caller and the watch list will see/, "Send the comment");
      assert.equal(desk.sim.journal(id).find(({ text }) => text === "We are on it").field, "comments");

      const group = desk.nameOf("sys_user_group", desk.marks.groups.network);
      await press("Reassign");
      await input("assignment_group").fill(group.slice(0, 4));
      await press(new RegExp(`^${group}`));
      await finish(/not a message to the caller/, "Save the assignment");
      assert.equal(desk.row(id).assignment_group, desk.marks.groups.network);

      await press("Put on hold");
      await choose(view, "hold_reason");
      await input("comments").fill("Which floor?");
      await finish(/The caller/, "Save as on hold");
      assert.deepEqual([desk.row(id).state, desk.row(id).hold_reason !== ""], ["3", true]);

      await press("Resolve…");
      await press("Preview");
      assert.equal(await view.locator(":focus").getAttribute("aria-invalid"), "true");
      await choose(view, "close_code");
      await input("close_notes").fill("Replaced the cable");
      await press("Preview");
      await assertAccessible(`resolving on ${profile}`);
      await finish(/caller may see the changed fields/, "Save as resolved");
      assert.deepEqual([desk.row(id).state, desk.row(id).close_notes], ["6", "Replaced the cable"]);
    });

  scenario(
    "a conflict shows both values, a namesake is picked, and resolving children takes a step of its own",
    async (t, on) => {
      const { desk, page, view, show, press, button, settled, text } = await openViews(t, browser, on);
      const { sim, marks } = desk;
      await show("get_incident", { identifier: marks.unassigned });
      await press("Reassign");
      const assignee = view.getByLabel("Assign to");
      await assignee.fill("Maria Silva");
      await assignee.press("Enter");
      await settled();
      assert.match(await view.locator(".input .warnings").innerText(), /“Maria Silva” fits more than one/);
      await press(/maria\.silva2/);
      assert.equal(await view.getByRole("alert").count(), 0);
      await page.keyboard.press("Enter");
      await settled();
      sim.update("incident", marks.unassigned, { assigned_to: marks.users.colleague });
      await press("Save the assignment");
      assert.match(await text(), /Nothing was sent[\s\S]*Priya Nair → Maria Silva/);
      assert.deepEqual(desk.writes(), []);
      await press("Save the assignment");
      assert.equal(sim.row("sys_user", desk.row(marks.unassigned).assigned_to).user_name, "maria.silva2");

      await show("get_incident", { identifier: marks.outage });
      await press("Take over");
      await page.keyboard.press("Escape");
      assert.equal(await button("Take it from").count(), 0);
      await press("Resolve…");
      await choose(view, "close_code");
      await view.locator("#input-close_notes").fill("Restarted");
      await page.keyboard.press("Escape");
      for (const name of ["Resolve…", "Preview"]) await press(name);
      assert.match(
        await text(),
        new RegExp(
          `also resolve any open child[\\s\\S]*Also reaches.*${desk.number(marks.outageChildren[0])}`,
        ),
      );
      assert.match(await text(), /It has open tasks \(TASK\d+\)/);
      assert.equal(await button("Save as resolved").count(), 0);
      for (const name of ["Go on all the same", "Save as resolved"]) await press(name);
      assert.equal(desk.row(marks.outageChildren[0]).state, "6");
    },
  );

  scenario(
    "a resolved incident is reopened with Change state, and a new group drops its assignee",
    async (t, on) => {
      const { desk, view, show, press, text } = await openViews(t, browser, on);
      const { sim, marks } = desk;
      const id = marks.unassigned;
      const { close_code } = desk.row(marks.closed);
      const outsider = sim.insert("sys_user", {
        name: "Olga Outsider",
        user_name: "olga",
        active: "true",
      }).sys_id;
      sim.update("incident", id, { assigned_to: outsider, state: "6", close_code, close_notes: "Fixed" });
      const { _labels } = (await desk.ok("get_incident", { identifier: marks.outage })).data;
      await show("get_incident", { identifier: id });
      await press("Change state");
      await view.locator("#input-state").pressSequentially(_labels.state);
      await view.locator("#input-comments").fill("It is back");
      for (const name of ["Preview", "Save the state", "Reassign"]) await press(name);
      assert.equal(desk.row(id).state, "2");
      await view.locator("#input-assignment_group").fill(desk.nameOf("sys_user_group", marks.groups.network));
      await press("Preview");
      assert.match(await text(), /This unassigns Olga Outsider/);
      await press("Save the assignment");
      assert.deepEqual([desk.row(id).assignment_group, desk.row(id).assigned_to], [marks.groups.network, ""]);
    },
  );

  scenario("a field that the instance demands is added to the form", async (t, on) => {
    const { desk, view, show, press } = await openViews(t, browser, on);
    const identifier = desk.marks.unassigned;
    await show("get_incident", { identifier });
    for (const name of ["Put on hold", "Preview"]) await press(name);
    const detail = "Data Policy Exception: The following fields are mandatory: Correlation ID";
    const body = JSON.stringify({ error: { message: "Operation Failed", detail } });
    desk.sim.addFault({ kind: "status", status: 403, body, match: { method: "PATCH" } });
    await press("Save as on hold");
    assert.match(
      await view.locator(".input .warnings").innerText(),
      /^Correlation ID: ServiceNow asks for this too/,
    );
    await view.getByLabel("Correlation ID").fill("X-1");
    for (const name of ["Preview", "Save as on hold"]) await press(name);
    assert.deepEqual([desk.row(identifier).state, desk.row(identifier).correlation_id], ["3", "X-1"]);
  });

  scenario(
    "routing keeps the server's warning under GROUPS, and can be applied; panels are fresh or marked as old",
    async (t, on) => {
      const groups =
        on.profile === "custom-pt-br"
          ? ["Redes", "Central de Serviços"]
          : ["Network Operations", "Service Desk"];
      const settings = { GROUPS: groups.join(), HIDDEN_FIELDS: "comments" };
      const { desk, view, show, press, button, text } = await openViews(t, browser, { ...on, settings });
      const { sim, marks } = desk;
      const { short_description } = desk.row(marks.outageChildren[0]);
      const { sys_id } = sim.insert("incident", {
        short_description,
        active: "true",
        assignment_group: desk.row(marks.unassigned).assignment_group,
      });
      await show("get_incident", { identifier: sys_id });
      assert.equal(await button("Comment to the caller").count(), 0);
      await press("Suggest routing");
      assert.match(await text(), /the right group may be another[\s\S]*None of these is sure/);
      for (const name of [`Use ${groups[0]}`, "Save the assignment", "Find similar"]) await press(name);
      assert.equal(desk.row(sys_id).assignment_group, marks.groups.network);

      const number = await view.locator(".matches .number").last().innerText();
      sim.update("incident", desk.readable().find((row) => row.number === number).sys_id, {
        state: "6",
        close_code: desk.row(marks.closed).close_code,
        close_notes: "Just fixed",
      });
      sim.addFault({ kind: "status", status: 500, match: { path: "task_sla" }, times: 1000 });
      await press("Refresh");
      assert.match(await text(), /failed to give SLAs just now[\s\S]*Just fixed/);
      assert.doesNotMatch(await text(), /cannot read SLAs/);
      await press(number);
      sim.addFault({ kind: "reset", times: 1000 });
      await press("Back");
      assert.match(await view.locator(".as-of").innerText(), /may be out of date/);
    },
  );

  scenario(
    "a long draft and an open form survive a reload; a note after a 500 says why it waits, and checks itself",
    async (t, on) => {
      const { desk, view, show, press, text, wait } = await openViews(t, browser, {
        ...on,
        hasStorage: true,
      });
      const identifier = desk.marks.unassigned;
      const [note, draft] = [view.getByLabel("Work note on"), Array(14).fill("line").join("\n")];
      await show("get_incident", { identifier });
      await note.fill(draft);
      await press("Comment to the caller");
      await view.locator(":focus").fill("Half a thought");
      await show("get_incident", { identifier: desk.marks.catchUp });
      assert.deepEqual([await note.inputValue(), await view.locator(".editor").count()], ["", 0]);
      await show("get_incident", { identifier });
      assert.deepEqual(
        [await note.inputValue(), await view.locator("#input-comments").inputValue()],
        [draft, "Half a thought"],
      );
      assert.ok(await note.evaluate((own) => own.scrollHeight <= own.clientHeight));

      desk.sim.addFault({ kind: "status", status: 500, match: { method: "PATCH" } });
      await press("Add work note");
      assert.match(await text(), /may still arrive\. For about 2m/);
      await wait(125_000);
      await view.getByText("You can send it again").waitFor();
      await press("Add work note");
      assert.equal(copiesOf(desk, identifier, draft), 1);
    },
  );

  test("by touch, the mixed queue leads to an approval with its form's answers, and to a task that can be noted", async (t) => {
    const asked = [];
    const settings = { TASK_WRITES: "sc_task,sysapproval_approver" };
    const views = await openViews(t, browser, {
      settings,
      onElicit: approving(asked),
      viewport: PHONE,
      hasTouch: true,
    });
    const { desk, view, show, button, settled, text, assertAccessible } = views;
    const { sim, marks } = desk;
    const tap = async (name) => {
      await button(name).first().tap();
      await settled();
    };
    const item = sim.row("sc_req_item", marks.itemToApprove).number;
    await show("get_queue_summary");
    for (const name of [/: Waiting for your approval$/, item]) await tap(name);
    assert.match(
      await view.locator("main").ariaSnapshot(),
      /heading "Approvals"[\s\S]*Alex Morgan Requested[\s\S]*button "Approve…"/,
    );
    assert.ok((await button("Approve…").boundingBox()).height >= 44);
    for (const name of ["Approve…", "Preview"]) await tap(name);
    assert.match(
      await text(),
      /Your decision: Requested → Approved[\s\S]*other approvers will see[\s\S]*asked to approve/,
    );
    await assertAccessible("an approval");
    await tap("Send my approval");
    assert.deepEqual([asked.length, await button("Approve…").count()], [1, 0]);
    assert.match(await text(), /Alex Morgan Approved/);

    const task = sim.row("sc_task", marks.catalogTask).number;
    await show("list_tasks", { assigned_to: "me", state: ["open"] });
    const kinds = await view.locator('td[data-field="kind"]').allInnerTexts();
    assert.ok(kinds.includes("Incident") && kinds.includes("Catalog task"), String(kinds));
    await tap(task);
    const { _answers } = (await desk.ok("get_task", { identifier: task })).data;
    assert.ok((await text()).includes(`${_answers[0].question}: ${_answers[0].answer}`));
    await tap("Update this task");
    await view.locator("#input-work_notes").fill("Ordered");
    for (const name of ["Preview", "Save the task"]) await tap(name);
    assert.equal(copiesOf(desk, marks.catalogTask, "Ordered"), 1);
  });
});
