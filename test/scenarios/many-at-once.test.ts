// The arguments of each call come from the request or from an earlier result, as a model's would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe } from "node:test";
import { parse } from "csv-parse/sync";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { PROFILES } from "../../src/simulator/profiles.ts";
import { isOpen, numbersOf, stored } from "../support/desk.ts";
import { tempFolder } from "../support/files.ts";
import { scenariosOn } from "./scenario.ts";

const DAY = 86_400_000;

/** Options for a desk whose user approves every write, and the questions that were put. */
function approving() {
  const asked = [];
  const onElicit = ({ message }) => asked.push(message) && { action: "accept", content: { approve: true } };
  return { asked, options: { settings: { CONFIRM: "all" }, onElicit } };
}

const addIncidents = (sim, count, values) =>
  Array.from({ length: count }, () => sim.insert("incident", { state: "2", active: "true", ...values }));

for (const profile of PROFILE_NAMES) {
  const { say, scenario } = scenariosOn(profile);
  const [spreading, chasing] = [approving(), approving()];

  describe(`many at once on ${profile}`, () => {
    scenario(
      "Sam is sick: spread his tickets over the team (2)",
      async ({ ok, sim, row, readable, marks, group }) => {
        const { network } = marks.groups;
        const { sys_id: sam } = sim.insert("sys_user", {
          name: "Sam Sickert",
          user_name: "sam.sickert",
          active: "true",
        });
        sim.insert("sys_user_grmember", { user: sam, group: network });
        const his = addIncidents(sim, 15, { assignment_group: network, assigned_to: sam });
        const others = () => readable().filter(({ number }) => !numbersOf(his).includes(number));
        const before = structuredClone(others());

        // The group's queue shows both his tickets and who else works it.
        const { data } = await ok("list_incidents", { group: group("network"), state: ["open"], limit: 100 });
        const nameOn = ({ assigned_to }) => data.labels.assigned_to[assigned_to];
        const team = Object.values(data.labels.assigned_to).filter((name) => name !== "Sam Sickert");
        const each = Object.fromEntries(
          data.records
            .filter((record) => nameOn(record) === "Sam Sickert")
            .map(({ number }, index) => [number, { assigned_to: team[index % team.length] }]),
        );
        const { text } = await ok("update_incidents", { identifiers: Object.keys(each), each });

        assert.match(text, /^15 of 15 incidents updated/);
        assert.deepEqual([spreading.asked.length, team.length > 1], [1, true]);
        for (const { sys_id, number } of his)
          assert.equal(sim.row("sys_user", row(sys_id).assigned_to).name, each[number].assigned_to);
        assert.deepEqual(others(), before);
      },
      spreading.options,
    );

    scenario(
      "Chase everything that has waited on the caller for three days (2)",
      async ({ ok, sim, clock, readable, marks }) => {
        const idle = (days, values) => ({
          assignment_group: marks.groups.network,
          caller_id: sim.rows("sys_user").find(({ sys_id }) => sys_id !== sim.account.sysId).sys_id,
          sys_updated_on: stored(clock.now() - days * DAY),
          ...values,
        });
        addIncidents(sim, 20, idle(3.01, { state: "3", hold_reason: "1" }));
        addIncidents(sim, 1, idle(2.99, { state: "3", hold_reason: "1" }));
        addIncidents(sim, 1, idle(9, PROFILES[profile].awaitingVendor));
        addIncidents(sim, 1, idle(9, { state: "2", hold_reason: "1" }));
        const isDue = ({ state, hold_reason, sys_updated_on }) =>
          state === "3" && hold_reason === "1" && sys_updated_on < stored(clock.now() - 3 * DAY);
        const due = numbersOf(readable().filter(isDue));
        const comments = say("Do you still need help?", "Você ainda precisa de ajuda?");

        const { data } = await ok("list_incidents", {
          waiting_on: "caller",
          date_field: "updated",
          until: "3d",
          limit: 100,
        });
        await ok("update_incidents", { identifiers: numbersOf(data.records), fields: { comments } });

        const copies = sim.rows("incident").flatMap((incident) =>
          sim
            .journal(incident.sys_id)
            .filter(({ text, field }) => field === "comments" && text === comments)
            .map(() => incident),
        );
        assert.deepEqual([numbersOf(copies), chasing.asked.length], [due, 1]);
        assert.ok(due.length >= 20 && copies.every(({ state }) => state === "3"));
      },
      chasing.options,
    );

    scenario("Route the unassigned queue (3)", async ({ ok, sim, row, readable, marks, group }) => {
      const [from, to] = Object.keys(marks.groups);
      addIncidents(sim, 25, { state: "1", assignment_group: marks.groups[from] });
      const queue = () =>
        readable().filter(
          (incident) =>
            isOpen(incident) && !incident.assigned_to && incident.assignment_group === marks.groups[from],
        );
      const waiting = numbersOf(queue());
      const filters = { group: group(from), assigned_to: "nobody", state: ["open"] };

      const first = (await ok("list_incidents", filters)).data;
      await ok("update_incidents", { identifiers: numbersOf(first.records), fields: { group: group(to) } });
      const rest = (await ok("list_incidents", { ...filters, cursor: first.next_cursor })).data;

      for (const { sys_id } of first.records) assert.equal(row(sys_id).assignment_group, marks.groups[to]);
      // The first page has left the list, so an offset would now skip all of the second.
      assert.deepEqual([numbersOf(rest.records), rest.next_cursor], [numbersOf(queue()), null]);
      assert.deepEqual(numbersOf([...first.records, ...rest.records]), waiting);
    });

    scenario("Bump it to P2", async ({ ok, sim, row, marks }) => {
      const [{ sys_id, number }] = addIncidents(sim, 1, {
        assignment_group: marks.groups.network,
        impact: "2",
        urgency: "3",
        priority: "4",
      });
      const { text } = await ok("update_incident", { identifier: number, priority: "P2" });
      const { impact, urgency, priority } = row(sys_id);
      assert.deepEqual([priority, PROFILES[profile].priorityMatrix[impact - 1][urgency - 1]], ["2", "2"]);
      assert.ok(impact === "2" || urgency === "3", "one of the two is enough");
      assert.match(text, /Note: Priority follows impact and urgency/);
    });

    scenario(
      "Export the open ones for Excel",
      async ({ ok, sim, readable, marks, group, local, now }) => {
        const opened_at = stored(now.minus({ hours: 30 }).toMillis());
        const [{ number }] = addIncidents(sim, 1, {
          short_description: "=Impressão não sai",
          assignment_group: marks.groups.network,
          opened_at,
        });
        const { data, text } = await ok("export_incidents", { state: ["open"] });

        const content = readFileSync(data.path, "utf8");
        const [, ...records] = parse(content, {
          bom: true,
          delimiter: data.separator === "comma" ? "," : ";",
        });
        assert.deepEqual(
          records.map(([number]) => number),
          numbersOf(readable().filter(isOpen)),
        );
        assert.deepEqual([content[0], data.rows], ["\ufeff", records.length]);
        const cells = records.find(([first]) => first === number);
        const time = local(opened_at).toFormat("yyyy-MM-dd HH:mm:ss");
        for (const cell of [
          "'=Impressão não sai",
          say("In Progress", "Em andamento"),
          group("network"),
          time,
        ])
          assert.ok(cells.includes(cell), `${cell} in ${cells}`);
        assert.doesNotMatch(text + JSON.stringify(data), new RegExp(`Impressão|${number}`));
        // Any other system locale decides for itself.
        if (Intl.NumberFormat().resolvedOptions().locale === "en-US") assert.equal(data.separator, "comma");
      },
      { settings: { EXPORT_DIR: tempFolder(), MODE: "read-only" } },
    );
  });
}
