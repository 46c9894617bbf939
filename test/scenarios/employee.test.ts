// What someone who only raises tickets asks, each in one call.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { openDesk } from "../support/desk.ts";
import { ACCOUNTS, openAsEmployee } from "../support/employee.ts";

for (const profile of ["itil", "custom-pt-br", "locked-down"])
  for (const [who, roles] of Object.entries(ACCOUNTS))
    describe(`${profile}, ${who}`, () => {
      for (const byProducer of [false, true])
        test(`my laptop won't turn on${byProducer ? ", through the form" : ""}`, async () => {
          const { ok, say, reports, account, identifier } = await openAsEmployee({
            profile,
            roles,
            byProducer,
          });
          const short_description = say("My laptop won't turn on", "Meu notebook não liga");
          const { text, data } = await ok("create_incident", {
            short_description,
            description: say("Since today", "Desde hoje"),
            urgency: "high",
          });
          assert.deepEqual(
            reports().map((row) => [row.number, row.caller_id, row.urgency]),
            [[data.number, account.sysId, "1"]],
          );
          assert.match(text, new RegExp(`^${data.number} is with the service desk`));
          assert.deepEqual([data._similar, data._warnings], [undefined, []]);
          const again = await ok("create_incident", {
            short_description: say("VPN drops again", "VPN cai de novo"),
            dry_run: true,
          });
          assert.match(again.text, new RegExp(`already have open.*${identifier}`));
        });

      test("how is my VPN ticket doing, and what else have I got open?", async () => {
        const { ok, sim, say, marks, account, identifier } = await openAsEmployee({ profile, roles });
        const item = sim.update("sc_req_item", marks.itemToApprove, { requested_for: account.sysId });
        const vpn = await ok("list_tasks", { text: "vpn" });
        assert.deepEqual([vpn.data.total, vpn.data.records[0].number], [1, identifier]);
        assert.match(vpn.text, /Waiting for the caller's answer.*Priya Nair/);
        assert.ok(vpn.text.includes(say("Please send the log", "Envie o log")));
        assert.doesNotMatch(JSON.stringify([vpn, await ok("get_incident", { identifier })]), /router/);
        assert.match(vpn.text, say(profile === "itil" ? /10:30/ : /18:30/, /14:30/));
        assert.equal((await ok("list_tasks")).data.total, 2);
        const order = await ok("get_task", { identifier: item.number });
        assert.match(
          order.text,
          profile === "locked-down" ? /who is asked cannot be read/ : /approval by Alex Morgan/,
        );
        await ok("add_incident_comment", { identifier: item.number, text: "Any news?" });
        assert.equal(sim.journal(item.sys_id)[0].text, "Any news?");
        await ok("add_attachment", { identifier: item.number, file_name: "quote.txt", text: "120" });
        assert.equal(sim.rows("sys_attachment").at(-1).table_name, "sc_req_item");
      });

      test("I've sent it; I can't work at all; it's fine now; it's back", async () => {
        const { ok, sim, say, row, ticket, identifier, copiesOf, resolveAsDesk } = await openAsEmployee({
          profile,
          roles,
          behaviours: { employeeUrgency: "allowed" },
        });
        const words = say(
          ["I've sent it", "I can't work", "It's fine now", "It's back"],
          ["Já enviei", "Não consigo trabalhar", "Já funciona", "Voltou"],
        );
        await ok("add_attachment", { identifier, file_name: "vpn.log", text: "timeout" });
        assert.ok(sim.rows("sys_attachment").some((file) => file.table_sys_id === ticket.sys_id));
        await ok("add_incident_comment", { identifier, text: words[0] });
        const urgent = await ok("update_incident", { identifier, comment: words[1], urgency: "high" });
        assert.deepEqual([urgent.data._outcome, row(ticket.sys_id).urgency], ["changed", "1"]);
        const fixed = await ok("resolve_incident", { identifier, notes: words[2] });
        // The customised instance demands a close code, and has none that a caller could mean.
        assert.deepEqual(
          [fixed.data._outcome, row(ticket.sys_id).state],
          say(["changed", "6"], ["commented", "2"]),
        );
        resolveAsDesk();
        const back = await ok("update_incident", { identifier, comment: words[3], reopen: true });
        assert.deepEqual([back.data._outcome, row(ticket.sys_id).state], ["changed", "2"]);
        assert.deepEqual(
          words.map((said) => copiesOf(said)),
          [1, 1, 1, 1],
        );
      });

      test("is it just me, and how do I ask for a new device?", async () => {
        const { ok, say } = await openAsEmployee({ profile, roles });
        const down = await ok("lookup_references", { kind: "service", text: "VPN" });
        assert.deepEqual(
          down.data.records.map(({ name, matches }) => [name, matches]),
          [["vpn-gw-01", true]],
        );
        assert.doesNotMatch(JSON.stringify(down), /INC\d|CHM\d/);
        const form = await ok("lookup_references", {
          kind: "catalog_item",
          text: say("new device", "equipamento novo"),
        });
        assert.match(form.text, say(/Standard laptop.*sc_cat_item/, /Notebook padrão.*sc_cat_item/));
        assert.match((await ok("search_knowledge", { text: "VPN" })).text, /KB\d+/);
      });
    });

const CHANGES = {
  employeeUrgency: ["update_incident", { comment: "My words", urgency: "high" }],
  employeeResolves: ["resolve_incident", { notes: "My words" }],
  employeeReopens: ["update_incident", { comment: "My words", reopen: true }],
};
for (const [name, [tool, given]] of Object.entries(CHANGES))
  for (const rule of ["ignored", "refused"])
    test(`with ${name} ${rule}, the words arrive once, and the result says that only they did`, async () => {
      const desk = await openAsEmployee({ behaviours: { [name]: rule } });
      if (given.reopen) desk.resolveAsDesk();
      for (const _try of [1, 2]) {
        const { text, data } = await desk.ok(tool, { identifier: desk.identifier, ...given });
        assert.match(text, /was not changed as asked[\s\S]*reached the desk as a comment/);
        assert.deepEqual([data._outcome, desk.copiesOf("My words")], ["commented", 1]);
        assert.match(data._warnings.join(), /reached the desk as a comment/);
      }
    });

test("words that were just sent as a comment still resolve the ticket, and are not sent twice", async () => {
  const { ok, identifier, row, ticket, copiesOf } = await openAsEmployee();
  await ok("add_incident_comment", { identifier, text: "It works" });
  const { data } = await ok("resolve_incident", { identifier, notes: "It works" });
  assert.deepEqual([data._outcome, row(ticket.sys_id).state, copiesOf("It works")], ["changed", "6", 1]);
});

const LOSSES = {
  "its answer is lost": { kind: "reset", when: "after" },
  "it is stored late": { kind: "late-commit", afterMs: 60_000, answer: 504 },
  "it never arrives": { kind: "status", status: 504, when: "before" },
};
for (const byProducer of [false, true])
  for (const [how, fault] of Object.entries(LOSSES))
    test(`a report ${byProducer ? "through the form" : "by the Table API"} is stored once when ${how}`, async () => {
      const { call, ok, sim, clock, reports } = await openAsEmployee({ byProducer });
      await ok("create_incident", { short_description: "No sound in calls" });
      sim.addFault({ ...fault, match: { method: "POST" } });
      const send = () => call("create_incident", { short_description: "Screen flickers" });
      let result = await send();
      for (let tries = 0; result.isError && tries < 8; tries++) {
        assert.match(result.text, /^outcome_unknown/);
        clock.advance(40_000);
        result = await send();
      }
      clock.advance(600_000);
      assert.deepEqual(
        reports().map((row) => row.short_description),
        ["No sound in calls", "Screen flickers"],
      );
      assert.equal(result.data.number, reports()[1].number);
    });

test("a lost report is not mistaken for one that was made in the portal just before", async () => {
  const { call, sim, account } = await openAsEmployee({ byProducer: true });
  sim.insert("incident", {
    short_description: "Badge reader",
    caller_id: account.sysId,
    sys_created_by: account.username,
  });
  sim.addFault({ ...LOSSES["it never arrives"], match: { method: "POST" } });
  assert.match(
    (await call("create_incident", { short_description: "Screen flickers" })).text,
    /^outcome_unknown/,
  );
});

test("a refused report names the setting that gets round it", async () => {
  const { fails } = await openAsEmployee({ behaviours: { employeeCreates: false } });
  await fails(
    "forbidden",
    "create_incident",
    { short_description: "No sound" },
    /SERVICENOW_REPORT_PRODUCER/,
  );
});

test("where the instance does not search watch lists, the list says so", async () => {
  const { ok } = await openAsEmployee({ behaviours: { rangeDeniedFields: ["watch_list"] } });
  assert.match((await ok("list_tasks")).text, /You have 1 [\s\S]*only watch may be missing/);
});

test("an order is found by its request's number too, and only by its owner", async () => {
  const { ok, fails, sim, marks, account } = await openAsEmployee({ roles: ["admin"] });
  const identifier = sim.row("sc_request", marks.request).number;
  await fails("not_found", "get_task", { identifier });
  sim.update("sc_request", marks.request, { requested_for: account.sysId });
  assert.match((await ok("get_task", { identifier })).text, /Standard laptop/);
});

test("outages that cannot be read are not taken for none", async () => {
  const { fails } = await openAsEmployee({ behaviours: { employeeReadsOutages: false } });
  await fails("forbidden", "lookup_references", { kind: "service", text: "VPN" });
});

test("the requester's tools take at most 1,600 tokens", async (t) => {
  const { tools } = await openAsEmployee();
  const tokens = countTokens(
    JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
  );
  t.diagnostic(`${tokens} tokens`);
  assert.ok(tokens <= 1600, `${tokens} tokens`);
});

test("an agent finds a catalog item too", async () => {
  const { ok } = await openDesk({ incidentCount: 0 });
  assert.match(
    (await ok("lookup_references", { kind: "catalog_item", text: "laptop" })).text,
    /Standard laptop.*sc_cat_item/,
  );
});

describe("outside requester mode", () => {
  const settings = { MODE: "full" };
  for (const [tool, given, read] of [
    [
      "list_incidents",
      { state: ["open"], sort: "opened_at", limit: 5 },
      ({ total, records }) => [total, records.length],
    ],
    ["count_incidents", {}, ({ total }) => [total, 1]],
    ["count_incidents", { group_by: ["state"] }, ({ total, groups }) => [total, groups.length]],
  ])
    test(`${tool} ${JSON.stringify(given)} covers the tickets of an account with no role, and names the mode`, async () => {
      const { text, data } = await (await openAsEmployee({ settings })).ok(tool, given);
      assert.deepEqual(read(data), [1, 1]);
      assert.match(text, /reads no work notes.*SERVICENOW_MODE=requester/);
    });

  test("an agent with narrow row access is not taken for one with no role", async () => {
    const { sim, clock, marks, ticket } = await openAsEmployee();
    const account = sim.addAccount({ userName: "narrow", readableGroups: [marks.groups.database] });
    sim.update("incident", ticket.sys_id, {
      caller_id: account.sysId,
      assigned_to: "",
      assignment_group: marks.groups.database,
    });
    const { ok } = await openDesk({ sim, clock, account });
    assert.doesNotMatch((await ok("list_incidents")).text, /requester/);
  });
});

test("a ticket whose description only shares everyday words is not called alike", async () => {
  const { ok, sim, account } = await openAsEmployee({ roles: [] });
  sim.insert("incident", {
    short_description: "Calendar does not sync to my phone",
    description: "New meetings show on my laptop but not on my phone.",
    ...{ state: "2", active: "true", caller_id: account.sysId },
  });
  const alike = async (short_description) =>
    (await ok("create_incident", { short_description, dry_run: true })).data._similar?.length;
  assert.equal(await alike("Webcam shows only a black square in meetings"), undefined);
  assert.ok(await alike("My calendar will not sync"));
});

for (const [who, roles] of Object.entries(ACCOUNTS))
  test(`${who}: an order is found by its request, and waits for that request's approver`, async () => {
    const { ok, sim, marks, account } = await openAsEmployee({ roles });
    const order = (short_description, item) => {
      const { sys_id, number } = sim.insert("sc_request", {
        short_description,
        requested_for: account.sysId,
        approval: "requested",
      });
      sim.insert("sysapproval_approver", {
        approver: marks.users.colleague,
        sysapproval: sys_id,
        state: "requested",
      });
      return [number, sim.insert("sc_req_item", { short_description, request: sys_id, ...item }).number];
    };
    const [request] = order("Monitor", {});
    const [, item] = order("Dock", { requested_for: account.sysId });
    const orders = (await ok("list_tasks")).data.records.filter(({ kind }) => kind !== "incident");
    assert.deepEqual(orders.map(({ number }) => number).sort(), [request, item]);
    for (const status of [
      ...orders.map((one) => one.status),
      (await ok("get_task", { identifier: item })).text,
    ])
      assert.match(status, /approval by Priya Nair/);
  });

test("words that my ticket lacks do not hide it", async () => {
  const { ok, identifier } = await openAsEmployee();
  const { text } = await ok("list_tasks", { text: "my VPN ticket", state: ["abertos"] });
  assert.match(text, new RegExp(`None has all.*${identifier}`, "s"));
  assert.match((await ok("list_tasks", { text: "remote access" })).text, /Leave out `text`.*no such ticket/s);
});

test("words on a ticket that is marked as fixed say that they do not reopen it", async () => {
  const { ok, identifier, resolveAsDesk } = await openAsEmployee();
  resolveAsDesk();
  assert.match(
    (await ok("add_incident_comment", { identifier, text: "It is back" })).text,
    /does not reopen/,
  );
  assert.match(
    (await ok("update_incident", { identifier, comment: "Help", urgency: "high" })).text,
    /does not reopen/,
  );
});

for (const label of ["Closed/Resolved by Caller", "Solucionado pelo próprio usuário"])
  test(`it's fixed, where the code is ${label}`, async () => {
    const { ok, sim, row, ticket, identifier } = await openAsEmployee();
    sim.replaceChoices("close_code", [
      { value: "other", label: "Sem retorno do solicitante" },
      { value: "self", label },
    ]);
    await ok("resolve_incident", { identifier, notes: "It works again" });
    assert.deepEqual([row(ticket.sys_id).state, row(ticket.sys_id).close_code], ["6", "self"]);
  });
