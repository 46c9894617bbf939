// A batch must be exactly as safe as its members sent one by one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";
import {
  addFamily,
  addIncident,
  copiesOf,
  MINUTE,
  openApprovingDesk,
  PATCH,
  SETTLED,
  userId,
} from "./arrange.ts";

const NOTE = "Is this still a problem?";
const HOUR = 60 * MINUTE;
const RESOLUTION = { state: "6", close_code: "Solution provided", close_notes: "Done" };
const patchOf = ({ sys_id }) => ({ method: "PATCH", path: sys_id });
const numbers = (rows) => rows.map(({ number }) => number);
const addIncidents = (desk, count) => Array.from({ length: count }, () => addIncident(desk));
const copies = ({ sim }, rows) => rows.map(({ sys_id }) => copiesOf(sim, sys_id, NOTE));
const statuses = ({ data }) => data.results.map(({ status }) => status);
const commenting = (rows) => ["update_incidents", { identifiers: numbers(rows), fields: { comments: NOTE } }];

/** Runs `act` as the first PATCH arrives. */
const duringFirstPatch = ({ sim }, act) =>
  sim.addFault({ kind: "delay", ms: 0, match: ({ method }) => method === "PATCH" && (act() ?? true) });

for (const [name, fault, whose] of [
  [
    "another member is rate-limited",
    { kind: "status", status: 429, headers: { "retry-after": "60" } },
    "other",
  ],
  ["the parent gets a 503", { kind: "status", status: 503 }, "parent"],
  ["the parent's note commits late", { kind: "late-commit", afterMs: 50_000, answer: "reset" }, "parent"],
  ["the child's own write is lost", { kind: "reset" }, "child"],
])
  test(`a family gets a batch's comment once each, though ${name} and the batch is repeated`, async () => {
    const desk = await openDesk();
    const rows = { ...addFamily(desk), other: addIncident(desk) };
    const all = [rows.grandchild, rows.parent, rows.other, rows.child];
    const [tool, given] = commenting(all);
    given.fields.urgency = "1";
    desk.sim.addFault({ ...fault, match: patchOf(rows[whose]) });
    const first = await desk.call(tool, given);
    assert.match(first.text, /Not done|No incident/);
    desk.clock.advance(SETTLED);
    assert.ok((await desk.ok(tool, given)).data.results.every(({ error }) => !error));
    assert.deepEqual(copies(desk, all), [1, 1, 1, 1]);
    assert.deepEqual(
      all.map(({ sys_id }) => desk.row(sys_id).urgency),
      ["1", "1", "1", "1"],
    );
    desk.clock.advance(HOUR);
    await desk.ok(tool, given);
    assert.deepEqual(copies(desk, all), [2, 2, 2, 2]);
  });

test("a family gets a batch's comment once each where its children cannot be listed", async () => {
  const desk = await openDesk({ settings: { RETRIES: 0 } });
  const { parent, child, grandchild } = addFamily(desk);
  const match = ({ params }) => params.sysparm_query?.startsWith("parent_incident");
  desk.sim.addFault({ kind: "status", status: 500, match, times: 99 });
  await desk.ok(...commenting([grandchild, parent]));
  assert.deepEqual(copies(desk, [parent, child, grandchild]), [1, 1, 1]);
});

test("a final refusal finishes a batch, so the same comment an hour later is a new one", async () => {
  const desk = await openDesk();
  const rows = addIncidents(desk, 3);
  desk.sim.addFault({ kind: "status", status: 403, match: patchOf(rows[2]), times: 9 });
  for (let hour = 0; hour < 4; hour++) {
    assert.match((await desk.ok(...commenting(rows))).text, /refused for good/);
    desk.clock.advance(HOUR);
  }
  assert.deepEqual(copies(desk, rows), [4, 4, 0]);
});

for (const status of [403, 429])
  test(`after a batch that met a ${status}, another call for one of its members is a new write`, async () => {
    const desk = await openDesk();
    const [parent, ...rows] = addIncidents(desk, 4);
    const link = (some) => ["link_incidents", { identifiers: numbers(some), parent: parent.number }];
    for (const call of [link(rows), commenting(rows)]) {
      desk.sim.addFault({ kind: "status", status, match: patchOf(rows[2]) });
      await desk.ok(...call);
    }
    desk.sim.update("incident", rows[0].sys_id, { parent_incident: "" });
    desk.clock.advance(HOUR);
    await desk.ok("get_incident", { identifier: rows[0].number });
    await desk.ok(...link([rows[0]]));
    await desk.ok(...commenting([rows[0]]));
    assert.deepEqual(
      [desk.row(rows[0].sys_id).parent_incident, copies(desk, [rows[0]])],
      [parent.sys_id, [2]],
    );
  });

test("a resumed batch neither undoes a colleague's change nor reports what the record contradicts", async () => {
  const desk = await openDesk();
  const [parent, ...rows] = addIncidents(desk, 3);
  for (const [tool, given, undone, expected] of [
    ["link_incidents", { parent: parent.number }, { parent_incident: "" }, ["failed", "linked"]],
    ["update_incidents", { fields: { urgency: "1" } }, { urgency: "2" }, ["partly_updated", "updated"]],
  ]) {
    const call = [tool, { identifiers: numbers(rows), ...given }];
    desk.sim.addFault({ kind: "status", status: 429, match: patchOf(rows[1]) });
    await desk.ok(...call);
    desk.sim.update("incident", rows[0].sys_id, undone);
    desk.clock.advance(HOUR);
    assert.deepEqual(statuses(await desk.ok(...call)), expected);
    assert.deepEqual(desk.row(rows[0].sys_id), { ...desk.row(rows[0].sys_id), ...undone });
  }
});

