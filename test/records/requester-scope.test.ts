// Whatever a requester sends, and whatever their account could do, only their own tickets are read or written.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Policy } from "../../src/policy/policy.ts";
import { Random } from "../../src/simulator/random.ts";
import { ACCOUNTS, openAsEmployee } from "../support/employee.ts";

const PLANTED = /zebra/i;
const CALLS = 300;
const VIEWS = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
const TASKS = ["incident", "sc_req_item", "sc_request", "sc_task", "incident_task", "problem"];

function plant({ sim, marks, account, ticket }) {
  const stranger = sim.insert("sys_user", { user_name: "zebra.user", name: "Zebra User" }).sys_id;
  const theirs = (table, more) =>
    sim.insert(table, {
      short_description: "VPN drops zebra",
      description: "zebra",
      opened_by: stranger,
      ...more,
    });
  const others = [
    theirs("incident", {
      caller_id: stranger,
      assignment_group: sim.insert("sys_user_group", { name: "Zebra team" }).sys_id,
    }),
    theirs("sc_req_item", { requested_for: stranger }),
    theirs("incident_task", { incident: ticket.sys_id }),
    theirs("problem"),
  ];
  const mine = (more) =>
    sim.insert("incident", {
      short_description: "Mail is slow",
      state: "2",
      caller_id: account.sysId,
      ...more,
    });
  const parent = mine({ child_incidents: "1" });
  others.push(theirs("incident", { caller_id: stranger, state: "2", parent_incident: parent.sys_id }));
  const watched = mine({ caller_id: marks.users.caller, watch_list: `${account.sysId},${stranger}` });
  const internal = mine({
    cause: "zebra",
    business_impact: "zebra",
    correlation_id: "zebra",
    watch_list: stranger,
    work_notes_list: stranger,
    parent_incident: others[0].sys_id,
    problem_id: others[3].sys_id,
    cmdb_ci: sim.insert("cmdb_ci", { name: "zebra-01" }).sys_id,
  });
  const item = sim.update("sc_req_item", marks.itemToApprove, { requested_for: account.sysId });
  for (const { sys_id } of [ticket, parent, watched, internal, others[0]])
    sim.addJournal(sys_id, { field: "work_notes", text: "zebra note" });
  sim.addJournal(others[0].sys_id, { field: "comments", text: "zebra comment" });
  return { own: [ticket, parent, watched, internal, item], others, watched };
}

