import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";

const OWN = { query: "correlation_id=own" };
const numbersIn = ({ data }) => data.records.map(({ number }) => number).sort();

/** One incident for each route through the groups, moved by real updates. */
async function deskWithRoutes(options = {}) {
  const desk = await openDesk({ incidentCount: 0, ...options });
  const groups = { desk: "Service Desk", network: "Network Operations" };
  const numbers = [];
  for (const route of [
    ["desk"],
    ["desk", "network"],
    ["desk", "network", "desk"],
    ["network", "desk"],
    ["network"],
  ]) {
    const [first, ...rest] = route.map((name) => groups[name]);
    const created = await desk.ok("create_incident", {
      short_description: route.join(),
      group: first,
      fields: { correlation_id: "own" },
    });
    const identifier = created.data.number;
    for (const group of rest) {
      desk.clock.advance(60_000);
      await desk.ok("update_incident", { identifier, group });
    }
    const { sys_id } = desk.sim.rows("incident").find(({ number }) => number === identifier);
    desk.sim.update("incident", sys_id, { state: "6", close_code: "Solution provided", close_notes: "Done" });
    numbers.push(identifier);
  }
  return { desk, numbers };
}

const HAND_OFFS = { ...OWN, metrics: ["reassignment_rate", "first_time_fix"] };
const shares = (metrics) =>
  Object.values(metrics).map(({ value, denominator }) => [Math.round(value * denominator), denominator]);

test("was_with and a group's hand-offs go by who held the incident", async () => {
  const { desk, numbers } = await deskWithRoutes();
  assert.deepEqual(
    numbersIn(await desk.ok("list_incidents", { ...OWN, was_with: "Service Desk" })),
    numbers.slice(0, 4),
  );
  for (const [filter, total] of [
    ["group", 3],
    ["was_with", 4],
  ]) {
    const { data } = await desk.ok("count_incidents", { ...HAND_OFFS, [filter]: "Service Desk" });
    assert.deepEqual(
      [data.total, shares(data.metrics), data.warnings],
      [
        total,
        [
          [2, 4],
          [2, 4],
        ],
        [],
      ],
    );
  }
  const { groups } = (await desk.ok("count_incidents", { ...HAND_OFFS, group_by: ["group"] })).data;
  assert.deepEqual(
    groups.map(({ labels, metrics }) => [labels.assignment_group, shares(metrics)[0]]),
    [
      ["Service Desk", [2, 4]],
      ["Network Operations", [2, 4]],
    ],
  );
});

test("a history that is closed or incomplete is refused", async () => {
  const { desk } = await deskWithRoutes();
  const refuses = async (cause) => {
    await desk.fails("forbidden", "list_incidents", { ...OWN, was_with: "Service Desk" }, cause);
    await desk.fails("forbidden", "count_incidents", { ...HAND_OFFS, group: "Service Desk" }, cause);
  };
  desk.sim.insert("incident", {
    correlation_id: "own",
    assignment_group: desk.marks.groups.network,
    reassignment_count: "1",
  });
  await refuses(/lacks the full history of groups for 1 reassigned/);
  desk.sim.behaviours.closedTables = ["metric_instance"];
  await refuses(/metric_instance/);
});

for (const profile of ["itil", "custom-pt-br"])
  test(`touched_by finds what a person opened or noted in the period, though another wrote last, on ${profile}`, async () => {
    const desk = await openDesk({ profile, incidentCount: 0 });
    const me = desk.sim.account;
    const other = desk.sim.rows("sys_user").find(({ user_name }) => user_name !== me.username);
    const myId = desk.sim.rows("sys_user").find(({ user_name }) => user_name === me.username).sys_id;
    const [old, today] = ["2026-06-10 15:00:00", "2026-06-17 15:00:00"];
    const add = (row, ...notes) => {
      const { sys_id, number } = desk.sim.insert("incident", {
        correlation_id: "own",
        opened_by: other.sys_id,
        opened_at: old,
        sys_created_on: old,
        ...row,
      });
      for (const [userName, time] of notes)
        desk.sim.addJournal(sys_id, { field: "work_notes", text: "Checked", userName, time });
      return number;
    };
    const touched = [
      add({}, [me.username, today], [other.user_name, "2026-06-17 16:00:00"]),
      add({ opened_by: myId, opened_at: today }),
    ];
    add({ opened_by: myId }, [me.username, old], [other.user_name, today]);
    const given = { ...OWN, touched_by: "me", period: "today" };
    assert.deepEqual(numbersIn(await desk.ok("list_incidents", given)), touched.sort());
    assert.equal((await desk.ok("count_incidents", given)).data.total, 2);
    await desk.fails("invalid_input", "count_incidents", { ...given, compare: true }, /each period apart/);
    desk.sim.insert("sys_user", {
      user_name: "namesake",
      active: "true",
      name: desk.sim.row("sys_user", myId).name,
    });
    await desk.fails("ambiguous", "list_incidents", given, /more than one person/);
  });
