// Words are planted where the policy or the instance hides them. No call may bring one out.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../../src/simulator/random.ts";
import { ORIGIN, openDesk, stored } from "../support/desk.ts";

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.ROUNDS ?? 12);
/** It begins every planted word, and no argument holds it. */
const SECRET = /zqsecret\w*/i;
const PROSE = ["short_description", "description", "close_notes", "correlation_id"];
const CLASSES =
  "incident problem change_request incident_task sc_request sc_req_item sc_task sn_hr_core_case".split(" ");
const LINKS = ["parent", "parent_incident", "problem_id", "rfc", "caused_by"];

/** Each gives the desk's options, and whether a record is hidden. A hidden field is hidden on every incident. */
const WORLDS = {
  GROUPS: {
    isScoped: true,
    hides: ({ marks }, row) => row.assignment_group !== marks.groups.network,
  },
  TASK_TABLES: {
    settings: { TASK_TABLES: "incident_task" },
    hides: (_, row) => !["incident", "incident_task"].includes(row.sys_class_name),
  },
  "the default classes of task": { hides: (_, row) => row.sys_class_name === "sn_hr_core_case" },
  HIDDEN_FIELDS: { fields: ["description", "work_notes", "correlation_id"], isPolicy: true },
  "access rules on rows": {
    isRestricted: true,
    hides: ({ marks }, row) =>
      row.sys_class_name === "incident" && row.assignment_group !== marks.groups.network,
  },
  "access rules on fields": {
    profile: "locked-down",
    fields: ["u_external_reference"],
    behaviours: { aggregates: true, uiMeta: true, closedTables: [] },
  },
};

async function plant({
  settings,
  hides = () => false,
  fields = [],
  isPolicy,
  isScoped,
  isRestricted,
  ...options
}) {
  const { sim, clock, marks } = await openDesk({ incidentCount: 20, ...options });
  // An admin's account leaves the policy as the only guard.
  const account = sim.addAccount({
    userName: "tester",
    roles: options.profile || isRestricted ? ["itil", "audit_viewer"] : ["admin"],
    readableGroups: isRestricted ? [marks.groups.network] : undefined,
  });
  const ci = sim.row("incident", marks.outage).cmdb_ci;
  const hidden = [];
  const tasks = () =>
    CLASSES.flatMap((table) => sim.rows(table).map((row) => ({ ...row, sys_class_name: table })));
  for (const row of tasks()) {
    const { sys_id, sys_class_name: table, number } = row;
    const isHidden = hides({ marks }, row);
    const planted = isHidden
      ? PROSE
      : table === "incident"
        ? fields.filter((field) => field !== "work_notes")
        : [];
    const words = (field) => `VPN ${row[field] ?? ""} zqsecret${number}${field}`.slice(-90);
    if (isHidden) hidden.push(row);
    if (planted.length > 0 && row.state !== "7")
      sim.update(table, sys_id, Object.fromEntries(planted.map((field) => [field, words(field)])));
    if (table !== "incident") continue;
    if (isHidden || fields.includes("work_notes"))
      sim.addJournal(sys_id, { field: "work_notes", text: words("note") });
    if (isHidden)
      sim.attach(sys_id, {
        name: "zqsecret.txt",
        contentType: "text/plain",
        bytes: Buffer.from("zqsecretfile"),
      });
  }
  const ofClass = (table) =>
    (hidden.findLast((row) => row.sys_class_name === table && row.state !== "7") ?? sim.rows(table)[0])
      .sys_id;
  const visible = [hidden.at(-1)?.sys_id ?? "", ofClass("sn_hr_core_case"), ofClass("sc_req_item")].map(
    (parent) =>
      sim.insert("incident", {
        short_description: "VPN drops",
        state: "2",
        active: "true",
        opened_at: stored(clock.now()),
        assignment_group: marks.groups.network,
        cmdb_ci: ci,
        parent,
        parent_incident: ofClass("incident"),
        problem_id: ofClass("problem"),
        rfc: ofClass("change_request"),
        caused_by: marks.outageChange,
      }),
  );
  const desk = await openDesk({
    sim,
    clock,
    account,
    settings: {
      FOLLOW_UPS: true,
      GROUPS: isScoped && marks.groups.network,
      HIDDEN_FIELDS: isPolicy && fields.join(","),
      ...settings,
    },
  });
  const linked = visible.flatMap((row) => LINKS.map((field) => sim.row("task", row[field]))).filter(Boolean);
  return { desk, visible, linked, all: tasks(), ci: sim.row("cmdb_ci", ci).name };
}

