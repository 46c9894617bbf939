import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { createSimulator } from "../../src/simulator/index.ts";
import { openBrowser } from "../support/company.ts";
import { testClock } from "../support/desk.ts";
import { NEEDS_CHROMIUM, openViews, scenario } from "../support/views.ts";

const notesOf = ({ sim }, id, text) => sim.journal(id).filter((entry) => entry.text === text);
const WRITE_BUTTONS = /^(Assign to me|Take over|Add work note)/;

/** Holds the next call of `tool` until the function that this returns is called. */
function holdNext({ interceptNext }, tool) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  interceptNext(tool, (call) => released.then(call));
  return release;
}

describe("the card's writes", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  test("each incident keeps its own draft, through Back and through its parent", async (t) => {
    const { desk, view, show, press } = await openViews(t, browser);
    const [parent, child] = [desk.marks.outage, desk.marks.outageChildren[0]].map(desk.number);
    const note = view.getByLabel("Work note on");
    await show("list_incidents", { parent });
    await press(child);
    await note.fill("For the child");
    await press(parent);
    assert.equal(await note.inputValue(), "");
    await note.fill("For the parent");
    for (const name of ["Back", "Back", child]) await press(name);
    assert.equal(await note.inputValue(), "For the child");
    await press(parent);
    assert.equal(await note.inputValue(), "For the parent");
  });

  test("typing goes on undisturbed while a save or an assignment finishes", async (t) => {
    const views = await openViews(t, browser);
    const { desk, page, view, show, button, settled } = views;
    const note = view.getByLabel("Work note on");
    await show("get_incident", { identifier: desk.marks.unassigned });
    await note.fill("First");
    for (const [name, tool, typed, expected] of [
      ["Add work note", "add_incident_comment", " Second", "Second!"],
      ["Assign to me", "update_incident", " Third", "Second! Third!"],
    ]) {
      const release = holdNext(views, tool);
      await button(name).click();
      await note.press("End");
      await page.keyboard.type(typed);
      release();
      await settled();
      await page.keyboard.type("!");
      assert.equal(await note.inputValue(), expected);
    }
    assert.deepEqual(await view.locator(".entry .prose").allInnerTexts(), ["First"]);
    assert.match(await view.getByRole("status").innerText(), /Assigned to: Nobody → Alex Morgan/);
  });

  scenario(
    "a note that fails after Back is reported where the person is, and its draft is kept",
    async (t, on) => {
      const views = await openViews(t, browser, {
        ...on,
        behaviours: { writeProtectedFields: ["work_notes"] },
      });
      const { desk, view, show, press, button } = views;
      const number = desk.number(desk.marks.unassigned);
      await show("list_incidents", { query: `number=${number}` });
      await press(number);
      await view.getByLabel("Work note on").fill("Mine");
      const release = holdNext(views, "add_incident_comment");
      await button("Add work note").press("Enter");
      await button("Back").press("Enter");
      release();
      assert.match(
        await view.getByRole("alert").innerText(),
        new RegExp(`^Work note, ${number}: ServiceNow did not accept`),
      );
      await press(number);
      assert.equal(await view.getByLabel("Work note on").inputValue(), "Mine");
    },
  );

  test("a second click never takes an incident from a colleague, and a deliberate step does", async (t) => {
    const { desk, page, view, show, press, button, settled } = await openViews(t, browser);
    const { sim, marks } = desk;
    const id = marks.unassigned;
    await show("get_incident", { identifier: id });
    sim.update("incident", id, { assigned_to: marks.users.colleague });
    const { x, y, width } = await button("Assign to me").boundingBox();
    const clickThere = () => page.mouse.click(x + width - 20, y + 10);
    await clickThere();
    await view.getByRole("alert").getByText("now assigned").waitFor();
    assert.equal(
      await view.getByRole("alert").innerText(),
      "Someone changed this incident after you opened it. Your change was not saved. It is now assigned to Priya Nair. The last change was on Jun 17, 10:30.\n\nTechnical details",
    );
    await settled();
    await clickThere();
    await clickThere();
    await page.keyboard.press("Enter");
    await settled();
    assert.deepEqual([desk.row(id).assigned_to, desk.writes()], [marks.users.colleague, []]);

    await press("Take it from Priya Nair");
    assert.match(await view.getByRole("status").innerText(), /Priya Nair → Alex Morgan/);
    assert.deepEqual(
      [desk.row(id).assigned_to, await button(/^(Assign|Take)/).count()],
      [sim.account.sysId, 0],
    );
  });

  scenario(
    "when the card cannot be read again after a write, one message says both, and the card is true",
    async (t, on) => {
      const { desk, view, show, press, button, text, interceptNext } = await openViews(t, browser, on);
      await show("get_incident", { identifier: desk.marks.unassigned });
      interceptNext("get_incident", () => Promise.reject(new Error("gone")));
      await press("Assign to me");
      const notices = await view.locator(".notice[role]").allInnerTexts();
      assert.equal(notices.length, 1);
      assert.match(notices[0], /Nobody → Alex Morgan.*could not be read again/);
      assert.match(await text(), /^(Assigned to|Atribuído a)\s+Alex Morgan/m);
      assert.equal(await button("Assign to me").count(), 0);
    },
  );

  scenario(
    "a note shows on a card opened with fields; a repeat is added, and a lost answer is checked",
    async (t, on) => {
      const { desk, view, show, press, interceptNext } = await openViews(t, browser, {
        ...on,
        settings: { RESULTS: "text" },
      });
      const identifier = desk.marks.unassigned;
      const note = view.getByLabel("Work note on");
      await show("get_incident", { identifier, fields: ["number", "state"] });
      for (const count of [1, 2]) {
        await note.fill("Rang <b>again</b>");
        await press("Add work note");
        assert.deepEqual(
          [await view.locator(".entry .prose").allInnerTexts(), await note.inputValue()],
          [Array(count).fill("Rang <b>again</b>"), ""],
        );
      }
      await note.fill("Lost answer");
      interceptNext("add_incident_comment", (call) => call().then(() => Promise.reject(new Error("gone"))));
      await press("Add work note");
      assert.match(await view.getByRole("status").innerText(), /it was checked: it is saved/);
      assert.equal(await note.inputValue(), "");
      assert.equal(notesOf(desk, identifier, "Lost answer").length, 1);
    },
  );

  scenario(
    "a note that the instance alters is shown as it was stored, and is not offered again",
    async (t, on) => {
      const clock = testClock();
      const sim = createSimulator({ profile: on.profile, now: clock.now });
      const fetch = (url, init) => sim.fetch(url, { ...init, body: init.body?.replace?.("4711", "####") });
      const { desk, view, show, press } = await openViews(t, browser, { ...on, clock, sim, fetch });
      await show("get_incident", { identifier: desk.marks.unassigned });
      await view.getByLabel("Work note on").fill("Ref 4711");
      await press("Add work note");
      assert.match(
        await view.getByRole("status").innerText(),
        /^It was not saved as asked[\s\S]*saved it differently, as “Ref ####”/,
      );
      assert.equal(await view.getByLabel("Work note on").inputValue(), "");
    },
  );

  test("before a note is sent, the card says that children will get it too", async (t) => {
    const { desk, view, show, press, text } = await openViews(t, browser);
    const { sim, marks } = desk;
    const note = view.getByLabel("Work note on");
    await show("get_incident", { identifier: marks.outage });
    await note.fill("To all");
    await view
      .getByText(
        `5 child incidents will get this note too: ${marks.outageChildren.map(desk.number).sort().join(", ")}.`,
      )
      .waitFor();
    await press("Add work note");
    assert.match(
      await view.getByRole("status").innerText(),
      /^Note added. It is also passed on to 5 child incidents/,
    );

    await show("get_incident", { identifier: marks.catchUp });
    await note.fill("Only here");
    await press("Refresh");
    assert.doesNotMatch(await text(), /will get this note/);
    sim.update("incident", marks.stale, { parent_incident: marks.catchUp });
    await press("Add work note");
    assert.match(await text(), /1 child incident will get this note too[\s\S]*Not sent yet/);
    assert.equal(notesOf(desk, marks.catchUp, "Only here").length, 0);
    await press("Add work note");
    assert.equal(notesOf(desk, marks.catchUp, "Only here").length, 1);
  });

  test("writes that the policy forbids, or that nobody could approve, are not offered", async (t) => {
    const cases = [
      [{ MODE: "read-only" }, []],
      [{ MODE: "notes-only" }, ["Add work note"]],
      [{ HIDDEN_FIELDS: "work_notes" }, ["Assign to me"]],
      [{ CONFIRM: "all" }, []],
      [{ CONFIRM: "all" }, ["Assign to me", "Add work note"], () => ({ action: "decline" })],
    ];
    for (const [settings, expected, onElicit] of cases) {
      const { desk, view, show, button } = await openViews(t, browser, { settings, onElicit });
      await show("get_incident", { identifier: desk.marks.unassigned });
      assert.deepEqual(await button(WRITE_BUTTONS).allInnerTexts(), expected);
      await show("list_incidents", { limit: 1 });
      assert.equal((await view.getByRole("checkbox").count()) > 0, expected.length > 0);
    }
  });

  scenario(
    "once a read-only account is refused, no write is offered, and the draft can be copied",
    async (t, on) => {
      const clock = testClock();
      const sim = createSimulator({ profile: on.profile, now: clock.now });
      const account = sim.addAccount({ userName: "viewer", roles: ["itil", "snc_read_only"] });
      const { view, show, press, numbers, button } = await openViews(t, browser, {
        ...on,
        clock,
        sim,
        account,
      });
      await show("list_incidents", { state: ["open"], assigned_to: "nobody" });
      const [first, second] = await numbers();
      await press(first);
      await view.getByLabel("Work note on").fill("Keep me");
      await press("Assign to me");
      assert.match(await view.getByRole("alert").innerText(), /not allowed/);
      assert.deepEqual(
        [await button(WRITE_BUTTONS).count(), await view.getByLabel("Work note on").inputValue()],
        [0, "Keep me"],
      );
      await press("Back");
      assert.equal(await view.getByRole("checkbox").count(), 0);
      await press(second);
      assert.equal(await button(WRITE_BUTTONS).count(), 0);
      await press("Turn it back on");
      assert.equal(await button(WRITE_BUTTONS).count(), 2);
    },
  );

  scenario("a frozen closed incident stops offering notes, and open ones go on", async (t, on) => {
    const { desk, view, show, press, button } = await openViews(t, browser, {
      ...on,
      behaviours: { closedIncidents: "forbidden" },
    });
    const [closed, open] = [desk.marks.closed, desk.marks.catchUp].map(desk.number);
    await show("list_incidents", { query: `numberIN${closed},${open}` });
    await press(closed);
    await view.getByLabel("Work note on").fill("Late");
    await press("Add work note");
    assert.equal(await button("Add work note").count(), 0);
    for (const name of ["Back", open]) await press(name);
    assert.equal(await button("Add work note").count(), 1);
  });
});
