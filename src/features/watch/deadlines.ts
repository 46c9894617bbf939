// SLAs that will soon breach. Their deadlines are known ahead, so they are read only after a change or when one nears.

import { HOUR, MINUTE } from "../../core/clock.ts";
import { isRefusal } from "../../core/failure.ts";
import { slasNear } from "../../records/filters/sla-query.ts";
import type { Reader } from "../../records/reader.ts";
import { RUNNING, SLA_FIELDS } from "../../records/slas.ts";
import { narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, toStoredTime } from "../../servicenow/row.ts";
import type { Snapshot } from "./snapshot.ts";

export const DUE_WITHIN = 30 * MINUTE;
const READ_AT_LEAST_EVERY = HOUR;
/** An instance can attach an SLA some time after the update that starts it. */
const ATTACHED_WITHIN = MINUTE;

const deadlineOf = ({ values }: Row) => fromStoredTime(values.planned_end_time);
const keyOf = (sla: Row) => `${sla.id} ${deadlineOf(sla)}`;

/** The watched incidents' SLAs that are newly due, those that fell due while nobody polled included. */
export async function readDeadlines(
  reader: Reader,
  query: Query,
  { incidents, slas }: Pick<Snapshot, "incidents" | "slas">,
  hasChanged: boolean,
): Promise<{ due: Row[]; slas: Snapshot["slas"] }> {
  const now = reader.metadata.now();
  const near = narrowed(
    slasNear(query),
    RUNNING,
    where("planned_end_time", ">", toStoredTime(slas.readAt)),
    where("planned_end_time", "<=", toStoredTime(now + READ_AT_LEAST_EVERY + DUE_WITHIN)),
  );
  const running: Row[] = [];
  try {
    for await (const { rows } of reader.slas.scan(near, SLA_FIELDS))
      running.push(...rows.filter(({ values }) => (values.task ?? "") in incidents));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    reader.warnings.add(
      "unreadable",
      `No coming breach is reported, as SLAs cannot be read. ${error.message}`,
    );
  }
  const due = running.filter((sla) => deadlineOf(sla) <= now + DUE_WITHIN);
  const readAgainAt = running
    .map((sla) => deadlineOf(sla) - DUE_WITHIN)
    .reduce(
      (soonest, time) => (time > now ? Math.min(soonest, time) : soonest),
      now + (hasChanged ? ATTACHED_WITHIN : READ_AT_LEAST_EVERY),
    );
  return {
    due: due.filter((sla) => !slas.told.includes(keyOf(sla))),
    slas: { told: due.map(keyOf), readAt: now, readAgainAt },
  };
}
