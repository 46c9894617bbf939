// Where a model that knew only the tool list wasted a call, or could have misread an answer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { choiceByPart } from "../../src/instance/choice-words.ts";
import { articleSnippet } from "../../src/output/articles.ts";
import { Output } from "../../src/output/output.ts";
import { assertUnderstood, assertWarns, openDesk } from "../support/desk.ts";
import { addIncident } from "../writes/arrange.ts";

test("whole words of one label name that choice, in a filter and in a write, and the result says so", async () => {
  const desk = await openDesk({ profile: "custom-pt-br" });
  const cases = [
    [{ state: ["triagem"] }, ({ state }) => state === "-2"],
    [{ state: ["fornecedor"] }, ({ state }) => state === "-5"],
    [{ state: ["solicitante"] }, ({ state, hold_reason }) => state === "3" && hold_reason === "1"],
    [{ category: ["banco"] }, ({ category }) => category === "database"],
  ];
  for (const [filter, fits] of cases) {
    const { data } = await desk.ok("count_incidents", filter);
    assert.ok(data.total > 0);
    assert.equal(data.total, desk.sim.rows("incident").filter(fits).length);
    assertUnderstood(data, /was taken as/);
  }
  await desk.fails("invalid_input", "count_incidents", { state: ["aguardando"] }, /has no choice/);
  const identifier = addIncident(desk).sys_id;
  const resolving = (code) => ({ identifier, code, notes: "Usa a versão web." });
  for (const code of ["solução", "contor", "reproduzido"])
    await desk.fails("invalid_input", "resolve_incident", resolving(code), /has no choice/);
  assert.deepEqual(desk.writes(), []);
  const { data } = await desk.ok("resolve_incident", resolving("contorno"));
  assertUnderstood(data, /"contorno" was taken as "Solução de contorno/);
  assert.equal(desk.row(identifier).close_code, "sol_contorno");
});

test("part of a label is not taken where it could mean something else", () => {
  const labels = ["Very high", "No resolution provided", "Can't reproduce", "On site", "Known error"];
  const field = { name: "u_kind", choices: labels.map((label) => ({ label, value: label })) };
  for (const text of ["high", "resolution provided", "reproduce", "no", "on", "unknown error", ""])
    assert.equal(choiceByPart([field], text), undefined, text);
  assert.equal(choiceByPart([field], "no resolution").label, "No resolution provided");
  assert.equal(choiceByPart([field], "known").label, "Known error");
  assert.equal(choiceByPart([{ ...field, choicesPartial: true }], "known"), undefined);
});

test("a label of a column that cannot be seen is refused as that", async () => {
  const desk = await openDesk({ profile: "locked-down" });
  const identifier = desk.marks.catchUp;
  const unseen = /"business impact" is not a column name, .* absent or closed to the account/;
  await desk.fails(
    "invalid_input",
    "update_incident",
    { identifier, fields: { "business impact": "x" } },
    unseen,
  );
  await desk.fails("invalid_input", "count_incidents", { group_by: ["business impact"] }, unseen);
});

test("a dropped write says what may have caused it", async () => {
  const desk = await openDesk({ behaviours: { writeProtectedFields: ["assigned_to"] } });
  const given = { identifier: addIncident(desk).sys_id, assigned_to: "Lucia Ferraz" };
  await desk.fails(
    "rejected",
    "update_incident",
    given,
    /is still empty, not "Lucia Ferraz"; probably not allowed/,
  );
});

test("a batch gives the old value of what the instance changed by itself", async () => {
  const desk = await openDesk();
  const { text } = await desk.ok("link_incidents", {
    identifiers: [desk.marks.unassigned],
    parent: "INC0010291",
  });
  assert.match(text, /^- state: New → In Progress, by the instance$/m);
});

test("a total beside other counts says that it is of those opened", async () => {
  const desk = await openDesk();
  const headline = async (given) =>
    (await desk.ok("count_incidents", { since: "2026-06-01", ...given })).text.split("\n")[0];
  assert.match(await headline({ metrics: ["resolved"] }), /^\d+ incidents opened\./);
  assert.match(await headline({ date_field: "resolved", metrics: ["mttr"] }), /^\d+ incidents\./);
});

test("a look-up warns and advises only where that helps", async () => {
  const desk = await openDesk({ profile: "custom-pt-br" });
  const lookUp = (kind, text, include) => desk.ok("lookup_references", { kind, text, include });
  const { data } = await lookUp("group", "Redes", ["on_call"]);
  assert.deepEqual([data.records.length, data.warnings], [2, []]);
  assertWarns((await lookUp("user", "an", ["members"])).data, /only for the first 3/);
  assert.match((await lookUp("group", "Telecom")).text, /Try fewer letters/);
  assert.match((await lookUp("group", "tel")).text, /Ask the user what else/);
});

test("an excerpt does not pass for the whole article", async () => {
  const desk = await openDesk();
  assert.match((await desk.ok("search_knowledge", { text: "vpn" })).text, /Excerpts may stop short/);
  assert.equal(
    await articleSnippet(new Output(), `<p>First.</p>${"<p></p>".repeat(400)}<p>Last.</p>`),
    "First.…",
  );
  assert.equal(await articleSnippet(new Output(), "<p>All.</p>"), "All.");
});
