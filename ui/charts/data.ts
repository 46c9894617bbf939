// Turns a count's groups into the series of a chart.
import type { CountGroup, IncidentCount } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import {
  amountIn,
  bucketText,
  COUNT,
  labelsOf,
  measureTitle,
  OTHERS,
  scaleOf,
  type Unit,
  unitOf,
} from "./figures.ts";
import { chartWords } from "./words.ts";

const MAX_SERIES = 6;
const MAX_BARS = 15;

/** Measures that have the same unit, and so can share a chart. */
const FAMILIES = {
  flow: [COUNT, "resolved", "cancelled", "backlog"],
  resolveTimes: ["mttr", "median_ttr", "p90_ttr"],
  slas: ["sla_met", "response_sla_met", "resolution_sla_met"],
};

export interface Plot {
  name: string;
  title: string;
  measures: string[];
}

export interface Point {
  /** Null where there is no data, which is never drawn as zero. */
  amount: number | null;
  /** The groups that it stands for. */
  groups: CountGroup[];
}

export interface Series {
  label: string;
  measure: string;
  /** A CSS colour. */
  colour: string;
  isPrevious?: boolean;
  points: Point[];
}

export interface ChartData {
  labels: string[];
  /** The places, by index, whose bucket the period covers only in part. */
  partial: number[];
  /** The groups in the order in which they are drawn. Those that are not drawn come last. */
  groups: CountGroup[];
  series: Series[];
  unit: Unit;
  /** The series are the parts of a whole. */
  isStacked: boolean;
  /** Some groups are only in the table. */
  isCut: boolean;
  /** The result has every group, so one that is missing had no incidents. */
  isWhole: boolean;
}

export const isHeatMap = ({ group_by, bucket }: IncidentCount) =>
  !bucket && group_by.includes("hour") && group_by.includes("weekday");

const seriesFieldsOf = ({ group_by, bucket }: IncidentCount) => (bucket ? group_by : group_by.slice(1));

/** What can be plotted, the first metric's first. Measures share a plot unless the series are taken by groups. */
export function plotsOf(count: IncidentCount): Plot[] {
  const all = [...Object.keys(count.metrics ?? {}), COUNT];
  const families = seriesFieldsOf(count).length > 0 ? [] : Object.entries(FAMILIES);
  const plots = all.map((measure): Plot => {
    const [name, members = []] = families.find(([, family]) => family.includes(measure)) ?? [];
    const measures = members.filter((member) => all.includes(member));
    if (measures.length < 2)
      return { name: measure, title: measureTitle(count, measure), measures: [measure] };
    const titles = measures.map((member) => measureTitle(count, member)).join(", ");
    const family = name as keyof typeof FAMILIES;
    return { name: family, title: family === "flow" ? titles : chartWords()[family], measures };
  });
  return [...new Map(plots.map((plot) => [plot.name, plot])).values()];
}

/** One bar or one series, and the groups that it holds. */
interface Slice {
  label: string;
  isOthers?: boolean;
  holds(group: CountGroup): boolean;
}

/** Priorities and the like read best in their own order. */
const inRankOrder = (slices: Slice[]) =>
  slices.every(({ label }) => /^\d/.test(label))
    ? slices.toSorted((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }))
    : slices;

/**
 * The largest values of these fields. The rest become Others if amounts add up, and are left out if not.
 * Groups are told apart by their stored values, as two people can share a name.
 */
function slicesOf(
  count: IncidentCount,
  fields: string[],
  most: number,
  sizeOf: (group: CountGroup) => number,
  addsUp: boolean,
) {
  const keyOf = ({ values }: CountGroup) => JSON.stringify(fields.map((field) => values[field] ?? ""));
  const labellers = fields.map((field) => labelsOf(count, field));
  const sliceOf = (key: string): Slice => ({
    label: (JSON.parse(key) as string[]).map((value, index) => labellers[index]?.(value)).join(" · "),
    holds: (group) => keyOf(group) === key,
  });
  const sizes = new Map<string, number>();
  for (const group of count.groups) sizes.set(keyOf(group), (sizes.get(keyOf(group)) ?? 0) + sizeOf(group));
  const othersKey = JSON.stringify([OTHERS]);
  const ranked = [...sizes]
    .sort(([, a], [, b]) => b - a)
    .flatMap(([key]) => (key === othersKey ? [] : [key]));
  const scale =
    fields.length === 1 ? scaleOf(fields[0] ?? "")?.map((value) => JSON.stringify([value])) : undefined;
  // A scale shows its empty steps too, unless some steps have been merged or there are too many to tell apart.
  const isWholeScale = scale && !sizes.has(othersKey) && (most === MAX_BARS || scale.length <= most);
  const kept = isWholeScale ? [...new Set([...scale, ...ranked])] : ranked.slice(0, most);
  const slices = isWholeScale ? kept.map(sliceOf) : inRankOrder(kept.map(sliceOf));
  const hasRest = ranked.some((key) => !kept.includes(key));
  if (hasRest && !addsUp) return { slices, isCut: true };
  const others = {
    label: chartWords().others,
    isOthers: true,
    holds: (group: CountGroup) => !kept.includes(keyOf(group)),
  };
  return { slices: hasRest || sizes.has(othersKey) ? [...slices, others] : slices, isCut: false };
}

