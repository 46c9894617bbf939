import { DateTime } from "luxon";
import { numeratorOf, percentText } from "../../core/percent.ts";
import type { CountGroup, IncidentCount, Metric, TimeWindow } from "../../core/results.ts";
import { counted } from "../../core/words.ts";
import { DIMENSIONS } from "../../features/reports/dimensions.ts";
import { fieldOf } from "../../instance/schema.ts";
import { label, lines, paragraphs, table, warningLines } from "../../output/quoting.ts";
import { selectionText, spanText, type View, valueText, windowText, zoneLine } from "../../output/values.ts";

/** A wider pivot table is harder to read than a row for each group. */
const MAX_COLUMNS = 12;

function metricText({ value, denominator }: Metric, unit: string | undefined): string {
  if (value === null) return "no data";
  if (unit === "count") return String(value);
  if (unit === "seconds") return `${spanText(value)} (of ${denominator})`;
  const share = { value, denominator };
  return `${percentText(share)} (${numeratorOf(share)} of ${denominator})`;
}

/** Beside the metrics `resolved` or `backlog`, the plain count is labelled "opened", to tell them apart. */
const countsOpened = ({ metrics = {}, window }: IncidentCount) =>
  window?.field === "opened_at" && Object.values(metrics).some(({ unit }) => unit === "count");

function changeText(change: number | null | undefined, unit = "count"): string {
  if (typeof change !== "number") return "unknown";
  const size = Math.abs(change);
  const amount =
    unit === "seconds"
      ? spanText(size)
      : unit === "share"
        ? `${(size * 100).toFixed(1)} points`
        : String(size);
  return change === 0 ? "none" : `${change > 0 ? "+" : "-"}${amount}`;
}

/** One way of dividing the groups: the bucket, or a field. */
interface Axis {
  title: string;
  keyOf(group: CountGroup): string;
  /** In reading order. */
  keys: string[];
  textOf(key: string): string;
}

/** Priorities, states, bands and hours keep their own order. Anything else goes by size, and Others last. */
function fieldAxis({ groups, user_names = {} }: IncidentCount, view: View, field: string): Axis {
  const keyOf = ({ values }: CountGroup) => values[field] ?? "";
  const labels = new Map(groups.map((group) => [keyOf(group), group.labels[field]]));
  const { kind, choices } = fieldOf(view.schema, field);
  const own =
    DIMENSIONS.get(field)?.choices.map(([value]) => value) ??
    (kind === "number" ? choices?.map(({ value }) => value) : undefined);
  const size = (key: string) =>
    groups.reduce((sum, group) => sum + (keyOf(group) === key ? group.count : 0), 0);
  const isOthers = (key: string) => groups.every((group) => keyOf(group) !== key || group.others);
  const rank = (key: string) => (own ? own.indexOf(key) + 1 || own.length + 1 : -size(key));
  const keys = [...labels.keys()].sort(
    (a, b) => Number(isOthers(a)) - Number(isOthers(b)) || rank(a) - rank(b),
  );
  const textOf = (key: string) => {
    const name = labels.get(key);
    const hasNamesake = name && keys.some((other) => other !== key && labels.get(other) === name);
    return key
      ? valueText(view, field, key, name) + (hasNamesake ? ` (${label(user_names[key] ?? key)})` : "")
      : "(none)";
  };
  return { title: field, keyOf, keys, textOf };
}

/** Such as `2026-10-26 to 2026-11-01`. A whole day is named by its date, and any other end by its time too. */
function datesText({ from = "", to = "" }: TimeWindow): string {
  const isMidnight = (iso: string) => iso.slice(11, 19) === "00:00:00";
  const withTime = (iso: string) => iso.slice(0, 16).replace("T", " ");
  const first = isMidnight(from) ? from.slice(0, 10) : withTime(from);
  const last = isMidnight(to)
    ? DateTime.fromISO(to, { setZone: true }).minus({ days: 1 }).toISODate()
    : withTime(to);
  return first === last ? first : `${first} to ${last}`;
}

function axesOf(count: IncidentCount, view: View): Axis[] {
  const byTime: Axis = {
    title: `${count.bucket} from`,
    keyOf: ({ bucket = "" }) => bucket,
    keys: [...(count.buckets ?? []), ...(count.groups.some(({ bucket }) => !bucket) ? [""] : [])],
    textOf(key) {
      const { window } = count.groups.find(({ bucket = "" }) => bucket === key) ?? {};
      return window ? `${key} (${datesText(window)})` : key || "(no such days)";
    },
  };
  return [...(count.bucket ? [byTime] : []), ...count.group_by.map((field) => fieldAxis(count, view, field))];
}

