import assert from "node:assert/strict";
import { test } from "node:test";
import { ORIGIN, openDesk } from "../support/desk.ts";

const encode = encodeURIComponent;
const pageOf = (link) => link.slice(link.indexOf("/", 8) + 1);
const safeLink = (link) => `https://eur01.safelinks.protection.outlook.com/?url=${encode(link)}&data=05%7C02`;

const WRAPPINGS = [
  (link) => link,
  (link) => `<${link}>`,
  (link) => `<${link}|this one>`,
  (link) => `[this one](${link}).`,
  (link) => `[this one|${link}]`,
  (link) => `INC0010042<${link}>`,
  (link) => `"${link}"`,
  (link) => `\`${link}\``,
  (link) => `(${link})`,
  (link) => `${link}.`,
  (link) => link.replace("https://", ""),
  (link) => link.replace("?", "?sysparm_view=ess&amp;"),
  (link) => `${link.replace(".invalid", ".invalid.mcas.ms")}&McasTsid=20892`,
  (link) => `<${safeLink(link)}>`,
  (link) => `https://www.google.com/url?q=${encode(safeLink(link))}&sa=D`,
  (link) =>
    `https://urldefense.proofpoint.com/v2/url?u=${encode(link)
      .replace(/[-_]/g, (sign) => (sign === "-" ? "%2D" : "%5F"))
      .replaceAll("%2F", "_")
      .replaceAll("%", "-")}&d=Dw`,
  (link) =>
    `https://urldefense.com/v3/__${link.replaceAll("%", "*")}__;${Buffer.from(link.replace(/[^%]/g, "")).toString("base64url")}!!Ab!cd$`,
  (link) => `${new URL(link).origin}/nav_to.do?uri=${pageOf(link)}`,
  (link) => `${new URL(link).origin}/nav_to.do?uri=${encode(`/${pageOf(link)}`)}`,
  (link) => `${new URL(link).origin}/now/nav/ui/classic/params/target/${encode(pageOf(link))}`,
];

test("the links that we print are taken back, however they are wrapped, but not from another instance", async () => {
  const { ok, fails, marks } = await openDesk();
  const record = (await ok("get_incident", { identifier: marks.outage })).data._url;
  const list = (await ok("list_incidents", { state: "open", priority: "P1,P2" })).data;
  for (const wrap of WRAPPINGS) {
    assert.equal((await ok("get_incident", { identifier: wrap(record) })).data.sys_id, marks.outage);
    for (const tool of ["list_incidents", "count_incidents"])
      assert.equal((await ok(tool, { query: wrap(list.url) })).data.total, list.total, wrap(list.url));
    const elsewhere = (link) => wrap(link.replace("acme", "acmedev"));
    await fails("invalid_input", "get_incident", { identifier: elsewhere(record) }, /is to acmedev/);
    await fails("invalid_input", "count_incidents", { query: elsewhere(list.url) }, /is to acmedev/);
  }
});

test("a list's link gives back the same query, whatever made the list", async () => {
  const { ok } = await openDesk();
  const questions = [
    {},
    { text: "vpn", group: "mine" },
    { sla: "breached", period: "this_month" },
    { sla_within: "8h" },
    { assigned_to: "nobody", sort: "priority" },
    { query: "priority=1^NQassigned_to=javascript:gs.getUserID()" },
    { query: "short_descriptionLIKEa+b & c%20d #1 ^^ ação" },
    { query: "ORDERBYnumber^short_descriptionLIKEfailed." },
  ];
  for (const question of questions)
    for (const tool of question.sort ? ["list_incidents"] : ["list_incidents", "count_incidents"]) {
      const first = (await ok(tool, question)).data;
      const again = (await ok(tool, { query: first.url })).data;
      assert.deepEqual([again.query, again.total], [first.query, first.total]);
    }
});

test("a list's link keeps its grouping and its fixed filter, or is refused", async () => {
  const { ok, fails, marks } = await openDesk();
  const count = async (query) => (await ok("count_incidents", { query })).data;
  const list = `${ORIGIN}/incident_list.do?sysparm_query=`;
  assert.deepEqual(
    (await count(`${list}active%3Dtrue%5EGROUPBYpriority&sysparm_fixed_query=urgency%3D1`)).groups,
    (await count("urgency=1^active=true^GROUPBYpriority")).groups,
  );
  const refused = [
    [`${ORIGIN}/problem_list.do?sysparm_query=active%3Dtrue`, /not a list of incidents/],
    [`${ORIGIN}/incident.do?sys_id=${marks.outage}`, /get_incident/],
    [`${ORIGIN}/incident_list.do?sysparm_tiny=abc`, /does not hold its filter/],
    [`${ORIGIN}/incident_list.do?priority=1`, /"priority", which may narrow/],
    [`${list}active%3Dtrue&sysparm_search=vpn`, /may narrow/],
    [`${ORIGIN}/now/sow/list/params/list-id/${marks.outage}`, /Copy query/],
  ];
  for (const [query, pattern] of refused) await fails("invalid_input", "list_incidents", { query }, pattern);
});

