// Writes that the instance stores otherwise than a plain reading of the call suggests.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";
import { addFamily, addIncident, MINUTE, PATCH, SETTLED } from "./arrange.ts";

const RESOLUTION = { state: "Resolved", close_code: "Duplicate", close_notes: "Same fault" };

test("no tool resolves other incidents without include_children", async () => {
  const desk = await openDesk();
  const resolved = addIncident(desk, { state: "6" }).number;
  const calls = ({ number }) => [
    ["update_incident", { identifier: number, fields: RESOLUTION }],
    [
      "update_incident",
      {
        identifier: number,
        fields: { close_code: "Duplicate", close_notes: "Same fault", incident_state: "6" },
      },
    ],
    ["update_incidents", { identifiers: [number], fields: RESOLUTION }],
    ["link_incidents", { identifiers: [number], parent: resolved }],
    ["update_incident", { identifier: number, fields: { parent_incident: resolved } }],
    ["update_incidents", { identifiers: [number], fields: { parent_incident: resolved } }],
  ];
  for (const place of calls({}).keys()) {
    const { parent, grandchild } = addFamily(desk);
    const [tool, given] = calls(parent)[place];
    const sent = desk.writes().length;
    await desk.fails("invalid_input", tool, given, RegExp(`${grandchild.number}.*include_children`));
    assert.equal(desk.writes().length, sent);
    await desk.ok(tool, { ...given, include_children: true });
    assert.equal(desk.row(grandchild.sys_id).state, "6");
  }
  const born = { short_description: "Again", fields: { parent_incident: resolved } };
  await desk.fails("invalid_input", "create_incident", born, /resolves it too/);
});

test("a duplicate is resolved and put under its parent in one call, with its note once", async () => {
  for (const fault of [
    undefined,
    { kind: "reset", when: "after" },
    { kind: "late-commit", afterMs: MINUTE, answer: 504 },
  ]) {
    const desk = await openDesk();
    const [parent, duplicate] = [addIncident(desk), addIncident(desk)];
    const given = {
      identifier: duplicate.number,
      code: "Duplicate",
      notes: "Same fault",
      fields: { parent_incident: parent.number, comments: "See the parent" },
    };
    assert.equal((await desk.ok("resolve_incident", { ...given, dry_run: true })).data._blockers, undefined);
    if (fault) {
      desk.sim.addFault({ ...fault, match: PATCH });
      await desk.fails("outcome_unknown", "resolve_incident", given, /Repeat this same call/);
      desk.clock.advance(SETTLED);
    }
    assert.match((await desk.ok("resolve_incident", given)).text, /^INC\d+ resolved\./);
    const { state, parent_incident } = desk.row(duplicate.sys_id);
    assert.deepEqual(
      [state, parent_incident, desk.sim.journal(duplicate.sys_id).length],
      ["6", parent.sys_id, 1],
    );
  }
});

test("a refusal after the link was stored says that the link was", async () => {
  const desk = await openDesk();
  const given = {
    identifier: addIncident(desk).number,
    state: "Resolved",
    fields: { parent_incident: addIncident(desk).number },
  };
  const text = await desk.fails("rejected", "update_incident", given, /already accepted parent_incident/);
  assert.doesNotMatch(text, /Nothing was changed/);
});

/** An instance that changes the text of every write before it stores it. */
async function openAlteringDesk(alter) {
  const { sim, clock } = await openDesk();
  return openDesk({
    sim,
    clock,
    fetch: (url, init) => sim.fetch(url, { ...init, body: init.body && alter(init.body) }),
  });
}

for (const [name, alter, stored] of [
  ["stores an emoji as question marks", (body) => body.replace("👍", "????"), "Fixed ????, ref 4711"],
  ["blanks out numbers", (body) => body.replace("4711", "####"), "Fixed 👍, ref ####"],
])
  test(`where the instance ${name}, a note is posted once, and said to be altered`, async () => {
    const desk = await openAlteringDesk(alter);
    const given = { identifier: addIncident(desk).sys_id, field: "comments", text: "Fixed 👍, ref 4711" };
    assert.match((await desk.ok("add_incident_comment", given)).text, /^Posted, but altered/);
    assert.equal((await desk.ok("add_incident_comment", given)).data._replayed, true);
    assert.deepEqual(
      desk.sim.journal(given.identifier).map(({ text }) => text),
      [stored],
    );
  });

test("a write with an emoji is found after a lost answer, though the instance stored question marks", async () => {
  const desk = await openAlteringDesk((body) => body.replace("👍", "????"));
  desk.sim.behaviours.clientSysId = "ignored";
  const identifier = addIncident(desk).sys_id;
  for (const [tool, given] of [
    ["add_incident_comment", { identifier, field: "comments", text: "Fixed 👍" }],
    ["update_incident", { identifier, description: "Fixed 👍" }],
    ["create_incident", { short_description: "Fixed 👍" }],
  ]) {
    desk.sim.addFault({ kind: "reset", when: "after", match: ({ method }) => method !== "GET" });
    assertWarns((await desk.ok(tool, given)).data, /but altered/);
  }
  assert.equal(desk.writes().length, 3);
});

for (const [profile, header] of [
  ["itil", "2026-06-17 10:10:00 - Diego Ramos (Work notes)"],
  ["locked-down", "2026-06-17 10:10:00 - Diego Ramos (Work notes)"],
  ["custom-pt-br", undefined],
])
  test(`on ${profile}, a note that quotes an entry is read back as one note`, async () => {
    const desk = await openDesk({ profile });
    const identifier = addIncident(desk).sys_id;
    desk.sim.addJournal(identifier, { field: "work_notes", text: "Rebooted" });
    const shown = await desk.sim.fetch(
      `https://acme.invalid/api/now/table/incident/${identifier}?sysparm_display_value=true`,
      {
        headers: {
          authorization: `Basic ${btoa(`${desk.sim.account.username}:${desk.sim.account.password}`)}`,
        },
      },
    );
    const quoted = header ?? (await shown.json()).result.work_notes.split("\n")[0];
    // Without the journal's label from the metadata, a log line cannot be told from a header.
    const logLine = profile === "locked-down" ? "End" : "2026-06-17 10:10:00 - disk full (sda1)";
    desk.clock.advance(MINUTE);
    const text = `As he wrote:\n\n${quoted}\nApproved\n\n${logLine}`;
    const { data } = await desk.ok("add_incident_comment", { identifier, field: "work_notes", text });
    assert.equal(data._changes[0].status, "applied");
    const { _journal } = (await desk.ok("get_incident", { identifier })).data;
    assert.deepEqual(
      _journal.map((entry) => entry.text),
      [text.replace(quoted, quoted.replace(" - ", " -- ")), "Rebooted"],
    );
  });

test("a keyed create says first that its incident has since been resolved", async () => {
  const desk = await openDesk();
  const given = { short_description: "Disk full", idempotency_key: "disk" };
  const { data } = await desk.ok("create_incident", given);
  desk.sim.update("incident", data.sys_id, { ...RESOLUTION, state: "6" });
  const again = await desk.ok("create_incident", given);
  assert.match(again.text, /^INC\d+ is no longer open: its state is "Resolved"/);
  assert.match(again.data._warnings[0], /no longer open/);
});
