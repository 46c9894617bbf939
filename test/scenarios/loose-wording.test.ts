import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUnderstood, openDesk } from "../support/desk.ts";

test("what people really type gets the answer, or the way to it", async () => {
  const desk = await openDesk({ profile: "custom-pt-br" });
  const { catchUp, groups } = desk.marks;
  const unaccented = desk
    .nameOf("sys_user_group", groups.serviceDesk)
    .normalize("NFD")
    .replace(/\p{M}/gu, "");
  assert.match(
    (await desk.ok("count_incidents", { group: unaccented })).data.query,
    new RegExp(groups.serviceDesk),
  );
  await desk.fails("not_found", "list_incidents", { assigned_to: "Priya Niar" }, /Close: "Priya Nair"/);
  await desk.fails(
    "not_found",
    "update_incident",
    { identifier: desk.number(catchUp).slice(-5), work_note: "Rang them" },
    new RegExp(`Did you mean ${desk.number(catchUp)}`),
  );
  await desk.fails("invalid_input", "list_incidents", { since: "01/12/2026" }, /2026-12-01 or 2026-01-12/);
  await desk.fails(
    "invalid_input",
    "update_incident",
    { identifier: catchUp, fields: { hold_reason: "Aguardando fornecedor" } },
    /here that is a `state`/,
  );
  assert.match((await desk.ok("list_incidents", { sort: "opened_at" })).text, /\| opened_at\n/);
  assertUnderstood(
    (await desk.ok("count_incidents", { state: ["6"], date_field: "resolved", period: "last_week" })).data,
    /may since have closed/,
  );
  assert.equal(
    (await desk.ok("count_incidents", { group_by: ["caller"] })).text.match(/Maria Silva \(maria\.silva2?\)/g)
      .length,
    2,
  );
  assert.deepEqual((await desk.ok("search_knowledge", { text: "vpn" })).data.warnings, []);
});
