import assert from "node:assert/strict";
import { describe } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertWarns, isOpen, numbersOf } from "../support/desk.ts";
import { scenariosOn } from "./scenario.ts";

for (const profile of PROFILE_NAMES) {
  const { say, scenario } = scenariosOn(profile);

  describe(`around the incident on ${profile}`, () => {
    scenario("What is happening with RITM0010001?", async ({ ok, fails, sim, marks, local }) => {
      const identifier = "RITM0010001";
      const item = sim.row("sc_req_item", marks.requestedItem);
      const { data, text } = await ok("get_task", { identifier });
      assert.deepEqual(
        [data.sys_id, data.state, data._parent.number, data._unreadable],
        [
          item.sys_id,
          item.state,
          sim.row("sc_request", item.request).number,
          profile === "locked-down" ? ["answers", "approvals", "slas"] : undefined,
        ],
      );
      const tasks = sim.rows("sc_task").filter((task) => task.request_item === item.sys_id);
      assert.deepEqual(numbersOf(data._tasks), numbersOf(tasks));
      assert.deepEqual(data._journal.map(({ author, time }) => [author, time])[0], [
        "Noah Fischer",
        item.sys_updated_on,
      ]);
      assert.ok(text.includes(say("> The laptop has arrived", "> O notebook chegou")), text);
      assert.ok(text.includes(`due_date: ${local(item.due_date).toFormat("yyyy-MM-dd HH:mm")}`), text);
      await fails("not_found", "get_incident", { identifier }, /is a requested item\. Read it with get_task/);
    });

    scenario("What changed on vpn-gw-01, and what depends on it?", async ({ ok, sim, marks, nameOf }) => {
      const include = ["changes", "dependencies", "outages"];
      const { data } = await ok("lookup_references", { kind: "ci", text: "vpn-gw-01", include });
      const [{ sys_id, changes, dependencies, outages }] = data.records;
      const change = (id) => sim.row("change_request", id).number;
      assert.deepEqual(
        [numbersOf(changes.recent), numbersOf(changes.upcoming), data.warnings],
        [[change(marks.outageChange)], [change(marks.upcomingChange)], []],
      );
      const usersOf = (ids) =>
        sim.rows("cmdb_rel_ci").flatMap(({ parent, child }) => (ids.includes(child) ? parent : []));
      const direct = usersOf([sys_id]);
      const further = usersOf(direct).filter((id) => id !== sys_id && !direct.includes(id));
      const name = (id) => sim.row("cmdb_ci_service", id)?.name ?? nameOf("cmdb_ci", id);
      assert.ok(direct.length > 0 && further.length > 0);
      assert.deepEqual(
        dependencies.used_by.map((ci) => `${ci.level} ${ci.name}`).sort(),
        [...direct.map((id) => `1 ${name(id)}`), ...further.map((id) => `2 ${name(id)}`)].sort(),
      );
      assert.deepEqual(
        dependencies.depends_on.map(({ name, via }) => [name, via]),
        [
          ["fw-edge-01", undefined],
          ["core-sw-02", "fw-edge-01"],
        ],
      );
      const { begin } = sim.row("cmdb_ci_outage", marks.outageRecord);
      assert.deepEqual([outages.length, outages[0].begin, outages[0].end], [2, begin, ""]);
    });

    scenario(
      "Raise a problem for these five",
      async ({ ok, fails, sim, readable, row, writes }) => {
        const five = readable()
          .filter((incident) => isOpen(incident) && !incident.problem_id)
          .slice(0, 5);
        const given = { kind: "problem", identifiers: five.map(({ number }) => number) };
        if (profile === "custom-pt-br") {
          await fails("invalid_input", "create_follow_up", given, /no field `problem_id`/);
          return assert.deepEqual(writes(), []);
        }
        const before = sim.rows("problem").length;
        const match = ({ method, path }) => method === "PATCH" && path.endsWith(five[3].sys_id);
        sim.addFault({ kind: "status", status: 403, match });
        const { data } = await ok("create_follow_up", given);
        assertWarns(data, new RegExp(`${data.number} exists, but ${five[3].number} could not be linked`));
        await ok("create_follow_up", given);
        const [problem, ...others] = sim.rows("problem").slice(before);
        assert.deepEqual(
          [problem.number, problem.short_description, problem.first_reported_by_task, others],
          [data.number, five[0].short_description, five[0].sys_id, []],
        );
        for (const { sys_id } of five) assert.equal(row(sys_id).problem_id, problem.sys_id);
      },
      { settings: { FOLLOW_UPS: true } },
    );

    scenario("What does the outage reach, and what is left to do?", async ({ ok, sim, marks }) => {
      const { data } = await ok("get_incident", { identifier: marks.outage, include: ["tasks", "impact"] });
      const { cis, services, outages } = data._impact;
      assert.deepEqual([cis, services.length, outages.length], [["vpn-gw-01", "fw-edge-01"], 1, 1]);
      assert.deepEqual(
        data._tasks.map(({ number, open }) => [number, open]),
        [
          [sim.row("incident_task", marks.incidentTask).number, true],
          ["TASK0010001", false],
        ],
      );
    });

    scenario("What else is on my plate?", async ({ ok, sim, marks }) => {
      const { data, text } = await ok("get_queue_summary");
      const mine = [sim.row("sc_task", marks.catalogTask), sim.row("incident_task", marks.incidentTask)];
      const { by_table, top } = data.other_tasks;
      assert.deepEqual([by_table, top], [{ sc_task: 1, incident_task: 1 }, numbersOf(mine)]);
      assert.match(text, /Other open tasks: 2\n- SCTASK\d+ "Insta/);
    });
  });
}
