import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, numbersOf, openDesk } from "../../support/desk.ts";

test("an article is Markdown with no image links, and only if it is published", async () => {
  const desk = await openDesk({ behaviours: { knowledgeApi: false, textSearch: "dropped" } });
  const img = '<img src="https://tracker.invalid/x" alt="menu">';
  const html = `<h2>Steps</h2><script>evil()</script><ol><li>A &amp; B ${img}</li></ol><table><tr><th>Port</th></tr><tr><td>443 ${img}</td></tr></table><a href="https://example.com">${img}</a>`;
  const { number } = desk.sim.insert("kb_knowledge", {
    workflow_state: "published",
    short_description: "Quokka",
    text: html,
  });
  desk.sim.insert("kb_knowledge", {
    number,
    workflow_state: "draft",
    short_description: "Quokka",
    text: "draft",
  });
  const expired = desk.sim.insert("kb_knowledge", {
    workflow_state: "published",
    short_description: "Quokka",
    valid_to: "2026-01-01",
  });
  const [{ markdown }] = (await desk.ok("search_knowledge", { number: number.toLowerCase() })).data.articles;
  assert.match(markdown, /^## Steps\n\n1\. A & B \(image: menu\)[\s\S]*\| 443/);
  assert.doesNotMatch(markdown, /evil|tracker/);
  await desk.fails("not_found", "search_knowledge", { number: expired.number }, /expired/);
  await desk.fails(
    "not_found",
    "search_knowledge",
    { number: desk.sim.row("kb_knowledge", desk.marks.articles.draft).number },
    /Draft/i,
  );
  assert.deepEqual(numbersOf((await desk.ok("search_knowledge", { text: "quokka" })).data.articles), [
    number,
  ]);
});

test("articles come from the Knowledge API without the table, and from the table with a warning", async () => {
  const desk = await openDesk();
  const { number, sys_updated_on } = desk.sim.row("kb_knowledge", desk.marks.articles.published);
  const closing = (path, status) => {
    desk.sim.clearFaults();
    desk.sim.addFault({ kind: "status", status, times: Number.POSITIVE_INFINITY, match: { path } });
  };
  closing("kb_knowledge", 403);
  const fromApi = (await desk.ok("search_knowledge", { number })).data;
  assert.deepEqual([fromApi.articles[0].updated_on, fromApi.warnings], [sys_updated_on, []]);
  closing("sn_km_api", 500);
  const fromTable = (await desk.ok("search_knowledge", { number })).data;
  assert.deepEqual(fromTable.articles, fromApi.articles);
  assertWarns(fromTable, /shared blocks/);
  const found = (await desk.ok("search_knowledge", { text: "vpn" })).data;
  assert.deepEqual(numbersOf(found.articles), [number]);
  assertWarns(found, /Knowledge API failed/);
});

test("an article keeps its facts in Markdown and in its snippet", async () => {
  const { ok, sim } = await openDesk();
  const publish = (text) =>
    sim.insert("kb_knowledge", { workflow_state: "published", short_description: "Facts", text }).number;
  const cases = [
    [
      "<table><caption>Ports</caption><tr><td>80<br>443<td><p>25<p>a|b</table>",
      "Ports\n\n| 80 / 443 | 25 / a\\|b |\n| - | - |",
    ],
    [
      '<table><tr><td rowspan="2">A<td colspan="2">B<tr><td>1<td>2</table>',
      "| A | B | (as left) |\n| - | - | - |\n| (as above) | 1 | 2 |",
    ],
    ['<ol start="4"><li>a<li>b</ol>', "4. a\n5. b"],
    ['<ol type="a"><li>Stop<li>Start</ol>', "- a. Stop\n- b. Start"],
    ['<span style="text-decoration:line-through">Reboot</span>', "~~Reboot~~"],
    ["<b>Do</b> <i>not</i> <s>reboot</s> ~~", "**Do** *not* ~~reboot~~ \\~~"],
    ["<b>x".repeat(90), "**x".repeat(90) + "**".repeat(90)],
    [`a${"<span> </span><o:p></o:p>".repeat(4000)}b<b></b>c`, "a bc"],
    ["Seen<!-- unseen -->", "Seen"],
    ["2<sup>10</sup>", "2^(10)"],
    ["<pre># not a heading</pre>", "```\n# not a heading\n```"],
    ['<iframe src="https://video.invalid"></iframe>', "(iframe not shown)"],
    [`<img src="data:image/png;base64,${"A".repeat(500_000)}" alt="menu"> End`, "(image: menu) End"],
  ];
  for (const [html, markdown] of cases)
    assert.equal(
      (await ok("search_knowledge", { number: publish(html) })).data.articles[0].markdown,
      markdown,
    );
  const spanning = await ok("search_knowledge", {
    number: publish('<table><tr><td colspan="99999999" rowspan="99999999">x'),
  });
  assert.ok(spanning.text.length < 1000);
  const steps = String.raw`Open \\fs01\zebra, delete C:\Temp\*.tmp and dial *#21#`;
  publish(`<p>${steps}</p>`);
  assert.equal((await ok("search_knowledge", { text: "zebra" })).data.articles[0].snippet, steps);
});

test("an article past the limits on its HTML is cut with a warning, and spoils no search", async () => {
  const { ok, sim } = await openDesk();
  const reopened = Array.from({ length: 90 }, (_, index) => `<b id=${index}>`).join("");
  for (const rest of ["<div>".repeat(5000), "<i>x".repeat(5000), `<p>${reopened}${"<p>x".repeat(200)}`]) {
    const text = `<p>First step</p>${rest}`;
    const { number } = sim.insert("kb_knowledge", {
      workflow_state: "published",
      short_description: "Okapi",
      text,
    });
    const { data } = await ok("search_knowledge", { number });
    assertWarns(data, /is cut; the link has the rest/);
    assert.match(data.articles[0].markdown, /^First step/);
  }
  assert.equal((await ok("search_knowledge", { text: "okapi" })).data.articles.length, 3);
  const { number } = sim.insert("kb_knowledge", { workflow_state: "published", text: "<p>x".repeat(6000) });
  const { data } = await ok("search_knowledge", { number });
  assert.equal(data.articles[0].markdown, Array(6000).fill("x").join("\n\n"));
});
