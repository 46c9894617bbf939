import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";

// It is 10:30 on Wednesday 17 June 2026 in Los Angeles.
async function deskWithIncident() {
  const desk = await openDesk({ incidentCount: 0 });
  const identifier = desk.sim.insert("incident", {
    short_description: "x",
    due_date: "2027-02-01 09:00:00",
  }).sys_id;
  return { ...desk, identifier };
}

test("a write takes times in the user's zone, and spans, as people type them", async () => {
  const { ok, row, identifier } = await deskWithIncident();
  for (const [field, typed, stored] of [
    ["due_date", "2027-02-01 09:00:00", "2027-02-01 09:00:00"],
    ["due_date", "2027-01-04 09:00", "2027-01-04 17:00:00"],
    ["due_date", "2027-07-04T09:00:00", "2027-07-04 16:00:00"],
    ["due_date", "2027-01-15 09:00:00 UTC", "2027-01-15 09:00:00"],
    ["due_date", "2027-01-15T09:00:00-03:00", "2027-01-15 12:00:00"],
    ["due_date", "Dec 20, 2026 5pm", "2026-12-21 01:00:00"],
    ["due_date", "20 de dezembro de 2026", "2026-12-20 08:00:00"],
    ["due_date", "tomorrow 9am", "2026-06-18 16:00:00"],
    ["due_date", "17:00", "2026-06-18 00:00:00"],
    ["due_date", "in 2 days", "2026-06-19 17:30:00"],
    ["due_date", "3h ago", "2026-06-17 14:30:00"],
    ["time_worked", "25 minutes", "1970-01-01 00:25:00"],
    ["time_worked", "1h 30m", "1970-01-01 01:30:00"],
    ["time_worked", "26:00:05", "1970-01-02 02:00:05"],
  ]) {
    const { data } = await ok("update_incident", { identifier, fields: { [field]: typed } });
    assert.deepEqual([row(identifier)[field], data._warnings], [stored, []], typed);
  }
});

test("a time with two readings is refused with both", async () => {
  const { fails, writes, identifier } = await deskWithIncident();
  for (const [fields, readings] of [
    [{ due_date: "2027-01-15 09:00:00" }, /2027-01-15T09:00:00-08:00.*2027-01-15T09:00:00Z/],
    [{ due_date: "friday 5pm" }, /2026-06-12T17:00 or 2026-06-19T17:00/],
    [{ due_date: "Dec 20" }, /2025-12-20 or 2026-12-20/],
    [{ due_date: "2d" }, /"in 2d" or "2d ago"/],
    [{ due_date: "2026-11-01 01:30" }, /01:30:00-07:00 or .*01:30:00-08:00/],
    [{ due_date: "2027-03-14 02:30" }, /clocks change/],
    [{ time_worked: "25" }, /length of time/],
  ]) {
    await fails("invalid_input", "update_incident", { identifier, fields }, readings);
    await fails("invalid_input", "create_incident", { short_description: "y", fields }, readings);
  }
  assert.deepEqual(writes(), []);
});

test("a create that is due some time from now is not doubled by a repeat", async () => {
  const { ok, clock, writes } = await deskWithIncident();
  const given = { short_description: "y", fields: { due_date: "in 4 hours" } };
  await ok("create_incident", given);
  clock.advance(5000);
  await ok("create_incident", given);
  assert.equal(writes().length, 1);
});

test("a filter takes a month by its name", async () => {
  const { ok } = await deskWithIncident();
  for (const since of ["Dec 20, 2025", "20th December", "20 dez 2025", "2025/12/20"])
    assert.equal((await ok("list_incidents", { since })).data.window.from, "2025-12-20T00:00:00-08:00");
});
