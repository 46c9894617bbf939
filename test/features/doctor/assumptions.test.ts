import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { PROBES } from "../../../src/features/doctor/assumptions.ts";
import { defaultBehaviours } from "../../../src/simulator/behaviours.ts";
import { examineSimulator, rewriting } from "../../support/doctor.ts";
import { ROOT } from "../../support/files.ts";

const FAILS = "fails";
const OPEN = "could_not_tell";
const failing = (...ids) => Object.fromEntries(ids.map((id) => [id, FAILS]));
const open = (...ids) => Object.fromEntries(ids.map((id) => [id, OPEN]));

const NEED_SLAS = [
  ...["related_list_queries", "sla_task_walks", "sla_incident_walks", "sla_ranges"],
  ...["sla_stages", "sla_completed_stage", "sla_targets", "sla_pauses_on_resolve"],
];

/** The tables around an incident, and the probe of each. */
const AROUND = {
  task: "task_table",
  sc_req_item: "other_tasks",
  task_ci: "affected_cis",
  task_cmdb_ci_service: "affected_services",
  cmdb_ci_outage: "outages",
  task_outage: "outage_links",
  cmdb_rel_ci: "ci_relationships",
  m2m_kb_task: "article_links",
  metric_instance: "metrics",
  sysapproval_approver: "approvals",
  sc_item_option_mtom: "item_answers",
  question_answer: "producer_answers",
  sc_multi_row_question_answer: "multi_row_answers",
  question_choice: "answer_choices",
  sc_item_produced_record: "produced_records",
};

/** For each switch: a value, every verdict that it changes, and the set-up in which it shows. */
const AS_EMPLOYEE = {
  settings: { MODE: "requester" },
  arrange(sim) {
    const { username, password } = sim.addAccount({ userName: "hana.sato", roles: [] });
    return { USERNAME: username, PASSWORD: password };
  },
};

const DETECTED = {
  invalidQuery: [["no-rows", failing("unknown_column")]],
  unreadableQueryField: [["forbidden", failing("withheld_column"), { profile: "locked-down" }]],
  ignoredQueryFields: [
    [["priority"], { "check filters": "fail", ...failing("equality_filters", "range_queries") }],
  ],
  rangeQueries: [
    [
      "dropped",
      { ...failing("range_queries", "sorting", "sla_ranges"), ...open("utc_literals") },
      {},
      "among others",
    ],
  ],
  rangeDeniedFields: [
    [["opened_at"], { ...failing("range_queries", "sorting"), ...open("utc_literals") }],
    [["planned_end_time"], failing("sla_ranges")],
  ],
  emptyValuesSort: [["last", failing("empty_sorts_first")]],
  relatedListQueries: [
    ["markers-dropped", failing("related_list_queries")],
    ["markers-dropped", failing("related_list_queries"), { profile: "locked-down" }],
    ["no-rows", failing("related_list_queries")],
    ["dropped", failing("related_list_queries")],
    ["dropped", failing("related_list_queries"), { profile: "locked-down" }],
  ],
  refIncidentWalks: [["dropped", failing("sla_incident_walks")]],
  timeLiterals: [
    ["user-zone", failing("utc_literals")],
    ["user-zone", failing("utc_literals"), { profile: "custom-pt-br" }],
  ],
  hidesInactiveUsers: [[false, failing("inactive_users_hidden")]],
  journalTable: [["readable", { ...failing("journal_table_closed"), ...open("count_includes_hidden") }]],
  resolutionSlaOnResolve: [["completes", failing("sla_pauses_on_resolve")]],
  slaStages: [["compatibility", failing("sla_completed_stage")]],
  slaTargets: [["empty", { ...failing("sla_targets"), ...open("sla_pauses_on_resolve") }]],
  escapesJournalMarkup: [[true, failing("journal_markup")]],
  textSearch: ["unindexed", "dropped"].map((value) => [
    value,
    { "check text_search": "warn", ...failing("text_search", "or_text_search") },
  ]),
  orTextSearch: [["dropped", failing("or_text_search")]],
  countHeader: [[false, { ...failing("count_header"), ...open("count_includes_hidden") }]],
  linkHeader: [[false, failing("link_header")]],
  currentUserEndpoint: [[false, failing("current_user")]],
  uiMeta: [[false, { "check metadata": "warn", ...failing("ui_metadata") }]],
  aggregates: [[false, { "check aggregates": "warn", ...failing("aggregate_labels") }]],
  knowledgeApi: [[false, { ...failing("knowledge_api"), ...open("knowledge_templates") }]],
  onCallApi: [[false, { "check on_call": "warn", ...failing("on_call", "shifts") }]],
  attachmentApi: [[false, { "check attachments": "warn" }]],
  closedTables: [
    [["task_sla"], { "check slas": "warn", ...failing("sla_table"), ...open(...NEED_SLAS) }],
    [["sys_user_grmember"], { "check memberships": "warn", ...failing("memberships") }],
    [Object.keys(AROUND), failing(...Object.values(AROUND))],
    [["cmdb_ci"], failing("devices")],
    [["sys_user"], failing("user_script"), {}, "among others"],
    [
      ["kb_knowledge"],
      { "check knowledge": "warn", ...failing("knowledge_text"), ...open("knowledge_templates") },
    ],
  ],
  absentTables: [[Object.keys(AROUND), failing(...Object.values(AROUND))]],
  basicAuth: [["restricted", { "check sign_in": "fail" }]],
  clientCredentialsEnabled: [[false, { "check sign_in": "fail" }, { way: "client_credentials" }]],
  apiKeyCovers: [["table-only", { "check aggregates": "warn" }, { way: "api_key" }, "among others"]],
  catalogApi: [[false, { "check catalog": "warn" }, AS_EMPLOYEE]],
  employeeRestApi: [[false, { "check sign_in": "fail" }, AS_EMPLOYEE]],
  employeeReadsOutages: [[false, { "check outages": "warn" }, AS_EMPLOYEE]],
};

