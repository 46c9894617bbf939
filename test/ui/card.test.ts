import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { openBrowser } from "../support/company.ts";
import { isOpen, stored } from "../support/desk.ts";
import { NEEDS_CHROMIUM, openViews, PHONE, scenario } from "../support/views.ts";

function longJournal({ sim, clock }) {
  const { sys_id } = sim.insert("incident", { short_description: "Long", active: "true" });
  for (let index = 40; index > 0; index--)
    sim.addJournal(sys_id, {
      field: "comments",
      text: `${index} ${"x".repeat(300)}`,
      time: stored(clock.now() - index * 60_000),
    });
  return sys_id;
}

describe("the card", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  test("the card shows people, SLAs, both kinds of entry, related records and a link", async (t) => {
    const { desk, page, view, show, press, text } = await openViews(t, browser);
    await show("get_incident", { identifier: desk.marks.outage });
    const journal = desk.sim.journal(desk.marks.outage);
    for (const [field, kind] of [
      ["work_notes", "Work note · internal"],
      ["comments", "Comment · caller sees this"],
    ]) {
      const entries = view.locator(".entry", { hasText: kind }).locator(".prose");
      assert.deepEqual(
        await entries.allTextContents(),
        journal.filter((entry) => entry.field === field).map((entry) => entry.text),
      );
    }
    assert.match(await text(), /1 - Critical[\s\S]*Priya Nair[\s\S]*Jun 17.*\d\d:\d\d[\s\S]*\dh \d+m left/);
    await press("Show related records");
    await press(desk.number(desk.marks.outageChildren[0]));
    assert.equal(
      await view.locator("h1").innerText(),
      desk.row(desk.marks.outageChildren[0]).short_description,
    );
    await press("Back");
    await press("Open in ServiceNow");
    await page.getByText(`incident.do?sys_id=${desk.marks.outage}`).waitFor();
  });

  test("time left counts down past the breach, and Refresh says when it read", async (t) => {
    const { desk, view, show, press, text, wait } = await openViews(t, browser);
    const identifier = desk.marks.breachingSoon;
    const { _slas } = (await desk.ok("get_incident", { identifier })).data;
    const left = _slas.find(({ seconds_left }) => seconds_left > 0).seconds_left;
    await show("get_incident", { identifier });
    await wait((left - 80) * 1000);
    await view.locator(".sla.at-risk", { hasText: "1m left" }).waitFor();
    await wait(11 * 60_000);
    await view.locator(".sla.breached", { hasText: "Breached 10m ago" }).waitFor();
    assert.match(await text(), /As of Jun 17, 10:30/);
    desk.sim.update("incident", identifier, { short_description: "Retitled" });
    await press("Refresh");
    assert.match(await text(), /As of Jun 17, 11:5\d[\s\S]*Retitled/);
  });

  test("a problem, a change and a task open in place, and lead back", async (t) => {
    const { desk, show, press, title, button } = await openViews(t, browser, {
      settings: { RESULTS: "text" },
    });
    const { sim, marks } = desk;
    await show("get_incident", { identifier: marks.outage });
    await press("Show related records");
    for (const [table, id] of [
      ["problem", marks.problem],
      ["change_request", marks.outageChange],
      ["incident_task", marks.incidentTask],
    ]) {
      const { number, short_description } = sim.row(table, id);
      await press(number);
      assert.deepEqual([await title(), await button(/Assign|Take|Add/).count()], [short_description, 0]);
      await press(table === "incident_task" ? desk.number(marks.outage) : "Back");
      assert.equal(await title(), desk.row(marks.outage).short_description);
    }
  });

  test("time in each state is a bar to scale; similar incidents and routing come on request", async (t) => {
    const { desk, view, show, press, calls } = await openViews(t, browser);
    const identifier = desk.marks.outageChildren[0];
    await show("get_incident", { identifier: desk.marks.outage });
    assert.deepEqual(
      calls.map(({ name }) => name),
      ["get_incident"],
    );
    assert.match(await view.locator(".slas").innerText(), /Completed in \d+m/);
    await press("Show time in each state");
    const states = view.locator(".time-spent").first();
    assert.deepEqual(await states.locator("li").allInnerTexts(), ["In Progress 1h 20m", "New 15m"]);
    const [long, short] = await states
      .locator(".stack span")
      .evaluateAll((all) => all.map((one) => one.clientWidth));
    assert.ok(Math.abs(long / short - 80 / 15) < 0.1, `${long} to ${short}`);

    await show("get_incident", { identifier });
    await press("Find similar incidents");
    const similar = async (state) =>
      (await desk.ok("find_similar_incidents", { identifier, state })).data.records;
    const records = [...(await similar(["resolved", "closed"])), ...(await similar())];
    assert.ok(records[0].close_notes);
    assert.match(
      await view.locator(".matches li", { hasText: desk.number(desk.marks.outage) }).innerText(),
      /Its parent/,
    );
    assert.deepEqual(await view.locator(".matches .number").allInnerTexts(), [
      ...new Set(records.map(({ number }) => number)),
    ]);
    await press("Suggest routing");
    const [best] = (await desk.ok("suggest_routing", { identifier })).data.suggestions.assignment_group;
    assert.match(
      await view.locator(".suggestions").innerText(),
      new RegExp(`^Assignment group\\s+${best.label} ${Math.round(best.share * 100)}%`),
    );
  });

  test("records that cannot be read are said to be so, and are no links", async (t) => {
    const { desk, view, show, button, text } = await openViews(t, browser, {
      profile: "locked-down",
      settings: { TASK_TABLES: "change_request" },
    });
    const { sim, marks } = desk;
    const related = (identifier) =>
      show("get_incident", { identifier, fields: ["number"], include: ["related"] });
    sim.update("incident", marks.catchUp, { parent_incident: marks.hidden });
    await related(marks.catchUp);
    assert.match(await text(), /Parent .*You cannot read this record/);
    assert.equal(await view.locator("button.number").count(), 0);

    sim.update("incident", marks.hidden, { parent_incident: marks.stale });
    await related(marks.stale);
    assert.match(await text(), /Related\s+1 more child is not shown, or hidden from you/);
    assert.doesNotMatch(await text(), /None/);

    await related(marks.outage);
    assert.match(await text(), /PRB\d+/);
    assert.deepEqual([await button(/^PRB/).count(), await button(/^CHG/).count()], [0, 1]);
  });

  scenario("a record that failed to open is not offered again", async (t, on) => {
    const { desk, view, show, press, button } = await openViews(t, browser, on);
    const child = desk.marks.outageChildren[0];
    await show("get_incident", { identifier: desk.marks.outage, include: ["related"] });
    const number = desk.number(child);
    desk.sim.update("incident", child, { number: "INC9" });
    await press(number);
    assert.match(await view.getByRole("alert").innerText(), /not found, or you may not see it/);
    assert.equal(await button(number).count(), 0);
  });

  scenario(
    "Refresh drops a child that was unlinked, from the related records and from a note's reach",
    async (t, on) => {
      const { desk, view, show, press, text } = await openViews(t, browser, on);
      const [gone, kept] = desk.marks.outageChildren;
      await show("get_incident", { identifier: desk.marks.outage });
      await press("Show related records");
      await view.getByLabel("Work note on").fill("To all");
      await view.getByText(new RegExp(`^5 child incidents will get.*${desk.number(gone)}`)).waitFor();
      desk.sim.update("incident", gone, { parent_incident: "" });
      await press("Refresh");
      assert.doesNotMatch(await text(), new RegExp(desk.number(gone)));
      assert.match(
        await text(),
        new RegExp(`Related[\\s\\S]*${desk.number(kept)}[\\s\\S]*4 child incidents will get`),
      );
    },
  );

  test("a card that was opened without its entries shows them on request, to a reader too", async (t) => {
    const { desk, view, show, press, button } = await openViews(t, browser, {
      settings: { MODE: "read-only" },
    });
    await show("get_incident", { identifier: desk.marks.outage, include: ["impact"] });
    await press("Show comments and work notes");
    assert.deepEqual(
      [await view.locator(".entry").count(), await button("Show comments").count()],
      [desk.sim.journal(desk.marks.outage).length, 0],
    );
    assert.match(await view.locator("main").innerText(), /Outages: vpn-gw-01, Outage, since Jun 17/);
  });

  test("older entries stay through Show related, Refresh and a new note", async (t) => {
    const { desk, view, show, press } = await openViews(t, browser);
    await show("get_incident", { identifier: longJournal(desk) });
    const numbers = async () =>
      (await view.locator(".entry .prose").allInnerTexts()).map((text) => Number.parseInt(text, 10));
    const all = Array.from({ length: 40 }, (_, index) => index + 1);
    assert.ok((await numbers()).length < 40);
    for (const name of ["Show older", "Show related records", "Refresh"]) {
      await press(name);
      assert.deepEqual(await numbers(), all, name);
    }
    await view.getByLabel("Work note on").fill(`0 ${"y".repeat(900)}`);
    await press("Add work note");
    assert.deepEqual(await numbers(), [0, ...all]);
  });

  test("on a phone, what changed comes into view with the focus, and Back returns to the row", async (t) => {
    const { desk, view, show, press, numbers, assertFocusInView } = await openViews(t, browser, {
      viewport: PHONE,
    });
    await show("list_incidents", { state: ["open"] });
    await press("Next");
    await assertFocusInView(`^${desk.readable().filter(isOpen).length} incidents`);
    const row = (await numbers())[15];
    await press(row);
    await assertFocusInView(desk.readable().find(({ number }) => number === row).short_description);
    await press("Back");
    await assertFocusInView(row);

    await show("get_incident", { identifier: desk.marks.outage });
    await press("Show related records");
    await assertFocusInView("Related");
    const child = desk.number(desk.marks.outageChildren[0]);
    await press(child);
    await view.getByLabel(`Work note on ${child}`).fill("Checking");
    desk.sim.behaviours.writeProtectedFields = ["work_notes"];
    await press("Add work note");
    await assertFocusInView(/did not accept this[\s\S]*ServiceNow did not save it/);
  });
});