const MEANWHILE = {
  "resolves it": { fields: { state: "On Hold", hold_reason: "4" }, change: () => RESOLUTION },
  "resolves one that is to be chased": { fields: { comments: NOTE }, change: () => RESOLUTION },
  "takes it": {
    fields: { assigned_to: "me" },
    change: ({ marks }) => ({ assigned_to: marks.users.colleague }),
  },
  "takes one that is to be rerouted": {
    fields: { group: "Database" },
    change: ({ marks }) => ({ assigned_to: marks.users.colleague }),
  },
  "writes its description": { fields: { description: "Ours" }, change: () => ({ description: "Theirs" }) },
  "moves it out of the scope": {
    settings: { GROUPS: "Network Operations" },
    fields: { urgency: "1" },
    change: ({ marks }) => ({ assignment_group: marks.groups.database }),
  },
  "adds a watcher after the approval": {
    settings: { CONFIRM: "all" },
    fields: { comments: NOTE },
    change: ({ sim }) => ({ watch_list: userId(sim, "hana.sato") }),
  },
  "gives it a child after the approval": {
    settings: { CONFIRM: "all" },
    fields: { comments: NOTE },
    child: true,
  },
  "gives a child to one that is to be resolved": { fields: RESOLUTION, child: true },
};

for (const [name, { settings, fields, change, child }] of Object.entries(MEANWHILE))
  test(`if a colleague ${name} in mid-batch, that member alone is a conflict`, async () => {
    for (const place of [1, 11]) {
      const desk = await openApprovingDesk({ settings, incidentCount: 0 });
      const rows = addIncidents(desk, 12);
      const { sys_id } = rows[place];
      let theirs;
      duringFirstPatch(desk, () => {
        if (child) addIncident(desk, { parent_incident: sys_id });
        else desk.sim.update("incident", sys_id, change(desk));
        theirs = desk.row(sys_id);
      });
      const result = await desk.ok("update_incidents", { identifiers: numbers(rows), fields });
      assert.deepEqual(
        statuses(result),
        rows.map((_, index) => (index === place ? "failed" : "updated")),
      );
      assert.match(result.data.results[place].error, /^conflict: /);
      assert.deepEqual(desk.row(sys_id), theirs);
    }
  });

test("a colleague's change to another field, or to a list that is added to, is no conflict", async () => {
  const desk = await openDesk();
  const rows = addIncidents(desk, 3);
  const [hana, omar] = ["hana.sato", "omar.haddad"].map((name) => userId(desk.sim, name));
  duringFirstPatch(desk, () =>
    desk.sim.update("incident", rows[2].sys_id, { description: "Theirs", watch_list: hana }),
  );
  await desk.ok("update_incidents", {
    identifiers: numbers(rows),
    fields: { urgency: "1", watch_list: "+omar.haddad" },
  });
  const { description, urgency, watch_list } = desk.row(rows[2].sys_id);
  assert.deepEqual([description, urgency, watch_list], ["Theirs", "1", `${hana},${omar}`]);
});

/** Each round trip takes this long on the test's clock, however many requests share it. */
async function openSlowDesk(tripMs) {
  const { sim, clock } = await openDesk({ incidentCount: 0 });
  let trip;
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    trip ??= (async () => {
      for (let turn = 0; turn < 40; turn++) await new Promise(setImmediate);
      trip = undefined;
      clock.advance(tripMs);
    })();
    await trip;
    return response;
  };
  return openDesk({ sim, clock, fetch });
}

for (const fields of [{ work_notes: NOTE }, { watch_list: "+hana.sato", work_notes: NOTE }])
  test(`on a slow instance, a batch of ${Object.keys(fields)} stops within a minute, lists what is left, and resumes`, async () => {
    const desk = await openSlowDesk(3000);
    const rows = addIncidents(desk, 100);
    const left = [];
    for (let calls = 0; calls < 4 && left.at(-1) !== 0; calls++) {
      const began = desk.clock.now();
      const { data, text } = await desk.ok("update_incidents", { identifiers: numbers(rows), fields });
      assert.ok(desk.clock.now() - began < MINUTE);
      const failed = data.results.filter(({ error }) => error);
      for (const { number, status } of failed) assert.ok(status === "failed" && text.includes(number));
      left.push(failed.length);
      desk.clock.advance(SETTLED);
    }
    assert.ok(left[0] > 0 && left.at(-1) === 0, String(left));
    assert.deepEqual(copies(desk, rows), Array(100).fill(1));
  });

test("a single write is not sent once its call has used up the minute", async () => {
  const desk = await openSlowDesk(28_000);
  const given = { identifier: addIncident(desk).number, priority: "P1", assigned_to: "Priya Nair" };
  await desk.fails("timeout", "update_incident", given, /Nothing was changed/);
  assert.deepEqual(desk.writes(), []);
});

test("a rate limit on the first write stops the batch at one request", async () => {
  const desk = await openDesk();
  desk.sim.addFault({ kind: "status", status: 429, match: PATCH, times: 99 });
  await desk.fails("rate_limited", ...commenting(addIncidents(desk, 20)));
  assert.equal(desk.writes().length, 1);
});
