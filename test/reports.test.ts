import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { measureSimilar } from "../bench/similar.ts";
import { PROFILE_NAMES } from "../src/simulator/index.ts";
import { assertWarns, hasWarning, isOpen, numbersOf, openDesk, stored } from "./support/desk.ts";

const EVERY_METRIC = ["mttr", "sla_met", "reopen_rate", "reassignment_rate"];

describe("count_incidents", () => {
  test("is exact at 100,000 incidents; without aggregates it scans, reports progress and admits to being partial", async () => {
    const desk = await openDesk({ incidentCount: 100_000 });
    const rows = desk.sim.rows("incident");
    const given = { group_by: ["priority"], metrics: ["reopen_rate"] };
    const { data } = await desk.ok("count_incidents", given);
    assert.equal(data.total, 100_000);
    for (const { values, count } of data.groups)
      assert.equal(count, rows.filter((row) => row.priority === values.priority).length);
    assert.equal(
      data.metrics.reopen_rate.value,
      Number((rows.filter((row) => row.reopen_count > "0").length / 100_000).toFixed(4)),
    );

    desk.sim.behaviours.aggregates = false;
    const progress = [];
    const scanned = await desk.ok("count_incidents", given, {
      onprogress: (update) => progress.push(update.progress),
    });
    assert.deepEqual(
      [scanned.data.total, scanned.data.partial, progress.slice(0, 2)],
      [100_000, 10_000, [1, 2]],
    );
    assert.match(scanned.data.warnings[0], /^Partial/);
  });

  test("a scan gives the same figures as the Aggregate API", async () => {
    const given = {
      bucket: "month",
      since: "2026-04-15",
      group_by: ["assignment_group"],
      metrics: EVERY_METRIC,
      query: "priority<4^NQcategory=network",
    };
    const [exact, scanned, uncounted] = await Promise.all(
      [{}, { aggregates: false }, { aggregates: false, countHeader: false }].map(
        async (behaviours) => (await (await openDesk({ behaviours })).ok("count_incidents", given)).data,
      ),
    );
    for (const other of [scanned, uncounted])
      assert.deepEqual(
        [other.total, other.groups, other.metrics],
        [exact.total, exact.groups, exact.metrics],
      );
    assertWarns(exact, /The first and the last month are incomplete/);
  });

  test("days are the user's, across a change of clocks, and empty ones are shown", async () => {
    const desk = await openDesk({ now: "2026-03-11T20:00:00Z" });
    for (const opened_at of [
      "2026-03-08 07:59:59",
      "2026-03-08 08:00:00",
      "2026-03-09 06:59:59",
      "2026-03-10 07:00:00",
    ])
      desk.sim.insert("incident", { opened_at, correlation_id: "dst" });
    const { data } = await desk.ok("count_incidents", {
      query: "correlation_id=dst",
      bucket: "day",
      since: "2026-03-07",
      until: "2026-03-10",
    });
    assert.deepEqual(
      data.groups.map(({ bucket, count }) => [bucket, count]),
      [
        ["2026-03-07", 1],
        ["2026-03-08", 2],
        ["2026-03-09", 0],
        ["2026-03-10", 1],
      ],
    );
  });

  test("a dropped term is noticed, in incidents and in SLAs", async () => {
    const desk = await openDesk({ behaviours: { ignoredQueryFields: ["priority"] } });
    assert.match(
      (await desk.ok("count_incidents", { priority: ["1"] })).data.warnings[0],
      /ignored part of the filter/,
    );
    const { sim } = await openDesk();
    const fetch = (url, init) => sim.fetch(url.replace("task.ref_incident.priority%3D1", "EQ"), init);
    await (await openDesk({ sim, fetch })).fails(
      "forbidden",
      "count_incidents",
      { priority: ["1"], metrics: ["sla_met"] },
      /ignored the filter on task_sla/,
    );
  });

  test("what cannot be counted is refused", async () => {
    const desk = await openDesk();
    await desk.fails("invalid_input", "count_incidents", { group_by: ["priorty"] }, /did you mean/);
    await desk.fails("invalid_input", "count_incidents", { group_by: ["opened_at"] }, /`bucket`/);
    await desk.fails(
      "invalid_input",
      "count_incidents",
      { bucket: "day", since: "2y" },
      /more than 100 days/,
    );
    await desk.fails(
      "invalid_input",
      "count_incidents",
      { text: "vpn", metrics: ["sla_met"] },
      /text search/,
    );
    assert.equal(
      (await desk.ok("count_incidents", { since: "2030-01-01", metrics: ["mttr"] })).data.metrics.mttr.value,
      null,
    );
  });
});

