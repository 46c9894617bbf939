import { DateTime } from "luxon";
import { invalid, startInBackground } from "../../core/failure.ts";
import type { IncidentCount } from "../../core/results.ts";
import { Warnings } from "../../core/warnings.ts";
import { unique } from "../../core/words.ts";
import { DEAD_FIELDS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { columnName, usableField } from "../../records/field-path.ts";
import type { Selection } from "../../records/filters/selection.ts";
import { describeSelection, fetchSelection, select } from "../../records/filters/selection.ts";
import { describeWindow } from "../../records/input/window.ts";
import { SCAN } from "../../records/scan-rows.ts";
import { solvedCondition } from "../../records/states.ts";
import { narrowed, type Query, sorted } from "../../servicenow/query/query.ts";
import type { Call } from "../call.ts";
import { assertConsistent } from "./checks.ts";
import { assertAnswerable, holdersFor, undated, zoneMoments } from "./count-question.ts";
import { readingOf } from "./count-reading.ts";
import { DIMENSIONS } from "./dimensions.ts";
import { countPeriods, type Figures } from "./figures.ts";
import { groupsOf, largest, metricsIn, namesakesIn } from "./groups.ts";
import { METRICS, type MetricName, metricOf } from "./metrics.ts";
import { type Period, periodBefore, periodOf } from "./periods.ts";
import { placingFields } from "./place.ts";
import type { CountArguments, CountContext, CountRequest } from "./request.ts";
import { TimeBudget } from "./time-budget.ts";

const DEFAULT_BUCKETS = { day: 14, week: 8, month: 6 };
const ROWS_TO_VERIFY = 20;

async function groupingField(context: Context, typed: string): Promise<string> {
  const { metadata, warnings } = context;
  const word = typed.trim().toLowerCase();
  if (DIMENSIONS.has(word)) return word;
  const name = await columnName(metadata, typed);
  const kind = (await usableField(context, "incident", name))?.kind;
  if (kind === "time")
    metadata.rejectOrWarn(
      `\`${name}\` is a time; to count by day, week or month use \`bucket\` and \`date_field\`.`,
    );
  if (kind === "journal") metadata.rejectOrWarn(`\`${name}\` is a journal, which cannot be grouped by.`);
  if (Object.hasOwn(DEAD_FIELDS, name))
    warnings.add("surprising", `\`${name}\` is not maintained on most instances; ${DEAD_FIELDS[name]}.`);
  return name;
}

function comparison(
  figures: Figures,
  before: Figures,
  period: Period,
  dateField: string,
): Partial<IncidentCount> {
  const [total, earlierTotal] = [figures.overall.count, before.overall.count];
  const shared = figures.metrics.filter((name) => before.metrics.includes(name));
  const changeIn = (name: MetricName) => {
    const [now, then] = [figures, before].map(({ overall }) => metricOf(name, overall).value);
    return [
      name,
      typeof now === "number" && typeof then === "number" ? Number((now - then).toFixed(6)) : null,
    ];
  };
  return {
    previous: {
      window: describeWindow(period.window, dateField),
      total: earlierTotal,
      metrics: metricsIn(before.overall, shared),
    },
    change: { total: total - earlierTotal, ...Object.fromEntries(shared.map(changeIn)) },
  };
}

async function report(
  context: CountContext,
  given: CountArguments,
  forView: Call["forView"],
): Promise<IncidentCount> {
  const { metadata, policy, warnings } = context;
  const { bucket, top } = given;
  const metrics = unique(given.metrics ?? []);
  const hasFlow = metrics.some((name) => METRICS[name].source === "flow");
  if (given.touched_by && (bucket || given.compare || hasFlow))
    throw invalid(
      "With `touched_by` the period is when the person touched it, so it takes no `bucket`, `compare`, `backlog`, `resolved` or `cancelled`. Ask for each period apart.",
    );
  metadata.prefetch();
  // Started early: every bucket needs this probe, which takes two round trips.
  if (bucket) startInBackground(metadata.instance.shiftsTimes());
  const timeNow = async () =>
    DateTime.fromMillis(await metadata.currentTime(), { zone: await metadata.zone() });
  const lacksWindow = bucket && !given.period && !given.since && !given.until;
  const since = lacksWindow
    ? (await timeNow())
        .minus({ [bucket]: DEFAULT_BUCKETS[bucket] - 1 })
        .startOf(bucket)
        .toISO()
    : given.since;
  const filters = { ...given, since: since ?? undefined };
  const selection = await select(context, filters);
  // A query copied from a grouped list says what to group by.
  const named = [
    ...(given.group_by ?? []),
    ...selection.query.sorts.flatMap(({ field, isGrouping }) => (isGrouping ? [field] : [])),
  ];
  const groupBy = unique(await Promise.all(named.map((name) => groupingField(context, name))));
  if (top && groupBy.length === 0) throw invalid("`top` needs `group_by`.");
  const now = await timeNow();
  const { window, dateField } = selection;
  const period = periodOf(window, bucket, now);
  const before = given.compare ? periodBefore(period, bucket, now) : undefined;

  // `was_with` names its matches within the period, and a comparison or a backlog reaches further back.
  const further =
    given.was_with && (before || hasFlow)
      ? {
          period: undefined,
          since: (!hasFlow && before?.window.from?.toISO()) || undefined,
          until: (!hasFlow && window.to?.toISO()) || undefined,
        }
      : undefined;
  const wide = further
    ? await select({ ...context, warnings: new Warnings() }, { ...filters, ...further })
    : selection;
  const requestOn = async (isIndexed: boolean): Promise<CountRequest> => {
    const queryOf = (each: Selection) =>
      undated({ ...each, query: (!isIndexed && each.unindexed) || each.query });
    const standing =
      dateField === "resolved_at" && (window.from || window.to) ? [solvedCondition(metadata)] : [];
    const flowQuery = queryOf(wide);
    const query = narrowed(flowQuery, ...standing);
    const holders = await holdersFor(context, given, groupBy, query, async (change) =>
      narrowed(queryOf(await select(context, { ...filters, ...change })), ...standing),
    );
    return {
      query,
      flowQuery,
      holders,
      dateField,
      spans: period.spans,
      groupBy,
      metrics,
      zone: now.zone,
      now: now.toMillis(),
    };
  };
  const request = await requestOn(true);
  policy.assertVisible(...placingFields(request), ...metrics.flatMap((name) => METRICS[name].fields));
  assertAnswerable(context, given, request);
  await metadata.checkZoneAt(zoneMoments(request, period, before));

  const isBareTotal = !bucket && !before && groupBy.length + metrics.length === 0;
  const count = (asked: CountRequest) => countPeriods(context, asked, top, before?.spans);
  const started = isBareTotal ? undefined : startInBackground(count(request));
  // A page of the rows shows a search or a term that was dropped, and how many incidents there are.
  const order = (query: Query) => sorted({ ...query, sorts: [] });
  const sample = await fetchSelection(context, selection, { order, fields: [], limit: ROWS_TO_VERIFY });

  const selected = () => describeSelection(context, selection, { ...sample.sent, sorts: [] });
  // These filters name the incidents that they have read.
  const isOfRowsRead = sample.isFilteredLocally || given.touched_by || given.waiting_on === "us";
  if (isBareTotal && sample.total !== null && !given.was_with)
    return {
      total: sample.total,
      groups: [],
      group_by: [],
      basis: isOfRowsRead ? "readable" : "all",
      reading:
        sample.hidden > 0
          ? { includes_hidden: "This includes incidents that this account cannot open." }
          : undefined,
      ...(await selected()),
    };

  const counted = await (started && sample.usedIndex ? started : count(await requestOn(sample.usedIndex)));
  if (forView) forView.counted = counted;
  const { current, earlier } = counted;
  for (const { code, message, reasons } of current.caveats) warnings.addFirst(code, message, reasons);
  for (const { code, message, reasons } of earlier?.caveats ?? [])
    if (!warnings.messages.includes(message)) warnings.add(code, `In the period before: ${message}`, reasons);
  const overall = current.metrics.map((name) => {
    const { unit, definition, byHolder } = METRICS[name];
    return [
      name,
      { ...metricOf(name, current.overall), unit, definition: (request.holders && byHolder) || definition },
    ];
  });
  const figures = {
    total: current.overall.count,
    groups: bucket || groupBy.length > 0 ? groupsOf(counted, request, period, before) : [],
    group_by: groupBy,
    bucket,
    buckets: period.starts?.map((start) => start.toISODate() ?? ""),
    metrics: overall.length > 0 ? Object.fromEntries(overall) : undefined,
    ...(earlier && before && comparison(current, earlier, before, dateField)),
  };
  assertConsistent(figures);
  const groups = largest(warnings, figures.groups);
  return {
    ...figures,
    groups,
    basis: counted.strategy === "rows" || isOfRowsRead ? "readable" : "all",
    hidden: current.hidden || undefined,
    reading: readingOf(given, request, period, counted),
    user_names: await namesakesIn(context, groups, groupBy),
    ...(await selected()),
  };
}

export function countIncidents(
  { clock, settings, forView, ...reader }: Omit<Call, "writer">,
  given: CountArguments,
): Promise<IncidentCount> {
  const budget = new TimeBudget(clock, reader.progress, settings.REPORT_TIMEOUT);
  const context = { ...reader, budget, maxRows: SCAN.maxRows, isForView: forView !== undefined };
  return report(context, given, forView).finally(() => budget.stop());
}