/** For each switch that reads cannot detect: another value, and why. */
const UNDETECTED = {
  clientSysId: ["ignored", "It takes a create; the write test tries it."],
  sysIdCollision: ["overwrites", "It takes two creates; the write test tries it."],
  writtenPriority: ["kept", "It takes an update; the write test tries it."],
  nullWrite: ["clears", "It takes an update; the write test tries it."],
  writeProtectedFields: [
    ["category"],
    "Metadata does not show write ACLs; every write is read back instead.",
  ],
  closedIncidents: ["forbidden", "It takes an update of a closed incident."],
  evaluatesJavascriptValues: [false, "It takes writing a script, which the product never does."],
  rotatesRefreshTokens: [true, "It takes spending the refresh token, which could end a saved sign-in."],
  reusesLiveToken: [true, "It takes a second token request, and either answer is handled alike."],
  lockoutAfter: [1, "It takes wrong passwords, which would lock the account."],
  employeeCreates: [false, "It takes a create by an employee."],
  employeeResolves: ["ignored", "It takes an update by an employee."],
  employeeUrgency: ["allowed", "It takes an update by an employee."],
  employeeReopens: ["ignored", "It takes an update by an employee."],
  employeeReadsApprovals: [false, "It takes an order that waits for approval; get_task then says so."],
};

const withQuery = (change) => (url, send) => {
  const query = url.searchParams.get("sysparm_query");
  if (query) url.searchParams.set("sysparm_query", change(query));
  return send(url);
};
const changingRows = (table, change) =>
  rewriting(new RegExp(`/table/${table}$`), (rows) => rows.map((row) => ({ ...row, ...change(row) })));

