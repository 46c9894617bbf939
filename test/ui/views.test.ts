import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, describe, test } from "node:test";
import { VIEW_CAPABILITIES } from "../../scripts/ui-host.mjs";
import { ERROR_CODES, REASON_CODES, WARNING_CODES } from "../../src/core/codes.ts";
import { setLocale } from "../../ui/locale.ts";
import { reasonText } from "../../ui/reasons/text.ts";
import { openBrowser } from "../support/company.ts";
import { openDesk } from "../support/desk.ts";
import { ROOT } from "../support/files.ts";
import { NEEDS_CHROMIUM, openViews, PHONE } from "../support/views.ts";

test("views change nothing for a host without them, and add nothing that the model reads", async () => {
  const [plain, rich] = await Promise.all([openDesk(), openDesk({ capabilities: VIEW_CAPABILITIES })]);
  assert.deepEqual(
    [plain.tools.filter(({ _meta }) => _meta), (await plain.client.listResources()).resources],
    [[], []],
  );
  assert.deepEqual(
    rich.tools.filter(({ _meta }) => _meta).map(({ name }) => name),
    ["list_incidents", "get_incident", "list_tasks", "get_task", "count_incidents", "get_queue_summary"],
  );
  const request = { name: "get_incident", arguments: { identifier: plain.marks.catchUp } };
  const { _meta, ...rest } = await rich.client.callTool(request);
  assert.deepEqual(rest, await plain.client.callTool(request));
  assert.ok(_meta["servicenow/view"]);
});

test("every code of an error, a warning or a reason is worded, differently in each language", () => {
  const codes = [...ERROR_CODES, ...WARNING_CODES, ...REASON_CODES];
  const [english, portuguese] = ["en", "pt-BR"].map((tag) => {
    setLocale(tag);
    return codes.map((code) => reasonText({ code, field: "x", text: "y" }));
  });
  assert.equal(new Set(codes).size, codes.length);
  for (const [index, code] of codes.entries()) {
    assert.match(english[index], /\w.*\.$/, code);
    assert.match(portuguese[index], /\w.*\.$/, code);
    assert.notEqual(english[index], portuguese[index], code);
  }
});

test("the page is under 500 KB", async () => {
  const { client, tools } = await openDesk({ capabilities: VIEW_CAPABILITIES });
  const uris = new Set(tools.flatMap(({ _meta }) => _meta?.ui.resourceUri ?? []));
  assert.equal(uris.size, 1);
  for (const uri of uris) {
    const [{ text }] = (await client.readResource({ uri })).contents;
    assert.ok(Buffer.byteLength(text) < 500_000, uri);
  }
});

