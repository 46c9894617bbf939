import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { ranking } from "../../../src/features/triage/subject.ts";
import { createSimulator, PROFILE_NAMES } from "../../../src/simulator/index.ts";
import { assertUnderstood, assertWarns, openDesk, testClock } from "../../support/desk.ts";
import { countingFetch } from "../../support/round-trips.ts";

const TEXT = "Turnstile swallows badges";

/** A desk on which `TEXT` was solved once by each group that is named, by its key or sys_id. */
async function deskWith(groups, options) {
  const desk = await openDesk(options);
  const solve = (group, more) =>
    desk.sim.insert("incident", {
      short_description: TEXT,
      state: "7",
      active: "false",
      assignment_group: desk.marks.groups[group] ?? group,
      ...more,
    });
  const solved = groups.map((group) => solve(group));
  const ask = async (given = { text: "turnstile badges" }) => (await desk.ok("suggest_routing", given)).data;
  return { ...desk, solve, solved, ask };
}

const verdicts = (ranked) => ranked.map(({ label, share, confident }) => [label, share, confident]);

describe("suggest_routing", () => {
  test("is confident from a share of 0.7, and shows the runner-up", async () => {
    const { ask, solve, writes } = await deskWith(["database", "database", "network"]);
    assert.deepEqual(verdicts((await ask()).suggestions.assignment_group), [
      ["Database", 0.67, false],
      ["Network Operations", 0.33, false],
    ]);
    solve("database");
    assert.deepEqual(verdicts((await ask()).suggestions.assignment_group)[0], ["Database", 0.75, true]);
    assert.deepEqual(writes(), []);
  });

  test("one voter gives no confidence, and voters that share one stray word no suggestion", async () => {
    const { ask } = await deskWith(["database"]);
    assert.deepEqual(verdicts((await ask()).suggestions.assignment_group), [["Database", 1, false]]);
    const stray = await ask({ text: "The car park barrier is stuck" });
    assert.deepEqual([stray.voters, stray.suggestions.assignment_group], [0, []]);
    assertUnderstood(stray, /No solved incident is much like this/);
    assert.deepEqual((await ask({ text: "quokka" })).suggestions.assignment_group, []);
  });

  test("open, cancelled and unassigned incidents, retired groups and the incident itself do not vote", async () => {
    const { ask, solve, solved, sim } = await deskWith(["database", "database", "network", ""]);
    solve("network", { state: "2", active: "true" });
    solve("network", { state: "8" });
    solve(sim.insert("sys_user_group", { name: "Old Desk", active: "false" }).sys_id);
    const { suggestions } = await ask({ identifier: solved[2].number });
    assert.deepEqual(suggestions.assignment_group[0].examples.sort(), [solved[0].number, solved[1].number]);
    assert.deepEqual(verdicts(suggestions.assignment_group), [["Database", 1, true]]);
  });

  test("an empty field counts against a value, and a subcategory keeps to its category", async () => {
    const { ask, solve, marks } = await deskWith([]);
    for (const _ of [1, 2, 3]) solve("database", { category: "database" });
    solve("network", { category: "network", subcategory: "vpn", cmdb_ci: marks.outageCi });
    const { suggestions, support_group } = await ask();
    const [{ share, confident }] = suggestions.cmdb_ci;
    assert.deepEqual([Math.abs(share - 0.25) < 0.03, confident], [true, false]);
    assert.deepEqual([suggestions.subcategory, support_group], [[], undefined]);
  });

  test("under GROUPS it says that the evidence is one-sided, is not confident, and names nothing outside", async () => {
    const { ask } = await deskWith(["database", "database", "network"], { settings: { GROUPS: "Database" } });
    const data = await ask();
    assert.deepEqual(verdicts(data.suggestions.assignment_group), [["Database", 1, false]]);
    assertWarns(data, /one-sided/);
    assert.doesNotMatch(JSON.stringify(await ask({ text: "VPN gateway down for remote staff" })), /VPN|PRB/);
  });

  test("a hidden field and a closed problem table are said to be so", async () => {
    const { ask } = await deskWith(["database", "database"], {
      settings: { HIDDEN_FIELDS: "category" },
      behaviours: { closedTables: ["problem"] },
    });
    const data = await ask();
    assert.deepEqual(
      [data.suggestions.category, data.suggestions.assignment_group[0].confident],
      [undefined, true],
    );
    assertWarns(data, /not empty: category/);
    assertWarns(data, /Open problems could not be read/);
  });

  test("takes three round trips at most, with or without a text index", async () => {
    await ranking();
    for (const textSearch of ["available", "unindexed", "dropped"]) {
      const clock = testClock();
      const sim = createSimulator({ behaviours: { textSearch }, now: clock.now });
      const { count, reset, fetch } = countingFetch(sim);
      const { ask } = await deskWith(["database", "database"], { sim, clock, fetch });
      await ask();
      reset();
      const { suggestions } = await ask({ text: TEXT, also: ["catraca recusa crachá"] });
      assert.deepEqual(
        [suggestions.assignment_group[0].label, count.trips <= 3],
        ["Database", true],
        textSearch,
      );
    }
  });

  test("stays within 300 tokens with a runner-up, an outage and a problem", async () => {
    for (const profile of PROFILE_NAMES) {
      const { ok, marks, row, solve } = await deskWith([], { profile });
      const { short_description, description, cmdb_ci } = row(marks.outage);
      for (const group of ["network", "network", "database"])
        solve(group, { short_description, description, cmdb_ci, category: "network", subcategory: "vpn" });
      const { text, data } = await ok("suggest_routing", { identifier: marks.outageChildren[1] });
      assert.ok(data.outage && data.problem && data.suggestions.assignment_group.length === 2, text);
      const sizes = [text, JSON.stringify(data)].map((each) => countTokens(each));
      assert.ok(Math.max(...sizes) <= 300, `${profile}: ${sizes}`);
    }
  });
});
