// An alert as it is reported, and how it is written on an incident.

import { fingerprint } from "../../core/fingerprint.ts";
import type { Row } from "../../servicenow/row.ts";
import { fromStoredTime } from "../../servicenow/row.ts";
import { asInertText } from "../../writes/plan/normalise.ts";

const MAX_CORRELATION_ID = 100;

export interface Alert {
  key: string;
  status: "firing" | "resolved";
  short_description?: string;
  description?: string;
  ci?: string;
  group?: string;
  priority?: string;
  /** Stands in for a `priority` that the instance does not know. */
  severity?: string;
  /** When it began to fire, or cleared. Without it, the order of the calls decides. */
  at?: number;
}

export interface AlertOutcome {
  /** Null where there is no incident. */
  number: string | null;
  action: "opened" | "noted" | "reopened" | "resolved" | "none";
  /** Why, where the action is not the obvious one. */
  reason?: string;
  url?: string;
}

/** A plain key is stored as it is, so that other tools can find it. Any other gets a hash. This must never change. */
export function correlationIdOf(key: string): string {
  const isPlain =
    key.length <= MAX_CORRELATION_ID && /^\w[\w .:/@=,+-]*$/.test(key) && asInertText(key) === key;
  return isPlain ? key : `${key.replace(/[^\w.-]+/g, "_").slice(0, 40)}#${fingerprint(key).slice(0, 48)}`;
}

/** What the alert says, in one text. Two reports that give the same are one repeat. */
export const bodyOf = ({ short_description, description, ci, group, priority }: Alert) =>
  [
    short_description,
    description,
    ci && `CI: ${ci}`,
    group && `Group: ${group}`,
    priority && `Priority: ${priority}`,
  ]
    .filter(Boolean)
    .join("\n");

/**
 * What was last known of the alert. It is kept in the incident's `correlation_display`, so that it is stored in the
 * same PATCH as the note that it accounts for, and any computer can read it.
 */
export interface Stamp {
  status: Alert["status"];
  /** The most urgent priority that the alert has had, or 0. */
  worst: number;
  /** The start of a hash of the last body that was written. */
  body: string;
  /** The time of the latest event, and of the latest note. */
  at: number;
  notedAt: number;
  /** How often it has fired again with no quiet hour between. */
  flaps: number;
}

/** Format 1, such as `alert1 firing 2 9f86d081 1781717400000 1781717400000 0`. */
export const printStamp = ({ status, worst, body, at, notedAt, flaps }: Stamp) =>
  ["alert1", status, worst, body, at, notedAt, flaps].join(" ");

export const hashOfBody = (alert: Alert) => fingerprint(bodyOf(alert)).slice(0, 8);

export const hasStamp = ({ values }: Row) => values.correlation_display?.startsWith("alert1 ") === true;

/** An incident that another tool opened under this key has no stamp, and counts as firing as of its last change. */
export function stampOn(row: Row): Stamp {
  const { values } = row;
  const [, status, worst, body = "", at, notedAt, flaps] = values.correlation_display?.split(" ") ?? [];
  if (!hasStamp(row))
    return {
      status: "firing",
      worst: 0,
      body: "",
      at: 0,
      notedAt: fromStoredTime(values.sys_updated_on),
      flaps: 0,
    };
  return {
    status: status === "resolved" ? status : "firing",
    worst: Number(worst),
    body,
    at: Number(at),
    notedAt: Number(notedAt),
    flaps: Number(flaps),
  };
}

/** Of two events at one moment, the clear is the later. */
export const isOlder = (event: Pick<Stamp, "status" | "at">, known: Pick<Stamp, "status" | "at">) =>
  event.at < known.at || (event.at === known.at && event.status === "firing" && known.status === "resolved");
