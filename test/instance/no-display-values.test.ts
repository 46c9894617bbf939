import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";

/** A gateway that passes on only the incident table, with stored values and no counter of updates. */
async function behindGateway() {
  const { sim, clock } = await openDesk();
  async function fetch(address, init) {
    const url = new URL(address);
    if (!url.pathname.startsWith("/api/now/table/incident")) return Response.json({}, { status: 404 });
    url.searchParams.delete("sysparm_display_value");
    const response = await sim.fetch(url.href, init);
    const body = JSON.stringify(await response.json(), (key, value) =>
      key === "sys_mod_count" ? undefined : value,
    );
    return new Response(body, { status: response.status, headers: { "content-type": "application/json" } });
  }
  return openDesk({ sim, clock, fetch });
}

test("with no display values, a note is stored once and called unconfirmed", async () => {
  const { ok, sim, marks } = await behindGateway();
  const note = { identifier: marks.catchUp, field: "comments", text: "Hello" };
  assertWarns((await ok("add_incident_comment", note)).data, /unconfirmed/);
  assert.equal((await ok("add_incident_comment", note)).data._replayed, true);
  assert.equal(sim.journal(marks.catchUp).filter(({ text }) => text === "Hello").length, 1);
});

test("with no display values, the journal is unreadable and not empty", async () => {
  const { ok, marks } = await behindGateway();
  const { data, text } = await ok("get_incident", { identifier: marks.catchUp });
  assert.deepEqual([data._journal, data._unreadable], [undefined, ["journal", "slas", "answers"]]);
  assert.doesNotMatch(text, /no entries|no readable record/);
});

test("with no display values, a list's notes are left out and not called none", async () => {
  const { ok } = await behindGateway();
  const { data, text } = await ok("list_incidents", { since: "7d", fields: ["last_note", "new_notes"] });
  assert.ok(data.records.length > 0);
  assert.ok(data.records.every((record) => !("last_note" in record || "new_notes" in record)));
  assertWarns(data, /no display text/);
  assert.doesNotMatch(text, /None on/);
});
