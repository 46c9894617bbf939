import type { Api } from "./api.ts";
import type { AggregateRow } from "./page.ts";
import { printQuery, type Query } from "./query/query.ts";
import { asText, isObject, unexpected } from "./row.ts";

export interface AggregateRequest {
  query: Query;
  groupBy: string[];
  sum?: string;
}

function toAggregateRow(raw: unknown, { groupBy, sum }: AggregateRequest): AggregateRow {
  const stats = isObject(raw) && isObject(raw.stats) ? raw.stats : {};
  const groups =
    isObject(raw) && Array.isArray(raw.groupby_fields) ? raw.groupby_fields.filter(isObject) : [];
  const count = /^\d+$/.test(asText(stats.count)) ? Number(stats.count) : Number.NaN;
  const summed =
    sum && count > 0
      ? Number(isObject(stats.sum) ? asText(stats.sum[sum]).replaceAll(",", "") || Number.NaN : Number.NaN)
      : 0;
  if (Number.isNaN(count + summed)) throw unexpected("the figures asked for did not come back");
  const cell: AggregateRow = { values: {}, labels: {}, count, sum: summed };
  for (const field of count > 0 ? groupBy : []) {
    const group = groups.find((candidate) => candidate.field === field);
    if (!group) throw unexpected(`it ignored the grouping by ${field}`);
    cell.values[field] = asText(group.value);
    cell.labels[field] = asText(group.display_value);
  }
  return cell;
}

/** The Aggregate API. Its counts include records that access rules hide. */
export async function aggregate(api: Api, table: string, request: AggregateRequest): Promise<AggregateRow[]> {
  const { result } = await api.request({
    path: `/api/now/stats/${table}`,
    params: {
      sysparm_query: printQuery({ ...request.query, sorts: [] }) || undefined,
      sysparm_count: true,
      sysparm_group_by: request.groupBy.join(",") || undefined,
      sysparm_sum_fields: request.sum,
      sysparm_display_value: "all",
    },
  });
  return [result]
    .flat()
    .map((raw) => toAggregateRow(raw, request))
    .filter(({ count }) => count > 0);
}
