import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { VIEW_CAPABILITIES } from "../../scripts/ui-host.mjs";
import { chartData } from "../../ui/charts/data.ts";
import { openBrowser } from "../support/company.ts";
import { openDesk } from "../support/desk.ts";
import { NEEDS_CHROMIUM, openViews, PHONE, scenario } from "../support/views.ts";

/** Each row of a bar chart: its name, the amounts beside its bars, and the bars' length in all. */
const barsIn = (view) =>
  view.locator(".bars li").evaluateAll((rows) =>
    rows.map((row) => ({
      name: row.querySelector(".name").textContent,
      amounts: [...row.querySelectorAll(".amount")].map((own) => own.textContent),
      length: [...row.querySelectorAll(".bar")].reduce(
        (sum, bar) => sum + bar.getBoundingClientRect().width,
        0,
      ),
    })),
  );

test("the list behind each figure has exactly that many incidents", async () => {
  const questions = [
    { bucket: "week", since: "17d", until: "2d", metrics: ["resolved", "backlog"] },
    {
      bucket: "month",
      date_field: "resolved",
      group_by: ["priority"],
      query: "category=network^NQurgency=1",
    },
    { period: "last_week", group_by: ["assigned_to"], metrics: ["backlog"], top: 4 },
    { state: ["open"], group_by: ["age", "hold_reason"] },
    { since: "9d", until: "3d", group_by: ["age"], metrics: ["backlog"] },
    { query: "short_descriptionLIKEcannot%20reach", group_by: ["state"] },
    { since: "14d", bucket: "week", compare: true, metrics: ["mttr", "resolved"] },
    { since: "9d", compare: true, group_by: ["weekday"], metrics: ["first_time_fix"] },
    { since: "20d", group_by: ["age", "priority"], top: 2 },
    { since: "9d", group_by: ["weekday"], metrics: ["resolved", "backlog", "cancelled"], compare: true },
    { since: "9d", group_by: ["age"], metrics: ["resolved"] },
    { since: "9d", group_by: ["category"], top: 1, metrics: ["backlog"], bucket: "week" },
    { since: "30d", group_by: ["group"], metrics: ["reassignment_rate", "first_time_fix"] },
  ];
  for (const profile of ["itil", "custom-pt-br"]) {
    const desk = await openDesk({ profile, capabilities: VIEW_CAPABILITIES });
    let checked = 0;
    for (const given of [
      ...questions,
      { state: [profile === "itil" ? "new" : "aberto"], group_by: ["age"] },
      { group: desk.marks.groups.network, bucket: "month", metrics: ["reassignment_rate", "first_time_fix"] },
    ]) {
      const { structuredContent, _meta } = await desk.client.callTool({
        name: "count_incidents",
        arguments: given,
      });
      const { filters, unfiltered, queries, previous } = _meta["servicenow/view"].lists;
      const all = structuredContent.groups.flatMap((group, index) => [
        [group, queries[index]],
        [group.previous, previous[index]],
      ]);
      for (const [figures, behind] of all) {
        for (const [figure, { denominator }] of Object.entries({
          count: { denominator: figures?.count },
          ...figures?.metrics,
        }))
          assert.ok(!denominator || figure in behind, JSON.stringify([figure, given, figures]));
        for (const [figure, query] of Object.entries(behind)) {
          const list = await desk.client.callTool({
            name: "list_incidents",
            arguments: { ...(!unfiltered.includes(figure) && filters), query, limit: 1 },
          });
          // The view wrote this filter, so it does not show the warnings about how one is written.
          const caveats = list._meta["servicenow/view"].warnings.filter(
            ({ code }) => !code.endsWith("_in_query"),
          );
          assert.deepEqual(
            [list.structuredContent.total, caveats],
            [figures.metrics?.[figure]?.denominator ?? figures.count, []],
            query,
          );
          checked++;
        }
      }
    }
    assert.ok(checked > 35, `${checked}`);
  }
});

test("a chart does not plot as zero the groups that the result left out", () => {
  const groups = [{ bucket: "2026-06-01", values: { state: "1" }, labels: {}, count: 5 }];
  const value = {
    groups,
    total: 6,
    group_by: ["state"],
    bucket: "day",
    buckets: ["2026-06-01", "2026-06-02"],
  };
  const plotted = (code) =>
    chartData({ value, meta: { warnings: [{ code }] } }, { measures: ["count"] }).series[0].points.map(
      ({ amount }) => amount,
    );
  assert.deepEqual(
    [plotted("hidden_rows"), plotted("incomplete")],
    [
      [5, 0],
      [5, null],
    ],
  );
});

