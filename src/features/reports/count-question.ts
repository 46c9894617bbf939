// What a count's arguments ask, where that takes more than reading them.

import { DAY } from "../../core/clock.ts";
import { invalid } from "../../core/failure.ts";
import { fold } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { STATE } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import type { Selection } from "../../records/filters/selection.ts";
import { groupsNamed } from "../../records/filters/who-had-it.ts";
import { widened } from "../../records/local-filter/local-filter.ts";
import type { Reader } from "../../records/reader.ts";
import { testedFields } from "../../servicenow/query/match.ts";
import type { Query } from "../../servicenow/query/query.ts";
import { termsOf } from "../../servicenow/query/query.ts";
import { METRICS } from "./metrics.ts";
import type { Period } from "./periods.ts";
import type { CountArguments, CountRequest } from "./request.ts";
import { metricsOf, wholeSpan } from "./request.ts";

const isState = (field: string) => field === "state" || field === "incident_state";

/** Whether the query picks incidents for being unfinished now, which says nothing of an earlier time. */
function selectsOpenWork({ resolvedStates }: Metadata, query: Query): boolean {
  const finished = [...resolvedStates, STATE.closed, STATE.canceled];
  return termsOf(query).some(
    (term) =>
      term.kind === "condition" &&
      (term.field === "active"
        ? term.operator === "=" && term.value === "true"
        : isState(term.field) &&
          ["=", "IN"].includes(term.operator) &&
          term.value.split(",").some((state) => !finished.includes(state))),
  );
}

export const isByStateNow = ({ flowQuery }: CountRequest) =>
  testedFields(flowQuery).some((field) => field === "active" || isState(field));

/** Refuses a question whose figures would read as the answer to another. */
export function assertAnswerable(
  { metadata, warnings }: Context,
  given: CountArguments,
  request: CountRequest,
) {
  const { from, to } = wholeSpan(request);
  const flows = metricsOf(request, "flow");
  const isOfThePast = given.bucket || to <= request.now || flows.some((name) => name !== "backlog");
  if (selectsOpenWork(metadata, request.query) && (given.compare || (flows.length > 0 && isOfThePast)))
    throw invalid(
      `This selects what is open now, so ${given.compare ? "the period before" : `\`${flows.join("` and `")}\``} would miss all that has ended. Leave out the state; the metric \`backlog\` gives what was open at the end of each period.`,
    );
  if (
    given.date_field === "updated" &&
    !given.touched_by &&
    !isByWallClock(request) &&
    !Number.isFinite(from) &&
    !Number.isFinite(to)
  )
    warnings.add("surprising", "`date_field` has no effect without `period`, `since`, `until` or `bucket`.");
}

const isByWallClock = ({ groupBy }: CountRequest) => groupBy.includes("hour") || groupBy.includes("weekday");

/** The instants at which the count rests on the user's zone. */
export function zoneMoments(request: CountRequest, period: Period, before?: Period): number[] {
  const { from, to } = wholeSpan(request);
  // Hours are read off every incident in the window, so any season that it reaches can matter. The backlog
  // holds incidents of any age.
  const earliest = request.metrics.includes("backlog")
    ? Number.NEGATIVE_INFINITY
    : Math.min(from, before?.spans[0]?.from ?? from);
  const seasons = isByWallClock(request)
    ? [0, 90, 180, 270].map((days) => Math.max(earliest, Math.min(to, request.now) - days * DAY))
    : [];
  const starts = (period.starts ?? []).map((start) => start.toMillis());
  return [...starts, ...(before?.spans ?? []).map((span) => span.from), ...seasons];
}

/** The selected incidents at any time, in no order. */
export const undated = ({ query, windowTerms }: Pick<Selection, "query" | "windowTerms">) =>
  widened({ ...query, sorts: [] }, (clause) => !windowTerms.some((term) => clause.includes(term)));

/** Hand-offs go by the group that held the incident whenever the question names a group or divides by it. */
export async function holdersFor(
  reader: Reader,
  given: CountArguments,
  groupBy: string[],
  query: Query,
  selectAgain: (change: Filters) => Promise<Query>,
): Promise<CountRequest["holders"]> {
  if (!given.metrics?.some((name) => METRICS[name].byHolder)) return undefined;
  const group = given.was_with ?? given.group;
  if (!group || fold(group) === "nobody") return groupBy.includes("assignment_group") ? { query } : undefined;
  const [{ ids }, others] = await Promise.all([
    groupsNamed(reader, group),
    given.was_with ? query : selectAgain({ group: undefined }),
  ]);
  return { query: others, groupIds: ids };
}
