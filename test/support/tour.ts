import { openDesk } from "./desk.ts";

/** Calls that between them reach every tool and every part of its result. Later calls see earlier writes. */
function callsOn({ marks, number, row, nameOf, sim }) {
  const [catchUp, outage, stale] = [marks.catchUp, marks.outage, marks.stale].map(number);
  const group = nameOf("sys_user_group", marks.groups.network);
  const code = row(marks.pastFix).close_code;
  const file = sim.rows("sys_attachment").find(({ content_type }) => content_type.startsWith("text/"));
  const parts = ["journal", "slas", "related", "changes", "history", "attachments", "time_in_state"];
  const metrics = ["mttr", "sla_met", "reopen_rate", "reassignment_rate"];
  const newIncident = {
    short_description: row(marks.outage).short_description,
    fields: { caller_id: "Tom Becker", assignment_group: group, urgency: "1", work_notes: "By phone" },
    idempotency_key: "tour",
  };
  const assignment = { identifier: number(marks.unassigned), fields: { assigned_to: "me", impact: "1" } };
  const note = { identifier: catchUp, field: "work_notes", text: "Rebooted, no change" };
  const link = { identifiers: [catchUp, stale], parent: outage };
  const bulk = {
    identifiers: [catchUp, stale],
    fields: { comments: "Any news?" },
    each: { [stale]: { urgency: "1" } },
  };
  const upload = { identifier: catchUp, file_name: "trace.txt", text: "1 * * *" };
  const resolution = { identifier: outage, code, notes: "Certificate renewed" };
  return [
    ["describe_instance", {}],
    ["list_incidents", { limit: 3 }],
    ["list_incidents", { state: ["open"], group, since: "7d", sort: "priority", limit: 3 }],
    ["list_incidents", { text: "vpn", fields: ["number", "caller_id.email"], limit: 2, offset: 1 }],
    ["list_incidents", { sla: "breached", state: ["open"], limit: 2 }],
    ["list_incidents", { query: "stat=1" }],
    ["get_incident", { identifier: catchUp }],
    ["get_incident", { identifier: outage, fields: ["state", "cmdb_ci"], include: parts }],
    ["get_incident", { identifier: marks.withAttachments, fields: ["number"], include: ["attachments"] }],
    ["get_incident", { identifier: catchUp, audience: "customer" }],
    ["get_incident", { identifier: "INC9999999" }],
    ["get_incident", { identifier: outage, fields: ["number"], include: ["tasks", "impact"] }],
    ["get_task", { identifier: sim.row("sc_req_item", marks.requestedItem).number }],
    ["get_task", { identifier: marks.hrCase }],
    ["list_tasks", { assigned_to: "me", state: ["open"], sort: "-number", limit: 4 }],
    ["list_tasks", { kind: ["catalog task", "change"], group_by: ["state"] }],
    ["get_queue_summary", { limit: 1 }],
    ["count_incidents", { group_by: ["priority"], period: "last_month", date_field: "resolved", metrics }],
    ["count_incidents", { bucket: "week", since: "2w" }],
    ["get_queue_summary", { group }],
    ["watch_incidents", { identifiers: [catchUp, outage], wait: 0 }],
    ["export_incidents", { state: ["open"], group }],
    ["find_similar_incidents", { identifier: outage, limit: 2 }],
    ["find_recurring_incidents", { limit: 3 }],
    ["suggest_routing", { identifier: number(marks.outageChildren[1]) }],
    ["lookup_references", { kind: "group", text: group, include: ["members", "on_call"] }],
    ["lookup_references", { kind: "user", text: "Maria Silva", include: ["members"] }],
    ["lookup_references", { kind: "change", text: sim.row("change_request", marks.outageChange).number }],
    ["lookup_references", { kind: "ci", text: "vpn-gw-01", include: ["changes", "dependencies", "outages"] }],
    ["lookup_references", { kind: "user", text: nameOf("sys_user", marks.vip), include: ["devices"] }],
    ["search_knowledge", { text: "vpn" }],
    ["search_knowledge", { number: sim.row("kb_knowledge", marks.articles.published).number }],
    ["read_attachment", { identifier: marks.withAttachments, attachment: file.sys_id, offset: -200 }],
    ["create_incident", { ...newIncident, dry_run: true }],
    ["create_incident", newIncident],
    ["create_incident", newIncident],
    ["update_incident", { ...assignment, dry_run: true }],
    ["update_incident", assignment],
    ["update_incident", { identifier: catchUp, fields: { contact_type: null, correlation_id: "x" } }],
    ["update_incident", { identifier: catchUp, fields: { impact: "1" }, expected_version: "0" }],
    ["add_incident_comment", note],
    ["add_incident_comment", note],
    ["add_attachment", { ...upload, dry_run: true }],
    ["add_attachment", upload],
    ["update_incidents", { ...bulk, dry_run: true }],
    ["update_incidents", bulk],
    ["link_incidents", { ...link, dry_run: true }],
    ["link_incidents", link],
    ["resolve_incident", resolution],
    ["resolve_incident", { ...resolution, dry_run: true }],
    ["resolve_incident", { ...resolution, include_children: true }],
  ];
}

/** A probe may still be on its way when its call has ended, and must not be counted with the next. */
async function untilQuiet({ requests }) {
  for (let seen = -1; seen < requests.length; ) {
    seen = requests.length;
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
  }
}

/** Makes each call in turn, and gives what came back with the requests that it took. */
export async function tour(profile) {
  const desk = await openDesk({ profile });
  const stops = [];
  for (const [tool, given] of callsOn(desk)) {
    desk.sim.requests.length = 0;
    const { text, data } = await desk.call(tool, given);
    await untilQuiet(desk.sim);
    stops.push({
      tool,
      given,
      text,
      data: data && JSON.parse(JSON.stringify(data)),
      requests: [...desk.sim.requests],
    });
  }
  return { stops, tools: desk.tools };
}
