import assert from "node:assert/strict";
import { test } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { start } from "./harness.ts";

for (const profile of PROFILE_NAMES) {
  test(`${profile} is deterministic and has its landmarks`, () => {
    const { simulator, landmarks } = start({ profile });
    assert.deepEqual(simulator.rows("incident"), start({ profile }).simulator.rows("incident"));
    assert.equal(simulator.journal(landmarks.catchUp).length, 4);
    assert.equal(simulator.canRead(landmarks.hidden), profile !== "locked-down");
    const running = simulator.rows("task_sla").filter((sla) => sla.active === "true");
    const slaOf = (id: string) => running.find((sla) => sla.task === id);
    assert.equal(slaOf(landmarks.breachingSoon)?.planned_end_time, "2026-03-10 19:15:00");
    assert.equal(slaOf(landmarks.breachingSoon)?.time_left, "1970-01-01 02:10:00");
    assert.equal(slaOf(landmarks.breached)?.has_breached, "true");
  });
}

test("roles open the dictionary, audit and journal tables", async () => {
  const { simulator, call } = start();
  const { accessToken } = simulator.addAccount({
    userName: "auditor",
    roles: ["itil", "audit_viewer", "personalize_dictionary"],
  });
  for (const table of ["sys_dictionary", "sys_choice", "sys_audit", "sys_journal_field"]) {
    const plain = await call(`now/table/${table}`);
    assert.deepEqual(
      [plain.status, plain.result],
      table === "sys_journal_field" ? [200, []] : [403, undefined],
    );
    const opened = await call(
      `now/table/${table}`,
      {},
      { headers: { authorization: `Bearer ${accessToken}` } },
    );
    assert.ok(opened.result.length > 0);
  }
});

test("metadata leaves out unreadable fields and shows added ones", async () => {
  const { simulator, call } = start({ profile: "locked-down" });
  assert.equal((await call("now/ui/meta/incident")).status, 403);
  simulator.behaviours.uiMeta = true;
  simulator.addColumn({ name: "u_floor", label: "Floor", type: "string" });
  const { columns } = (await call("now/ui/meta/incident")).result;
  assert.deepEqual(
    [columns.business_impact, columns.u_floor.label, columns.state.type],
    [undefined, "Floor", "choice"],
  );
});

test("aggregates group with values and labels", async () => {
  const { call, landmarks } = start();
  const { result } = await call("now/stats/incident", {
    sysparm_query: `parent_incident=${landmarks.outage}`,
    sysparm_count: "true",
    sysparm_avg_fields: "priority",
    sysparm_group_by: "state",
    sysparm_display_value: "all",
  });
  assert.deepEqual(result, [
    {
      stats: { count: "5", avg: { priority: "3.0000" } },
      groupby_fields: [{ field: "state", value: "2", display_value: "In Progress" }],
    },
  ]);
});

test("an uploaded file is listed and comes back whole", async () => {
  const { call, send, landmarks } = start();
  const target = { table_name: "incident", table_sys_id: landmarks.catchUp };
  const upload = { method: "POST", body: "hello", headers: { "content-type": "text/plain" } };
  await call("now/attachment/file", { ...target, file_name: "a.txt" }, upload);
  const [file] = (await call("now/attachment", target)).result;
  assert.equal(await (await send(`now/attachment/${file.sys_id}/file`)).text(), "hello");
});

test("knowledge search offers published articles, and groups have someone on call", async () => {
  const { call, landmarks } = start();
  const { articles } = (await call("sn_km_api/knowledge/articles", { query: "vpn" })).result;
  assert.deepEqual([articles.length, articles[0].id], [1, `kb_knowledge:${landmarks.articles.published}`]);
  const { result } = await call("now/on_call_rota/whoisoncall", { group_ids: landmarks.groups.network });
  assert.equal(result[0].userId, landmarks.users.colleague);
});
