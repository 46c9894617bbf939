// What each part of a queue summary is called, and how list_incidents asks for the same incidents.
import { DAY, HOUR } from "../../core/clock.ts";
import type { QueueSection } from "../../core/results.ts";
import { CRITICAL_PRIORITIES } from "../../instance/stock.ts";
import type { Filters } from "../../records/filters/arguments.ts";

export const STALE_AFTER = 3 * DAY;
export const BREACHING_WITHIN = 4 * HOUR;

export const TITLES: Record<string, string> = {
  critical: "P1 and P2",
  sla_breached: "SLA breached and not ended",
  sla_breaching: `SLA due within ${BREACHING_WITHIN / HOUR}h`,
  unassigned: "Unassigned",
  caller_replied: "Caller commented last",
  stale: `Untouched for ${STALE_AFTER / DAY} days`,
  opened: "Opened",
  resolved: "Resolved",
};

export function listArguments(
  part: string,
  queue: Pick<Filters, "group" | "assigned_to">,
  since: string,
): QueueSection["list"] {
  const state = ["open"];
  const filters: Record<string, Filters> = {
    critical: { state, priority: CRITICAL_PRIORITIES },
    sla_breached: { state, sla: "overdue" },
    sla_breaching: { state, sla_within: `${BREACHING_WITHIN / HOUR}h` },
    unassigned: { state, assigned_to: "nobody" },
    caller_replied: { waiting_on: "us" },
    // In hours, as a day on which the clocks change does not have 24.
    stale: { state, date_field: "updated", until: `${STALE_AFTER / HOUR}h` },
    opened: { since },
    resolved: { date_field: "resolved", since },
  };
  return { ...queue, ...filters[part] };
}
