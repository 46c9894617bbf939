// The right answer to a query of which the instance drops a part.

import { unique } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import type { ListRequest, Page } from "../../servicenow/page.ts";
import type { Sort } from "../../servicenow/query/query.ts";
import { allOf, anyOf, narrowed, printTerm, type Query, type Related } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { slasNear } from "../filters/sla-query.ts";
import { capped, type ScanPage } from "../scan.ts";
import { filterIgnored, LOCAL_FILTER_LIMIT, type LocalFilter } from "./local-filter.ts";
import { inOrder } from "./row-order.ts";

const IDS_PER_REQUEST = 100;
/** Up to this many, incidents that have the SLA are fetched by id; beyond it, walking the table costs less. */
const MAX_FETCHED_BY_ID = 2000;

export interface Source {
  /** Walks a query that the instance applies whole. */
  walk(query: Query, fields: readonly string[], pageSize?: number): AsyncGenerator<ScanPage>;
  /** Walks the SLA records that truly meet a query. */
  walkSlas(query: Query, fields: readonly string[]): AsyncGenerator<ScanPage>;
  byIds(ids: string[], fields: readonly string[] | undefined): Promise<Row[]>;
}

export const inChunks = <T>(items: T[], size = IDS_PER_REQUEST): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );

const withinLimit = (pages: AsyncGenerator<ScanPage>, { ignored }: LocalFilter) =>
  capped(pages, LOCAL_FILTER_LIMIT, () =>
    filterIgnored(ignored, `testing it here would mean reading more than ${LOCAL_FILTER_LIMIT} rows`),
  );

async function tasksHaving(source: Source, localFilter: LocalFilter, term: Related): Promise<Set<string>> {
  if (`${term.table}.${term.field},${term.count}` !== "task_sla.task,>=1")
    throw filterIgnored(localFilter.ignored, "only a list of SLAs can be tested here");
  const ids = new Set<string>();
  const query = narrowed(slasNear(localFilter.sent), ...term.clauses);
  for await (const { rows } of withinLimit(source.walkSlas(query, ["task"]), localFilter))
    for (const { values } of rows) ids.add(values.task ?? "");
  return ids;
}

/** The rows that meet the whole query. Their number is known only at the end, so `total` is null. */
export async function* filterLocally(
  source: Source,
  localFilter: LocalFilter,
  fields: readonly string[],
): AsyncGenerator<ScanPage> {
  const related = localFilter.relatedTerms.map(
    async (term) => [printTerm(term), await tasksHaving(source, localFilter, term)] as const,
  );
  const having = new Map(await Promise.all(related));
  const keeps = localFilter.test(having);
  const [ids] = having.values();
  const isOnlyTest = having.size === 1 && localFilter.fields.length === 0;
  const queries =
    ids && isOnlyTest && ids.size <= MAX_FETCHED_BY_ID
      ? inChunks([...ids]).map((chunk) => narrowed(localFilter.sent, anyOf("sys_id", chunk)))
      : [localFilter.sent];
  for (const query of queries) {
    for await (const { rows, isLast } of withinLimit(
      source.walk(query, [...fields, ...localFilter.fields]),
      localFilter,
    ))
      yield { rows: rows.filter(keeps), total: null, isLast: isLast && query === queries.at(-1) };
  }
}

/** Sorted here, with empty values where the instance would put them. */
export async function inInstanceOrder(
  metadata: Metadata,
  table: string,
  rows: Row[],
  sorts: Sort[],
): Promise<Row[]> {
  const hasEmptyKey = rows.some(({ values }) => sorts.some(({ field }) => values[field] === ""));
  const emptyOrder = hasEmptyKey ? await metadata.instance.emptyOrder() : undefined;
  return inOrder(await metadata.schema(table), rows, sorts, emptyOrder);
}

/** One page of the true answer: all matches are sorted here by their keys alone, and then that page is fetched. */
export async function locallyFilteredPage(
  source: Source,
  localFilter: LocalFilter,
  metadata: Metadata,
  table: string,
  request: ListRequest,
): Promise<Page> {
  const { query, fields, limit, offset = 0 } = request;
  const matches: Row[] = [];
  for await (const { rows } of filterLocally(
    source,
    localFilter,
    unique(query.sorts.map(({ field }) => field)),
  ))
    matches.push(...rows);
  const ids = (await inInstanceOrder(metadata, table, matches, query.sorts))
    .slice(offset, offset + limit)
    .map(({ id }) => id);
  const fetched = (await Promise.all(inChunks(ids).map((chunk) => source.byIds(chunk, fields)))).flat();
  const byId = new Map(fetched.map((row) => [row.id, row]));
  return {
    rows: ids.flatMap((id) => byId.get(id) ?? []),
    total: matches.length,
    nextOffset: offset + limit < matches.length ? offset + limit : null,
  };
}

export const withIds = (ids: string[]) => allOf(anyOf("sys_id", ids));
