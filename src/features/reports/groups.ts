// Cells as the groups of a result.
import { Failure, orFailure } from "../../core/failure.ts";
import type { CountGroup, Metric } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { unique } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import { PivotCell } from "./cells.ts";
import { DIMENSIONS } from "./dimensions.ts";
import type { Figures } from "./figures.ts";
import { type MetricName, metricOf } from "./metrics.ts";
import type { Period } from "./periods.ts";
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

function largest(warnings: Warnings, cells: PivotCell[]): PivotCell[] {
  if (cells.length <= MAX_GROUPS) return cells;
  warnings.addFirst(
    "incomplete",
    `Only the ${MAX_GROUPS} largest of ${cells.length} groups are shown; the total covers all. Filter further, or use \`top\`.`,
  );
  const kept = new Set(cells.toSorted((a, b) => b.count - a.count).slice(0, MAX_GROUPS));
  return cells.filter((cell) => kept.has(cell));
}

export function groupsOf(
  warnings: Warnings,
  { tally, metrics }: Figures,
  { starts }: Period,
  groupBy: string[],
  before?: Figures,
): CountGroup[] {
  const bucketCount = starts?.length ?? 1;
  // An empty day is a fact too, and so is a group that has emptied since the period before.
  if (groupBy.length === 0)
    for (let bucket = 0; bucket < bucketCount; bucket++) tally.at({ bucket, values: {}, labels: {} });
  for (const { place } of before?.tally.cells ?? []) if (place.bucket < bucketCount) tally.at(place);
  const cells = inOrder(
    tally.cells.filter(({ place }) => place.bucket >= 0),
    groupBy,
  );
  return largest(warnings, cells).map((cell) => {
    const { bucket, values, labels } = cell.place;
    const earlier = before && (before.tally.find(cell.place) ?? new PivotCell(cell.place));
    return {
      bucket: starts?.[bucket]?.toISODate() ?? undefined,
      values,
      labels: Object.fromEntries(
        Object.entries(labels).filter(([field, label]) => label && label !== values[field]),
      ),
      count: cell.count,
      metrics: metricsIn(cell, metrics),
      others: Object.values(values).includes(OTHERS) || undefined,
      previous: earlier && { count: earlier.count, metrics: metricsIn(earlier, metrics) },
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
