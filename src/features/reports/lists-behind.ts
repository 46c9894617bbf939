// The filters that list the incidents behind each figure of a count, so that a chart's bar can open them.

import { DateTime, type Zone } from "luxon";
import { SECOND } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import type { CountGroup, IncidentCount, ListsBehind, TimeWindow, Values } from "../../core/results.ts";
import { Warnings } from "../../core/warnings.ts";
import { unique } from "../../core/words.ts";
import { DATE_FIELDS } from "../../instance/stock.ts";
import { select } from "../../records/filters/selection.ts";
import { readQuery } from "../../records/input/pasted-query.ts";
import type { Reader } from "../../records/reader.ts";
import { scanRows } from "../../records/scan-rows.ts";
import { solvedCondition } from "../../records/states.ts";
import {
  allOf,
  anyOf,
  narrowed,
  printQuery,
  type Query,
  SCRIPT,
  where,
} from "../../servicenow/query/query.ts";
import { fromStoredTime } from "../../servicenow/row.ts";
import { placeIncident } from "./count-incidents.ts";
import { ageLimits, DIMENSIONS } from "./dimensions.ts";
import { endedBetween, openAt, resolvedConditions } from "./endings.ts";
import type { MetricName } from "./metrics.ts";
import { METRICS } from "./metrics.ts";
import type { Span } from "./periods.ts";
import { placingFields } from "./place.ts";
import type { CountArguments } from "./request.ts";
import { within } from "./request.ts";
import { OTHERS } from "./top.ts";

/** A group that no filter can express is listed by its incidents' numbers, which takes a read of its own. */
const MAX_ROWS_READ = 2000;
const MAX_NUMBERS = 200;

type Figures = NonNullable<CountGroup["previous"]>;

function spanOf({ from, to }: TimeWindow = {}): Span {
  return {
    from: from ? Date.parse(from) : Number.NEGATIVE_INFINITY,
    to: to ? Date.parse(to) : Number.POSITIVE_INFINITY,
  };
}

