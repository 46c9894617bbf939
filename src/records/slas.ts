import { SECOND } from "../core/clock.ts";
import type { Sla, Values } from "../core/results.ts";
import { SLA_STAGE } from "../instance/stock.ts";
import { type Clause, type Query, type Related, sorted, where } from "../servicenow/query/query.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../servicenow/row.ts";
import type { Records } from "./records.ts";

export const SLA_FIELDS = ["task", "sla", "stage", "has_breached", "start_time", "planned_end_time"];

/** Stale while an SLA runs, and final once it has finished. */
export const TIME_TAKEN = "business_duration";

export const RUNNING = where("stage", "=", SLA_STAGE.running);
export const NOT_CANCELLED = where("stage", "!=", SLA_STAGE.cancelled);
export const NOT_ENDED = where("active", "=", "true");
const FLAGGED = [where("has_breached", "=", "true"), where("stage", "=", SLA_STAGE.breached)];

const isFlagged = ({ has_breached = "", stage }: Values) =>
  /^(true|1)$/.test(has_breached) || stage === SLA_STAGE.breached;

/** As in `toSla`: flagged, or running and past due, since the flag waits for a scheduled job. */
export const breachedBy = (ms: number): Clause[] => [
  [...FLAGGED, RUNNING],
  [...FLAGGED, where("planned_end_time", "<=", toStoredTime(ms))],
];

/** SLAs that may have a verdict: all but the cancelled, and those still running in time. */
export const stoppedOrBreachedBy = (ms: number): Clause[] => [
  [NOT_CANCELLED],
  [...FLAGGED, where("stage", "!=", SLA_STAGE.running), where("planned_end_time", "<=", toStoredTime(ms))],
];

/** A stage of the instance's own, such as "waived", is not taken for a finish. */
export const hasFinished = ({ stage = "" }: Values) =>
  [SLA_STAGE.completed, SLA_STAGE.achieved, SLA_STAGE.breached].includes(stage);

/**
 * The verdict on an SLA that meets `stoppedOrBreachedBy`; undefined while it is paused on open work. A stock
 * resolution SLA pauses when its incident is resolved, and completes only when that closes, days later.
 */
export function wasMet(sla: Values, isIncidentSolved: boolean): boolean | undefined {
  if (isFlagged(sla) || sla.stage === SLA_STAGE.running) return false;
  return hasFinished(sla) || (sla.stage === SLA_STAGE.paused && isIncidentSolved) ? true : undefined;
}

export const breachingBetween = (from: number, to: number): Clause[] => [
  [RUNNING],
  [where("has_breached", "=", "false")],
  [where("planned_end_time", ">", toStoredTime(from))],
  [where("planned_end_time", "<=", toStoredTime(to))],
];

export const havingSla = (clauses: Clause[]): Related => ({
  kind: "related",
  table: "task_sla",
  field: "task",
  count: ">=1",
  clauses,
});

/** Time left comes from the breach time: the stored percentages can be a day old. */
export function toSla(row: Row, now: number): Sla {
  const breachAt = fromStoredTime(row.values.planned_end_time);
  const isRunning = row.values.stage === SLA_STAGE.running && !Number.isNaN(breachAt);
  const taken = fromStoredTime(row.values[TIME_TAKEN]);
  const isUnfinished = [SLA_STAGE.running, SLA_STAGE.paused, SLA_STAGE.cancelled].includes(
    row.values.stage ?? "",
  );
  // The older engine calls an SLA breached while its clock still runs.
  const hasStopped = !isUnfinished && row.values.active !== "true";
  return {
    name: shown(row, "sla"),
    stage: shown(row, "stage"),
    breached: isFlagged(row.values) || (isRunning && breachAt <= now),
    started: row.values.start_time ?? "",
    breach_time: row.values.planned_end_time ?? "",
    seconds_left: isRunning ? Math.round((breachAt - now) / SECOND) : null,
    ...(hasStopped && !Number.isNaN(taken) && { seconds_taken: taken / SECOND }),
  };
}

/** SLA rows, soonest breach first. */
export const findSlas = (slas: Records, query: Query, limit: number, more: string[] = []) =>
  slas.find({ query: sorted(query, "planned_end_time"), fields: [...SLA_FIELDS, ...more], limit });
