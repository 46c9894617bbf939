// The filters that list the incidents behind each figure of a count, so that a chart's bar can open them.

import { DateTime, type Zone } from "luxon";
import { SECOND } from "../../core/clock.ts";
import type { CountGroup, IncidentCount, ListsBehind, TimeWindow } from "../../core/results.ts";
import { Warnings } from "../../core/warnings.ts";
import { unique } from "../../core/words.ts";
import { DATE_FIELDS } from "../../instance/stock.ts";
import { select } from "../../records/filters/selection.ts";
import { readQuery } from "../../records/input/pasted-query.ts";
import type { Reader } from "../../records/reader.ts";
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
import type { Call } from "../call.ts";
import { MAX_NUMBERS, type Measure, type PivotCell, type Tally } from "./cells.ts";
import { ageLimits, DIMENSIONS } from "./dimensions.ts";
import { endedBetween, openAt, resolvedConditions } from "./endings.ts";
import type { MetricName } from "./metrics.ts";
import { METRICS } from "./metrics.ts";
import type { Span } from "./periods.ts";
import type { CountArguments } from "./request.ts";
import { within } from "./request.ts";

/** A figure that no filter can express is listed by its incidents' numbers. One result holds no more than this. */
const MAX_NUMBERS_IN_ALL = 20_000;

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

/** The period before can have more buckets than this one. Those come last, and have no date. */
function bucketOf({ buckets, groups }: IncidentCount, { bucket, previous }: CountGroup): number {
  if (!buckets) return 0;
  if (bucket) return buckets.indexOf(bucket);
  const starts = groups.flatMap((group) => (group.bucket ? [] : [group.previous?.window?.from]));
  return buckets.length + unique(starts).indexOf(previous?.window?.from);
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

/** A finished incident's age is the time between two of its fields, which a filter cannot band. */
async function selectsOnlyOpen(reader: Reader, state: string[] | undefined): Promise<boolean> {
  const queryOf = async (words?: string[]) => printQuery((await select(reader, { state: words })).query);
  return (await queryOf(state)) === (await queryOf(["open"]));
}

export async function listsBehind(
  call: Call,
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
  const namesIn = (figures: { metrics?: object }) => Object.keys(figures.metrics ?? {}) as MetricName[];
  // A group's hand-offs include the incidents that other groups now have.
  const unfiltered = namesIn(count).filter((name) => METRICS[name].byHolder && count.reading?.by_holder);
  let numbersLeft = MAX_NUMBERS_IN_ALL;

  function byNumbers(cell: PivotCell | undefined, figure: Measure | "count"): Query | undefined {
    const numbers = cell?.numbers.get(figure);
    if (!numbers || numbers.has("") || numbers.size > Math.min(MAX_NUMBERS, numbersLeft)) return undefined;
    numbersLeft -= numbers.size;
    return allOf(anyOf("number", [...numbers]));
  }

  function queriesOf(group: CountGroup, figures: Figures, span: Span, tally?: Tally): Record<string, string> {
    const { age, ...values } = group.values;
    // A bucket that only the period before has is not among these, and so has no cell.
    const cell = tally?.find({ ...group, bucket: bucketOf(count, group) });
    const terms = () =>
      Object.entries(values).map(([name, value]) => where(name, value ? "=" : "ISEMPTY", value));
    const inGroup = hasFilter(group) ? narrowed(own, ...terms()) : undefined;
    const aged = (each: Query, time: number) => (age ? agedAt(each, age, time) : each);
    const end = Math.min(span.to, now + SECOND);
    const counted =
      inGroup && bandsAges
        ? aged(narrowed(within(inGroup, dateField, span), ...standing), now)
        : byNumbers(cell, "count");
    const behind = (name: MetricName) => {
      const { measure, source } = METRICS[name];
      if (name === "backlog" && inGroup) return aged(openAt(metadata, inGroup, end), end);
      if ((name === "resolved" || name === "cancelled") && inGroup && !age)
        return endedBetween(metadata, inGroup, name, span.from, end);
      if (source !== "incidents" || unfiltered.includes(name)) return byNumbers(cell, measure);
      return counted && (measure === "resolveTime" || measure === "firstFix")
        ? narrowed(counted, ...resolvedConditions(metadata))
        : counted;
    };
    const queries = [
      ["count", counted] as const,
      ...namesIn(figures).map((name) => [name, behind(name)] as const),
    ];
    return Object.fromEntries(
      queries.flatMap(([figure, each]) => (each ? [[figure, printQuery(each)]] : [])),
    );
  }

  const { current, earlier } = call.forView?.counted ?? {};
  return {
    filters,
    unfiltered,
    queries: count.groups.map((group) =>
      count.bucket && !group.bucket
        ? {}
        : queriesOf(group, group, bucketSpan(count, group, zone), current?.tally),
    ),
    previous: count.groups.map((group) =>
      group.previous
        ? queriesOf(
            group,
            group.previous,
            spanOf(group.previous.window ?? count.previous?.window),
            earlier?.tally,
          )
        : {},
    ),
  };
}
