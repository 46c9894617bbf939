// Cells as the groups of a result.

import { DateTime } from "luxon";
import { Failure, orFailure } from "../../core/failure.ts";
import type { CountGroup, Metric } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { unique } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import { describeWindow } from "../../records/input/window.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import { PivotCell } from "./cells.ts";
import { DIMENSIONS } from "./dimensions.ts";
import type { Counted } from "./figures.ts";
import { type MetricName, metricOf } from "./metrics.ts";
import type { Period, Span } from "./periods.ts";
import type { CountRequest } from "./request.ts";
import { OTHERS } from "./top.ts";

const MAX_GROUPS = 300;
const MAX_NAMESAKES = 100;

export const metricsIn = (cell: PivotCell, names: MetricName[]): Record<string, Metric> | undefined =>
  names.length > 0 ? Object.fromEntries(names.map((name) => [name, metricOf(name, cell)])) : undefined;

/** By bucket; then bands, hours and days in their own order, and anything else by size, with Others last. */
function inOrder(cells: PivotCell[], groupBy: string[]): PivotCell[] {
  const keysOf = ({ place: { bucket, values }, count }: PivotCell) => [
    bucket,
    Number(Object.values(values).includes(OTHERS)),
    ...groupBy.flatMap(
      (name) => DIMENSIONS.get(name)?.choices.findIndex(([value]) => value === values[name]) ?? [],
    ),
    -count,
  ];
  return cells
    .map((cell) => ({ cell, keys: keysOf(cell), name: JSON.stringify(cell.place.values) }))
    .sort(
      (a, b) =>
        a.keys.map((key, index) => key - (b.keys[index] ?? 0)).find(Boolean) ?? a.name.localeCompare(b.name),
    )
    .map(({ cell }) => cell);
}

export function largest(warnings: Warnings, groups: CountGroup[]): CountGroup[] {
  if (groups.length <= MAX_GROUPS) return groups;
  warnings.addFirst(
    "incomplete",
    `Only the ${MAX_GROUPS} largest of ${groups.length} groups are shown; the total covers all. Filter further, or use \`top\`.`,
  );
  const kept = new Set(groups.toSorted((a, b) => b.count - a.count).slice(0, MAX_GROUPS));
  return groups.filter((group) => kept.has(group));
}

export function groupsOf(
  { current: { tally, metrics }, earlier }: Counted,
  { groupBy, zone, now }: CountRequest,
  { starts, spans, cut }: Period,
  before?: Period,
): CountGroup[] {
  const bucketCount = Math.max(spans.length, before?.spans.length ?? 0);
  // An empty day is a fact too, and so is a group that has emptied since the period before.
  if (groupBy.length === 0)
    for (let bucket = 0; bucket < bucketCount; bucket++) tally.at({ bucket, values: {}, labels: {} });
  for (const { place } of earlier?.tally.cells ?? []) tally.at(place);
  const at = (time: number) => DateTime.fromMillis(Math.min(time, now), { zone });
  const windowOf = (span?: Span) => span && describeWindow({ from: at(span.from), to: at(span.to) });
  const windows = spans.map((span, bucket) => (cut.includes(bucket) ? windowOf(span) : undefined));
  const earlierWindows = starts && before?.spans.map(windowOf);
  return inOrder(
    tally.cells.filter(({ place }) => place.bucket >= 0),
    groupBy,
  ).map((cell) => {
    const { bucket, values, labels } = cell.place;
    const then = before?.spans[bucket] && (earlier?.tally.find(cell.place) ?? new PivotCell(cell.place));
    return {
      bucket: starts?.[bucket]?.toISODate() ?? undefined,
      window: windows[bucket],
      values,
      labels: Object.fromEntries(
        Object.entries(labels).filter(([field, label]) => label && label !== values[field]),
      ),
      count: cell.count,
      metrics: spans[bucket] && metricsIn(cell, metrics),
      others: Object.values(values).includes(OTHERS) || undefined,
      previous: then && {
        window: earlierWindows?.[bucket],
        count: then.count,
        metrics: metricsIn(then, earlier?.metrics ?? []),
      },
    };
  });
}

/** By sys_id, the user names of people among the groups who share a name. */
export async function namesakesIn({ metadata, lookups }: Reader, groups: CountGroup[], groupBy: string[]) {
  const schema = await metadata.schema();
  const namesakes = groupBy
    .filter((field) => fieldOf(schema, field).target === "sys_user")
    .flatMap((field) =>
      groups
        .filter(({ values, labels }) =>
          groups.some(
            (other) => other.labels[field] === labels[field] && other.values[field] !== values[field],
          ),
        )
        .flatMap(({ values, labels }) => (labels[field] && values[field]) || []),
    );
  const ids = unique(namesakes).slice(0, MAX_NAMESAKES);
  if (ids.length === 0) return undefined;
  const page = await orFailure(
    lookups.people("sys_user", {
      query: allOf(anyOf("sys_id", ids)),
      fields: ["user_name"],
      limit: ids.length,
    }),
  );
  const named =
    page instanceof Failure
      ? []
      : page.rows.flatMap(({ id, values }) => (values.user_name ? [[id, values.user_name] as const] : []));
  return Object.fromEntries(named);
}