/** Instances that the simulator has no switch for, and the probe that each must fail. */
const ODDITIES = {
  "two carets part terms": ["caret_escape", withQuery((query) => query.replaceAll("^^", "^"))],
  "!= keeps empty values": [
    "negation_skips_empty",
    withQuery((query) => query.replace(/assigned_to!=\w+/, "$&^ORassigned_toISEMPTY")),
  ],
  "a long query is refused": [
    "long_queries",
    (url, send) =>
      url.href.length > 3400 ? Response.json({ error: { message: "Too long" } }, { status: 400 }) : send(url),
  ],
  "hidden rows are not counted": [
    "count_includes_hidden",
    withQuery((query) => query.replace(/element_id=\w+/, "element_id=none")),
  ],
  "walks through task are dropped": [
    "sla_task_walks",
    withQuery((query) => query.replace("task.priority", "task.x")),
  ],
  "an SLA has a custom stage": [
    "sla_stages",
    changingRows("task_sla", () => ({ stage: { value: "waived" } })),
  ],
  "calendar_stc runs to closing": [
    "resolve_time",
    changingRows("incident", ({ calendar_stc }) =>
      calendar_stc?.value ? { calendar_stc: { value: String(Number(calendar_stc.value) + 7200) } } : {},
    ),
  ],
  "groups have no display value": [
    "aggregate_labels",
    rewriting(/stats/, (result) =>
      JSON.parse(JSON.stringify(result, (key, value) => (key === "display_value" ? undefined : value))),
    ),
  ],
  "an outage has no task_number": [
    "outages",
    changingRows("cmdb_ci_outage", () => ({ task_number: undefined })),
  ],
  "shifts have no order": [
    "on_call",
    rewriting(/whoisoncall/, (shifts) => shifts.map(({ order: _, ...rest }) => rest)),
  ],
  "a template's sections are empty": [
    "knowledge_templates",
    rewriting(/articles\/./, (article) => ({ ...article, content: [{ label: "Issue", content: "" }] })),
  ],
};

const baselines = new Map();

async function changedBy(behaviours, setUp = {}) {
  const key = JSON.stringify(setUp);
  if (!baselines.has(key)) baselines.set(key, (await examineSimulator(setUp)).verdicts);
  const { verdicts } = await examineSimulator({ ...setUp, behaviours });
  return Object.fromEntries(
    Object.entries(verdicts).filter(([id, verdict]) => baselines.get(key)[id] !== verdict),
  );
}

test("on a stock instance every assumption holds, within 110 reads of at most 300 rows", async () => {
  const { sim, examination } = await examineSimulator();
  const others = examination.assumptions.filter(({ verdict }) => verdict !== "holds");
  // A stock instance withholds no column to try this on.
  assert.deepEqual(
    others.map(({ id, verdict }) => [id, verdict]),
    [["withheld_column", OPEN]],
  );
  assert.ok(sim.requests.length <= 110, `${sim.requests.length} requests`);
  for (const { method, path, params } of sim.requests) {
    assert.equal(method, "GET");
    if (/\/table\/\w+$/.test(path)) assert.ok(Number(params.sysparm_limit) <= 300, path);
  }
});

describe("the simulator's switches", () => {
  test("are each either detected, or listed with the reason why reads cannot", () => {
    assert.deepEqual(
      [...Object.keys(DETECTED), ...Object.keys(UNDETECTED)].sort(),
      Object.keys(defaultBehaviours(false)).sort(),
    );
  });

  for (const [name, cases] of Object.entries(DETECTED)) {
    test(`${name} changes its verdicts`, async () => {
      for (const [value, expected, setUp, amongOthers] of cases) {
        const changed = await changedBy({ [name]: value }, setUp);
        assert.deepEqual(changed, amongOthers ? { ...changed, ...expected } : expected);
      }
    });
  }

  test("that are listed as undetected change no verdict", async () => {
    const behaviours = Object.fromEntries(Object.entries(UNDETECTED).map(([name, [value]]) => [name, value]));
    assert.deepEqual(await changedBy(behaviours), {});
  });
});

describe("a probe fails where", () => {
  for (const [name, [id, through]] of Object.entries(ODDITIES))
    test(name, async () => assert.equal((await examineSimulator({ through })).verdicts[id], FAILS));
});

test("a closed table is told from an absent one, and a custom one is not named", async () => {
  const { examination } = await examineSimulator({
    settings: { TASK_TABLES: "problem,sc_task,u_merger_step" },
    behaviours: { closedTables: ["sc_task", "task_ci"], absentTables: ["task_outage"] },
  });
  const detail = (id) => examination.assumptions.find((tried) => tried.id === id).detail;
  assert.deepEqual(["other_tasks", "affected_cis", "outage_links"].map(detail), [
    "sc_task: refused with HTTP 403; table 3: the instance has no such table",
    "refused with HTTP 403",
    "the instance has no such table",
  ]);
});