for (const profile of PROFILE_NAMES) {
  test(`a queue summary on ${profile} has true totals, within 1,500 tokens`, async () => {
    const desk = await openDesk({ profile });
    const { sim, marks, clock } = desk;
    const group = marks.groups.network;
    for (let index = 0; index < 12; index++) {
      const { sys_id } = sim.insert("incident", {
        short_description: `障害 ${index} e4f9-${"x7".repeat(60)}`,
        assignment_group: group,
        priority: "2",
      });
      sim.addJournal(sys_id, { field: "work_notes", text: "0x1f 障害 ".repeat(500) });
    }
    const { data, text } = await desk.ok("get_queue_summary", { group });
    const open = sim.rows("incident").filter((row) => isOpen(row) && row.assignment_group === group);
    const running = (row) =>
      sim.rows("task_sla").filter((sla) => sla.task === row.sys_id && sla.active === "true");
    const callerWroteLast = (row) =>
      sim.canRead(row.sys_id) &&
      sim.journal(row.sys_id).find(({ field }) => field === "comments")?.author ===
        (sim.row("sys_user", row.caller_id)?.name ?? "");
    const count = (matches) => open.filter(matches).length;
    const slaCount = (matches) =>
      profile === "locked-down" ? null : count((row) => running(row).some(matches));
    const {
      opened: _opened,
      resolved: _resolved,
      ...totals
    } = Object.fromEntries(data.sections.map(({ name, total }) => [name, total]));
    assert.deepEqual(totals, {
      critical: count((row) => row.priority <= "2"),
      sla_breached: slaCount((sla) => sla.has_breached === "true"),
      sla_breaching: slaCount(
        (sla) =>
          sla.stage === "in_progress" &&
          sla.has_breached === "false" &&
          sla.planned_end_time <= stored(clock.now() + 4 * 3_600_000),
      ),
      unassigned: count((row) => !row.assigned_to),
      caller_replied: count(callerWroteLast),
      stale: count((row) => row.sys_updated_on < stored(clock.now() - 3 * 86_400_000)),
    });
    assert.equal(
      data.sections.find(({ name }) => name === "caller_replied").at_least === true,
      open.some((row) => !sim.canRead(row.sys_id)),
    );
    for (const form of [text, JSON.stringify(data)])
      assert.ok(countTokens(form) <= 1500, `${countTokens(form)} tokens`);
  });
}

