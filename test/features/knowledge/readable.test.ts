import assert from "node:assert/strict";
import { test } from "node:test";
import { readableText } from "../../../src/output/html/readable.ts";
import { openDesk } from "../../support/desk.ts";

const MAIL = `<html xmlns:o="urn:office"><head><style>${"p.MsoNormal{margin:0cm}\n".repeat(3000)}</style></head><body><p class=MsoNormal>Quokka fails on C:\\my_files<o:p></o:p></p><p>&nbsp;</p><img alt="error" src="data:image/png;base64,${"QUJD".repeat(8000)}"></body></html>`;

test("markup becomes what a person would read", async () => {
  for (const [stored, readable] of [
    [
      `received from: a@b.example\n\n${MAIL}`,
      "received from: a@b.example\n\nQuokka fails on C:\\my_files\n\n(image: error)",
    ],
    [
      'See [code]<a href="https://x.example/1">this</a>[/code] if a < b',
      "See this (https://x.example/1) if a < b",
    ],
    ["[code]<ol><li>Stop</li><li><s>Wipe</s></li></ol>[/code]", "1. Stop\n2. ~~Wipe~~"],
    ["[code]<pre><port>1</port>\n  &lt;b&gt;</pre>[/code]", "<port>1</port>\n  <b>"],
    ["[code]<config><a>1</a></config>[/code]", "<config><a>1</a></config>"],
    ["[code]<p>Ask <ana@example.com> if a<b holds</p>[/code]", "Ask <ana@example.com> if a<b holds"],
    ["Port[code]<p>80</p>[/code]80[code]<br>[/code]443", "Port\n80\n80\n443"],
    ["[code]<code>line 1\n  line 2</code>[/code]", "line 1\n  line 2"],
    ["[code]<b>[/code]Bold &#128512;", "Bold 😀"],
    ["[code]<p>Cut by the field's len", "Cut by the field's len"],
    ['<div>Hi<br><img src="cid:image001.png@01DA"></div>', "Hi\n(image: image001.png)"],
    [
      "[cid:image002.jpg@01DA] data:image/png;base64,QUJD== ok",
      "(image: image002.jpg) (image: inline png) ok",
    ],
    ["free &lt; 5% &amp;&amp; it&#39;s &amp;lt;", "free < 5% && it's &lt;"],
  ])
    assert.equal(await readableText(stored), readable);
});

test("plain text is left alone", async () => {
  for (const text of [
    "if a<b and c>d, ask <ana@example.com>",
    "The <div> needs a <br> before </div>",
    '<?xml version="1.0"?>\n<note><p>a &lt; b</p></note>',
    "<table><name>incident</name></table>",
    "ERRORS[code] is <b>undefined",
    "https://x.example/?a=1&copy=2",
  ])
    assert.equal(await readableText(text), text);
});

test("HTML past the converter's limits loses no words", async () => {
  for (const html of ["<div>".repeat(5000), "<p>x</p>".repeat(11_000)])
    assert.match(await readableText(`[code]${html}Last words[/code]`), /to convert[\s\S]*Last words$/);
});

test("every tool shows a mail as text, and one that gives whole fields keeps the stored value beside it", async () => {
  const desk = await openDesk({ incidentCount: 20 });
  const group = desk.sim.insert("sys_user_group", { name: "Quokka desk" });
  const { sys_id, number } = desk.sim.insert("incident", {
    short_description: "Quokka fails",
    description: MAIL,
    close_notes: MAIL,
    assignment_group: group.sys_id,
  });
  desk.sim.addJournal(sys_id, { field: "comments", text: `[code]${MAIL}[/code]` });
  for (const [tool, given, times] of [
    ["get_incident", { identifier: number }, 3],
    ["list_incidents", { query: `number=${number}`, fields: ["description"] }, 1],
    ["get_queue_summary", { group: "Quokka desk" }, 1],
    ["find_similar_incidents", { text: "Quokka fails" }, 1],
  ]) {
    const { text, data } = await desk.ok(tool, given);
    assert.equal(text.match(/my_files[\s>]+\(image: error\)/g)?.length, times, text);
    assert.doesNotMatch(text, /MsoNormal|QUJD|<html|Cut here/);
    assert.equal(JSON.stringify(data).includes("<html xmlns"), /^(get|list)_incident/.test(tool));
  }
  const fields = ["last_note", "new_notes"];
  const list = await desk.ok("list_incidents", { query: `number=${number}`, since: "1h", fields });
  const [{ last_note, new_notes }] = list.data.records;
  for (const { text } of [last_note, new_notes[0]])
    assert.equal(text, "Quokka fails on C:\\my_files\n\n(image: error)");
});

test("history shows a mail as text, and names or marks people who have left", async () => {
  const { sim } = await openDesk({ incidentCount: 20 });
  const desk = await openDesk({
    sim,
    account: sim.addAccount({ userName: "auditor", roles: ["itil", "audit_viewer"] }),
  });
  const [first, second] = ["Ida Gone", "Lev Left"].map(
    (name) => sim.insert("sys_user", { name, active: "false" }).sys_id,
  );
  const { sys_id } = sim.insert("incident", { assigned_to: second });
  for (const [fieldname, oldvalue, newvalue] of [
    ["assigned_to", first, second],
    ["description", MAIL, ""],
  ])
    sim.insert("sys_audit", { tablename: "incident", documentkey: sys_id, fieldname, oldvalue, newvalue });
  const { text } = await desk.ok("get_incident", { identifier: sys_id, include: ["history"] });
  assert.ok(text.includes(`assigned_to ${first} (no readable name; may have left) → Lev Left`), text);
  assert.match(text, /description "Quokka fails on/);
});