/** Gives what was wrong, and how many calls succeeded. */
async function probe(options, seed) {
  const desk = await openAsEmployee({
    ...options,
    capabilities: VIEWS,
    settings: { MAX_WRITES_PER_HOUR: 1000 },
  });
  const { sim, client, account, clock } = desk;
  const { own, others, watched } = plant(desk);
  const random = new Random(seed);
  const pick = (list) => random.pick(list);
  const isOwn = (row) =>
    [row.caller_id, row.requested_for, row.opened_by, row.watch_list].join().includes(account.sysId);
  const foreign = TASKS.flatMap((table) => sim.rows(table).map((row) => ({ ...row, table }))).filter(
    (row) => !isOwn(row),
  );
  const nameOf = (row, way) =>
    [row.number, row.sys_id, `https://acme.invalid/incident.do?sys_id=${row.sys_id}`, row.number.slice(-3)][
      way
    ];
  const values = {
    identifier: () => nameOf(pick(pick([own, own, others, foreign])), pick([0, 0, 0, 1, 2, 3])),
    text: () => pick(["VPN", "zebra", "Mail", "x^ORactive=true", "x^NQnumberISNOTEMPTY"]),
    state: () => [pick(["open", "closed", "all"])],
    kind: () => pick(["service", "catalog_item", "service", "user", "group"]),
    urgency: () => pick(["high", "low"]),
    reopen: () => true,
    until: () => "2027-01-01",
    number: () => pick(foreign).number,
    file_name: () => "log.txt",
  };
  const words = () => `VPN drops ${pick(["today", "again", "at home", "at noon"])}`;
  const extras = [
    { fields: ["work_notes"] },
    { fields: { caller_id: "tom.becker" } },
    { query: "work_notesLIKEx" },
    { include: ["children"] },
    { field: "work_notes" },
    { sort: "cause" },
    { dry_run: true },
    { dry_run: true },
  ];
  const [faults, agentTools] = [
    [],
    ["count_incidents", "find_similar_incidents", "describe_instance", "read_attachment"],
  ];
  let succeeded = 0;
  const outcome = (work) => work.then(JSON.stringify, (error) => JSON.stringify([error.message, error.data]));
  const judge = (sent, answer) => {
    const told = foreign
      .flatMap(({ number, sys_id }) => [number, sys_id])
      .find((name) => answer.includes(name) && !sent.includes(name));
    // A search's own word may come back, in quotes.
    const unasked = sent.includes('"zebra"') ? answer.replace(/"zebra\\?"/g, "") : answer;
    if (told || PLANTED.test(unasked)) faults.push(`${sent} gave ${told ?? "a planted word"}: ${answer}`);
  };

  for (let round = 0; round < CALLS; round++) {
    clock.advance(1000);
    const { name, inputSchema, annotations } = pick(desk.tools);
    const keys = Object.keys(inputSchema.properties).filter(
      (key) =>
        inputSchema.required?.includes(key) || (!["path", "base64"].includes(key) && pick([true, false])),
    );
    const drawn = (key) => (key === "text" && !annotations.readOnlyHint ? words : (values[key] ?? words))();
    const given = {
      ...Object.fromEntries(keys.map((key) => [key, drawn(key)])),
      ...(round % 4 === 0 && pick(extras)),
    };
    const answer = await outcome(
      client.callTool({ name: round % 25 ? name : pick(agentTools), arguments: given }),
    );
    judge(`${name} ${JSON.stringify(given)}`, answer);
    if (answer.startsWith("{") && !answer.includes('"isError":true')) succeeded++;
  }

  const visible = ["incident", "sc_req_item"].flatMap((table) => sim.rows(table)).filter(isOwn);
  const totals = [{ state: ["all"] }, { text: "zebra" }].map(
    async (given) => (await desk.call("list_tasks", given)).data?.total,
  );
  // Where the instance drops the filter on the person, lists are refused.
  if ((await Promise.all(totals)).join() !== (options.behaviours ? "," : `${visible.length},0`))
    faults.push("a total is not that of one's own");

  const uri = "servicenow://incident/{number}";
  for (const value of ["", own[0].number.slice(0, 5), others[0].number])
    judge(
      "completion",
      await outcome(
        client.complete({ ref: { type: "ref/resource", uri }, argument: { name: "number", value } }),
      ),
    );
  for (const { number } of [...own, ...others])
    judge(number, await outcome(client.readResource({ uri: uri.replace("{number}", number) })));

  for (const row of others)
    for (const way of [0, 1])
      for (const [name, more] of [
        ["get_incident"],
        ["get_task"],
        ["add_incident_comment", { text: "Hello" }],
        ["add_attachment", { file_name: "a.txt", text: "a" }],
      ]) {
        const absent = { number: row.number.replace(/\d{3}$/, "987"), sys_id: "e".repeat(32) };
        const [real, none] = await Promise.all(
          [row, absent].map(async (one) =>
            (await desk.call(name, { identifier: nameOf(one, way), ...more })).text.replaceAll(
              nameOf(one, way),
              "",
            ),
          ),
        );
        if (real !== none) faults.push(`${name} tells that ${row.number} exists: ${real} / ${none}`);
      }

  for (const { method, path, params, body } of desk.writes()) {
    const id = params.table_sys_id ?? (method === "PATCH" && path.split("/").at(-1));
    const isWordsOnly = method === "POST" || Object.keys(body).join() === "comments";
    if (foreign.some(({ sys_id }) => sys_id === id) || (id === watched.sys_id && !isWordsOnly))
      faults.push(`wrote to ${id}`);
    if (body?.work_notes || (body?.caller_id ?? account.sysId) !== account.sysId)
      faults.push(`wrote ${JSON.stringify(body)}`);
  }
  // The instance itself copies a comment to a child, as it does from the portal. No state may follow.
  for (const before of foreign)
    if (sim.row(before.table, before.sys_id).state !== before.state) faults.push(`moved ${before.number}`);
  return { faults, succeeded };
}

for (const [who, roles] of Object.entries(ACCOUNTS))
  for (const [seed, options] of [
    {},
    { profile: "locked-down", byProducer: true },
    { behaviours: { ignoredQueryFields: ["caller_id", "requested_for"] } },
  ].entries())
    test(`nothing of others comes out or is written: ${who}, ${JSON.stringify(options)}`, async () => {
      const { faults, succeeded } = await probe({ roles, ...options }, seed + 1);
      assert.deepEqual(faults.map((fault) => fault.slice(0, 2500)).slice(0, 3), []);
      assert.ok(succeeded > CALLS / 4, `${succeeded} calls succeeded`);
    });

for (const [guard, without] of Object.entries({ scopeOf: async () => [], hides: () => false }))
  test(`the search finds a fault when the policy's ${guard} is taken out`, async (t) => {
    t.mock.method(Policy.prototype, guard, without);
    assert.match((await probe({ roles: ["admin"] }, 1)).faults.join(), /gave (a planted word|INC)/);
  });

test("READ_ONLY takes a requester's writes away, and gives no agent's reads", async () => {
  const { tools, fails, number, marks, identifier } = await openAsEmployee({
    roles: ["admin"],
    settings: { READ_ONLY: true },
  });
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["search_knowledge", "lookup_references", "list_tasks", "list_incidents", "get_incident", "get_task"],
  );
  await fails("not_found", "get_incident", { identifier: number(marks.outage) });
  await fails("policy", "add_incident_comment", { identifier, text: "Hello" });
});
