import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertUnderstood, isOpen, numbersOf, openDesk } from "../support/desk.ts";

for (const profile of PROFILE_NAMES) {
  describe(`filters on ${profile}`, async () => {
    const desk = await openDesk({ profile });
    const { groups, users } = desk.marks;
    async function assertSelects(given, matches) {
      const { data } = await desk.ok("list_incidents", { ...given, limit: 100 });
      const expected = desk.readable().filter(matches);
      assert.ok(expected.length > 0, "the case selects nothing");
      assert.deepEqual(numbersOf(data.records), numbersOf(expected), JSON.stringify(given));
      return data;
    }

    test("open high-priority incidents, newest first, in one call", async () => {
      const data = await assertSelects(
        { state: ["open"], priority: ["P1", "p2"] },
        (row) => isOpen(row) && ["1", "2"].includes(row.priority),
      );
      const opened = data.records.map(({ sys_id }) => desk.row(sys_id).opened_at);
      assert.deepEqual(opened, opened.toSorted().reverse());
      assert.equal(
        /Access rules hide \d+ rows? on this page/.test(data._understood?.join() ?? ""),
        profile === "locked-down",
      );
    });

    test("states by label, value and `open` combine", async () => {
      const label = profile === "custom-pt-br" ? "em ANDAMENTO" : "in progress";
      await assertSelects({ state: [label, "3"] }, (row) => ["2", "3"].includes(row.state));
      await assertSelects(
        { state: ["open", "resolved"], priority: ["1"] },
        (row) => row.active === "true" && row.priority === "1",
      );
      await desk.fails(
        "invalid_input",
        "list_incidents",
        { state: ["Pending"] },
        /no choice "Pending".*\(2\)/,
      );
    });

    test("people by name, user name, email, sys_id, me and nobody", async () => {
      const { name, user_name, email } = desk.sim.row("sys_user", users.colleague);
      for (const assigned_to of [` ${name.toUpperCase()} `, user_name, email, users.colleague])
        await assertSelects({ assigned_to }, (row) => row.assigned_to === users.colleague);
      const mine = await assertSelects(
        { assigned_to: "me" },
        (row) => row.assigned_to === desk.sim.account.sysId,
      );
      assert.match(mine.filters[0], /Alex Morgan \(alex.morgan\)/);
      await assertSelects(
        { assigned_to: "nobody", state: ["open"] },
        (row) => row.assigned_to === "" && isOpen(row),
      );
    });

    test("groups, CIs and parents", async () => {
      await assertSelects(
        { group: desk.nameOf("sys_user_group", groups.network) },
        (row) => row.assignment_group === groups.network,
      );
      await assertSelects(
        { group: "mine", state: ["open"] },
        (row) => isOpen(row) && [groups.network, groups.serviceDesk].includes(row.assignment_group),
      );
      await assertSelects(
        { ci: desk.nameOf("cmdb_ci", desk.marks.outageCi) },
        (row) => row.cmdb_ci === desk.marks.outageCi,
      );
      await assertSelects(
        { parent: desk.number(desk.marks.outage) },
        (row) => row.parent_incident === desk.marks.outage,
      );
    });

    test("a namesake, a misspelt name or an inactive person is never taken", async () => {
      const emails = users.namesakes.map((id) => desk.sim.row("sys_user", id).email);
      const text = await desk.fails("ambiguous", "list_incidents", { caller: "Maria Silva" });
      for (const email of emails) assert.ok(text.includes(email));
      await desk.fails("not_found", "list_incidents", { assigned_to: "Priya Niar" }, /Close: "Priya Nair"/);
      await desk.fails(
        "not_found",
        "list_incidents",
        { caller: desk.nameOf("sys_user", users.inactive) },
        /inactive/i,
      );
      await desk.fails("ambiguous", "list_incidents", {
        group: profile === "custom-pt-br" ? "Rede" : "Network",
      });
    });

    test("SLA filters answer from task_sla, or say that it is closed", async () => {
      if (profile === "locked-down")
        return desk.fails("forbidden", "list_incidents", { sla: "breached" }, /cannot read SLAs/);
      const breached = desk.sim
        .rows("task_sla")
        .filter((sla) => sla.has_breached === "true" && sla.stage !== "cancelled")
        .map(({ task }) => task);
      await assertSelects(
        { sla: "breached", state: ["open"] },
        (row) => isOpen(row) && breached.includes(row.sys_id),
      );
      const soon = desk.number(desk.marks.breachingSoon);
      const listed = async (sla_within) =>
        (await desk.ok("list_incidents", { sla_within })).data.records.find(({ number }) => number === soon);
      assert.equal((await listed("2h")).sla[0].seconds_left, 75 * 60);
      assert.equal(await listed("70m"), undefined);
    });
  });
}

test("a name stays text, whatever it holds", async () => {
  const desk = await openDesk();
  const name = "R&D^NQactive=true, Ops@HQ^";
  const group = desk.sim.insert("sys_user_group", { name, active: "true" });
  const own = desk.sim.insert("incident", {
    short_description: "javascript:void(0) link a^b",
    assignment_group: group.sys_id,
  });
  assert.deepEqual(numbersOf((await desk.ok("list_incidents", { group: name })).data.records), [own.number]);
  assert.deepEqual(
    numbersOf((await desk.ok("list_incidents", { text: "javascript:void^link" })).data.records),
    [own.number],
  );
  await desk.fails("not_found", "list_incidents", { caller: "x^ORnameISNOTEMPTY" });
  await desk.fails("invalid_input", "list_incidents", { caller: "JavaScript:gs.getUserID()" });
  assert.doesNotMatch(
    JSON.stringify(desk.sim.requests.filter(({ path }) => path.endsWith("incident"))),
    /javascript:/i,
  );
});