describe("charts", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  test("opened, resolved and backlog are drawn together, to scale, and a mark opens its list", async (t) => {
    const { desk, view, show, press, title, text, settled } = await openViews(t, browser);
    const given = { bucket: "week", metrics: ["resolved", "backlog"] };
    const { groups } = (await desk.ok("count_incidents", given)).data;
    await show("count_incidents", given);
    assert.deepEqual(await view.locator(".legend li").allInnerTexts(), ["Opened", "Resolved", "Backlog"]);
    const top = Number(await view.locator(".gridline").last().textContent());
    const drawn = await view.locator(".bucket").evaluateAll(
      (buckets, top) =>
        buckets.map((bucket) => {
          const { bottom, height } = bucket.getBoundingClientRect();
          return [...bucket.querySelectorAll(".mark")].map((mark) => {
            const box = mark.getBoundingClientRect();
            const level = mark.matches(".dot") ? box.top + box.height / 2 : box.top;
            return Math.abs(Math.round(((bottom - level) / height) * top));
          });
        }),
      top,
    );
    assert.deepEqual(
      drawn,
      groups.map(({ count, metrics }) => [count, metrics.resolved.value, metrics.backlog.value]),
    );

    assert.match(await title(), /^Opened, Resolved, Backlog per week\s+From Apr 27, 00:00 to Jun 17, 10:30$/);
    assert.deepEqual(
      await view.locator(".bucket").evaluateAll((all) => all.map((one) => one.matches(".partial"))),
      groups.map((_, index) => index === groups.length - 1),
    );
    assert.match(await text(), /only part of its period is counted \(Jun 15\)/);
    await view.getByTitle(/^Jun 8, Backlog/).click();
    await settled();
    assert.equal(await title(), `${groups.at(-2).metrics.backlog.value} incidents`);
    assert.match(await text(), /Backlog · Week of Jun 8/);
    assert.equal(await view.locator(".notice").count(), 0);
    await press("Back");
    await press(/Resolved, Week of Jun 1$/);
    assert.equal(await title(), `${groups.at(-3).metrics.resolved.value} incidents`);
  });

  scenario("ageing, the period before, a mean and hand-offs open lists of their own size", async (t, on) => {
    const { desk, show, press, title } = await openViews(t, browser, on);
    const open = on.profile === "custom-pt-br" ? "aberto" : "open";
    const group = desk.marks.groups.network;
    for (const [given, name, sizeIn] of [
      [{ state: [open], group_by: ["age"] }, /^\d+: /, ({ count }) => count],
      [{ since: "14d", bucket: "week", compare: true }, /^before/, ({ previous }) => previous.count],
      [
        { priority: ["3"], group_by: ["priority"], metrics: ["mttr"] },
        /: Mean time/,
        ({ metrics }) => metrics.mttr.denominator,
      ],
      [
        { since: "9d", group_by: ["weekday"], metrics: ["resolved"] },
        /: Resolved/,
        ({ metrics }) => metrics.resolved.value,
      ],
      [
        { group, priority: ["3"], group_by: ["priority"], metrics: ["reassignment_rate"] },
        /%/,
        ({ metrics }) => metrics.reassignment_rate?.denominator,
      ],
    ]) {
      const { data } = await desk.call("count_incidents", given);
      const size = data?.groups.map(sizeIn).find(Boolean);
      // Hand-offs need the history, which a locked-down instance withholds.
      if (!size && given.group && on.profile === "locked-down") continue;
      await show("count_incidents", given);
      await press(name);
      assert.equal(Number.parseInt(await title(), 10), size, JSON.stringify(given));
    }
  });

  test("a figure of SLAs opens the incidents that have those SLAs, and no others", async (t) => {
    const { desk, show, press, numbers, text } = await openViews(t, browser);
    const { sim } = desk;
    const [twice, once] = [["completed", "completed"], ["completed"], ["in_progress"], []].map((stages) => {
      const { sys_id, number } = sim.insert("incident", { short_description: "Timed", category: "network" });
      for (const stage of stages) sim.insert("task_sla", { task: sys_id, stage, has_breached: "false" });
      return number;
    });
    await show("count_incidents", {
      query: "short_description=Timed",
      group_by: ["category"],
      metrics: ["sla_met"],
    });
    await press(/^100/);
    assert.deepEqual((await numbers()).sort(), [twice, once]);
    assert.match(await text(), /SLAs met · based on 3 SLAs/);
  });

  test("a group with no data says so, and has no bar or point", async (t) => {
    const { desk, view, show, press } = await openViews(t, browser);
    const given = { group_by: ["state"], metrics: ["mttr", "first_time_fix"] };
    await show("count_incidents", given);
    for (const plot of ["Mean time to resolve", "Fixed first time"]) {
      await press(plot);
      const bars = await barsIn(view);
      assert.deepEqual(
        bars.find(({ name }) => name === "On Hold"),
        { name: "On Hold", amounts: ["No data"], length: 0 },
      );
      assert.ok(bars.find(({ name }) => name === "Closed").length > 50);
    }
    const trend = { bucket: "day", priority: ["2"], metrics: ["sla_met"] };
    const known = (await desk.ok("count_incidents", trend)).data.groups.filter(
      ({ metrics }) => metrics.sla_met.value !== null,
    );
    await show("count_incidents", trend);
    assert.ok(known.length > 0 && known.length < 14);
    assert.equal(await view.locator(".dot").count(), known.length);
  });

  test("stacked bars have their true lengths, with Others, where rows are hidden", async (t) => {
    const { desk, view, show, press, settled, title } = await openViews(t, browser, {
      profile: "locked-down",
    });
    await show("count_incidents", { group_by: ["group", "assigned_to"] });
    const bars = await barsIn(view);
    const scale = bars[0].length / Number(bars[0].amounts[0]);
    assert.equal(bars.length, 6);
    for (const { name, amounts, length } of bars) {
      const count = desk
        .readable()
        .filter((row) => desk.nameOf("sys_user_group", row.assignment_group) === name).length;
      assert.deepEqual([amounts, Math.round(length / scale)], [[String(count)], count], name);
    }
    assert.equal(await view.locator(".legend li").last().innerText(), "Others");
    assert.deepEqual(
      [...new Set(await view.locator(".numbers td:first-child").allInnerTexts())],
      bars.map(({ name }) => name),
    );
    const others = view.getByTitle(/, Others: /).first();
    const [, merged] = (await others.getAttribute("title")).split(": ");
    await others.click();
    await settled();
    assert.equal(await title(), `${merged} incidents`);
    await show("count_incidents", { group_by: ["priority"] });
    const sizes = await view.locator(".numbers button").allInnerTexts();
    for (const size of sizes) {
      await press(new RegExp(`^${size}: `));
      assert.equal(Number.parseInt(await title(), 10), Number(size));
      await press("Back");
    }
  });

  test("on a phone, names and legends are whole, and two people with one name differ", async (t) => {
    const { desk, view, show } = await openViews(t, browser, { viewport: PHONE });
    for (const [index, caller_id] of desk.marks.users.namesakes.entries()) {
      const assignment_group = desk.sim.insert("sys_user_group", {
        name: `Infrastructure Platform Engineering, Region ${index}`,
      }).sys_id;
      desk.sim.insert("incident", { short_description: "Twin", caller_id, assignment_group });
    }
    for (const group_by of [
      ["caller", "group"],
      ["group", "caller"],
    ]) {
      await show("count_incidents", { query: "short_description=Twin", group_by });
      const labels = view.locator(".bars .name, .legend li");
      assert.deepEqual((await labels.allInnerTexts()).sort(), [
        "Infrastructure Platform Engineering, Region 0",
        "Infrastructure Platform Engineering, Region 1",
        "Maria Silva (maria.silva)",
        "Maria Silva (maria.silva2)",
      ]);
      const cut = (all) =>
        all.filter(
          (own) => own.scrollWidth > own.clientWidth || own.getBoundingClientRect().right > innerWidth,
        ).length;
      assert.equal(await labels.evaluateAll(cut), 0);
    }
  });

  test("on a phone, no figure in the table is cut at the edge", async (t) => {
    const { view, show } = await openViews(t, browser, { viewport: PHONE, locale: "pt-BR" });
    for (const given of [
      { group_by: ["group"], metrics: ["mttr"] },
      { group_by: ["group"], metrics: ["mttr", "median_ttr"] },
      { group_by: ["group", "category"] },
      { bucket: "week", metrics: ["mttr", "p90_ttr", "sla_met", "reopen_rate"] },
    ]) {
      await show("count_incidents", { since: "30d", compare: true, ...given });
      const overflow = await view.locator(".scroller").evaluate((own) => own.scrollWidth - own.clientWidth);
      assert.equal(overflow, 0, JSON.stringify(given));
      assert.doesNotMatch((await view.locator("td .before").allTextContents()).join(), /\d[dh] \d/);
    }
  });

  test("going back up a long table, the focus is never under its heading", async (t) => {
    const { page, view, show } = await openViews(t, browser);
    await show("count_incidents", { bucket: "day", since: "40d" });
    await view.locator(".numbers button").last().focus();
    for (let step = 0; step < 24; step++) {
      await page.keyboard.press("Shift+Tab");
      const gap = await view
        .locator(":focus")
        .evaluate(
          (own) =>
            own.getBoundingClientRect().top - own.closest("table").tHead.getBoundingClientRect().bottom,
        );
      assert.ok(gap >= 0, `${step}: ${gap}`);
    }
  });

  test("a metric that cannot be read keeps its tile, and says so", async (t) => {
    const { view, show } = await openViews(t, browser, { profile: "locked-down" });
    await show("count_incidents", { metrics: ["sla_met", "mttr"] });
    assert.match(await view.locator(".tiles").innerText(), /based on \d+\s+SLAs met\s+Could not be read$/);
  });

  test("ageing keeps its order; the median stands beside the mean, and the period before beside this one", async (t) => {
    const { desk, view, show, press, text, title, settled } = await openViews(t, browser);
    await show("count_incidents", { state: ["open"], group_by: ["age"] });
    assert.deepEqual((await barsIn(view)).map(({ name }) => name).slice(0, 4), [
      "Under a day",
      "1 to 3 days",
      "3 to 7 days",
      "7 to 30 days",
    ]);

    const given = { since: "21d", date_field: "resolved", group_by: ["priority"], metrics: ["mttr"] };
    await show("count_incidents", given);
    await press("Add the median");
    assert.deepEqual(await view.locator(".legend li").allInnerTexts(), [
      "Mean time to resolve",
      "Median time to resolve",
    ]);
    for (const name of ["Compare with the period before", /^Incidents$/]) await press(name);
    const { groups, total, previous } = (await desk.ok("count_incidents", { ...given, compare: true })).data;
    assert.deepEqual(
      Object.fromEntries((await barsIn(view)).map(({ name, amounts }) => [name, amounts.map(Number)])),
      Object.fromEntries(groups.map((group) => [group.labels.priority, [group.count, group.previous.count]])),
    );
    assert.ok(
      (await text()).includes(
        `before: ${previous.total} (${total < previous.total ? "−" : "+"}${Math.abs(total - previous.total)})`,
      ),
    );

    await show("count_incidents", { bucket: "week", since: "21d", compare: true, metrics: ["sla_met"] });
    assert.match(await view.locator(".tiles").innerText(), /of \d+ SLAs/);
    await press(/^Incidents$/);
    const [now, before] = [0, 1].map((place) => view.locator(".bucket").nth(1).locator(".column").nth(place));
    const [left, right] = [await now.boundingBox(), await before.boundingBox()];
    assert.ok(left.x + left.width <= right.x + 0.5);
    const [, size] = (await before.getAttribute("title")).split(": ");
    await before.click();
    await settled();
    assert.equal(await title(), `${size} incidents`);
  });

  test("hour by weekday is a heat map of the incidents as they are stored", async (t) => {
    const { desk, view, show, press, title } = await openViews(t, browser);
    await show("count_incidents", { group_by: ["weekday", "hour"] });
    assert.match(await view.locator("caption").innerText(), /they were opened$/);
    const expected = Array.from({ length: 24 }, () => Array(7).fill(0));
    for (const { opened_at } of desk.readable()) {
      // All of them were opened in summer time, seven hours behind UTC.
      const local = new Date(Date.parse(`${opened_at}Z`) - 7 * 3600_000);
      expected[local.getUTCHours()][(local.getUTCDay() + 6) % 7]++;
    }
    const cells = await view
      .locator(".heat-map td")
      .evaluateAll((all) =>
        all.map((cell) => [Number(cell.textContent), getComputedStyle(cell).backgroundColor]),
      );
    assert.deepEqual(
      cells.map(([count]) => count),
      expected.flat(),
    );
    assert.equal(new Set(cells.map(([, colour]) => colour)).size, new Set(expected.flat()).size);
    const most = Math.max(...expected.flat());
    await press(new RegExp(`^${most}: `));
    assert.equal(await title(), `${most} incidents`);
  });
});
