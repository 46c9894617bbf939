// Instances on which an assumption is false, or cannot be tried.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { assertWarns, numbersOf, openDesk } from "../support/desk.ts";

/** A desk whose requests go through `answer`, which is given the address and the way to the simulator. */
async function behind(answer, options = {}) {
  const { sim, clock } = await openDesk({ incidentCount: 0, ...options });
  const fetch = (url, init) => answer(new URL(url), (address = url) => sim.fetch(String(address), init));
  return openDesk({ sim, clock, fetch });
}

const queryOf = (url) => url.searchParams.get("sysparm_query") ?? "";

test("a filter whose probe fails is not taken to be applied", async () => {
  const desk = await openDesk({ incidentCount: 0, behaviours: { ignoredQueryFields: ["urgency"] } });
  const failProbes = (status) => {
    desk.sim.clearFaults();
    const match = ({ params }) => /urgencyISEMPTY/.test(params.sysparm_query);
    desk.sim.addFault({ kind: "status", status, match, times: Number.POSITIVE_INFINITY });
  };
  // The one row that is shown meets the filter, so only the probe can tell that the total is wrong.
  const given = { query: "urgency=1", sort: "urgency", limit: 1 };
  failProbes(503);
  await desk.fails("unavailable", "list_incidents", given);
  failProbes(403);
  const urgent = desk.readable().filter(({ urgency }) => urgency === "1");
  assert.equal((await desk.ok("list_incidents", given)).data.total, urgent.length);
});

for (const countHeader of [true, false])
  test(`no export link is given past the instance's limit, ${countHeader ? "with" : "without"} a total`, async () => {
    const desk = await openDesk({ incidentCount: 0, behaviours: { countHeader, linkHeader: false } });
    const add = () => desk.sim.insert("incident", { correlation_id: "many" });
    for (let count = 0; count < 10_000; count++) add();
    const given = { query: "correlation_id=many" };
    assert.match((await desk.ok("export_incidents", given)).data.url, /CSV/);
    add();
    await desk.fails("invalid_input", "export_incidents", given, /More than 10000/);
  });

test("a first call waits for the resolved states, however slow the metadata is", async () => {
  const { sim, clock, marks, number, nameOf, row } = await openDesk({ incidentCount: 0 });
  const fetch = async (url, init) => {
    if (String(url).includes("ui/meta")) await delay(250);
    return sim.fetch(url, init);
  };
  const identifier = number(marks.outage);
  const calls = [
    ["find_similar_incidents", { identifier }],
    ["suggest_routing", { identifier }],
    ["get_incident", { identifier: number(marks.catchUp), include: ["time_in_state"] }],
    ["get_queue_summary", {}],
    ["count_incidents", { metrics: ["backlog", "mttr", "sla_met"] }],
    ["list_incidents", { waiting_on: "us" }],
    [
      "lookup_references",
      { kind: "ci", text: nameOf("cmdb_ci", row(marks.outage).cmdb_ci), include: ["outages"] },
    ],
    ["update_incident", { identifier, fields: { work_notes: "Seen" }, dry_run: true }],
    ["add_incident_comment", { identifier, field: "work_notes", text: "Seen" }],
    ["create_incident", { short_description: "Quokka in the server room" }],
  ];
  for (const [tool, given] of calls) await (await openDesk({ sim, clock, fetch })).ok(tool, given);
});

test("shifts that name no group are believed only if the instance heeds the group asked for", async () => {
  let isHeeded = true;
  const desk = await behind((url, send) => {
    if (!url.pathname.endsWith("whoisoncall")) return send();
    const isKnown = desk.sim.row("sys_user_group", url.searchParams.get("group_ids"));
    return Response.json({ result: isKnown || !isHeeded ? [{ userId: desk.marks.users.colleague }] : [] });
  });
  const ask = async () =>
    (await desk.ok("lookup_references", { kind: "group", text: "Database", include: ["on_call"] })).data;
  assert.equal((await ask()).records[0].on_call.length, 1);
  isHeeded = false;
  const data = await ask();
  assert.ok(!data.records[0].on_call);
  assertWarns(data, /whichever group/);
});

test("an old match is found where a text search gives the newest first", async () => {
  const desk = await behind((url, send) => {
    if (/IR_OR_QUERY/.test(queryOf(url)) && !/ORDERBY/.test(queryOf(url)))
      url.searchParams.set("sysparm_query", `${queryOf(url)}^ORDERBYDESCopened_at`);
    return send(url);
  });
  const add = (short_description, opened_at) => desk.sim.insert("incident", { short_description, opened_at });
  const { number } = add("Quokka wombat", "2025-01-01 00:00:00");
  for (let count = 0; count < 120; count++)
    for (const word of ["Quokka", "Wombat"]) add(word, "2026-06-01 00:00:00");
  const { records } = (await desk.ok("find_similar_incidents", { text: "quokka wombat" })).data;
  assert.equal(records[0].number, number);
});

test("a task whose class cannot be read is not shown", async () => {
  const desk = await behind(async (url, send) => {
    const response = await send();
    if (!url.pathname.includes("/table/problem")) return response;
    const body = JSON.stringify(await response.json(), (key, value) =>
      key === "sys_class_name" ? undefined : value,
    );
    return new Response(body, { status: response.status, headers: { "content-type": "application/json" } });
  });
  const [{ number }] = desk.sim.rows("problem");
  await desk.fails("forbidden", "get_task", { identifier: number }, /sys_class_name/);
  await desk.fails("forbidden", "lookup_references", { kind: "problem", text: number }, /sys_class_name/);
});

test("an article says when its text lacks a shared block, and only then", async () => {
  const desk = await behind((url, send) =>
    url.pathname.endsWith("m2m_kb_to_block_history")
      ? Response.json({
          result: [
            {
              sys_id: "b".repeat(32),
              knowledge: id,
              block_state: "published",
              "knowledge_block.text": "<p>Call the desk.</p>",
            },
          ],
        })
      : send(),
  );
  const id = desk.marks.articles.published;
  const read = async () =>
    (await desk.ok("search_knowledge", { number: desk.sim.row("kb_knowledge", id).number })).data;
  assertWarns(await read(), /lacks 1 shared block/);
  desk.sim.update("kb_knowledge", id, { text: "<p>Restart.</p><div>Call <b>the</b>&nbsp;desk.</div>" });
  assert.deepEqual((await read()).warnings, []);
});

test("who had it is answered for my groups where memberships are closed, unless the helper is dropped", async () => {
  const behaviours = { closedTables: ["sys_user_grmember"] };
  const held = async (desk) =>
    numbersOf((await desk.ok("list_incidents", { was_with: "mine", limit: 100 })).data.records);
  const truth = await held(await openDesk({ incidentCount: 40 }));
  assert.ok(truth.length > 0);
  assert.deepEqual(await held(await openDesk({ incidentCount: 40, behaviours })), truth);
  const dropping = await behind(
    (url, send) => {
      if (/getMyGroups/.test(queryOf(url))) url.searchParams.delete("sysparm_query");
      return send(url);
    },
    { behaviours },
  );
  await dropping.fails("forbidden", "list_incidents", { was_with: "mine" }, /Name the group/);
});