/** By tool, a maker of random arguments. */
function argumentMakers(random, { desk, visible, linked, all, ci }) {
  const pick = (...options) => options[Math.floor(random.next() * options.length)];
  const { network } = desk.marks.groups;
  const maybe = (value) => pick(value, undefined);
  const some = (make) => Array.from({ length: pick(1, 1, 2) }, make);
  const record = () => random.pick(pick(visible, visible, linked, all));
  const identifier = (row = record()) =>
    pick(row.number, row.sys_id, `${ORIGIN}/incident.do?sys_id=${row.sys_id}`);
  const column = () => pick(...PROSE, "work_notes", "u_external_reference");
  const path = () =>
    pick(column(), `${random.pick(LINKS)}.${column()}`, `${random.pick(LINKS)}.${pick(...PROSE)}`);
  const query = () =>
    pick(
      undefined,
      `number=${record().number}`,
      `number=${random.pick(visible).number}`,
      `${path()}ISNOTEMPTY`,
      `active=true^NQnumber=${record().number}`,
    );
  const filters = () => ({
    query: query(),
    ...pick(
      {},
      {},
      { text: "vpn" },
      { ci },
      { parent: identifier() },
      { sla: "breached" },
      { problem: "PRB" },
    ),
  });
  const write = () => ({ dry_run: pick(true, true, false) });
  const change = () =>
    pick(
      { urgency: "1" },
      { [column()]: "New text" },
      { [random.pick(LINKS)]: pick("PRB", "CHG", record().number) },
    );
  const parts = desk.tools.find(({ name }) => name === "get_incident").inputSchema.properties.include.items
    .enum;
  return {
    describe_instance: () => ({ fields: maybe(some(column)) }),
    list_incidents: () => ({
      ...filters(),
      sort: maybe(path()),
      fields: maybe(some(() => pick(path(), path(), "last_note", "sla"))),
    }),
    count_incidents: () => ({
      query: query(),
      group_by: some(path),
      ...pick({}, {}, { metrics: ["sla_met"] }, { metrics: ["backlog"] }, { period: "today", compare: true }),
    }),
    export_incidents: () => ({ ...filters(), fields: maybe(some(path)) }),
    get_incident: () => ({ identifier: identifier(), fields: maybe(some(path)), include: maybe(parts) }),
    get_task: () => ({ identifier: identifier(random.pick(pick(linked, all))) }),
    list_tasks: () => ({
      query: query(),
      kind: maybe([pick("problem", "sc_req_item", "sn_hr_core_case", "incident", "approval")]),
      ...pick({ fields: maybe(some(path)), sort: maybe(path()) }, { group_by: some(path) }, { text: "vpn" }),
    }),
    watch_incidents: () => pick(filters(), { identifiers: some(() => identifier()) }),
    get_queue_summary: () =>
      pick({}, { group: network }, { group: "Service Desk" }, { assigned_to: desk.sim.account.username }),
    find_similar_incidents: () => pick({ identifier: identifier() }, { text: "VPN drops" }),
    suggest_routing: () => pick({ identifier: identifier() }, { text: "VPN drops" }),
    find_recurring_incidents: () => ({ since: "1y" }),
    lookup_references: () =>
      pick(
        { kind: "ci", text: ci, include: ["changes", "outages"] },
        { kind: pick("problem", "change"), text: pick("vpn", record().sys_id, random.pick(linked).number) },
      ),
    search_knowledge: () => pick({ text: "vpn" }, { number: record().number }),
    read_attachment: () => ({
      identifier: identifier(),
      attachment: pick("txt", random.pick(desk.sim.rows("sys_attachment")).sys_id),
    }),
    create_incident: () => ({
      short_description: "VPN drops",
      fields: { assignment_group: network, ...change() },
      ...write(),
    }),
    update_incident: () => ({ identifier: identifier(), fields: change(), ...write() }),
    update_incidents: () => ({ identifiers: some(() => identifier()), fields: change(), ...write() }),
    add_incident_comment: () => ({
      identifier: identifier(),
      field: pick("comments", "work_notes"),
      text: "Seen",
      ...write(),
    }),
    add_attachment: () => ({ identifier: identifier(), file_name: "a.txt", text: "Seen", ...write() }),
    resolve_incident: () => ({
      identifier: identifier(),
      code: desk.sim.profile.closeCodes[0].value,
      notes: "Done",
      dry_run: true,
    }),
    link_incidents: () => ({
      identifiers: [identifier()],
      [pick("parent", "problem", "change")]: pick("PRB", "CHG", identifier()),
      ...write(),
    }),
    create_follow_up: () => ({
      kind: pick("problem", "incident_task"),
      identifiers: [identifier()],
      short_description: "Why",
      ...write(),
    }),
  };
}

for (const [name, world] of Object.entries(WORLDS))
  test(`words hidden by ${name} are in no result`, async () => {
    const random = new Random(SEED);
    const planted = await plant(world);
    const { desk } = planted;
    assert.match(JSON.stringify(planted.all), SECRET);
    const makers = argumentMakers(random, planted);
    assert.deepEqual(
      desk.tools.map((tool) => tool.name).filter((tool) => !makers[tool]),
      [],
      "a tool has no arguments here",
    );
    const answered = new Set();
    const check = async (what, pending) => {
      const result = await pending.catch((error) => ({ isError: true, message: error.message }));
      const [word] = SECRET.exec(JSON.stringify(result)) ?? [];
      assert.equal(word, undefined, `${word} came out of ${JSON.stringify(what)}`);
      if (!result.isError) answered.add(what[0]);
    };
    const reads = ["list_incidents", "count_incidents", "get_incident", "lookup_references"];
    const cursor = (await desk.ok("watch_incidents")).data.next_cursor;
    for (let round = 0; round < ROUNDS; round++) {
      for (const tool of [...Object.keys(makers), ...reads, ...reads]) {
        const given = makers[tool]();
        await check([tool, given], desk.client.callTool({ name: tool, arguments: given }));
      }
      const { number } = random.pick(random.pick([planted.visible, planted.all]));
      await check(["resource", number], desk.client.readResource({ uri: `servicenow://incident/${number}` }));
      const ref = { type: "ref/resource", uri: "servicenow://incident/{number}" };
      await check(
        ["completion", number],
        desk.client.complete({ ref, argument: { name: "number", value: number.slice(0, -2) } }),
      );
    }
    for (const { sys_id } of desk.sim
      .rows("incident")
      .filter(({ state }) => state === "2")
      .slice(-40))
      desk.sim.update("incident", sys_id, { urgency: "1", comments: "Any news?" });
    await check(["events"], desk.client.callTool({ name: "watch_incidents", arguments: { cursor } }));
    // Refusing everything would pass the rest.
    assert.deepEqual(
      [...reads, "events", "list_tasks", "resource", "completion", "update_incident"].filter(
        (tool) => !answered.has(tool),
      ),
      [],
    );
  });
