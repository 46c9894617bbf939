import assert from "node:assert/strict";
import { test } from "node:test";
import { fingerprint } from "../../../src/core/fingerprint.ts";
import { openDesk } from "../../support/desk.ts";
import { tempFolder } from "../../support/files.ts";
import {
  msOf,
  needsRealLog,
  openRealDesk,
  realEvents,
  rowMaker,
  withoutLaterOutcome,
} from "../../support/real-log.ts";

const [FROM, TO] = ["2016-03-07 00:00:00", "2016-03-14 00:00:00"];
const MINUTE = 60_000;
const FILTERS = { priority: ["1", "2"], state: ["open"] };

const isWatched = (event) =>
  /^[12]/.test(event?.priority ?? "") && !/Resolved|Closed/.test(event.incident_state);

/** What the log itself says has happened to one incident. */
function expected(before, after) {
  if (isWatched(before) !== isWatched(after)) return isWatched(after) ? "entered" : "left";
  return isWatched(after) && before.sys_mod_count !== after.sys_mod_count ? "changed" : undefined;
}

test(
  "a week of the real log, with late commits, restarts and lost answers, gives the log's own events",
  needsRealLog,
  async (t) => {
    const settings = { STATE_DIR: tempFolder() };
    let desk = await openRealDesk({ asOf: FROM, settings });
    const { sim, clock } = desk;
    const upToEnd = realEvents().filter(({ sys_updated_at }) => sys_updated_at <= TO);
    // Every incident that is ever urgent, and a twentieth of the others.
    const kept = new Set(
      upToEnd
        .filter((event) => /^[12]/.test(event.priority) || /[05][05]$|25$/.test(event.number))
        .map(({ number }) => number),
    );
    const lastShown = new Map();
    const commits = upToEnd
      .filter(({ number }) => kept.has(number))
      .map((event, index) => {
        const late = index % 3 === 0 ? (index % 97) * MINUTE : 0;
        const shownAt = Math.max(msOf(event.sys_updated_at) + late, lastShown.get(event.number) ?? 0);
        lastShown.set(event.number, shownAt);
        return { event, shownAt };
      });
    const toRow = rowMaker(sim);
    const commit = () => {
      const latest = new Map(
        commits.filter(({ shownAt }) => shownAt <= clock.now()).map(({ event }) => [event.number, event]),
      );
      sim.replaceIncidents(
        [...latest].map(([number, event]) => ({
          ...toRow(withoutLaterOutcome(event, event.sys_updated_at)),
          sys_id: fingerprint(number).slice(0, 32),
        })),
      );
      return latest;
    };

    let before = commit();
    let cursor = (await desk.ok("watch_incidents", FILTERS)).data.next_cursor;
    const tally = { entered: 0, left: 0, changed: 0 };
    for (let poll = 1; clock.now() < msOf(TO); poll++) {
      clock.advance(60 * MINUTE);
      const after = commit();
      if (poll % 10 === 0) desk = await openDesk({ sim, clock, settings });
      if (poll % 7 === 0) await desk.ok("watch_incidents", { ...FILTERS, cursor });
      const { data } = await desk.ok("watch_incidents", { ...FILTERS, cursor });
      const wanted = [...after]
        .map(([number, event]) => [number, expected(before.get(number), event)])
        .filter(([, kind]) => kind);
      assert.deepEqual(data.events.map(({ number, kind }) => [number, kind]).sort(), wanted.sort());
      for (const [, kind] of wanted) tally[kind]++;
      [before, cursor] = [after, data.next_cursor];
    }
    t.diagnostic(JSON.stringify(tally));
    assert.ok(
      Object.values(tally).every((count) => count > 20),
      JSON.stringify(tally),
    );
  },
);