function bucketSpan({ window, buckets = [] }: IncidentCount, { bucket }: CountGroup, zone: Zone): Span {
  const { from, to } = spanOf(window);
  const at = (day: string | undefined, orElse: number) =>
    day ? DateTime.fromISO(day, { zone }).toMillis() : orElse;
  return {
    from: Math.max(from, at(bucket, from)),
    to: at(bucket && buckets[buckets.indexOf(bucket) + 1], to),
  };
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

/** Each incident of the count, with its time and the values of its group. None where there are too many. */
async function placedIncidents(
  reader: Reader,
  filters: CountArguments,
  count: IncidentCount,
  dateField: string,
) {
  const placed: { number: string; at: number; values: Values }[] = [];
  if (count.total + (count.previous?.total ?? 0) > MAX_ROWS_READ) return placed;
  const { metadata, incidents } = reader;
  const span = { from: spanOf(count.previous?.window ?? count.window).from, to: spanOf(count.window).to };
  const query = within((await select(reader, filters)).query, dateField, span);
  const [zone, now] = [await metadata.zone(), metadata.now()];
  const request = {
    query,
    flowQuery: query,
    dateField,
    spans: [span],
    groupBy: count.group_by,
    metrics: [],
    zone,
    now,
  };
  const fields = unique(["number", dateField, ...placingFields(request)]);
  await scanRows(
    () => {},
    { records: incidents, query, limit: 2 * MAX_ROWS_READ },
    fields,
    (row) => {
      const { values } = placeIncident(metadata, request, row);
      placed.push({ number: row.values.number ?? "", at: fromStoredTime(row.values[dateField]), values });
    },
  );
  return placed;
}

/** A finished incident's age is the time between two of its fields, which a filter cannot band. */
async function selectsOnlyOpen(reader: Reader, state: string[] | undefined): Promise<boolean> {
  const queryOf = async (words?: string[]) => printQuery((await select(reader, { state: words })).query);
  return (await queryOf(state)) === (await queryOf(["open"]));
}

export async function listsBehind(
  call: Reader,
  given: CountArguments,
  count: IncidentCount,
): Promise<ListsBehind> {
  const { group_by, bucket, metrics, top, compare, period, since, until, date_field, query, ...rest } = given;
  // With `touched_by` the period belongs to that filter, and is in no query.
  const filters = given.touched_by ? { ...rest, period, since, until } : rest;
  // The count has already warned of whatever reading its filters takes.
  const reader = { ...call, warnings: new Warnings() };
  const { metadata } = reader;
  const own = { ...readQuery(reader, query), sorts: [] };
  const [zone, now] = [await metadata.zone(), metadata.now()];
  const dateField = DATE_FIELDS[date_field ?? "opened"];
  const standing = date_field === "resolved" && count.window ? [solvedCondition(metadata)] : [];
  const bandsAges = !count.group_by.includes("age") || (await selectsOnlyOpen(reader, filters.state));
  const needsRows = !bandsAges || !count.groups.every(hasFilter);
  const narrowedFilters = { ...filters, query: printQuery(narrowed(own, ...standing)) };
  const placed = needsRows ? await orFailure(placedIncidents(reader, narrowedFilters, count, dateField)) : [];

  function byNumbers(group: CountGroup, size: number, { from, to }: Span): Query | undefined {
    if (placed instanceof Failure || size === 0 || size > MAX_NUMBERS) return undefined;
    const fits = (values: Values) => (each: CountGroup) =>
      Object.entries(each.values).every(([name, value]) => value === OTHERS || value === values[name]);
    // Others come last in their bucket, so they get what no other group holds.
    const peers = count.groups.filter(({ bucket }) => bucket === group.bucket);
    const numbers = placed
      .filter(
        ({ at, values }) =>
          !(at < from || at >= to) && fits(values)(group) && peers.find(fits(values)) === group,
      )
      .flatMap(({ number }) => number || []);
    return numbers.length === size ? allOf(anyOf("number", numbers)) : undefined;
  }

  function queriesOf(group: CountGroup, figures: Figures, span: Span): Record<string, string> {
    const { age, ...values } = group.values;
    const terms = () =>
      Object.entries(values).map(([name, value]) => where(name, value ? "=" : "ISEMPTY", value));
    const inGroup = hasFilter(group) ? narrowed(own, ...terms()) : undefined;
    const aged = (each: Query, time: number) => (age ? agedAt(each, age, time) : each);
    const end = Math.min(span.to, now + SECOND);
    const counted =
      inGroup && bandsAges
        ? aged(narrowed(within(inGroup, dateField, span), ...standing), now)
        : byNumbers(group, figures.count, span);
    const behind = (name: MetricName) => {
      const { measure, byHolder } = METRICS[name];
      if (name === "backlog") return inGroup && aged(openAt(metadata, inGroup, end), end);
      if (name === "resolved" || name === "cancelled")
        return inGroup && !age ? endedBetween(metadata, inGroup, name, span.from, end) : undefined;
      if (!counted || (byHolder && count.reading?.by_holder)) return undefined;
      return measure === "resolveTime" || measure === "firstFix"
        ? narrowed(counted, ...resolvedConditions(metadata))
        : counted;
    };
    const names = Object.keys(figures.metrics ?? {}) as MetricName[];
    const queries = [["count", counted] as const, ...names.map((name) => [name, behind(name)] as const)];
    return Object.fromEntries(
      queries.flatMap(([figure, each]) => (each ? [[figure, printQuery(each)]] : [])),
    );
  }

  return {
    filters,
    queries: count.groups.map((group) =>
      count.bucket && !group.bucket ? {} : queriesOf(group, group, bucketSpan(count, group, zone)),
    ),
    previous: count.groups.map((group) =>
      group.previous
        ? queriesOf(group, group.previous, spanOf(group.previous.window ?? count.previous?.window))
        : {},
    ),
  };
}
