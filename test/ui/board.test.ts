import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { parse } from "csv-parse/sync";
import { openBrowser } from "../support/company.ts";
import { isOpen, numbersOf } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";
import { NEEDS_CHROMIUM, openViews, PHONE, scenario } from "../support/views.ts";

const NETWORK = { group: "Network Operations", state: ["open"] };
const networkOn = ({ profile }) => (profile === "custom-pt-br" ? { ...NETWORK, group: "Redes" } : NETWORK);
const WITH_SLAS = ["itil", "custom-pt-br"];
const openInNetwork = (desk) =>
  numbersOf(
    desk.readable().filter((row) => isOpen(row) && row.assignment_group === desk.marks.groups.network),
  );

describe("the board", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  test("it sorts on the instance, pages by cursor, and opens cards, by keyboard", async (t) => {
    const { desk, view, show, press, numbers, calls, text } = await openViews(t, browser);
    const open = openInNetwork(desk);
    await show("list_incidents", { ...NETWORK, limit: 5 });
    await press(/^Number/);
    assert.deepEqual(await numbers(), open.slice(0, 5));
    assert.equal(await view.locator(":focus").getAttribute("id"), "sort-number");
    // By offset, an incident that leaves the first page would make the second skip one.
    desk.sim.update("incident", desk.readable().find(({ number }) => number === open[0]).sys_id, {
      state: "8",
    });
    await press("Next");
    assert.deepEqual(await numbers(), open.slice(5, 10));
    assert.ok(calls.at(-1).arguments.cursor);
    assert.match(await text(), new RegExp(`5–9 of ${open.length - 1}`));
    await view.locator('td[data-field="short_description"]').first().click();
    await press("Back");
    assert.deepEqual(await numbers(), open.slice(5, 10));
    await press("Previous");
    assert.deepEqual(await numbers(), open.slice(1, 6));
    await press(/^Number/);
    assert.deepEqual(await numbers(), open.toReversed().slice(0, 5));
  });

  test("paging works with no count header, and when the last page has emptied", async (t) => {
    const { desk, show, press, numbers, text } = await openViews(t, browser, {
      behaviours: { countHeader: false, linkHeader: false },
    });
    const open = openInNetwork(desk);
    await show("list_incidents", { ...NETWORK, sort: "number", limit: 8 });
    assert.ok(open.length > 16 && open.length <= 24);
    for (const name of ["Next", "Next"]) await press(name);
    assert.deepEqual(await numbers(), open.slice(16));
    await press(open[16]);
    for (const { number, sys_id } of desk.readable())
      if (open.slice(16).includes(number)) desk.sim.update("incident", sys_id, { state: "8" });
    await press("Back");
    assert.deepEqual(await numbers(), open.slice(8, 16));
    await press("Next");
    assert.match(await text(), /There are no more incidents/);
    await press("Previous");
    assert.deepEqual(await numbers(), open.slice(8, 16));
  });

  test("a list that began past its end leads back to the last page", async (t) => {
    const { show, press, text } = await openViews(t, browser);
    await show("list_incidents", { offset: 500 });
    await press("Previous");
    assert.match(await text(), /281–300 of 300/);
  });

  scenario(
    "the SLA column sorts, and a breach is marked with how long ago, in lanes too",
    async (t, on) => {
      const { desk, view, show, press, numbers } = await openViews(t, browser, on);
      await show("list_incidents", networkOn(on));
      await press(/^SLA/);
      const { records } = (await desk.ok("list_incidents", { ...networkOn(on), sort: "sla" })).data;
      assert.deepEqual(
        await numbers(),
        records.map(({ number }) => number),
      );
      const hours = Math.round(-records[0].sla[0].seconds_left / 3600);
      const breach = `Breached ${Math.floor(hours / 24)}d ${hours % 24}h ago`;
      assert.ok(hours > 7 * 24);
      const marked = (row) => view.locator(row, { hasText: records[0].number }).locator(".breached").first();
      assert.equal(await marked("tr").innerText(), breach);
      assert.equal(await view.locator("th[aria-sort=ascending]").innerText(), "SLA ↑");
      await show("get_queue_summary", { group: networkOn(on).group, limit: 5 });
      assert.equal(await marked("li").innerText(), breach);
      assert.equal(await marked("li").evaluate((own) => getComputedStyle(own).color), "rgb(179, 35, 27)");
    },
    WITH_SLAS,
  );

  test("on a phone, Sort by offers only the columns that sort", async (t) => {
    const { view, show } = await openViews(t, browser, { viewport: PHONE });
    await show("list_incidents", { ...NETWORK, limit: 1, fields: ["last_note"] });
    const widthOf = async (name) => (await view.getByRole("columnheader", { name }).boundingBox()).width;
    assert.equal(await widthOf("Last note"), 1);
    assert.ok((await widthOf("Priority")) > 20);
  });

  test("where SLAs cannot be read, the board says so once, with no empty column", async (t) => {
    const { view, show, text } = await openViews(t, browser, { profile: "locked-down" });
    await show("list_incidents", { ...NETWORK, limit: 3 });
    assert.match(await text(), /Your account cannot read SLAs/);
    assert.equal(await view.locator('[data-field="sla"], .notice').count(), 0);
  });

  test("Back reads again, so a colleague's change shows in the list and in the lanes", async (t) => {
    const { desk, view, show, press } = await openViews(t, browser);
    const { sim, marks } = desk;
    const number = desk.number(marks.unassigned);
    const unassigned = view.locator("section", { hasText: /^Unassigned/ });
    await show("get_queue_summary", { group: "Service Desk", limit: 10 });
    assert.match(await unassigned.innerText(), new RegExp(number));
    await press("List all");
    const assignee = view.locator("tr", { hasText: number }).locator('[data-field="assigned_to"]');
    assert.deepEqual(
      [
        await assignee.innerText(),
        await assignee.evaluate((cell) => getComputedStyle(cell, "::before").content),
      ],
      ["Nobody", '"Assigned to "'],
    );
    await press(number);
    sim.update("incident", marks.unassigned, { assigned_to: marks.users.colleague });
    await press("Back");
    assert.equal(await assignee.innerText(), "Priya Nair");
    await press("Back");
    assert.doesNotMatch(await unassigned.innerText(), new RegExp(number));
  });

  scenario(
    "every lane opens in full, and List all keeps the selection when the group is blank",
    async (t, on) => {
      const { desk, view, show, press, title, numbers, text } = await openViews(t, browser, on);
      const { sections } = (await desk.ok("get_queue_summary", { group: networkOn(on).group, since: "7d" }))
        .data;
      await show("get_queue_summary", { group: desk.marks.groups.network, since: "7d" });
      assert.match(await text(), new RegExp(`Group: ${networkOn(on).group}`));
      const filled = sections.filter(({ total }) => total > 0);
      assert.ok(filled.length >= 6);
      for (const lane of filled) {
        await press(new RegExp(`^(\\d+ more|Show as a list) ?: (Newly )?${lane.title}$`, "i"));
        if (lane.name.startsWith("sla"))
          assert.equal(await view.locator("th[aria-sort]").innerText(), "SLA ↑");
        assert.equal(Number.parseInt(await title(), 10), lane.total, lane.name);
        await press("Back");
      }
      await show("get_queue_summary", { group: " " });
      await press("List all");
      const mine = desk.readable().filter((row) => isOpen(row) && row.assigned_to === desk.sim.account.sysId);
      assert.deepEqual((await numbers()).sort(), numbersOf(mine));
    },
  );

  test("a lane whose rows are hidden does not say None", async (t) => {
    const { view, show } = await openViews(t, browser, { profile: "locked-down" });
    await show("get_queue_summary", { group: "Network Security" });
    const lane = (title) => view.locator("section", { hasText: title }).innerText();
    assert.match(await lane(/^P1 and P2/), /At least 1 cannot be read/);
    assert.match(await lane(/^Caller commented last/), /None that you can read|may be more/);
    assert.match(await lane(/^SLA due within 4h/), /\?\s+Could not be read/);
  });

  scenario(
    "selected rows are assigned and noted after a preview, which must still hold when it is sent",
    async (t, on) => {
      const { desk, view, show, press, button, numbers } = await openViews(t, browser, on);
      const { sim, marks } = desk;
      await show("list_incidents", { state: ["open"], assigned_to: "nobody", sort: "number", limit: 2 });
      const [first] = await numbers();
      await view.getByLabel(`Select ${first}`).press("Space");
      await press("Next");
      await view.getByLabel("Select all on this page").press("Space");
      const ids = [first, ...(await numbers())].map(
        (wanted) => desk.readable().find(({ number }) => number === wanted).sys_id,
      );
      await view.getByLabel("Work note", { exact: true }).fill("Mine now");
      await press("Assign to me…");
      const lines = () => view.locator(".results > li").allInnerTexts();
      assert.deepEqual(
        (await lines()).map((line) => /Nobody → Alex Morgan · Adds the work note/.test(line)),
        [true, true, true],
      );
      await view.getByLabel("Work note", { exact: true }).fill("All mine");
      assert.equal(await button(/^Send/).count(), 0);

      await press("Preview");
      sim.update("incident", ids[0], { assigned_to: marks.users.colleague });
      await press("Send to 3 incidents");
      assert.match((await lines())[0], /Priya Nair → Alex Morgan/);
      assert.deepEqual(desk.writes(), []);

      sim.addFault({ kind: "status", status: 400, match: { method: "PATCH", path: ids[1] } });
      await press("Send to 3 incidents");
      assert.match(await view.getByRole("status").innerText(), /^Done for 2 of 3 incidents/);
      assert.match((await lines())[1], /Not changed/);
      for (const name of ["Preview", "Send to 1 incident"]) await press(name);
      assert.deepEqual(
        ids.map((id) => [
          desk.row(id).assigned_to,
          sim.journal(id).filter(({ text }) => text === "All mine").length,
        ]),
        Array(3).fill([sim.account.sysId, 1]),
      );
    },
  );

  test("in Portuguese, the batch form has its own word for me", async (t) => {
    const { view, show, press, text } = await openViews(t, browser, { locale: "pt-BR" });
    await show("list_incidents", { state: ["open"], assigned_to: "nobody", limit: 1 });
    await view.getByRole("checkbox").first().check();
    await press("Atribuir a mim…");
    assert.equal(await view.getByLabel("Atribuir a").inputValue(), "mim");
    assert.match(await text(), /Ninguém → Alex Morgan/);
  });

  scenario("a batch that would be refused cannot be sent", async (t, on) => {
    const { view, show, press, button, text } = await openViews(t, browser, {
      ...on,
      settings: { MAX_WRITES_PER_HOUR: 1 },
    });
    await show("list_incidents", { state: ["open"], assigned_to: "nobody", limit: 2 });
    await view.getByLabel("Select all on this page").press("Space");
    await press("Assign to me…");
    assert.match(await text(), /limit of changes in an hour[\s\S]*This cannot be sent/);
    assert.equal(await button(/^Send/).count(), 0);
  });

  scenario(
    "Export saves every page, or gives the instance's link",
    async (t, on) => {
      const folder = tempFolder();
      const saving = await openViews(t, browser, { ...on, settings: { EXPORT_DIR: folder } });
      await saving.show("list_incidents", { ...networkOn(on), limit: 3, sort: "sla" });
      for (const name of ["Next", "Export"]) await saving.press(name);
      assert.match(
        await saving.view.getByRole("status").innerText(),
        new RegExp(`^Saved ${openInNetwork(saving.desk).length} incidents in`),
      );
      const rows = parse(readFileSync(join(folder, "incidents-2026-06-17.csv")), {
        bom: true,
        columns: true,
      });
      const { records } = (await saving.desk.ok("list_incidents", { ...networkOn(on), sort: "sla" })).data;
      assert.deepEqual(
        rows.map((row) => row.Number ?? row.Número),
        records.map(({ number }) => number),
      );
      assert.deepEqual(rows.map((row) => row.Number ?? row.Número).sort(), openInNetwork(saving.desk));
      const [zone, hoursBehind] = on.profile === "itil" ? ["America/Los_Angeles", 7] : ["UTC-3", 3];
      const due = new Date(
        Date.parse(`${records[0].sla[0].breach_time}Z`) - hoursBehind * 3600_000,
      ).toISOString();
      assert.equal(rows[0][`SLA due (${zone})`], due.slice(0, 19).replace("T", " "));

      const { page, show, press, text } = await openViews(t, browser, on);
      await show("list_incidents", networkOn(on));
      for (const name of ["Export", "Download the CSV"]) await press(name);
      assert.match(await text(), /own file has no SLA column/);
      await page.getByText(/would open .*CSV/).waitFor();
    },
    WITH_SLAS,
  );
});