describe("find_similar_incidents", () => {
  test("keeps its recall on the model-labelled set, and stays silent where nothing is alike", async () => {
    for (const { recallAt5, leftEmpty } of Object.values(
      await measureSimilar("tune", ["find_similar_incidents"]),
    ))
      assert.ok(recallAt5 >= 0.6 && leftEmpty === 1, `${recallAt5} ${leftEmpty}`);
  });

  test("leaves out the incident itself, and prefers its CI, then the newer", async () => {
    const desk = await openDesk();
    const add = (more) =>
      desk.sim.insert("incident", { short_description: "Turnstile jams at gate", ...more }).number;
    const cmdb_ci = desk.marks.outageCi;
    const [old, recent, sameCi, own] = [
      { opened_at: "2025-01-01 00:00:00" },
      {},
      { opened_at: "2025-01-01 00:00:00", cmdb_ci },
      { cmdb_ci },
    ].map(add);
    assert.deepEqual(
      (await desk.ok("find_similar_incidents", { identifier: own })).data.records.map(({ number }) => number),
      [sameCi, recent, old],
    );
  });

  test("finds an outage's children, which share its CI and few words", async () => {
    const desk = await openDesk();
    const { data } = await desk.ok("find_similar_incidents", {
      identifier: desk.marks.outage,
      state: ["open"],
      limit: 20,
    });
    assert.deepEqual(
      desk.marks.outageChildren
        .map(desk.number)
        .filter((number) => !numbersOf(data.records).includes(number)),
      [],
    );
  });

  test("knows hosts, addresses and codes however they are pasted, and the error at the end of a long log", async () => {
    const desk = await openDesk();
    const routine = Array.from(
      { length: 120 },
      (_, index) => `2026-06-17 09:00:00 INFO worker-${index} took batch b${index}x7 from the queue`,
    );
    const frames = Array.from(
      { length: 30 },
      (_, index) => `  File "/app/m${index}.py", line 7, in step\n    value${index}x = helper${index}y(row)`,
    );
    const cases = [
      ["Disk full on fileserver.corp.example", "users say they get a timeout on fileserver.corp.example"],
      ["Cannot reach 10.20.30.40", "ping to 10.20.30.40 times out from the warehouse"],
      ["Backup failed ORA-01555", "ORA 01555"],
      [
        "Feed stops: SocketTimeoutException: Read timed out",
        [...routine, "java.net.SocketTimeoutException: Read timed out"].join("\n"),
      ],
      [
        "psycopg2.errors.DeadlockDetected: deadlock detected",
        [
          "Traceback (most recent call last):",
          ...frames,
          "psycopg2.errors.DeadlockDetected: deadlock detected",
        ].join("\n"),
      ],
    ];
    const alike = async (text) => (await desk.ok("find_similar_incidents", { text })).data.records;
    for (const [short_description, text] of cases) {
      const { number } = desk.sim.insert("incident", { short_description });
      assert.equal((await alike(text))[0]?.number, number, short_description);
    }
    desk.sim.insert("incident", { short_description: "Cannot open www.payroll.example" });
    assert.ok((await alike("www.quokka.example")).length === 0);
    const onCi = await alike(desk.nameOf("cmdb_ci", desk.marks.outageCi));
    assert.ok(onCi.length > 0 && onCi.every(({ cmdb_ci }) => cmdb_ci === desk.marks.outageCi));
  });

  test("falls back to LIKE when the index is empty or the search is dropped", async () => {
    for (const textSearch of ["unindexed", "dropped"]) {
      const desk = await openDesk({ behaviours: { textSearch }, incidentCount: 3000 });
      assert.deepEqual(
        numbersOf((await desk.ok("find_similar_incidents", { text: "ora-12516" })).data.records),
        [desk.number(desk.marks.pastFix)],
      );
    }
  });

  test("a search that hangs does not hold up a create", async () => {
    const desk = await openDesk({ settings: { TIMEOUT: 300 } });
    await desk.warm();
    desk.sim.addFault({ kind: "hang", match: { method: "GET" } });
    assert.equal(
      (await desk.ok("create_incident", { short_description: "VPN down" })).data._similar,
      undefined,
    );
    assert.deepEqual(desk.sim.requests.map(({ method }) => method).sort(), ["GET", "POST"]);
  });
});

test("lookup_references finds each kind, with members and support group", async () => {
  const desk = await openDesk();
  const { sim, marks } = desk;
  const look = async (kind, text, include = undefined) =>
    (await desk.ok("lookup_references", { kind, text, include })).data.records;
  assert.deepEqual(
    (await look("user", "silva maria")).map(({ sys_id }) => sys_id).sort(),
    marks.users.namesakes.toSorted(),
  );
  assert.deepEqual((await look("user", "me", ["members"]))[0].groups, ["Network Operations", "Service Desk"]);
  assert.equal((await look("user", desk.nameOf("sys_user", marks.users.inactive)))[0].inactive, true);
  const [ci] = await look("ci", desk.nameOf("cmdb_ci", marks.outageCi), ["support_group", "members"]);
  assert.deepEqual(
    [ci.details.support_group, ci.members.includes("Priya Nair (priya.nair)")],
    ["Network Operations", true],
  );
  assert.equal((await look("service", sim.rows("cmdb_ci_service")[0].name))[0].exact, true);
  assert.equal(
    (await look("problem", sim.row("problem", marks.problem).short_description))[0].sys_id,
    marks.problem,
  );
  assert.equal(
    (await look("change", sim.row("change_request", marks.outageChange).number))[0].sys_id,
    marks.outageChange,
  );
  assert.deepEqual(await look("group", "x^NQnameISNOTEMPTY"), []);
  const { data } = await (await openDesk({ profile: "locked-down" })).ok("lookup_references", {
    kind: "group",
    text: "Database",
    include: ["members"],
  });
  assert.deepEqual([data.records[0].members, hasWarning(data, /Cannot read memberships/)], [undefined, true]);
});

