import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";

const metadataFetches = ({ sim }) =>
  sim.requests.filter(({ path }) => path === "/api/now/ui/meta/incident").length;

test("metadata is fetched on first need, once for concurrent calls, and again when it is old", async () => {
  const desk = await openDesk();
  assert.deepEqual(desk.sim.requests, []);
  await Promise.all([1, 2, 3].map(() => desk.ok("list_incidents", { state: ["New"] })));
  assert.equal(metadataFetches(desk), 1);
  desk.clock.advance(11 * 60_000);
  await desk.ok("list_incidents");
  assert.equal(metadataFetches(desk), 2);
});

test("metadata is refreshed once before a field is called unknown", async () => {
  const desk = await openDesk();
  await desk.warm();
  desk.sim.addColumn({ name: "u_region", label: "Region", type: "string" });
  assert.equal((await desk.ok("list_incidents", { query: "u_region=EU" })).data.total, 0);
  await desk.fails(
    "invalid_input",
    "list_incidents",
    { query: "u_regoin=EU^u_other=1" },
    /did you mean `u_region`/,
  );
  assert.equal(metadataFetches(desk), 2);
});

test("the dictionary is the second source, and records the last", async () => {
  const desk = await openDesk({ profile: "custom-pt-br", behaviours: { uiMeta: false } });
  const account = desk.sim.addAccount({ userName: "dict", roles: ["itil", "personalize_dictionary"] });
  const privileged = await openDesk({ sim: desk.sim, account });
  const { data } = await privileged.ok("describe_instance", { fields: ["short_description", "priority"] });
  assert.deepEqual(
    [data.metadata_source, data.fields[0].max_length, data.fields[1].choices.length],
    ["dictionary", 160, 5],
  );
  await privileged.ok("list_incidents", { state: ["Aguardando fornecedor"] });
  assert.equal((await desk.ok("describe_instance")).data.metadata_source, "records");
});

test("with no metadata at all the tools work, say what went unchecked, and recover", async () => {
  const desk = await openDesk({ settings: { RETRIES: 0 } });
  const isMetadata = ({ path, params }) =>
    path.includes("ui/meta") ||
    path.includes("sys_dictionary") ||
    params.sysparm_query?.startsWith("ORDERBYDESCsys_updated_on");
  desk.sim.addFault({ kind: "status", status: 503, match: isMetadata, times: Number.POSITIVE_INFINITY });
  assertWarns(
    (await desk.ok("list_incidents", { query: "category=network" })).data,
    /`category` went unchecked/,
  );
  assertWarns(
    (await desk.ok("update_incident", { identifier: desk.marks.catchUp, fields: { impact: "1" } })).data,
    /sent unchecked/,
  );
  // What is open depends on which states mean resolved here.
  for (const state of ["New", "open", "resolved"])
    await desk.fails("unavailable", "list_incidents", { state: [state] });
  await desk.fails("unavailable", "get_queue_summary");
  await desk.fails("unavailable", "count_incidents", { metrics: ["mttr"] });
  desk.sim.clearFaults();
  assert.deepEqual((await desk.ok("list_incidents", { state: ["New"] })).data.warnings, []);
});
