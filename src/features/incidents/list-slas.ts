// A list's `sla` column and its order by SLA. Both come from task_sla, as an incident's own `sla_due` is dead.
import { Failure } from "../../core/failure.ts";
import type { Sla } from "../../core/results.ts";
import { inChunks } from "../../records/local-filter/read.ts";
import type { Reader } from "../../records/reader.ts";
import { NOT_CANCELLED, SLA_FIELDS, toSla } from "../../records/slas.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";

/** A paused SLA's breach time moves on when it resumes, so it says less than a running one's. */
const RANK = { ticking: 1, paused: 2, ended: 3 };

export interface RankedSla {
  sla: Sla;
  rank: number;
}

export const isTicking = ({ rank }: RankedSla) => rank === RANK.ticking;

function ranked(row: Row, now: number): RankedSla {
  const sla = toSla(row, now);
  if (row.values.active !== "true" || sla.breach_time === "") return { sla, rank: RANK.ended };
  return { sla, rank: sla.breached || sla.seconds_left !== null ? RANK.ticking : RANK.paused };
}

/** By incident sys_id: its SLAs but the cancelled, the most pressing first. */
export async function slasByIncident(
  { slas, metadata, warnings }: Reader,
  ids: string[],
): Promise<Map<string, RankedSla[]>> {
  const byIncident = new Map(ids.map((id): [string, RankedSla[]] => [id, []]));
  const read = async (some: string[]) => {
    let [seen, matching] = [0, 0];
    const query = allOf(anyOf("task", some), NOT_CANCELLED);
    for await (const { rows, total } of slas.scan(query, [...SLA_FIELDS, "active"])) {
      for (const row of rows) byIncident.get(row.values.task ?? "")?.push(ranked(row, metadata.now()));
      [seen, matching] = [seen + rows.length, total ?? 0];
    }
    return { seen, matching };
  };
  const reads = await Promise.all(inChunks(ids).map(read));
  if (reads.some(({ seen, matching }) => seen < matching)) {
    if (reads.every(({ seen }) => seen === 0))
      throw new Failure("forbidden", "An access rule hides the rows of task_sla.");
    warnings.addFirst(
      "hidden_rows",
      "Access rules hide some SLAs of these records, which may be due sooner.",
    );
  }
  for (const own of byIncident.values())
    own.sort((a, b) => a.rank - b.rank || a.sla.breach_time.localeCompare(b.sla.breach_time));
  return byIncident;
}

/** Text that sorts as the incident should, such as `120260617180000`. With no SLA to come, it is last either way. */
export function slaKey([first]: RankedSla[], descending: boolean): string {
  const rank = first?.rank ?? RANK.ended;
  const time = first && rank !== RANK.ended ? first.sla.breach_time.replace(/\D/g, "") : "";
  return `${descending ? RANK.ended - rank : rank}${time}`;
}