/** What the model is told, and a person must not be. */
const FOR_THE_MODEL = /get_incident|list_incidents|task_sla|sla_breached|sla_met|sys_|UTC|`/;

describe("every view", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  test("empty, partial and failed results are worded for a person, and keep every warning", async (t) => {
    const { desk, view, show, press, text } = await openViews(t, browser, { profile: "locked-down" });
    const cases = [
      ["list_incidents", { since: "2030-01-01" }, /No incidents match/],
      ["list_incidents", { query: "active=true", limit: 100 }, /Access rules hide/],
      ["get_incident", { identifier: desk.marks.catchUp }, /SLAs\s+Could not be read/],
      ["get_queue_summary", {}, /Your account cannot read/],
      ["count_incidents", { since: "2030-01-01", group_by: ["state"] }, /No incidents match/],
      ["count_incidents", { bucket: "week", metrics: ["sla_met", "mttr"] }, /cannot read some of this/],
      ["count_incidents", { bucket: "week", state: ["open"] }, /in that state now/],
      ["get_incident", { identifier: "INC1" }, /No result\s+A record or name was not found/],
      ["count_incidents", { group_by: ["nope"] }, /No result\s+The request is not valid/],
    ];
    for (const [tool, given, pattern] of cases) {
      await show(tool, given);
      assert.match(await text(), pattern);
      assert.doesNotMatch(await text(), FOR_THE_MODEL);
      const { data } = await desk.call(tool, given);
      assert.deepEqual(
        (await view.locator("main details p[lang=en]").allTextContents()).filter(() => data).sort(),
        [...(data?.warnings ?? data?._warnings ?? []), ...(data?._understood ?? [])].sort(),
      );
    }
    await show("get_queue_summary", {});
    desk.sim.addFault({ kind: "reset", times: 1000 });
    await press("Refresh");
    assert.match(await view.getByRole("alert").innerText(), /^ServiceNow could not be reached/);
    assert.doesNotMatch(await text(), FOR_THE_MODEL);
  });

  test("in a host that drops _meta, a view only reads, and shows warnings as they were written", async (t) => {
    const { desk, show, text, button, interceptNext } = await openViews(t, browser, {
      profile: "locked-down",
    });
    interceptNext("get_incident", async (call) => ({ ...(await call()), _meta: undefined }));
    await show("get_incident", { identifier: desk.marks.unassigned });
    assert.match(await text(), /Could not read slas/);
    assert.equal(await button(/^(Assign|Add)/).count(), 0);
  });

  test("words, dates and numbers follow the host's locale", async (t) => {
    const { desk, view, show, text } = await openViews(t, browser, {
      profile: "custom-pt-br",
      locale: "pt-BR",
    });
    const cases = [
      [
        "get_incident",
        { identifier: desk.marks.outage },
        /Lido em 17 de jun\., 14:30[\s\S]*Vence em \dh \d+min/,
      ],
      ["list_incidents", { state: ["open"], limit: 5 }, /Estado: aberto[\s\S]*1–5 de \d+/],
      ["get_queue_summary", { group: "Redes" }, /incidentes abertos[\s\S]*Violado há/],
      ["count_incidents", { group_by: ["weekday"], metrics: ["sla_met"] }, /\d\d,\d%[\s\S]*segunda-feira/],
    ];
    for (const [tool, given, pattern] of cases) {
      await show(tool, given);
      if (tool === "get_incident") await view.getByText("Mais campos").click();
      assert.match(await text(), pattern);
      assert.doesNotMatch(
        await text(),
        /\b(the|of|open|Open|left|ago|more|incidents?|Refresh|note|Updated|false|true)\b/,
      );
    }
    assert.equal(await view.locator("html").getAttribute("lang"), "pt-BR");
  });

  for (const [profile, number] of [
    ["custom-pt-br", /^CHM/],
    ["locked-down", /^INC/],
  ])
    test(`the demo takes its settings, and the profile ${profile}`, async (t) => {
      const demo = spawn(process.execPath, ["scripts/demo-ui.mjs", `--demo=${profile}`], {
        cwd: ROOT,
        env: { PATH: process.env.PATH, SERVICENOW_MODE: "read-only" },
      });
      t.after(() => demo.kill());
      const [address] = /http\S+/.exec(String(await once(demo.stdout, "data")));
      const page = await browser.newPage({ locale: "en-US" });
      t.after(() => page.close());
      await page.goto(address);
      const view = page.frameLocator("iframe");
      assert.match(await view.locator(".number").first().innerText(), number);
      assert.equal(await view.getByRole("button", { name: /^(Assign|Take|Add)/ }).count(), 0);
    });

  test("markup planted in every text stays text", async (t) => {
    const { desk, view, show } = await openViews(t, browser);
    const { sim } = desk;
    const evil = '</script><img src=x onerror="throw 1"><b>';
    sim.addColumn({ name: "u_evil", label: evil, type: "string", choices: [{ value: "e", label: evil }] });
    const [user, group, ci] = ["sys_user", "sys_user_group", "cmdb_ci"].map(
      (table) => sim.insert(table, { name: evil, user_name: "evil", active: "true" }).sys_id,
    );
    const prose = Object.fromEntries(
      ["short_description", "description", "close_notes", "u_external_reference", "correlation_id"].map(
        (field) => [field, evil],
      ),
    );
    const fields = {
      ...prose,
      u_evil: "e",
      caller_id: user,
      assigned_to: user,
      assignment_group: group,
      cmdb_ci: ci,
      priority: "1",
    };
    const { sys_id } = sim.insert("incident", fields);
    sim.insert("incident", { ...fields, parent_incident: sys_id });
    sim.insert("change_request", { short_description: evil, cmdb_ci: ci });
    sim.insert("task_sla", {
      task: sys_id,
      sla: sim.insert("contract_sla", { name: evil }).sys_id,
      stage: "completed",
    });
    sim.attach(sys_id, { name: evil, contentType: evil, bytes: Buffer.from("x") });
    for (const field of ["comments", "work_notes"])
      sim.addJournal(sys_id, { field, text: evil, userName: "evil" });
    const cases = [
      [
        "get_incident",
        { identifier: sys_id, include: ["journal", "slas", "related", "changes", "attachments"] },
      ],
      [
        "list_incidents",
        { group: evil, fields: ["number", ...Object.keys(fields)], query: `category!=${evil}` },
      ],
      ["list_incidents", { group: evil, fields: ["number", ...Object.keys(fields)] }],
      ["get_queue_summary", { group: evil }],
      ["count_incidents", { group: evil, group_by: ["u_evil", "caller"] }],
      ["get_incident", { identifier: evil }],
    ];
    for (const [tool, given] of cases) {
      await show(tool, given);
      assert.match(await view.locator("main").textContent(), /<\/script><img src=x/, tool);
      assert.equal(await view.locator("main img, main b, main script").count(), 0);
    }
  });

  test("in both themes at 360 pixels, axe finds nothing on any screen, and nothing overflows", async (t) => {
    const options = { profile: "custom-pt-br", locale: "pt-BR", viewport: PHONE };
    const { desk, view, show, settled, assertAccessible } = await openViews(t, browser, options);
    const WIDE_TOO = [PHONE.width, 1100];
    const screens = [
      [
        "get_incident",
        { identifier: desk.marks.outage },
        "#open-resolve #preview #take-over #show-related #show-time #show-similar #show-routing",
        WIDE_TOO,
      ],
      ["get_incident", { identifier: desk.marks.outage, include: ["related"] }, "button.number:text('CHG')"],
      ["get_incident", { identifier: desk.marks.unassigned }, "#assign"],
      [
        "list_incidents",
        { state: ["open"], limit: 5, fields: ["last_note"] },
        "thead>>input #batch-mine #export",
        WIDE_TOO,
      ],
      ["get_queue_summary", { group: "Redes" }],
      ["list_tasks", { assigned_to: "me" }],
      ["count_incidents", { bucket: "week", metrics: ["resolved", "backlog"], compare: true }],
      ["count_incidents", { bucket: "week", group_by: ["priority"], metrics: ["mttr", "sla_met"] }],
      ["count_incidents", { state: ["open"], group_by: ["age", "priority"] }],
      [
        "count_incidents",
        { since: "30d", group_by: ["group"], metrics: ["mttr", "median_ttr"], compare: true },
      ],
      ["count_incidents", { group_by: ["hour", "weekday"] }],
      ["get_incident", { identifier: "CHM1" }],
    ];
    for (const [tool, given, clicks, widths] of screens) {
      await show(tool, given);
      for (const selector of clicks?.split(" ") ?? []) {
        await view.locator(selector).click();
        await settled();
      }
      await assertAccessible(`${tool} ${JSON.stringify(given)}`, widths);
    }
  });
});
