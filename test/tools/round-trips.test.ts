import assert from "node:assert/strict";
import { test } from "node:test";
import { jobsOn } from "../../bench/jobs.ts";
import { ranking } from "../../src/features/triage/subject.ts";
import { openDesk } from "../support/desk.ts";
import { countingFetch } from "../support/round-trips.ts";

// Compiling the ranker takes many turns of the event loop, which would be counted as a round trip.
await ranking();

const { sim, clock } = await openDesk();

for (const [job, trips, requests, call] of jobsOn(sim)) {
  test(`${job}: ${trips} round trips and ${requests} requests when warm, and little more at first`, async () => {
    const { count, reset, fetch } = countingFetch(sim);
    const desk = await openDesk({
      sim,
      clock,
      fetch,
      settings: { PASSWORD: "", ACCESS_TOKEN: sim.account.accessToken },
    });
    await desk.ok(...call(0));
    // The first call learns the metadata. One that filters by time also probes how the instance reads times.
    assert.ok(count.trips <= trips + (/queue|by day/.test(job) ? 2 : 1), `${count.trips} at first`);
    reset();
    await desk.ok(...call(1));
    assert.deepEqual(count, { trips, requests });
  });
}

for (const [job, , , call] of jobsOn(sim))
  test(`${job}: a new process that signs in by password takes at most 4 round trips`, async () => {
    const { count, fetch } = countingFetch(sim);
    await (await openDesk({ sim, clock, fetch })).ok(...call(2));
    assert.ok(count.trips <= 4, `${count.trips}`);
  });
