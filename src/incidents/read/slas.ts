import { SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { SLA_STAGE } from "../../instance/stock.ts";
import { hiddenOn } from "../../servicenow/api.ts";
import { brokenClauses, testedFields } from "../../servicenow/query/match.ts";
import {
  allOf,
  type Clause,
  type Condition,
  type Related,
  sorted,
  where,
} from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../../servicenow/row.ts";
import type { Call } from "../call.ts";
import type { Sla } from "../results.ts";

const FIELDS = ["task", "sla", "stage", "has_breached", "start_time", "planned_end_time"];

export const BREACHED = [where("has_breached", "=", "true"), where("stage", "!=", SLA_STAGE.cancelled)];
export const RUNNING = [where("stage", "=", SLA_STAGE.running)];

export const breachingBy = (ms: number) => [
  ...RUNNING,
  where("has_breached", "=", "false"),
  where("planned_end_time", "<=", toStoredTime(ms)),
];

export const havingSla = (conditions: Condition[]): Related => ({
  kind: "related",
  table: "task_sla",
  field: "task",
  count: ">=1",
  clauses: conditions.map((condition) => [condition]),
});

/** Time left comes from the breach time: the stored percentages can be a day old. */
export function toSla(row: Row, now: number): Sla {
  const breachAt = fromStoredTime(row.values.planned_end_time);
  const isRunning = row.values.stage === SLA_STAGE.running && !Number.isNaN(breachAt);
  return {
    name: shown(row, "sla"),
    stage: shown(row, "stage"),
    breached: row.values.has_breached === "true" || (isRunning && breachAt <= now),
    started: row.values.start_time ?? "",
    breach_time: row.values.planned_end_time ?? "",
    seconds_left: isRunning ? Math.round((breachAt - now) / SECOND) : null,
  };
}

/** SLA rows, soonest breach first. Rows that are all withheld, or not the ones asked for, are a failure. */
export async function findSlas(
  call: Call,
  parts: (Condition | Clause)[],
  limit: number,
  moreFields: string[] = [],
) {
  const query = sorted(allOf(...parts), "planned_end_time");
  const page = await call.api.list("task_sla", {
    query,
    fields: [...FIELDS, ...moreFields, ...testedFields(query)],
    limit,
  });
  const hidden = hiddenOn(page, limit);
  if (hidden > 0 && page.rows.length === 0)
    throw new Failure("forbidden", "An access rule hides the rows of task_sla.");
  if (
    page.rows.some(
      (row) =>
        brokenClauses(row, query).length > 0 || testedFields(query).some((field) => !(field in row.values)),
    )
  ) {
    throw new Failure("forbidden", "The instance ignored the filter on task_sla.");
  }
  if (hidden > 0) call.warn("An access rule hides some SLA records.");
  return page;
}
