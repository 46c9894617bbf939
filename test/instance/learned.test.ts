import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk, stored } from "../support/desk.ts";

test("a custom state counts as resolved by its label, or by the resolution times of its incidents", async () => {
  const desk = await openDesk({ incidentCount: 0 });
  const labels = {
    1: "New",
    6: "Resolved",
    20: "Solved, to confirm",
    21: "Verifying",
    22: "With vendor",
    23: "Reopened",
  };
  desk.sim.replaceChoices(
    "state",
    Object.entries(labels).map(([value, label]) => ({ value, label })),
  );
  const resolved_at = stored(desk.clock.now());
  for (const fields of [
    { state: "20" },
    { state: "21", resolved_at },
    { state: "22" },
    { state: "23", resolved_at },
  ])
    for (const _ of [1, 2]) desk.sim.insert("incident", { ...fields, correlation_id: "listed" });
  const { data } = await desk.ok("list_incidents", { state: ["open"], query: "correlation_id=listed" });
  assert.deepEqual(data.records.map(({ state }) => state).sort(), ["22", "22", "23", "23"]);
  assert.deepEqual((await desk.ok("describe_instance")).data.resolved_states, ["6", "20", "21"]);
});

test("a zone that no profile names is learned across a change of the clocks", async () => {
  const { sim, clock } = await openDesk({ now: "2026-11-20T17:00:00Z" });
  const account = sim.addAccount({ userName: sim.account.username, timeZone: "America/Denver" });
  sim.update("sys_user", account.sysId, { time_zone: "" });
  const desk = await openDesk({ sim, clock, account });
  const { data } = await desk.ok("list_incidents", { since: "2026-10-25", until: "2026-11-10" });
  assert.deepEqual(
    [data.window.from, data.window.to, data.warnings],
    ["2026-10-25T00:00:00-06:00", "2026-11-11T00:00:00-07:00", []],
  );
});