test("every probe is seen to fail by one of the cases above", () => {
  const bySwitch = Object.values(DETECTED)
    .flat()
    .flatMap(([, expected]) => Object.keys(expected).filter((id) => expected[id] === FAILS));
  const seen = [...bySwitch, ...Object.values(ODDITIES).map(([id]) => id)];
  assert.deepEqual(
    Object.keys(PROBES).filter((id) => !seen.includes(id)),
    [],
  );
});

describe("a probe could not tell", () => {
  test("whether times are UTC, for a user whose zone is UTC", async () => {
    const arrange = (sim) => void sim.addAccount({ userName: sim.account.username, timeZone: "UTC" });
    const { verdicts } = await examineSimulator({ arrange, behaviours: { timeLiterals: "user-zone" } });
    assert.equal(verdicts.utc_literals, OPEN);
  });

  test("on an instance with no incidents, and none fails", async () => {
    const { verdicts } = await examineSimulator({ arrange: (sim) => sim.replaceIncidents([]) });
    assert.deepEqual([verdicts.range_queries, verdicts.sla_stages], [OPEN, OPEN]);
    assert.ok(!Object.values(verdicts).includes(FAILS), JSON.stringify(verdicts));
  });

  test("when its read breaks", async () => {
    const through = (url, send) =>
      url.search.includes("RLQUERY") ? new Response("", { status: 500 }) : send(url);
    assert.equal((await examineSimulator({ through })).verdicts.related_list_queries, OPEN);
  });
});

describe("the probes keep to", () => {
  /** The released checks run first, and the first probe to read asks for this sample. */
  const ofProbes = ({ requests }) =>
    requests.slice(requests.findIndex(({ params }) => params.sysparm_fields?.includes("caller_id.active")));

  test("SERVICENOW_GROUPS", async () => {
    const { sim, verdicts } = await examineSimulator({ settings: { GROUPS: "Service Desk" } });
    const { sys_id } = sim.rows("sys_user_group").find(({ name }) => name === "Service Desk");
    // Whether a table is open, or drops a term, is asked for ids alone: with no query, or one that nothing meets.
    const asksForRecords = ({ sysparm_query, sysparm_fields }) =>
      sysparm_query && !(sysparm_fields === "sys_id" && /([\w.]+)ISEMPTY\^\1ISNOTEMPTY/.test(sysparm_query));
    const reads = ofProbes(sim).filter(
      ({ path, params }) => /\/(table|stats)\/(incident|task_sla)/.test(path) && asksForRecords(params),
    );
    assert.ok(reads.length > 30);
    for (const { params } of reads)
      assert.ok(params.sysparm_query.includes(`assignment_group=${sys_id}`), params.sysparm_query);
    assert.ok(!Object.values(verdicts).includes(FAILS), JSON.stringify(verdicts));
  });

  test("SERVICENOW_HIDDEN_FIELDS", async () => {
    const hidden = ["opened_at", "priority", "assigned_to", "short_description", "work_notes", "resolved_at"];
    const { sim, verdicts } = await examineSimulator({ settings: { HIDDEN_FIELDS: hidden.join(",") } });
    const reads = ofProbes(sim);
    assert.ok(reads.length > 30);
    for (const { params } of reads) assert.doesNotMatch(JSON.stringify(params), new RegExp(hidden.join("|")));
    assert.deepEqual(
      [verdicts.utc_literals, verdicts.resolve_time, verdicts.range_queries],
      [OPEN, OPEN, "holds"],
    );
    assert.ok(!Object.values(verdicts).includes(FAILS), JSON.stringify(verdicts));
  });
});

test("docs/assumptions.md has a row for each probe, in its words, and names no other", () => {
  const page = readFileSync(join(ROOT, "docs/assumptions.md"), "utf8");
  const rows = [...page.matchAll(/^\| `(\w+)` \| (.+?) \| .+ \|$/gm)].map(([, id, words]) => [id, words]);
  assert.deepEqual(
    rows.sort(),
    Object.entries(PROBES)
      .map(([id, { assumption }]) => [id, assumption])
      .sort(),
  );
});
