import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, numbersOf, openDesk } from "../../support/desk.ts";

const SECTIONS =
  /^## Issue\n\nThe scale beeps[\s\S]*## Cause[\s\S]*## Resolution\n\nEmpty the platform and hold \*\*Tare\*\*/;

async function withTemplate(behaviours = {}) {
  const desk = await openDesk({ behaviours });
  const { number } = desk.sim.row("kb_knowledge", desk.marks.articles.template);
  const answerWith = (content) => {
    const fields = { workflow_state: { value: "published" } };
    const body = JSON.stringify({ result: { number, short_description: "Scale\t\t", content, fields } });
    desk.sim.addFault({ kind: "status", status: 200, body, match: { path: "sn_km_api" } });
  };
  return {
    ...desk,
    number,
    answerWith,
    read: async () => (await desk.ok("search_knowledge", { number })).data,
  };
}

for (const knowledgeApi of [true, false]) {
  test(`a template article is found by its sections and read, ${knowledgeApi ? "with" : "without"} the Knowledge API`, async () => {
    const { ok, number, read } = await withTemplate({ knowledgeApi });
    assert.deepEqual(numbersOf((await ok("search_knowledge", { text: "tare" })).data.articles), [number]);
    assert.match((await read()).articles[0].markdown, SECTIONS);
  });
}

test("content of an unknown shape is read from the table, or said to be unreadable", async () => {
  const { sim, answerWith, read } = await withTemplate();
  for (const content of [{ a: 1 }, [{ label: "Issue", content: { a: 1 } }], [[]], 7]) {
    sim.behaviours.closedTables = [];
    answerWith(content);
    assert.match((await read()).articles[0].markdown, SECTIONS);
    for (const table of ["kb_knowledge", "kb_template_kcs_article"]) {
      sim.behaviours.closedTables = [table];
      answerWith(content);
      const data = await read();
      assert.equal(data.articles[0].markdown, "");
      assertWarns(data, /unreadable/);
    }
  }
});

test("a dropped text search is replaced by a plain one, which reaches past the first page", async () => {
  const { ok, sim } = await withTemplate({ knowledgeApi: false, textSearch: "dropped" });
  const add = (short_description, text) =>
    sim.insert("kb_knowledge", { workflow_state: "published", short_description, text });
  for (let count = 0; count < 500; count++) add(`Filler ${count}`, "");
  const { number } = add("Wildlife", "<p>A quokka.</p>");
  const { data } = await ok("search_knowledge", { text: "quokka" });
  assert.deepEqual(numbersOf(data.articles), [number]);
  assertWarns(data, /ignored the text search/);
});

test("a page of expired articles does not pass for all that match", async () => {
  const { ok, sim } = await withTemplate({ knowledgeApi: false });
  for (let count = 0; count < 30; count++)
    sim.insert("kb_knowledge", {
      workflow_state: "published",
      short_description: "Quokka",
      valid_to: "2026-01-01",
    });
  assertWarns((await ok("search_knowledge", { text: "quokka" })).data, /Only the first 18/);
});

test("at the highest limit the advice is not to raise it", async () => {
  const { ok, sim } = await withTemplate();
  for (let count = 0; count < 30; count++)
    sim.insert("kb_knowledge", { workflow_state: "published", short_description: "Quokka" });
  assert.deepEqual((await ok("search_knowledge", { text: "quokka", limit: 20 })).data._understood, [
    "More articles match; add words.",
  ]);
});
