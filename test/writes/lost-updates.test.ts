import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";
import { addFamily, addIncident, MINUTE } from "./arrange.ts";

const RESOLUTION = { state: "6", close_code: "Solution provided", close_notes: "Theirs" };

async function afterReading(read = (identifier) => ["get_incident", { identifier }]) {
  const desk = await openDesk({ incidentCount: 0 });
  const { number: identifier, sys_id } = addIncident(desk, { description: "First" });
  await desk.ok(...read(identifier));
  desk.clock.advance(MINUTE);
  return { desk, identifier, sys_id, colleague: (fields) => desk.sim.update("incident", sys_id, fields) };
}
const listing = (identifier) => ["list_incidents", { query: `number=${identifier}` }];

test("a field that a colleague has changed since it was shown is a conflict once, in any tool", async () => {
  for (const call of [
    (identifier) => ["update_incident", { identifier, description: "Mine" }],
    (identifier) => ["update_incidents", { identifiers: [identifier], fields: { description: "Mine" } }],
  ]) {
    const { desk, identifier, sys_id, colleague } = await afterReading();
    colleague({ description: "Theirs" });
    // A note of one's own in between shows only the note.
    await desk.ok("add_incident_comment", { identifier, field: "work_notes", text: "Looking" });
    await desk.fails("conflict", ...call(identifier), /`description` is now "Theirs"/);
    assert.equal(desk.row(sys_id).description, "Theirs");
    await desk.ok(...call(identifier));
    assert.equal(desk.row(sys_id).description, "Mine");
  }
});

test("an incident that a colleague took or resolved after a list showed it is not taken, rerouted or resolved again", async () => {
  for (const [theirs, tool, given, named] of [
    [
      (desk) => ({ assigned_to: desk.marks.users.colleague }),
      "update_incident",
      { assigned_to: "me" },
      /Priya Nair/,
    ],
    [
      (desk) => ({ assigned_to: desk.marks.users.colleague }),
      "update_incident",
      { group: "Database" },
      /Priya Nair/,
    ],
    [() => RESOLUTION, "resolve_incident", { code: "Duplicate", notes: "Mine" }, /"Theirs"/],
  ]) {
    const { desk, identifier, colleague } = await afterReading(listing);
    colleague(theirs(desk));
    await desk.fails("conflict", tool, { identifier, ...given }, named);
    assert.deepEqual(desk.writes(), []);
  }
});

test("changes to other fields, one's own changes and a fresh read are no conflict", async () => {
  const { desk, identifier, colleague } = await afterReading();
  colleague({ category: "network" });
  for (const description of ["One", "Two"]) await desk.ok("update_incident", { identifier, description });
  for (const description of ["Three", "Four"])
    await desk.ok("update_incidents", { identifiers: [identifier], fields: { description } });
  colleague({ description: "Theirs" });
  await desk.ok("get_incident", { identifier });
  await desk.ok("update_incident", { identifier, description: "Five", category: "software" });
});

test("a child that followed one's own write to its parent is no conflict", async () => {
  const desk = await openDesk({ incidentCount: 0 });
  const { parent, child } = addFamily(desk);
  await desk.ok("get_incident", { identifier: child.number });
  await desk.ok("update_incident", {
    identifier: parent.number,
    state: "On Hold",
    fields: { hold_reason: "4" },
  });
  await desk.ok("update_incident", { identifier: child.number, state: "In Progress" });
});