test("a query from the address bar is decoded, and a real % is still found", async () => {
  const { ok, sim } = await openDesk();
  const count = async (query) => (await ok("count_incidents", { query })).data;
  const plain = "short_descriptionLIKEbackup failed";
  const { total } = await count(plain);
  assert.ok(total > 0);
  const decoded = await count("short_descriptionLIKEbackup%20failed");
  assert.equal(decoded.total, total);
  assert.match(decoded._understood.join(), /URL-encoded/);
  const narrower = `${plain}^active=false`;
  for (const query of [encode(narrower), `sysparm_query=${encode(narrower)}&sysparm_view=`])
    assert.equal((await count(query)).total, (await count(narrower)).total);

  for (const text of ["97%", "97% full", "%DATE%", "7%50", "Q3%20plan.pdf", "https://wiki.invalid/a%20b"]) {
    const before = text === "%DATE%" ? 0 : (await count(`descriptionLIKE${text}`)).total;
    sim.insert("incident", { short_description: "Percent", description: `See ${text}` });
    const after = await count(`descriptionLIKE${text}`);
    assert.equal(after.total, before + 1, text);
    assert.equal(
      /URL-encoded/.test([...after.warnings, ...(after._understood ?? [])].join()),
      text.includes("%20"),
      text,
    );
  }
  assert.equal((await count("descriptionENDSWITHQ3%20plan.pdf")).total, 1);
});

test("a link names the record of its own page", async () => {
  const { ok, marks, number } = await openDesk();
  const [id, other] = [marks.outage, marks.catchUp];
  const pages = [
    `incident.do?sys_id=${number(id)}`,
    `incident.do?sys_id%3D${id}`,
    `task.do?sysparm_query=number=${number(id)}`,
    `incident_list.do?sysparm_query=active%3Dtrue%5Enumber%3D${number(id)}`,
    `incident.do?sysparm_referring_url=${encode(`incident.do?sys_id=${other}`)}&sys_id=${id}`,
    `saml_redirector.do?sysparm_nostack=true&sysparm_uri=${encode(`/nav_to.do?uri=${encode(`incident.do?sys_id=${id}`)}`)}`,
    `text_search_exact_match.do?sysparm_search=${number(id)}`,
    `esc?id=ticket&table=incident&sys_id=${id}`,
    `api/now/table/incident/${id}`,
    `now/sow/record/interaction/${other}/sub/record/incident/${id}`,
  ];
  for (const page of pages)
    assert.equal((await ok("get_incident", { identifier: `${ORIGIN}/${page}` })).data.sys_id, id, page);
  for (const identifier of [`"${number(id)}"`, `**${number(id)}**`])
    assert.equal((await ok("get_incident", { identifier })).data.sys_id, id);
});

test("a link to another table or to several records writes nothing", async () => {
  const { fails, marks, number, sim, writes } = await openDesk();
  const [id, other, problem] = [marks.outage, marks.catchUp, sim.rows("problem")[0].sys_id];
  const cases = [
    ["ambiguous", `now/sow/record/incident/${id}/params/selected-tab-index/1/sub/record/problem/${problem}`],
    ["ambiguous", `now/sow/record/incident/${id}/sub/record/incident_task/-1_uid_1`],
    ["ambiguous", `incident.do?sys_id=${id}&sys_id=${other}`],
    ["invalid_input", `incident_list.do?sysparm_query=sys_id=${id}^ORsys_id=${other}`],
    ["invalid_input", `incident_list.do?sysparm_query=number=${number(id)}^NQactive=true`],
    ["invalid_input", `incident.do?sys_id=-1&sysparm_query=number=${number(id)}`],
    ["invalid_input", `u_import.do?sysparm_query=number=${number(id)}`],
    ["invalid_input", `incident.do?sys_id=${id} ${ORIGIN}/incident.do?sys_id=${other}`],
    ["not_found", `problem.do?sysparm_goto_url=${encode(`incident.do?sys_id=${id}`)}&sys_id=${problem}`],
    ["invalid_input", `nav_to.do?uri=${encode(`https://acmedev.invalid/incident.do?sys_id=${id}`)}`],
  ];
  for (const [code, page] of cases)
    await fails(code, "add_incident_comment", {
      identifier: `${ORIGIN}/${page}`,
      field: "comments",
      text: "x",
    });
  assert.deepEqual(writes(), []);
});

test("a reader of other tasks takes the tab in view", async () => {
  const { ok, marks, sim } = await openDesk();
  const { sys_id, number } = sim.rows("problem")[0];
  const identifier = `${ORIGIN}/now/sow/record/incident/${marks.outage}/sub/record/problem/${sys_id}`;
  assert.equal((await ok("get_task", { identifier })).data.number, number);
});
