import assert from "node:assert/strict";
import { test } from "node:test";
import { assertWarns, isOpen, openDesk } from "../support/desk.ts";

test("a result says when policy, access rules or a missing index narrowed it", async () => {
  const scoped = await openDesk({ settings: { GROUPS: "Database" } });
  for (const tool of ["list_incidents", "count_incidents", "get_queue_summary"])
    assert.match((await scoped.ok(tool)).text, /only the groups Database/);
  const locked = await openDesk({ profile: "locked-down", behaviours: { textSearch: "unindexed" } });
  assert.match(
    (await locked.ok("get_queue_summary", { group: "Network Security" })).text,
    /P1 and P2: \d \(access rules hide at least 1\)/,
  );
  assertWarns(
    (await locked.ok("find_similar_incidents", { text: locked.row(locked.marks.hidden).short_description }))
      .data,
    /Access rules hide/,
  );
  assert.match(
    (await locked.ok("list_incidents", { text: "corrupt recurring" })).text,
    /notes are searched only if/,
  );
  assert.ok((await locked.ok("search_knowledge", { text: "vpn" })).data.articles.length > 0);
  const uncounted = await openDesk({ behaviours: { countHeader: false } });
  const { open, basis } = (await uncounted.ok("get_queue_summary")).data;
  const mine = uncounted
    .readable()
    .filter((row) => isOpen(row) && row.assigned_to === uncounted.sim.account.sysId);
  assert.deepEqual([open, basis], [mine.length, "readable"]);
});

test("an argument without effect, or a search that the policy narrowed, is said to be so", async () => {
  const desk = await openDesk({ settings: { HIDDEN_FIELDS: "short_description,calendar_stc" } });
  const cases = [
    ["count_incidents", { date_field: "resolved" }, /no effect without/],
    ["lookup_references", { kind: "problem", text: "vpn" }, /titles were not searched/],
    ["lookup_references", { kind: "user", text: "me", include: ["on_call"] }, /look up the group/],
    ["find_similar_incidents", { text: "vpn" }, /hides short_description/],
  ];
  for (const [tool, given, pattern] of cases) assertWarns((await desk.ok(tool, given)).data, pattern);
  assert.ok((await desk.ok("count_incidents", { metrics: ["mttr"] })).data.metrics.mttr.value > 0);
  assert.doesNotMatch(JSON.stringify(desk.sim.requests), /calendar_stc/);
});
