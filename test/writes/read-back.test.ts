import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";

const statuses = ({ _changes }) =>
  Object.fromEntries(
    _changes.map(({ field, status, automatic }) => [field, automatic ? "automatic" : status]),
  );

test("an ignored field leads the text, and with nothing else is an error", async () => {
  const desk = await openDesk({ behaviours: { writeProtectedFields: ["urgency", "work_notes"] } });
  const identifier = desk.marks.catchUp;
  const { data, text } = await desk.ok("update_incident", {
    identifier,
    fields: { category: "network", urgency: "1", u_nonesuch: "x", state: "2" },
  });
  assert.deepEqual(statuses(data), {
    category: "applied",
    urgency: "ignored",
    u_nonesuch: "ignored",
    state: "unchanged",
  });
  assert.match(text, /^Not applied: `urgency` is still "2 - Medium", not "1 - High"/);
  await desk.fails(
    "rejected",
    "update_incident",
    { identifier, fields: { urgency: "1", state: "2" } },
    /nothing that was asked/,
  );
  await desk.fails(
    "rejected",
    "add_incident_comment",
    { identifier, text: "Hello", field: "work_notes" },
    /note is not in `work_notes`/,
  );
});

test("an overridden value, a choice that will not clear, a dangling reference and an unlisted number are each caught", async () => {
  const desk = await openDesk({ behaviours: { nullWrite: "ignored" } });
  const created = await desk.ok("create_incident", {
    short_description: "x",
    fields: { state: "New", assigned_to: "me", caller_id: "f".repeat(32), impact: 9 },
  });
  assert.equal(statuses(created.data).state, "overridden");
  assertWarns(created.data, /`caller_id` points to no record/);
  assert.match(created.text, /`impact`/);
  await desk.fails(
    "rejected",
    "update_incident",
    { identifier: desk.marks.catchUp, fields: { contact_type: null } },
    /`contact_type` is still/,
  );
});

test("a note is confirmed through escaped markup, line ends and a quoted header", async () => {
  const desk = await openDesk({ behaviours: { escapesJournalMarkup: true } });
  const text = "if a < b && c &lt; d\r\n\r\n2026-06-17 10:29:00 - Priya Nair (Work notes)\r\nquoted ";
  const given = { identifier: desk.marks.catchUp, text, field: "work_notes" };
  assert.deepEqual(statuses((await desk.ok("add_incident_comment", given)).data), { work_notes: "applied" });
  const other = await openDesk({ sim: desk.sim, clock: desk.clock });
  assert.equal((await other.ok("add_incident_comment", given)).data._replayed, true);
});