function colourOf(slices: Slice[], { label, isOthers }: Slice, index: number): string {
  if (isOthers) return "var(--series-others)";
  const isRanked = slices.every((slice) => slice.isOthers || /^[1-5] - /.test(slice.label));
  return isRanked ? `var(--rank-${label[0]})` : `var(--series-${index % MAX_SERIES})`;
}

/** A shortfall that access rules cause leaves the groups whole: they are all that this account can see. */
export function isWhole({ value: { groups, total }, meta }: Answer<IncidentCount>): boolean {
  const isShort = groups.reduce((sum, { count }) => sum + count, 0) < total;
  return !(isShort && meta.warnings.some(({ code }) => !code || code === "incomplete"));
}

export function chartData(answer: Answer<IncidentCount>, { measures }: Plot): ChartData {
  const { value: count } = answer;
  const [first = COUNT] = measures;
  const unit = unitOf(count, first);
  const addsUp = unit === "count";
  const whole = isWhole(answer);
  const sizeOf = (group: CountGroup) => (addsUp ? (amountIn(group, first, unit) ?? 0) : group.count);
  const seriesFields = seriesFieldsOf(count);
  const inBucket = (start: string): Slice => ({
    label: bucketText(count, start),
    holds: ({ bucket }) => bucket === start,
  });
  const axis = count.buckets
    ? { slices: count.buckets.map(inBucket), isCut: false }
    : slicesOf(count, count.group_by.slice(0, 1), MAX_BARS, sizeOf, addsUp);
  const parts = slicesOf(count, seriesFields, MAX_SERIES, sizeOf, addsUp);

  const pointsOf = (groups: CountGroup[], measure: string, isPrevious = false) =>
    axis.slices.map(({ holds }): Point => {
      const held = groups.filter(holds);
      const amounts = held.map((group) => amountIn(isPrevious ? group.previous : group, measure, unit));
      if (held.length === 1) return { amount: amounts[0] ?? null, groups: held };
      const isKnown = addsUp && (whole || held.length > 0);
      return {
        amount: isKnown ? amounts.reduce<number>((sum, amount) => sum + (amount ?? 0), 0) : null,
        groups: held,
      };
    });
  const byMeasure = measures.flatMap((measure, index): Series[] => {
    const label = measureTitle(count, measure);
    const own = { label, measure, colour: `var(--series-${index})`, points: pointsOf(count.groups, measure) };
    if (!count.previous) return [own];
    const before =
      measures.length > 1 ? `${label}, ${chartWords().before.toLowerCase()}` : chartWords().before;
    return [own, { ...own, label: before, isPrevious: true, points: pointsOf(count.groups, measure, true) }];
  });
  const byGroup = parts.slices.map(
    (slice, index): Series => ({
      label: slice.label,
      measure: first,
      colour: colourOf(parts.slices, slice, index),
      points: pointsOf(count.groups.filter(slice.holds), first),
    }),
  );
  const placeIn = ({ slices }: { slices: Slice[] }, group: CountGroup) => {
    const index = slices.findIndex(({ holds }) => holds(group));
    return index < 0 ? slices.length : index;
  };
  return {
    labels: axis.slices.map(({ label }) => label),
    partial: axis.slices.flatMap(({ holds }, index) =>
      count.groups.some((group) => group.window && holds(group)) ? [index] : [],
    ),
    groups: count.groups.toSorted(
      (a, b) => placeIn(axis, a) - placeIn(axis, b) || placeIn(parts, a) - placeIn(parts, b),
    ),
    series: seriesFields.length > 0 ? byGroup : byMeasure,
    unit,
    isStacked: addsUp && seriesFields.length > 0,
    isCut: axis.isCut || parts.isCut,
    isWhole: whole,
  };
}

/** The length of each stack, or with none, of the longest mark at each place. */
export const extentsOf = ({ labels, series, isStacked }: ChartData) =>
  labels.map((_, index) => {
    const amounts = series.map(({ points }) => points[index]?.amount ?? 0);
    return isStacked ? amounts.reduce((sum, amount) => sum + amount, 0) : Math.max(0, ...amounts);
  });
