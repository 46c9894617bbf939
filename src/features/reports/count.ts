import { DateTime } from "luxon";
import { Failure, invalid, startInBackground } from "../../core/failure.ts";
import type { IncidentCount } from "../../core/results.ts";
import { unique } from "../../core/words.ts";
import { lacksField } from "../../instance/schema.ts";
import { COLUMN_ALIASES, DEAD_FIELDS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { columnName, usableField } from "../../records/field-path.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import { describeSelection, fetchSelection, select } from "../../records/filters/selection.ts";
import { describeWindow } from "../../records/input/window.ts";
import { widened } from "../../records/local-filter/local-filter.ts";
import { type Query, sorted } from "../../servicenow/query/query.ts";
import type { Call } from "../call.ts";
import { warnOfCaveats, warnOfRequest } from "./count-caveats.ts";
import { DIMENSIONS } from "./dimensions.ts";
import { type Figures, figuresOf } from "./figures.ts";
import { groupsOf, metricsIn, namesakesIn } from "./groups.ts";
import { METRICS, type MetricName, metricOf, RESOLVE_SECONDS } from "./metrics.ts";
import { type Bucket, type Period, periodOf, windowBefore } from "./periods.ts";
import { placingFields } from "./place.ts";
import { asks, type CountContext, type CountRequest } from "./request.ts";
import { cheaperStrategy, requestsOnInstance, type Strategy } from "./sources.ts";
import { TimeBudget } from "./time-budget.ts";
import { commonest } from "./top.ts";

const DEFAULT_BUCKETS = { day: 14, week: 8, month: 6 };
const ROWS_TO_VERIFY = 20;
/** Up to this many Aggregate API requests are sent without first asking whether a scan would cost less. */
const FEW_REQUESTS = 7;

export interface CountArguments extends Filters {
  query?: string;
  group_by?: string[];
  bucket?: Bucket;
  metrics?: MetricName[];
  top?: number;
  compare?: boolean;
}

async function groupingField(context: Context, typed: string): Promise<string> {
  const { metadata, warnings } = context;
  const word = typed.trim().toLowerCase();
  if (DIMENSIONS.has(word)) return word;
  const name = await columnName(metadata, COLUMN_ALIASES.get(word) ?? typed);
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

/** Whether only the rows can answer, as the instance cannot group so or keeps no resolve time that may be read. */
async function needsRows({ metadata, policy }: Context, request: CountRequest): Promise<boolean> {
  if (request.groupBy.some((name) => DIMENSIONS.has(name))) return true;
  return (
    asks(request, "resolveTime") &&
    (policy.hides(RESOLVE_SECONDS) || lacksField(await metadata.schema(), RESOLVE_SECONDS))
  );
}

/** The period asked about, and the one before if there is one, under the same top groups. */
async function countPeriods(
  context: CountContext,
  request: CountRequest,
  strategy: Strategy,
  top: number | undefined,
  before: Period | undefined,
) {
  const [field] = request.groupBy;
  const current = figuresOf(context, request, strategy, async (tally) =>
    field && top ? commonest(tally, field, top) : undefined,
  );
  const earlier =
    before &&
    figuresOf(context, { ...request, spans: before.spans }, strategy, async () => (await current).kept);
  return Promise.all([current, earlier]);
}

function comparison(
  figures: Figures,
  before: Figures,
  total: number,
  period: Period,
  dateField: string,
): Partial<IncidentCount> {
  const earlierTotal = before.scanned?.total ?? before.overall.count;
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
      metrics: metricsIn(before.overall, figures.metrics),
    },
    change: { total: total - earlierTotal, ...Object.fromEntries(figures.metrics.map(changeIn)) },
  };
}

async function report(context: CountContext, given: CountArguments): Promise<IncidentCount> {
  const { metadata, policy, warnings } = context;
  const { bucket, top } = given;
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
  const selection = await select(context, { ...given, since: since ?? undefined });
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
  const before = given.compare ? periodOf(windowBefore(window, now), bucket, now) : undefined;
  const metrics = unique(given.metrics ?? []);
  const requestOn = (selected: Query): CountRequest => {
    const query = widened(
      { ...selected, sorts: [] },
      (clause) => !selection.windowTerms.some((term) => clause.includes(term)),
    );
    return { query, dateField, spans: period.spans, groupBy, metrics, zone: now.zone, now: now.toMillis() };
  };
  const request = requestOn(selection.query);
  policy.assertVisible(...placingFields(request), ...metrics.flatMap((name) => METRICS[name].fields));
  await warnOfRequest(context, given, request, period, before);

  const only = (await needsRows(context, request))
    ? "rows only"
    : requestsOnInstance(request) <= FEW_REQUESTS
      ? "instance"
      : undefined;
  const started = only && startInBackground(countPeriods(context, request, only, top, before));
  // A page of the rows shows a search or a term that was dropped, and how many incidents there are.
  const order = (query: Query) => sorted({ ...query, sorts: [] });
  const sample = await fetchSelection(context, selection, { order, fields: [], limit: ROWS_TO_VERIFY });
  if (sample.ignored)
    throw new Failure("forbidden", `No count is given, as it would be wrong. ${sample.ignored.message}`);
  const unindexed = sample.usedIndex ? undefined : selection.unindexed;
  const strategy =
    only ??
    (sample.total === null || sample.hidden > 0 ? "instance" : cheaperStrategy(request, sample.total));
  const [figures, earlier] = await (started && !unindexed
    ? started
    : countPeriods(context, requestOn(unindexed ?? selection.query), strategy, top, before));

  const total = figures.scanned?.total ?? figures.overall.count;
  warnOfCaveats(warnings, { figures, earlier, sample, total });
  const groups = bucket || groupBy.length > 0 ? groupsOf(warnings, figures, period, groupBy, earlier) : [];
  const overall = figures.metrics.map((name) => [
    name,
    { ...metricOf(name, figures.overall), unit: METRICS[name].unit, definition: METRICS[name].definition },
  ]);
  return {
    total,
    groups,
    group_by: groupBy,
    bucket,
    buckets: period.starts?.map((start) => start.toISODate() ?? ""),
    metrics: overall.length > 0 ? Object.fromEntries(overall) : undefined,
    ...(earlier && before && comparison(figures, earlier, total, before, dateField)),
    user_names: await namesakesIn(context, groups, groupBy),

    partial: figures.scanned?.isPartial ? figures.scanned.rows : undefined,
    ...(await describeSelection(context, selection, { ...sample.sent, sorts: [] })),
  };
}

export function countIncidents(
  { clock, settings, ...reader }: Omit<Call, "writer">,
  given: CountArguments,
): Promise<IncidentCount> {
  const budget = new TimeBudget(clock, reader.progress, settings.REPORT_TIMEOUT);
  return report({ ...reader, budget }, given).finally(() => budget.stop());
}
