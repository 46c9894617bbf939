// What a stock instance's business rules do to a write. A preview rests on this; a result never does.

import type { Values } from "../../core/results.ts";
import { AWAITING_CALLER, STATE } from "../../instance/stock.ts";

/** Stands for a time that the instance stamps. */
export const NOW = "(the time of the write)";

export interface Circumstances {
  resolvedStates: string[];
  /** The sys_id of whoever writes. */
  me: string;
  /** The new parent's fields. */
  parent?: Values;
  /** The new CI's support group. */
  supportGroup?: string;
  /** What the resulting impact and urgency give. */
  priority?: string;
}

export const isEnded = (state: string | undefined) => state === STATE.closed || state === STATE.canceled;

/** Closing, cancelling and waiting for the caller stay with the parent. Of a custom state nothing is known. */
export const passesToChildren = ({ state, hold_reason }: Values) =>
  !isEnded(state) && state !== STATE.new && !(state === STATE.onHold && hold_reason === AWAITING_CALLER);

export function inheritedFrom(parent: Values, resolvedStates: string[]): Values {
  const { state = "", hold_reason = "", close_code = "", close_notes = "" } = parent;
  if (resolvedStates.includes(state)) return { state, close_code, close_notes };
  if (state === STATE.onHold && passesToChildren(parent)) return { state, hold_reason };
  return state === STATE.inProgress ? { state } : {};
}

const oneMore = (count: string | undefined) => String(Number(count || 0) + 1);

/** The incident's fields after the write. For example, New with `assigned_to` sent comes back In Progress. */
export function afterStockRules(before: Values, sent: Values, circumstances: Circumstances): Values {
  const next = { ...before, ...sent };
  const changes = (field: string) => (next[field] ?? "") !== (before[field] ?? "");
  const isSolved = (state = "") => circumstances.resolvedStates.includes(state) || state === STATE.closed;

  if (circumstances.priority !== undefined) next.priority = circumstances.priority;
  if (circumstances.supportGroup && !next.assignment_group && !next.assigned_to)
    next.assignment_group = circumstances.supportGroup;
  if (changes("assignment_group") && before.assignment_group && next.assignment_group)
    next.reassignment_count = oneMore(before.reassignment_count);

  if (sent.incident_state && changes("incident_state") && !changes("state")) next.state = sent.incident_state;
  if (circumstances.parent && changes("parent_incident") && !isEnded(next.state))
    Object.assign(next, inheritedFrom(circumstances.parent, circumstances.resolvedStates));
  if (next.state === STATE.new && next.assigned_to) next.state = STATE.inProgress;
  const isCallersReply =
    sent.comments && circumstances.me === next.caller_id && before.hold_reason === AWAITING_CALLER;
  if (before.state === STATE.onHold && isCallersReply && !changes("state")) next.state = STATE.inProgress;
  if (!changes("state")) return next;

  if (before.state === STATE.onHold) next.hold_reason = "";
  next.closed_at = isEnded(next.state) ? sent.closed_at || NOW : "";
  next.closed_by = isEnded(next.state) ? sent.closed_by || circumstances.me : "";
  if (isSolved(next.state) && !isSolved(before.state)) {
    next.resolved_at ||= NOW;
    next.resolved_by ||= circumstances.me;
  } else if (isSolved(before.state) && !isSolved(next.state) && !isEnded(next.state)) {
    const cleared = { resolved_at: "", resolved_by: "", close_code: "", close_notes: "" };
    const reopening = {
      reopen_count: oneMore(before.reopen_count),
      reopened_time: NOW,
      reopened_by: circumstances.me,
    };
    Object.assign(next, cleared, reopening);
  }
  return next;
}
