import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk, stored } from "../support/desk.ts";

async function withHiddenIncident(incidentCount) {
  const { sim, clock, marks } = await openDesk({ incidentCount: 0 });
  const { network, serviceDesk } = marks.groups;
  const row = {
    active: "true",
    state: "2",
    opened_at: stored(clock.now() - 1000),
    short_description: "Printer",
  };
  sim.replaceIncidents([
    ...Array.from({ length: incidentCount }, (_, index) => ({
      ...row,
      number: `INC${1_000_000 + index}`,
      assignment_group: network,
    })),
    {
      ...row,
      number: "INC0900001",
      short_description: "Layoffs",
      caller_id: marks.vip,
      assignment_group: serviceDesk,
    },
  ]);
  return openDesk({
    sim,
    clock,
    account: sim.addAccount({ userName: "restricted", readableGroups: [network] }),
  });
}

test("an incident that access rules hide is said to match, and is in no figure", async () => {
  const desk = await withHiddenIncident(1);
  for (const field of ["short_description", "caller_id", "state"]) {
    const { data } = await desk.ok("count_incidents", { query: "number=INC0900001", group_by: [field] });
    assert.deepEqual([data.total, data.hidden, data.groups], [0, 1, []]);
  }
});

test("a hidden incident's text is no group, even among more rows than are sampled", async () => {
  const desk = await withHiddenIncident(300);
  const { data } = await desk.ok("count_incidents", { group_by: ["short_description"] });
  assert.deepEqual(
    data.groups.map(({ values, count }) => [values.short_description, count]),
    [["Printer", 300]],
  );
});

test("a problem of another group shows its number and no more, however it is reached", async () => {
  const { sim, clock, marks } = await openDesk();
  const problem = sim.insert("problem", {
    short_description: "Layoffs",
    assignment_group: marks.groups.serviceDesk,
  });
  const { number } = sim.insert("incident", {
    problem_id: problem.sys_id,
    assignment_group: marks.groups.network,
  });
  const desk = await openDesk({ sim, clock, settings: { GROUPS: marks.groups.network } });
  await desk.fails("policy", "get_task", { identifier: problem.number });
  await desk.fails("policy", "list_incidents", { fields: ["problem_id.short_description"] });
  await desk.fails("policy", "list_incidents", { query: "problem_id.short_descriptionLIKELay" });
  const { data } = await desk.ok("get_incident", {
    identifier: number,
    fields: ["problem_id.number"],
    include: ["related"],
  });
  assert.equal(data["problem_id.number"], problem.number);
  assert.deepEqual(JSON.parse(JSON.stringify(data._related.problem)), { number: problem.number });
  const found = await desk.ok("lookup_references", { kind: "problem", text: "Layoffs" });
  assert.deepEqual(found.data.records, []);
  assertWarns(found.data, /outside SERVICENOW_GROUPS/);
});

for (const profile of ["itil", "locked-down"])
  test(`on ${profile}, no filter tests a class of task that is not listed, and other dot-walks work`, async () => {
    const desk = await openDesk({ profile });
    for (const query of ["parent.descriptionLIKEpay", "RLQUERYtask.parent,>=1^descriptionLIKEpay^ENDRLQUERY"])
      await desk.fails("policy", "list_incidents", { query });
    await desk.ok("list_incidents", {
      fields: ["parent.number", "problem_id.description", "caller_id.manager.name"],
    });
  });

test("a reference that is displayed by title does not give away a task outside the scope", async () => {
  const { sim, clock, marks } = await openDesk();
  const { number } = sim.insert("incident", { parent: marks.hrCase });
  const label = JSON.stringify(sim.row("sn_hr_core_case", marks.hrCase).number);
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    return new Response((await response.text()).replaceAll(label, '"Layoffs in March"'), response);
  };
  const desk = await openDesk({ sim, clock, fetch });
  const result = await desk.ok("get_incident", { identifier: number });
  assert.equal(result.data.parent, marks.hrCase);
  assert.doesNotMatch(JSON.stringify(result), /Layoffs/);
});
