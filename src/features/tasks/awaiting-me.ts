import { unique } from "../../core/words.ts";
import { NO_RECORD } from "../../instance/filter-probes.ts";
import { describeMe } from "../../instance/identity.ts";
import type { Filter } from "../../records/filters/filter.ts";
import type { Reader } from "../../records/reader.ts";
import { describeTableRefusal } from "../../records/table-refusals.ts";
import { allOf, anyOf, sorted, where } from "../../servicenow/query/query.ts";
import { APPROVALS, AWAITING_DECISION } from "../../tables/task/approvals.ts";

/** Their sys_ids must fit in one address. */
const MAX_APPROVALS = 150;

/** The open tasks that wait for this account's decision. `isPartial` is whether there may be more. */
export async function awaitingMe({
  metadata,
  recordsOf,
  warnings,
}: Reader): Promise<Filter & { isPartial: boolean; ids: string[] }> {
  const me = await metadata.me();
  const waiting = allOf(where("approver", "=", me.id), where("state", "=", AWAITING_DECISION));
  const { rows, hidden, nextOffset } = await recordsOf(APPROVALS)
    .find({ query: sorted(waiting, "-sys_created_on"), fields: ["sysapproval"], limit: MAX_APPROVALS })
    .catch((error) => {
      throw describeTableRefusal(APPROVALS.table, error);
    });
  const isPartial = hidden > 0 || nextOffset !== null || rows.length === MAX_APPROVALS;
  if (isPartial)
    warnings.add(
      "incomplete",
      `More approvals may wait: past the newest ${MAX_APPROVALS}, or hidden by access rules.`,
    );
  const ids = unique(rows.flatMap(({ values }) => values.sysapproval || []));
  return {
    clauses: [anyOf("sys_id", ids.length > 0 ? ids : [NO_RECORD]), [where("active", "=", "true")]],
    description: `waiting for the approval of ${describeMe(me)}`,
    isPartial,
    ids,
  };
}
