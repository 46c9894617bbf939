import assert from "node:assert/strict";
import { test } from "node:test";
import { runOracle } from "./run.ts";

test("random questions are answered rightly, or refused for a cause", async () => {
  const { counts, failures } = await runOracle({ questions: 300 });
  assert.deepEqual(failures, []);
  assert.ok(counts.right > 150, `too few answers were compared: ${JSON.stringify(counts)}`);
});

/** By the figure that must be found wrong: how an answer is spoiled. */
const SPOILED = {
  "all: count": (data) => data.groups && { total: data.total + 1 },
  "group ": (data) => data.groups && { groups: data.groups.slice(1) },
  rows: (data) => data.records && { records: data.records.slice(1) },
  order: (data) => data.records && { records: data.records.toReversed() },
  "open: total": (data) => data.sections && { open: data.open + 1 },
};

for (const [figure, change] of Object.entries(SPOILED)) {
  test(`the oracle notices a wrong "${figure.trim()}", whatever warning comes with it`, async () => {
    const warning = "The instance ignored the filter and the sort, and access rules hide rows.";
    const spoil = ({ data, ...answer }) => ({
      ...answer,
      data: data && { ...data, ...change(data), warnings: [...data.warnings, warning] },
    });
    const { failures } = await runOracle({ questions: 80, seed: 17, spoil });
    assert.ok(failures.some(({ detail }) => detail.figure?.startsWith(figure)));
  });
}

test("the oracle accepts no refusal that lacks a cause", async () => {
  const spoil = () => ({ isError: true, text: "forbidden: This account cannot read SLAs (task_sla)." });
  const { counts } = await runOracle({ questions: 20, seed: 17, spoil });
  assert.equal(counts["refused without cause"], 20);
});

test("random questions about tasks of every kind are answered rightly, and a lost row is noticed", async () => {
  const run = { questions: 60, tools: ["list_tasks"] };
  const { counts, failures } = await runOracle(run);
  assert.deepEqual(failures, []);
  assert.ok(counts.right > 30, JSON.stringify(counts));
  const spoil = (answer) => ({
    ...answer,
    data: answer.data && { ...answer.data, records: answer.data.records.slice(1) },
  });
  assert.ok((await runOracle({ ...run, questions: 20, spoil })).counts.wrong > 0);
});
