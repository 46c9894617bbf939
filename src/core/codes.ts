// The codes of errors and warnings, and the values that come with them. A view words these in the user's language.

export const ERROR_CODES = [
  "config",
  "invalid_input",
  "not_found",
  "ambiguous",
  "unauthorized",
  "forbidden",
  "rejected",
  "conflict",
  "rate_limited",
  "unavailable",
  "timeout",
  "connection",
  "unexpected_response",
  "outcome_unknown",
  "policy",
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

export const WARNING_CODES = [
  /** The instance dropped a filter, sort or search, so the result does not answer the question. */
  "ignored_by_instance",
  /** A table, field or part is closed to this account. */
  "unreadable",
  /** Access rules withhold some rows. */
  "hidden_rows",
  "hidden_by_policy",
  /** There is more than is shown or counted. */
  "incomplete",

  /** The order of a paged list rests on a field that can change between pages. */
  "moving_order",
  /** `query` holds what looks like URL encoding, which is read as it is written. */
  "percent_in_query",
  /** Something could not be checked against the instance. */
  "unchecked",
  /** The request is legal, but probably does not mean what it seems to. */
  "surprising",
  /** How a name, number or word was understood. */
  "assumed",
  /** A fact that belongs to the answer, such as that a ranked list goes on. */
  "remark",
  /** The server had to guess, and the person should check the guess. */
  "guessed",
  "no_match",
  "time_zone",
  "journal_uncertain",
  /** A value was not stored as asked. */
  "not_applied",
  "unconfirmed",
  /** The record that a repeated create gives is no longer open. */
  "ended",
  /** ServiceNow's form demands something that its API does not. */
  "form_rule",
  "reaches_others",
  "overwrites",
  "repeat",
  "answer_lost",
  "concurrent_change",
  "would_be_refused",
  /** The ledger or the audit log could not be kept. */
  "storage",
] as const;

export type WarningCode = (typeof WARNING_CODES)[number];

/** These say more than the code of the error or warning that they come with. */
export const REASON_CODES = [
  /** The name in `text` fits no record, or several. `candidates` are those that it may mean. */
  "none_named",
  "several_named",
  /** The record is closed or cancelled, and the write needs consent. */
  "closed",
  /** The write would resolve more than it names, and needs consent. */
  "resolves_others",
  /** The incident has open tasks. `text` names those that may be named. */
  "open_tasks",
  /** Someone has set `field` to `stored` since it was shown. */
  "changed",
  /** What became, or would become, of a value for `field`. */
  "not_stored",
  "stored_otherwise",
  "would_not_take",
  "required",
  /** The person in `text` is not in the group in `stored`. */
  "not_member",
  /** An unanswered write cannot be sent again for so many `seconds`. */
  "may_still_arrive",
  /** The part in `text` is closed to the account, or could not be read just now. */
  "part_closed",
  "part_failed",
  /** Only incidents of the policy's groups were compared. */
  "one_sided",
  /** The record or the group is not of the policy's groups, which `text` names. */
  "outside_groups",
  /** The cap on writes in an hour is reached. */
  "hourly_cap",
  /** A write needs a person's approval, and the host cannot ask for it. */
  "cannot_ask",
  /** A requester's words were stored, and the change that they asked for was not. */
  "desk_only",
  "export_lacks_sla",
  /** The person was asked to approve a write, and did not. */
  "declined",
  /** What the server could not check: the records that a write reaches, the value in `text`, the user's groups. */
  "children_unchecked",
  "tasks_unchecked",
  "choice_unchecked",
  "groups_unchecked",
  /** The write unassigns the person in `text`, who is not known to be in the group in `stored`. */
  "assignee_cleared",
  /** `text` names those who have yet to decide, and `stored` is the overall approval. */
  "other_approvers",
  "approval_now",
  /** What ending a task does to the item or request in `text`. `stored` names its other open tasks. */
  "owner_stays_open",
  "owner_may_close",
  "owner_closed",
  /** The record's own process moves `field`, and the API cannot. */
  "process_only",
  /** A requester's ticket has ended, or was in the state that they asked for. */
  "finished",
  "already_so",
  /** A requester wrote on a ticket that stays resolved. */
  "not_reopened",
  /** The task that is being closed has a pending approval, or the open tasks in `text`. */
  "awaits_approval",
  "open_under",
  /** Changes are found by an incident's CI, and it has none. */
  "no_ci",
  /** Who sees a write. `text` names the people on a mailing list. */
  "seen_by_staff",
  "seen_by_caller",
  "fields_seen_by_caller",
  "seen_by_approvers",
  "mailed_to",
] as const;

export type SpecificCode = (typeof REASON_CODES)[number];

export type ReasonCode = SpecificCode | ErrorCode | WarningCode;

export interface Candidate {
  /** Names this record and no other. */
  value: string;
  name: string;
  detail?: string;
}

export interface Reason {
  code: ReasonCode;
  /** The record and the field that it concerns. */
  number?: string;
  field?: string;
  /** With the code of an error, the instance's own words. */
  text?: string;
  stored?: string;
  candidates?: Candidate[];
  seconds?: number;
  /** The instance's HTTP status, where this is its answer. */
  status?: number;
  /** What the model is told, where nothing but the code of the error or warning is known. */
  message?: string;
}
