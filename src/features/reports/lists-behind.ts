// The filters that list the incidents behind each figure of a count, so that a chart's bar can open them.

import { DateTime, type Zone } from "luxon";
import { SECOND } from "../../core/clock.ts";
import type { CountGroup, IncidentCount, ListsBehind } from "../../core/results.ts";
import { Warnings } from "../../core/warnings.ts";
import { DATE_FIELDS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { readQuery } from "../../records/input/pasted-query.ts";
import { solvedCondition } from "../../records/states.ts";
import { narrowed, printQuery, type Query, SCRIPT, where } from "../../servicenow/query/query.ts";
import { ageLimits, DIMENSIONS } from "./dimensions.ts";
import { ENDINGS, endedBetween, openAt } from "./endings.ts";
import type { Span } from "./periods.ts";
import type { CountArguments } from "./request.ts";
import { within } from "./request.ts";

function spanOf({ window = {}, buckets = [] }: IncidentCount, { bucket }: CountGroup, zone: Zone): Span {
  const at = (iso: string | undefined, orElse: number) =>
    iso ? DateTime.fromISO(iso, { zone }).toMillis() : orElse;
  const from = at(window.from, Number.NEGATIVE_INFINITY);
  const to = at(window.to, Number.POSITIVE_INFINITY);
  const next = bucket && buckets[buckets.indexOf(bucket) + 1];
  return { from: Math.max(from, at(bucket, from)), to: at(next, to) };
}

/** Those that at `time` were in this band of age, such as `3-7d`. */
function agedAt(query: Query, band: string, time: number): Query {
  const { least, most } = ageLimits(band);
  return within(query, "opened_at", { from: time - most + SECOND, to: time - least + SECOND });
}

/** An hour of the day, a weekday and Others have no filter, and a value that holds a script must not be sent. */
const hasFilter = ({ values, others }: CountGroup) =>
  !others &&
  Object.entries(values).every(([name, value]) =>
    name === "age" ? value !== "" : !DIMENSIONS.has(name) && !SCRIPT.test(value),
  );

export async function listsBehind(
  { metadata }: Context,
  given: CountArguments,
  count: IncidentCount,
): Promise<ListsBehind> {
  const { group_by, bucket, metrics, top, compare, period, since, until, date_field, query, ...filters } =
    given;
  // The count has already warned of whatever reading its query takes.
  const own = { ...readQuery({ metadata, warnings: new Warnings() }, query), sorts: [] };
  const [zone, now] = [await metadata.zone(), metadata.now()];
  // A finished incident's age is the time between two of its fields, which a filter cannot band.
  const areAllOpen = filters.state?.every((state) => state.toLowerCase() === "open");

  const queriesOf = (group: CountGroup): Record<string, string> => {
    if (!hasFilter(group) || (count.bucket && !group.bucket)) return {};
    const { age, ...values } = group.values;
    const terms = Object.entries(values).map(([name, value]) => where(name, value ? "=" : "ISEMPTY", value));
    const inGroup = narrowed(own, ...terms);
    const span = spanOf(count, group, zone);
    const end = Math.min(span.to, now + SECOND);
    const dated = within(inGroup, DATE_FIELDS[date_field ?? "opened"], span);
    const counted =
      date_field === "resolved" && count.window ? narrowed(dated, solvedCondition(metadata)) : dated;
    const backlog = group.metrics?.backlog && openAt(metadata, inGroup, end);
    const queries = age
      ? {
          count: areAllOpen && agedAt(counted, age, now),
          backlog: backlog && agedAt(backlog, age, end),
        }
      : {
          count: counted,
          backlog,
          ...Object.fromEntries(
            ENDINGS.map((ending) => [
              ending,
              group.metrics?.[ending] && endedBetween(metadata, inGroup, ending, span.from, end),
            ]),
          ),
        };
    return Object.fromEntries(
      Object.entries(queries).flatMap(([figure, each]) => (each ? [[figure, printQuery(each)]] : [])),
    );
  };
  // With `touched_by` the period belongs to that filter, and is in no query.
  return {
    filters: given.touched_by ? { ...filters, period, since, until } : filters,
    queries: count.groups.map(queriesOf),
  };
}
