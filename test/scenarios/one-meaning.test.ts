import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, isOpen, openDesk } from "../support/desk.ts";
import { addIncident } from "../writes/arrange.ts";

const addUser = ({ sim }, name) =>
  sim.insert("sys_user", { name, user_name: name.toLowerCase().replace(" ", "."), active: "true" }).sys_id;

for (const profile of ["itil", "custom-pt-br", "locked-down"]) {
  test(`on ${profile}, a shortened number is read and said, and never written to`, async () => {
    const desk = await openDesk({ profile });
    const number = desk.number(desk.marks.catchUp);
    for (const identifier of [number.replace(/^\D+0*/, ""), number.replace(/(?<=\D)0+/, "")]) {
      const { data } = await desk.ok("get_incident", { identifier });
      assert.equal(data.number, number);
      assertUnderstood(data, new RegExp(`${identifier} was taken as ${number}`));
      await desk.ok("find_similar_incidents", { identifier });
      await desk.ok("list_incidents", { parent: identifier });
      await desk.fails("not_found", "update_incident", { identifier, work_note: "x" }, /Did you mean/);
    }
    assert.deepEqual(desk.writes(), []);
  });

  test(`on ${profile}, a first name is read while it fits one person, and never written`, async () => {
    const desk = await openDesk({ profile });
    const incident = addIncident(desk, { caller_id: addUser(desk, "Quill Baker") });
    addUser(desk, "Ana Tranquillo");
    const { data } = await desk.ok("list_incidents", { caller: "Quill" });
    assert.deepEqual(
      data.records.map(({ number }) => number),
      [incident.number],
    );
    assertUnderstood(data, /"Quill" was taken as "Quill Baker"/);
    await desk.fails("ambiguous", "update_incident", { identifier: incident.number, caller: "Quill" });
    addUser(desk, "Quillon Park");
    await desk.fails("ambiguous", "list_incidents", { caller: "Quill" }, /Quillon Park/);
  });
}

test("the end of two numbers is read as neither, and the start of a CI's number is not that CI", async () => {
  const desk = await openDesk();
  for (const number of ["INC0077777", "INC0087777"]) addIncident(desk, { number });
  await desk.fails("not_found", "get_incident", { identifier: "7777" }, /INC0077777 or INC0087777/);
  addIncident(desk, { cmdb_ci: desk.sim.insert("cmdb_ci", { name: "zebra-12" }).sys_id });
  await desk.fails("not_found", "count_incidents", { ci: "zebra-1" });
  assert.equal((await desk.ok("count_incidents", { ci: "zebra" })).data.total, 1);
});

test("a choice in another language means the instance's own", async () => {
  const desk = await openDesk({ profile: "custom-pt-br" });
  const cases = [
    [{ state: ["aberto"] }, isOpen],
    [{ state: ["On Hold"] }, ({ state }) => state === "3"],
    [{ state: ["awaiting vendor"] }, ({ state }) => state === "-5"],
    [{ state: ["Awaiting Caller"] }, ({ state, hold_reason }) => state === "3" && hold_reason === "1"],
    [{ priority: ["Critical"] }, ({ priority }) => priority === "1"],
  ];
  for (const [filter, fits] of cases) {
    const { data } = await desk.ok("count_incidents", filter);
    assert.equal(data.total, desk.sim.rows("incident").filter(fits).length);
    assertUnderstood(data, /was taken as/);
  }
  const identifier = addIncident(desk).sys_id;
  await desk.ok("update_incident", {
    identifier,
    state: "On Hold",
    fields: { hold_reason: "Awaiting Change" },
  });
  assert.deepEqual([desk.row(identifier).state, desk.row(identifier).hold_reason], ["3", "5"]);
  await desk.fails("invalid_input", "count_incidents", { state: ["asleep"] }, /has no choice/);
  await desk.fails("ambiguous", "update_incident", { identifier, group: "mine" }, /Redes/);
});

test("a time as people say it selects what its written form does", async () => {
  const desk = await openDesk();
  const queryOf = async (given) => (await desk.ok("count_incidents", given)).data.query;
  const cases = {
    "yesterday 17:00": "2026-06-16T17:00",
    "5pm yesterday": "2026-06-16T17:00",
    "Today at 12:15 am": "2026-06-17T00:15",
    "Friday, 9:30": "2026-06-12T09:30",
    wednesday: "2026-06-17",
    "last Wednesday": "2026-06-10",
    "25/05/2026": "2026-05-25",
    "5/25/2026 8am": "2026-05-25T08:00",
    "last 7 days": "7d",
  };
  for (const [spoken, written] of Object.entries(cases))
    for (const end of ["since", "until"])
      assert.equal(await queryOf({ [end]: spoken }), await queryOf({ [end]: written }), `${end} ${spoken}`);
  for (const since of ["03/04/2026", "yesterday 25:00", "yesterday 13pm", "someday 17:00"])
    await desk.fails("invalid_input", "count_incidents", { since });
});
