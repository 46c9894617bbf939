// The calls that each prompt, and the skill made from it, tells a model to make, with the writes that follow on a yes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PROMPTS } from "../../src/mcp/prompts.ts";
import { openDesk } from "../support/desk.ts";
import { openApprovingDesk } from "../writes/arrange.ts";

const read = (identifier, ...more) => [
  "get_incident",
  { identifier, include: ["journal", "slas", "related", "changes", ...more] },
];
const comment = (identifier, text) => ["add_incident_comment", { identifier, field: "comments", text }];

const CALLS = {
  triage_incident: ({ unassigned: identifier }) => [
    read(identifier),
    ["find_similar_incidents", { identifier }],
    ["suggest_routing", { identifier }],
    ["search_knowledge", { text: "vpn" }],
    ["update_incident", { identifier, group: "Network Operations", fields: { impact: "2", urgency: "1" } }],
  ],
  shift_handover: () => [["get_queue_summary", { group: "mine", since: "8h" }]],
  customer_update: ({ catchUp: identifier }) => [
    ["get_incident", { identifier, audience: "customer" }],
    comment(identifier, "We have found the cause, and will write again once the fix is in place."),
  ],
  post_incident_review: ({ resolvedP1 }) => [
    read(resolvedP1, "history", "time_in_state"),
    ["count_incidents", { priority: ["1"], since: "90d", metrics: ["median_ttr", "p90_ttr"] }],
  ],
  weekly_report: () => [
    ["count_incidents", { group: "mine", period: "last_week", group_by: ["priority"], compare: true }],
    ["list_incidents", { group: "mine", period: "last_week", priority: ["1", "2"] }],
  ],
  review_approvals: () => [
    ["list_tasks", { kind: ["approval"] }],
    ["get_task", { identifier: "RITM0010002" }],
  ],
  watch_queue: () => [["watch_incidents", { group: "mine", state: ["open"] }]],
  coordinate_outage: ({ outage, unassigned }) => [
    read(outage, "impact"),
    ["lookup_references", { kind: "group", text: "Network Operations", include: ["on_call"] }],
    ["find_similar_incidents", { identifier: outage, state: ["open"] }],
    ["list_incidents", { ci: "vpn-gw-01", since: "1d" }],
    ["link_incidents", { identifiers: [unassigned], parent: outage }],
    comment(
      outage,
      "The VPN is down for everyone. We are working on it, and will write again within the hour.",
    ),
    [
      "resolve_incident",
      {
        identifier: outage,
        code: "Solution provided",
        notes: "The VPN works again.",
        include_children: true,
      },
    ],
  ],
};

test("every prompt goes through for a client that cannot ask, and only an outage's texts to many callers bring questions", async () => {
  const questions = {};
  for (const name of Object.keys(PROMPTS)) {
    const asking = await openApprovingDesk();
    for (const desk of [await openDesk(), asking])
      for (const [tool, given] of CALLS[name](desk.marks)) await desk.ok(tool, given);
    if (asking.asked.length > 0) questions[name] = asking.asked.length;
  }
  assert.deepEqual(questions, { coordinate_outage: 2 });
});
