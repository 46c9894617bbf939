// The same change, through any tool and spelling that can express it, sends the same thing or is refused alike.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createSimulator } from "../../src/simulator/index.ts";
import { openDesk, testClock } from "../support/desk.ts";
import { addIncident } from "./arrange.ts";

const RUNS = {
  seed: Number(process.env.PROPERTY_SEED ?? 1),
  numRuns: Number(process.env.PROPERTY_RUNS ?? 120),
};
const oneOf = (...values) => fc.constantFrom(...values);

/** By column: its values, its other names in `fields`, and its name as an argument of its own. */
const COLUMNS = {
  priority: { values: ["P1", "2", "Planning", "P9"], argument: "priority" },
  assignment_group: {
    values: ["Database", "Network Operations", "Network"],
    aliases: ["group"],
    argument: "group",
  },
  assigned_to: { values: ["me", "Priya Nair", "Maria Silva"], argument: "assigned_to" },
  caller_id: { values: ["tom.becker", "Nobody Known"], aliases: ["caller"], argument: "caller" },
  cmdb_ci: { values: ["vpn-gw-01"], aliases: ["ci"], argument: "ci" },
  state: { values: ["In Progress", "On Hold", "Resolved", "Resolved", "Resolved"], argument: "state" },
  description: { values: ["Since lunch", "javascript:1"], argument: "description" },
  work_notes: { values: ["Checked [code]x[/code]"], aliases: ["work_note"], argument: "work_note" },
  comments: { values: ["We are on it"], aliases: ["comment"] },
  urgency: { values: ["1", "Low"] },
  watch_list: { values: ["+hana.sato"] },
  parent_incident: { values: ["OPEN", "RESOLVED"] },
};
const RESOLUTION = { close_code: "Solution provided", close_notes: "Done" };

const changes = fc
  .uniqueArray(oneOf(...Object.keys(COLUMNS), "state", "parent_incident"), {
    minLength: 1,
    maxLength: 3,
    size: "-1",
  })
  .chain((names) =>
    fc.record(Object.fromEntries(names.map((name) => [name, oneOf(...COLUMNS[name].values)]))),
  );

const scenarios = fc.record({
  change: changes,
  before: fc.record({ state: oneOf("1", "2", "6"), isAssigned: fc.boolean(), hasChild: fc.boolean() }),
  include_children: oneOf(undefined, undefined, true),
  settings: oneOf(
    {},
    {},
    {},
    { MODE: "notes-only" },
    { CONFIRM: "customer-visible" },
    { HIDDEN_FIELDS: "assignment_group" },
  ),
});

/** Every call that can express the change. */
function spellingsOf(identifier, fields, include_children) {
  const entries = Object.entries(fields);
  const aliased = Object.fromEntries(
    entries.map(([name, value]) => [COLUMNS[name]?.aliases?.[0] ?? name, value]),
  );
  const atTopLevel = { fields: {} };
  for (const [name, value] of entries)
    if (COLUMNS[name]?.argument) atTopLevel[COLUMNS[name].argument] = value;
    else atTopLevel.fields[name] = value;
  const calls = [
    ["update_incident", { identifier, ...atTopLevel }],
    ...[fields, aliased].flatMap((some) => [
      ["update_incident", { identifier, fields: some }],
      ["update_incidents", { identifiers: [identifier], fields: some }],
      ["update_incidents", { identifiers: [identifier], each: { [identifier]: some } }],
    ]),
  ];
  const { state, close_code: code, close_notes: notes, ...rest } = aliased;
  if (state === "Resolved") calls.push(["resolve_incident", { identifier, code, notes, fields: rest }]);
  const [[name, value], second] = entries;
  if (!second && name === "parent_incident")
    calls.push(["link_incidents", { identifiers: [identifier], parent: value }]);
  const consenting = calls.map(([tool, given]) => [tool, { ...given, include_children }]);
  const isNote = !second && ["work_notes", "comments"].includes(name);
  return [
    ...consenting,
    ...(isNote ? [["add_incident_comment", { identifier, field: name, text: value }]] : []),
  ];
}

test("a change sends the same thing or is refused alike, whichever tool and spelling expresses it", async () => {
  const seen = new Set();
  const judge = async ({ change, before, include_children, settings }) => {
    const clock = testClock();
    const sim = createSimulator({ now: clock.now, incidentCount: 0 });
    const desk = await openDesk({ sim, clock, settings });
    for (const impact of [1, 2, 3])
      for (const urgency of [1, 2, 3])
        addIncident(desk, {
          impact: `${impact}`,
          urgency: `${urgency}`,
          priority: `${impact + urgency - 1}`,
        });
    const parents = { OPEN: addIncident(desk).number, RESOLVED: addIncident(desk, { state: "6" }).number };
    const fields = {
      ...change,
      ...(change.parent_incident && { parent_incident: parents[change.parent_incident] }),
      ...(change.state === "Resolved" && RESOLUTION),
    };
    const outcomes = [];
    for (const place of spellingsOf("", fields).keys()) {
      const { number, sys_id } = addIncident(desk, {
        state: before.state,
        assigned_to: before.isAssigned ? desk.marks.users.colleague : "",
      });
      if (before.hasChild) addIncident(desk, { parent_incident: sys_id });
      const [tool, given] = spellingsOf(number, fields, include_children)[place];
      // A mode that does not list a tool refuses it whatever the change.
      if (!desk.tools.some(({ name }) => name === tool)) continue;
      sim.requests.length = 0;
      const { isError, text } = await desk.call(tool, given);
      const outcome = {
        code: isError ? text.split(":")[0] : "ok",
        sent: desk.writes().map(({ body }) => body),
      };
      outcomes.push(outcome);
      assert.deepEqual(outcome, outcomes[0], `${tool} ${JSON.stringify(given)}: ${text}`);
      seen.add(outcome.code).add(tool);
    }
    await desk.client.close();
  };
  await fc.assert(fc.asyncProperty(scenarios, judge), RUNS);
  const expected = [
    "ok",
    "invalid_input",
    "ambiguous",
    "not_found",
    "policy",
    "resolve_incident",
    "link_incidents",
    "add_incident_comment",
  ];
  assert.deepEqual(
    expected.filter((kind) => !seen.has(kind)),
    [],
  );
});
