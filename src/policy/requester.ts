// What someone who only raises tickets may see and change, whatever the account behind them could.
import { Failure } from "../core/failure.ts";

export const REQUESTER_TASKS = ["sc_req_item", "sc_request"];

/** Beside tickets: articles, outages, and the approvals of a ticket that is in scope. No people, groups or CIs. */
const OTHER_TABLES = ["kb_knowledge", "cmdb_ci_outage", "sysapproval_approver"];

export const REQUESTER_FIELDS: ReadonlySet<string> = new Set([
  ...["sys_id", "number", "sys_class_name", "sys_mod_count", "short_description", "description", "comments"],
  ...["state", "active", "hold_reason", "urgency", "close_code", "close_notes", "attachment"],
  ...["caller_id", "opened_by", "requested_for", "assignment_group", "assigned_to"],
  ...["opened_at", "sys_created_on", "sys_updated_on", "resolved_at", "closed_at", "due_date"],
  ...["cat_item", "stage", "approval", "approver", "sysapproval"],
]);

const WRITTEN = {
  created: ["short_description", "description", "urgency", "caller_id"],
  updated: ["comments", "attachment", "urgency", "state", "close_code", "close_notes"],
};

export const requesterMayRead = (table: string) => OTHER_TABLES.includes(table);

export const requesterMayWrite = (fields: string[], isNew: boolean) =>
  fields.every((field) => WRITTEN[isNew ? "created" : "updated"].includes(field));

/** The same for a ticket that is someone else's and one that does not exist, so that the two cannot be told apart. */
export const notYours = () =>
  new Failure("not_found", "You have no ticket of that number. list_tasks shows those that you have.");