test("every report obeys GROUPS and HIDDEN_FIELDS", async () => {
  const desk = await openDesk({
    settings: { GROUPS: "Database", HIDDEN_FIELDS: "work_notes,close_notes,assigned_to" },
  });
  const { sim, marks } = desk;
  const own = sim.rows("incident").filter((row) => row.assignment_group === marks.groups.database);
  for (const { sys_id } of own.filter(isOpen))
    sim.addJournal(sys_id, { field: "work_notes", text: "SECRET" });
  const count = await desk.ok("count_incidents", {
    query: "priority=1^NQnumberISNOTEMPTY",
    metrics: ["sla_met"],
  });
  assert.equal(count.data.total, own.length);
  assert.ok(count.data.metrics.sla_met.denominator <= 2 * own.length);
  const results = JSON.stringify([
    await desk.ok("get_queue_summary", { group: "Database" }),
    await desk.ok("find_similar_incidents", { text: "VPN down ORA-12516" }),
  ]);
  assert.deepEqual(
    results.match(/INC\d+/g).filter((number) => !numbersOf(own).includes(number)),
    [],
  );
  assert.doesNotMatch(results, /SECRET|"close_notes":|"assigned_to":/);
  await desk.fails("policy", "count_incidents", { group_by: ["assigned_to.name"] });
  await desk.fails("policy", "count_incidents", { group_by: ["parent_incident.short_description"] });
  await desk.fails("policy", "get_queue_summary", { group: "Service Desk" });
  await desk.fails("policy", "find_similar_incidents", { identifier: marks.outage });
  await desk.fails("policy", "read_attachment", { identifier: marks.outage, attachment: "x" });
  await desk.fails("policy", "add_attachment", { identifier: marks.outage, file_name: "x.txt", text: "x" });
  await assert.rejects(
    desk.client.readResource({ uri: `servicenow://incident/${desk.number(marks.outage)}` }),
    /policy/,
  );
  const { completion } = await desk.client.complete({
    ref: { type: "ref/prompt", name: "triage_incident" },
    argument: { name: "incident", value: "inc" },
  });
  assert.deepEqual(completion.values, numbersOf(own).reverse().slice(0, 20));

  const fetch = (url, init) =>
    sim.fetch(url.includes("/stats/") ? url.replace("assignment_group%3D", "nothing%3D") : url, init);
  await (await openDesk({ sim, fetch, settings: { GROUPS: "Database" } })).fails(
    "policy",
    "count_incidents",
    {},
    /ignored the restriction/,
  );
});

test("an SLA past due but not yet flagged is breached in every tool", async () => {
  const desk = await openDesk();
  const [due] = (await desk.ok("list_incidents", { sla_within: "2h" })).data.records;
  const count = async (more) =>
    (await desk.ok("count_incidents", { query: `number=${due.number}`, ...more })).data;
  const before = (await count({ metrics: ["sla_met"] })).metrics.sla_met;
  desk.clock.advance(3 * 3_600_000);
  const after = (await count({ metrics: ["sla_met"] })).metrics.sla_met;
  assert.deepEqual([before.value, before.denominator, after.value, after.denominator], [1, 1, 0.5, 2]);
  assert.deepEqual(
    [(await count({ sla: "breached" })).total, (await count({ sla_within: "2h" })).total],
    [1, 0],
  );
});

test("an argument without effect, or a search that the policy narrowed, is said to be so", async () => {
  const desk = await openDesk({ settings: { HIDDEN_FIELDS: "short_description,calendar_stc" } });
  const cases = [
    ["count_incidents", { date_field: "resolved" }, /no effect without/],
    ["lookup_references", { kind: "problem", text: "vpn" }, /only numbers were searched/],
    ["lookup_references", { kind: "user", text: "me", include: ["on_call"] }, /look up the group/],
    ["find_similar_incidents", { text: "vpn" }, /hides short_description/],
  ];
  for (const [tool, given, pattern] of cases) assertWarns((await desk.ok(tool, given)).data, pattern);
  assert.ok((await desk.ok("count_incidents", { metrics: ["mttr"] })).data.metrics.mttr.value > 0);
  assert.doesNotMatch(JSON.stringify(desk.sim.requests), /calendar_stc/);
});

test("lookup_references knows my groups", async () => {
  const { ok } = await openDesk();
  const { records } = (await ok("lookup_references", { kind: "group", text: "Mine" })).data;
  assert.deepEqual(
    records.map(({ name }) => name),
    (await ok("describe_instance")).data.me.groups.sort(),
  );
});