function pivotTable(groups: CountGroup[], down: Axis, across: Axis): string {
  const sum = (row?: string, column?: string) =>
    groups.reduce(
      (total, group) =>
        total +
        ((row ?? down.keyOf(group)) === down.keyOf(group) &&
        (column ?? across.keyOf(group)) === across.keyOf(group)
          ? group.count
          : 0),
      0,
    );
  const line = (title: string, row?: string) => [
    title,
    ...[...across.keys, undefined].map((column) => String(sum(row, column))),
  ];
  return table(
    [`${down.title} by ${across.title}`, ...across.keys.map(across.textOf), "total"],
    [...down.keys.map((row) => line(down.textOf(row), row)), line("total")],
  );
}

function longTable(count: IncidentCount, axes: Axis[]): string {
  const { groups, metrics = {}, previous } = count;
  const names = Object.keys(metrics);
  const isComparedTrend = previous && count.bucket;
  const rankIn = (group: CountGroup) => axes.map((axis) => axis.keys.indexOf(axis.keyOf(group)));
  const ordered = groups.toSorted(
    (a, b) =>
      rankIn(a)
        .map((rank, index) => rank - (rankIn(b)[index] ?? 0))
        .find(Boolean) ?? 0,
  );
  const withBefore = (now: string, before: string | undefined) =>
    before === undefined ? now : `${now}, was ${before}`;
  const row = (group: CountGroup) => {
    const metricIn = (figures: Pick<CountGroup, "metrics"> | undefined, name: string) =>
      figures?.metrics?.[name] && metricText(figures.metrics[name], metrics[name]?.unit);
    return [
      ...axes.map((axis) => axis.textOf(axis.keyOf(group))),
      withBefore(String(group.count), group.previous && String(group.previous.count)),
      ...names.map((name) => withBefore(metricIn(group, name) ?? "none", metricIn(group.previous, name))),
      ...(isComparedTrend
        ? [group.previous?.window ? datesText(group.previous.window) : "(no such days)"]
        : []),
    ];
  };
  return table(
    [
      ...axes.map(({ title }) => title),
      countsOpened(count) ? "opened" : "count",
      ...names,
      ...(isComparedTrend ? ["compared with"] : []),
    ],
    ordered.map(row),
  );
}

/** Two ways of dividing plain counts make a pivot table, unless groups were left out, whose cells would read as 0. */
function groupTable(count: IncidentCount, view: View): string {
  const axes = axesOf(count, view);
  const [first, second] = axes;
  const isWhole = count.groups.reduce((sum, group) => sum + group.count, 0) === count.total;
  if (!first || !second || axes.length > 2 || count.metrics || count.previous || !isWhole)
    return longTable(count, axes);
  if (second.keys.length <= MAX_COLUMNS) return pivotTable(count.groups, first, second);
  return first.keys.length <= MAX_COLUMNS ? pivotTable(count.groups, second, first) : longTable(count, axes);
}

export function countText(count: IncidentCount, view: View, given: { query?: string }): string {
  const { metrics = {}, previous, change } = count;
  const isByClock = count.window || count.group_by.some((name) => DIMENSIONS.has(name));
  const before = (name: string, unit: string) => {
    const metric = previous?.metrics?.[name];
    return metric ? `, was ${metricText(metric, unit)}, change ${changeText(change?.[name], unit)}` : "";
  };
  return paragraphs(
    lines(
      `${counted(count.total, "incident")}${countsOpened(count) ? " opened" : ""}.`,
      selectionText(count, given.query),
      previous &&
        `The period before (${windowText(previous.window ?? {})}): ${counted(previous.total, "incident")}, change ${changeText(change?.total)}.`,
      ...Object.entries(metrics).map(
        ([name, metric]) =>
          `${name}: ${metricText(metric, metric.unit)}${before(name, metric.unit)}: ${metric.definition}.`,
      ),
      ...Object.values(count.reading ?? {}),
      warningLines(count.warnings),
    ),
    count.groups.length > 0 && groupTable(count, view),
    [isByClock && zoneLine(view), count.total > 0 && count.url].filter(Boolean).join(" "),
  );
}
