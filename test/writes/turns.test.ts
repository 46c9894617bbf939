import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { createSimulator } from "../../src/simulator/index.ts";
import { ORIGIN, openDesk, testClock } from "../support/desk.ts";
import { addIncident, userId } from "./arrange.ts";

/** With some latency, so that parallel calls really overlap. */
function openSlowDesk() {
  const clock = testClock();
  return openDesk({ clock, sim: createSimulator({ now: clock.now, latencyMs: 5 }) });
}

const namesOf = ({ number, sys_id }) => [
  number,
  sys_id,
  number.toLowerCase(),
  `${ORIGIN}/incident.do?sys_id=${sys_id}`,
];

test("parallel additions to one list are all kept, however the incident is named", async () => {
  const desk = await openSlowDesk();
  const incident = addIncident(desk);
  const people = ["hana.sato", "omar.haddad", "wei.zhang", "kenji.mori"];
  await Promise.all(
    namesOf(incident).map((identifier, index) =>
      desk.ok("update_incident", { identifier, fields: { watch_list: `+${people[index]}` } }),
    ),
  );
  assert.deepEqual(
    desk.row(incident.sys_id).watch_list.split(",").sort(),
    people.map((name) => userId(desk.sim, name)).sort(),
  );
});

test("of parallel writes that expect one version, one is stored and the others conflict", async () => {
  const desk = await openSlowDesk();
  const incident = addIncident(desk);
  const results = await Promise.all(
    namesOf(incident).map((identifier, index) =>
      desk.call("update_incident", {
        identifier,
        fields: { description: `${index}` },
        expected_version: "0",
      }),
    ),
  );
  assert.deepEqual(results.map(({ isError, text }) => (isError ? text.split(":")[0] : "stored")).sort(), [
    "conflict",
    "conflict",
    "conflict",
    "stored",
  ]);
  assert.equal(desk.writes().length, 1);
});

test("the same note to another incident does not wait for a write that is held up", async () => {
  const { sim, clock } = await openDesk();
  const [slow, quick] = [addIncident({ sim, clock }), addIncident({ sim, clock })];
  let arrive;
  let release;
  const arrived = new Promise((resolve) => {
    arrive = resolve;
  });
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const fetch = async (url, init) => {
    if (init.method === "PATCH" && url.includes(slow.sys_id)) {
      arrive();
      await released;
    }
    return sim.fetch(url, init);
  };
  const desk = await openDesk({ sim, clock, fetch });
  const note = ({ number }) => ({ identifier: number, field: "work_notes", text: "Vendor called" });
  const held = desk.ok("add_incident_comment", note(slow));
  await arrived;
  // If the second note waited for the first, it would wait for ever: the timeout only ends that.
  await desk.ok("add_incident_comment", note(quick), { timeout: 10_000 }).finally(release);
  await held;
  assert.deepEqual([sim.journal(slow.sys_id).length, sim.journal(quick.sys_id).length], [1, 1]);
});

test("under load, a write does not queue behind other calls once its version is checked", async () => {
  for (const fields of [
    { urgency: "1" },
    { state: "3", hold_reason: "4", work_notes: "Waiting" },
    { assignment_group: "Service Desk", assigned_to: "me" },
  ]) {
    const { sim, clock } = await openSlowDesk();
    const { sys_id } = addIncident({ sim, clock });
    const written = new AbortController();
    let hold;
    let readsSinceCheck = 0;
    let readsBeforeWrite;
    // Each read of the incident holds up all other reads until the write is sent. The hold also ends by itself, as the
    // update may need a place to look up a name, after which it must check the incident again.
    const fetch = async (url, init) => {
      if (init.method === "PATCH") {
        readsBeforeWrite = readsSinceCheck;
        written.abort();
      } else if (new URL(url).pathname.endsWith(sys_id)) {
        hold = delay(2000, undefined, { signal: written.signal }).catch(() => {});
        readsSinceCheck = 0;
      } else {
        if (hold) await hold;
        readsSinceCheck++;
      }
      return sim.fetch(url, init);
    };
    const desk = await openDesk({ sim, clock, fetch });
    await desk.warm();
    const summaries = () => Array.from({ length: 6 }, () => desk.ok("get_queue_summary"));
    await Promise.all([
      ...summaries(),
      desk.ok("update_incident", { identifier: sys_id, fields, expected_version: "0" }),
      ...summaries(),
    ]);
    assert.equal(readsBeforeWrite, 0);
    assert.ok(readsSinceCheck > 0, "the other calls had finished before the write");
  }
});
