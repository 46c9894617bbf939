import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, openDesk } from "../support/desk.ts";

test("data policy, business rule and ACL refusals are told apart", async () => {
  const desk = await openDesk({ behaviours: { closedIncidents: "forbidden" } });
  const { catchUp, closed } = desk.marks;
  await desk.fails(
    "rejected",
    "update_incident",
    { identifier: catchUp, fields: { state: "Resolved" } },
    /data policy.*`close_code`.*resolve_incident/,
  );
  await desk.fails(
    "rejected",
    "resolve_incident",
    { identifier: catchUp, code: "Known error", notes: "x" },
    /Known error article.*business rule/,
  );
  await desk.fails(
    "forbidden",
    "update_incident",
    { identifier: closed, fields: { correlation_id: "x" }, include_closed: true },
    /access rule/,
  );
});

test("what only the form demands is a warning", async () => {
  const desk = await openDesk();
  const { catchUp, resolvedP1, stale } = desk.marks;
  const update = async (identifier, fields) =>
    (await desk.ok("update_incident", { identifier, fields })).data;
  assertWarns((await desk.ok("create_incident", { short_description: "x" })).data, /No caller/);
  assertWarns(await update(catchUp, { state: "On Hold" }), /hold_reason/);
  assertWarns(
    await update(catchUp, { state: "On Hold", hold_reason: "Awaiting Caller" }),
    /demands a comment/,
  );

  assertWarns(await update(resolvedP1, { state: "In Progress" }), /reopened/);
  assert.deepEqual(
    (await update(stale, { state: "On Hold", hold_reason: "Awaiting Caller", comments: "Which site?" }))
      ._warnings,
    [],
  );
});
