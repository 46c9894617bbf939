// What an alert does to the incident that it already has. It reads and writes nothing.

import { HOUR, MINUTE } from "../../core/clock.ts";
import { STATE } from "../../instance/stock.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Fields } from "../../tables/planned.ts";
import type { Alert, AlertOutcome, Stamp } from "./alert.ts";
import { bodyOf, hashOfBody, printStamp, stampOn } from "./alert.ts";

export const REOPENS_WITHIN = HOUR;
const NOTE_EVERY = 10 * MINUTE;
/** After it has fired again this often, a clear no longer resolves. */
const MAX_FLAPS = 3;

export interface Decision extends Pick<AlertOutcome, "action" | "reason"> {
  /** Empty where nothing is to be written. */
  fields: Fields;
}

interface Situation {
  alert: Alert;
  row: Row;
  isOpen: boolean;
  now: number;
  /** The stored value of the alert's priority, or 0. */
  priority: number;
  /** Undefined where no close code is known. */
  resolution?: Fields;
}

const stamped = (stamp: Stamp, fields: Fields = {}): Fields => ({
  ...fields,
  correlation_display: printStamp(stamp),
});

export function onFiring({ alert, row, isOpen, now, priority }: Situation): Decision {
  const known = stampOn(row);
  const isBack = known.status === "resolved" || !isOpen;
  const flaps = isBack ? (now - known.notedAt > REOPENS_WITHIN ? 0 : known.flaps) + 1 : known.flaps;
  // Only news raises it, so a priority that a person has lowered stays.
  const isWorse = priority > 0 && (known.worst === 0 || priority < known.worst);
  const raised: Fields =
    isWorse && priority < Number(row.values.priority) ? { priority: String(priority) } : {};
  const next: Stamp = {
    ...known,
    status: "firing",
    at: alert.at ?? known.at,
    flaps,
    worst: isWorse ? priority : known.worst,
  };
  const noted = (opening: string, more: Fields = {}) =>
    stamped(
      { ...next, body: hashOfBody(alert), notedAt: now },
      { ...raised, ...more, work_notes: `${opening}\n${bodyOf(alert)}` },
    );
  if (!isOpen)
    return { action: "reopened", fields: noted("The alert is firing again.", { state: STATE.new }) };
  const isDue = now - known.notedAt >= NOTE_EVERY || "priority" in raised;
  if (isBack)
    return isDue || flaps <= MAX_FLAPS
      ? { action: "noted", fields: noted("The alert is firing again.") }
      : {
          action: "none",
          reason: "It is flapping, and is noted at most every ten minutes.",
          fields: stamped(next),
        };
  if (bodyOf(alert) === "" || hashOfBody(alert) === known.body)
    return { action: "none", reason: "Nothing has changed.", fields: {} };
  return isDue
    ? { action: "noted", fields: noted("The alert has changed.") }
    : {
        action: "none",
        reason: "It has changed, and a change is noted at most every ten minutes.",
        fields: {},
      };
}

function whyLeftOpen({ row, now, resolution }: Situation, known: Stamp): string | undefined {
  const { assigned_to, state, child_incidents } = row.values;
  // A field that cannot be read is no sign that nobody has it.
  if (assigned_to !== "" || state !== STATE.new || Number(child_incidents) > 0)
    return "Someone has taken it up, so it is left to them.";
  if (known.flaps >= MAX_FLAPS && now - known.notedAt < REOPENS_WITHIN)
    return "It is flapping, so it stays open for someone to look at.";
  return resolution
    ? undefined
    : "No close code is known, so it stays open. SERVICENOW_ALERT_CLOSE_CODE names one.";
}

export function onCleared(situation: Situation): Decision {
  const { alert, row, isOpen, now, resolution } = situation;
  const known = stampOn(row);
  if (!isOpen) return { action: "none", reason: "It is already resolved or closed.", fields: {} };
  if (known.status === "resolved")
    return { action: "none", reason: "The clear is already noted.", fields: {} };
  const next: Stamp = { ...known, status: "resolved", at: alert.at ?? known.at };
  const reason = whyLeftOpen(situation, known);
  if (!reason) return { action: "resolved", fields: stamped({ ...next, notedAt: now }, resolution) };
  if (known.flaps > MAX_FLAPS && now - known.notedAt < NOTE_EVERY)
    return { action: "none", reason, fields: stamped(next) };
  return {
    action: "noted",
    reason,
    fields: stamped({ ...next, notedAt: now }, { work_notes: `The alert has cleared. ${reason}` }),
  };
}