test("a lookup whose term the instance drops does not yield its first row", async () => {
  const desk = await openDesk({
    behaviours: { ignoredQueryFields: ["name", "user_name", "email", "sys_id"] },
  });
  assert.ok((await desk.call("list_incidents", { caller: "No Such Person" })).isError);
  assert.match((await desk.ok("list_incidents", { assigned_to: "me" })).data.filters[0], /alex.morgan/);
});

test("RESOLVED_STATES decides what is open", async () => {
  const desk = await openDesk({ profile: "custom-pt-br", settings: { RESOLVED_STATES: "6, -5" } });
  const { data } = await desk.ok("list_incidents", { state: ["open"], limit: 100 });
  assert.deepEqual(
    numbersOf(data.records),
    numbersOf(desk.readable().filter((row) => isOpen(row) && row.state !== "-5")),
  );
  assert.ok(!numbersOf(data.records).includes(desk.number(desk.marks.awaitingVendor)));
});

describe("time", () => {
  const windowOf = async (desk, given) => {
    const { data } = await desk.ok("list_incidents", given);
    return [...data.query.matchAll(/_(?:at|on)(?:>=|<)([^^]+)/g)].map(([, time]) => time);
  };

  test("yesterday is the user's, on the days that clocks change too", async () => {
    const cases = [
      ["itil", "2026-03-09T20:00:00Z", ["2026-03-08 08:00:00", "2026-03-09 07:00:00"]],
      ["itil", "2026-11-02T20:00:00Z", ["2026-11-01 07:00:00", "2026-11-02 08:00:00"]],
      ["locked-down", "2026-03-30T12:00:00Z", ["2026-03-29 00:00:00", "2026-03-29 23:00:00"]],
      ["custom-pt-br", "2026-06-18T01:00:00Z", ["2026-06-16 03:00:00", "2026-06-17 03:00:00"]],
    ];
    for (const [profile, now, expected] of cases)
      assert.deepEqual(await windowOf(await openDesk({ profile, now }), { period: "yesterday" }), expected);
  });

  test("periods, dates, times and spans", async () => {
    const desk = await openDesk();
    const cases = [
      [{ period: "last_week" }, ["2026-06-08 07:00:00", "2026-06-15 07:00:00"]],
      [{ period: "last_month", date_field: "resolved" }, ["2026-05-01 07:00:00", "2026-06-01 07:00:00"]],
      [{ since: "2026-06-01", until: "2026-06-01" }, ["2026-06-01 07:00:00", "2026-06-02 07:00:00"]],
      [
        { since: "2026-06-01 14:00", until: "2026-06-02T00:00Z" },
        ["2026-06-01 21:00:00", "2026-06-02 00:00:00"],
      ],
      [{ since: "14:00" }, ["2026-06-16 21:00:00"]],
      [{ since: "7d", until: "90 minutes" }, ["2026-06-10 17:30:00", "2026-06-17 16:00:00"]],
    ];
    for (const [given, expected] of cases) assert.deepEqual(await windowOf(desk, given), expected);
    assert.match(
      (await desk.ok("list_incidents", { period: "today" })).text,
      /opened_at from 2026-06-17 00:00-07:00 before 2026-06-18 00:00-07:00/,
    );
    await desk.fails("invalid_input", "list_incidents", { since: "03/04/2026" }, /ambiguous/);
    await desk.fails("invalid_input", "list_incidents", { since: "1d", until: "2d" }, /before/);
    await desk.fails("invalid_input", "list_incidents", { since: "1d", period: "today" }, /not both/);
  });

  test("a zone that has no name on the instance is learned, and TIME_ZONE overrides it", async () => {
    const guessing = await openDesk({ profile: "custom-pt-br" });
    for (const given of [{}, { period: "yesterday" }, { since: "200d" }, { since: "2026-01-05T00:00Z" }])
      assert.deepEqual((await guessing.ok("list_incidents", given)).data.warnings, []);
    assert.deepEqual(await windowOf(guessing, { since: "2026-01-05" }), ["2026-01-05 03:00:00"]);
    const desk = await openDesk({ profile: "custom-pt-br", settings: { TIME_ZONE: "Asia/Kolkata" } });
    assert.deepEqual(await windowOf(desk, { since: "2026-06-01" }), ["2026-05-31 18:30:00"]);
    const { data } = await desk.ok("get_incident", { identifier: desk.marks.catchUp });
    assert.deepEqual(
      [data._warnings, data._journal[0].time],
      [[], desk.sim.journal(desk.marks.catchUp)[0].time],
    );
  });
});

test("a service's incidents are found by `ci`", async () => {
  const desk = await openDesk();
  const service = desk.row(desk.marks.outage).business_service;
  const { data } = await desk.ok("count_incidents", {
    ci: desk.nameOf("cmdb_ci_service", service),
    state: ["open"],
  });
  assert.equal(
    data.total,
    desk.readable().filter((row) => isOpen(row) && row.business_service === service).length,
  );
  assertUnderstood(
    (await desk.ok("count_incidents", { query: "business_service.name=Remote Acess" })).data,
    /exact text/,
  );
});
