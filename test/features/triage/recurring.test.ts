import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertUnderstood, assertWarns, openDesk, stored } from "../../support/desk.ts";

const DAY = 86_400_000;

/** A desk with only these incidents, each a title or `{title, daysAgo, ...fields}`. */
async function deskWith(incidents, options) {
  const desk = await openDesk({ incidentCount: 0, ...options });
  const store = (all) =>
    desk.sim.replaceIncidents(
      all.map((each, index) => {
        const { title, daysAgo = 1, ...fields } = typeof each === "string" ? { title: each } : each;
        const opened_at = stored(desk.clock.now() - daysAgo * DAY);
        return { number: `INC${1_000_000 + index}`, short_description: title, opened_at, ...fields };
      }),
    );
  store(incidents);
  const ask = async (given) => (await desk.ok("find_recurring_incidents", given)).data;
  return { ...desk, store, ask };
}

const sizes = ({ clusters }) => clusters.map(({ title, count }) => [title, count]);
const each = (template, fillers) => fillers.split(",").map((filler) => template.replace("*", filler));

describe("find_recurring_incidents", () => {
  test("joins titles that differ by a host, place, person or number", async () => {
    const { store, ask } = await deskWith([]);
    for (const [template, fillers] of [
      ["Disk full on *", "web-01,db7.corp.example,10.0.0.7,SRV0042"],
      ["Disk full on *", "zeus,hera,mail-relay"],
      ["* is down", "web1,web2"],
      ["* VPN down", "Lisbon,New York,São Paulo,recife-gw-2"],
      ["Impressora parada em *", "Belo Horizonte,manaus"],
      ["Printer offline in *", "Springvale,Little Wick,Reading,Obermoos"],
      ["Password reset for *", "Ann Lee,bo@acme.example,Carl Diaz,Dee Fox"],
      ["Order * stuck", "4711,SO-99812,12"],
    ]) {
      const titles = each(template, fillers);
      store(titles);
      assert.deepEqual(sizes(await ask()), [[template, titles.length]]);
    }
  });

  test("knows the instance's own places, and counts a rewording with its symptom", async () => {
    const { store, ask, sim } = await deskWith([]);
    const at = (name) => ({
      title: `${name} scanner offline`,
      location: sim.insert("cmn_location", { name }).sys_id,
    });
    store([at("Hangar West"), at("Old Mill"), "RE: URGENT scanners offline again!", "Scanner offline today"]);
    const [{ title, count, other_titles }] = (await ask()).clusters;
    assert.deepEqual([title, count, other_titles], ["* scanner offline", 4, ["Scanner offline today"]]);
  });

  test("keeps apart what differs by the symptom, product or error code", async () => {
    const { store, ask } = await deskWith([]);
    for (const [template, fillers] of [
      ["Monitoring alert: * usage above critical threshold on HOST", "CPU,memory,disk"],
      ["* down at HOST", "VPN,Email,O365,2FA"],
      ["Backup of HOST failed with *", "ORA-01555,ORA-12516,error 1603,error 1618"],
      ["* app crashes on HOST", "Mobile,Desktop"],
    ]) {
      const symptoms = each(template, fillers);
      store(symptoms.flatMap((title) => [1, 2, 3].map((host) => title.replace("HOST", `app-0${host}`))));
      assert.deepEqual(
        sizes(await ask()).sort(),
        symptoms.map((title) => [title.replace("HOST", "*"), 3]).sort(),
      );
    }
  });

  test("gives the trend, the days and the problem records", async () => {
    const { store, ask, sim } = await deskWith([]);
    const problem = sim.rows("problem")[0];
    const on = (title, days, more) => days.map((daysAgo) => ({ title, daysAgo, ...more }));
    store([
      ...on("Turnstile jams", [1, 2], { problem_id: problem.sys_id }),
      ...on("Turnstile jams", [3, 3, 4, 5, 31]),
      ...on("Plotter tears paper", [20, 21, 22, 23, 24]),
      ...on("Badge expired", [1, 2, 20]),
      "Lift stuck",
      "???",
    ]);
    const data = await ask({ since: "30d" });
    assert.deepEqual(
      data.clusters.map(({ count, without_problem, days, trend }) => [count, without_problem, days, trend]),
      [
        [6, 4, 5, { direction: "rising", earlier: 0, later: 6 }],
        [5, 5, 5, { direction: "falling", earlier: 5, later: 0 }],
        [3, 3, 3, { direction: "unclear", earlier: 1, later: 2 }],
      ],
    );
    assert.deepEqual(data.clusters[0].problems, [problem.number]);
    assert.deepEqual(data.clusters[0].incidents.slice(-2), ["INC1000000", "INC1000001"]);
    assertUnderstood(data, /1 incident with no symptom/);
  });

  test("`containing` lists the numbers that were cut", async () => {
    const { ask } = await deskWith([
      ...Array(60).fill("Turnstile jams"),
      { title: "Lift stuck", daysAgo: 200 },
    ]);
    const [{ incidents }] = (await ask()).clusters;
    assert.equal(incidents.length, 50);
    assert.equal(new Set((await ask({ containing: incidents[0] })).clusters[0].incidents).size, 60);
    assertWarns(await ask({ containing: "INC1000060" }), /INC1000060 is not among/);
  });

  test("keeps to GROUPS, and a hidden problem_id is unknown and not empty", async () => {
    const desk = await openDesk({ settings: { GROUPS: "Database", HIDDEN_FIELDS: "problem_id,location" } });
    const { data, text } = await desk.ok("find_recurring_incidents", { since: "1y" });
    const own = desk.sim
      .rows("incident")
      .filter((row) => row.assignment_group === desk.marks.groups.database);
    assert.deepEqual([data.read, data.clusters[0].without_problem], [own.length, null]);
    assert.doesNotMatch(text, /without a problem/);
    assertWarns(data, /problem_id is hidden/);
    const blind = await openDesk({ sim: desk.sim, settings: { HIDDEN_FIELDS: "short_description" } });
    await blind.fails("policy", "find_recurring_incidents");
  });

  test("reads 20,000, and says so when there are more", async () => {
    const { ask, sim, clock } = await deskWith(Array(20_000).fill("Turnstile jams"));
    const whole = await ask();
    assert.deepEqual([whole.clusters[0].count, whole.is_partial, whole.warnings], [20_000, false, []]);
    sim.insert("incident", { short_description: "Turnstile jams", opened_at: stored(clock.now() - DAY) });
    const cut = await ask();
    assert.deepEqual([cut.read, cut.is_partial], [20_000, true]);
    assertWarns(cut, /Stopped short: 20000 of 20001/);
  });
});
