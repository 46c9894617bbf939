import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { VIEW_CAPABILITIES } from "../../scripts/ui-host.mjs";
import { withoutInvisible } from "../../src/output/characters.ts";
import { openDesk } from "../support/desk.ts";

const UNSEEN = "\u202e\u200b\u{e0041}\u001b\ud83d";
const HAS_UNSEEN = /[\u202e\u200b\u{e0041}\p{Cs}]/u;
const planted = (words) => `${words}${UNSEEN}`;

function stringsIn(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.entries(value).flat().flatMap(stringsIn) : [];
}

function assertClean(message, what) {
  const strings = stringsIn(message);
  assert.match(strings.join(" "), /Quokka/, what);
  assert.deepEqual(
    strings.filter((text) => HAS_UNSEEN.test(text) || text.includes("\u001b")),
    [],
    what,
  );
}

test("no message of the protocol has invisible characters or half an emoji", async () => {
  const questions = [];
  const { sim, client } = await openDesk({
    incidentCount: 20,
    capabilities: VIEW_CAPABILITIES,
    settings: { CONFIRM: "all" },
    onElicit: (question) => questions.push(question) && { action: "accept", content: { approve: true } },
  });
  const group = sim.insert("sys_user_group", { name: planted("Quokka desk") }).sys_id;
  sim.insert("sys_user_group", { name: planted("Quokka team") });
  const { sys_id, number } = sim.insert("incident", {
    short_description: planted("Quokka fails"),
    description: "[code]<p>Quokka&#x202e;&#xe0041;</p>[/code]",
    assignment_group: group,
  });
  sim.addJournal(sys_id, { field: "comments", text: planted("Quokka again") });
  sim.attach(sys_id, { name: "a.log", contentType: "text/plain", bytes: Buffer.from(planted("Quokka log")) });
  const article = sim.insert("kb_knowledge", {
    number: "KB0099001",
    workflow_state: "published",
    short_description: planted("Quokka care"),
    text: "<p>Quokka&#x202e; food&#x200b;</p>",
  });
  const query = `number=${number}`;
  for (const [name, given] of [
    ["get_incident", { identifier: number }],
    ["list_incidents", { query, fields: ["short_description", "assignment_group", "last_note"] }],
    ["list_incidents", { group: "Quokka" }],
    ["count_incidents", { query, group_by: ["assignment_group"] }],
    ["get_queue_summary", { group }],
    ["find_similar_incidents", { text: "Quokka fails" }],
    ["lookup_references", { kind: "group", text: "Quokka" }],
    ["search_knowledge", { text: "Quokka" }],
    ["search_knowledge", { number: article.number }],
    ["read_attachment", { identifier: number, attachment: "a.log" }],
    ["read_attachment", { identifier: number, attachment: "a.log", search: "quokka" }],
    ["update_incident", { identifier: number, fields: { short_description: "New" }, dry_run: true }],
    ["update_incident", { identifier: number, fields: { description: planted("Quokka") } }],
  ])
    assertClean(await client.callTool({ name, arguments: given }), name);
  assertClean(questions, "the question");
  assert.match(questions[0].message, /Quokka\\u\{202e}/);
  assertClean(await client.readResource({ uri: `servicenow://incident/${number}` }), "the resource");
  const prompt = { name: "shift_handover", arguments: { group: planted("Quokka") } };
  assertClean(await client.getPrompt(prompt), "the prompt");
  const completing = {
    ref: { type: "ref/prompt", name: prompt.name },
    argument: { name: "group", value: "Quok" },
  };
  assertClean(await client.complete(completing), "the completion");
});

test("emoji and scripts keep the invisible characters that they need", () => {
  for (const text of ["👩‍💻 ❤️ 1️⃣ 👍🏽", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "می\u200cخواهم", "क्\u200dष", "a\tb\r\nc"])
    assert.equal(withoutInvisible(text), text);
});

test("cleaning gives well-formed text, and a second cleaning changes nothing", () => {
  const unit = fc.constantFrom(
    ..."a1#\n👩💻❤🏴یَक्\u200b\u200c\u200d\ufe0f\u20e3\u202e\u180e\u180b\u{e0067}\u{e007f}",
    "\ud83d",
    "\udc69",
  );
  const holds = (text) => {
    const cleaned = withoutInvisible(text);
    return cleaned.isWellFormed() && withoutInvisible(cleaned) === cleaned;
  };
  fc.assert(fc.property(fc.string({ unit }), holds), { seed: 1, numRuns: 5000 });
});

test("a long quotation in an error is cut after it has been cleaned", async () => {
  const { fails } = await openDesk({ incidentCount: 20 });
  const group = `${"\u200b".repeat(100)}${"q".repeat(170)}`;
  await fails("not_found", "list_incidents", { group }, /"q{159}…"/);
});

test("a problem's workaround is converted from HTML before it is cut", async () => {
  const { sim, ok } = await openDesk({ incidentCount: 20 });
  const style = `style="${"font-family: Calibri; ".repeat(30)}"`;
  const workaround = `<p ${style}>Restart the spooler.</p><p ${style}><b>Do NOT reboot</b> &amp; wait.</p>`;
  const { number } = sim.insert("problem", { number: "PRB0099001", short_description: "Quokka", workaround });
  for (const [tool, given] of [
    ["lookup_references", { kind: "problem", text: number }],
    ["get_task", { identifier: number }],
  ])
    assert.match((await ok(tool, given)).text, /Restart the spooler\.[\s>]+Do NOT reboot & wait\./);
});
