import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";

const BY_PRIORITY = { group_by: ["priority"], query: "correlation_idISEMPTY" };
const counted = ({ data }) => data.groups.reduce((sum, { count }) => sum + count, 0);
const isScanPage = (url) => url.includes("sysparm_limit=2500&");

test("a scan counts each row once while colleagues take earlier rows out of the selection", async () => {
  const { sim, clock } = await openDesk({ incidentCount: 8000, behaviours: { aggregates: false } });
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    if (isScanPage(url))
      for (const { sys_id } of (await response.clone().json()).result.slice(0, 50))
        sim.update("incident", sys_id.value, { correlation_id: "taken" });
    return response;
  };
  const desk = await openDesk({ sim, clock, fetch });
  const before = sim.rows("incident").filter((row) => !row.correlation_id).length;
  assert.equal(counted(await desk.ok("count_incidents", { ...BY_PRIORITY, group_by: ["hour"] })), before);
  assert.ok(sim.rows("incident").filter((row) => row.correlation_id === "taken").length >= 150);
});

for (const [name, behaviours, spoil] of [
  ["gives no totals", { countHeader: false, linkHeader: false }, (url) => url],
  ["drops the key", {}, (url) => url.replace(/sys_id%3E\w+/, "EQ")],
]) {
  test(`a scan reaches the end where the instance ${name}`, async () => {
    const { sim, clock } = await openDesk({
      incidentCount: 5200,
      behaviours: { aggregates: false, ...behaviours },
    });
    const desk = await openDesk({ sim, clock, fetch: (url, init) => sim.fetch(spoil(url), init) });
    assert.equal(counted(await desk.ok("count_incidents", { group_by: ["priority"] })), 5200);
  });
}

test("a scan steps over a page whose rows are all hidden", async () => {
  const { sim, clock } = await openDesk({ incidentCount: 5200, behaviours: { aggregates: false } });
  const hidden = new Set(
    sim
      .rows("incident")
      .map((row) => row.sys_id)
      .sort()
      .slice(0, 2600),
  );
  const fetch = async (url, init) => {
    const response = await sim.fetch(url, init);
    if (!isScanPage(url)) return response;
    const result = (await response.json()).result.filter(({ sys_id }) => !hidden.has(sys_id.value));
    return new Response(JSON.stringify({ result }), { headers: response.headers });
  };
  const desk = await openDesk({ sim, clock, fetch });
  assert.equal(counted(await desk.ok("count_incidents", { group_by: ["priority"] })), 2600);
});
