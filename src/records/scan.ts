import { Failure, invalid } from "../core/failure.ts";
import type { Page } from "../servicenow/page.ts";
import { hiddenOn } from "../servicenow/page.ts";
import { narrowed, type Query, sorted, where } from "../servicenow/query/query.ts";
import type { Row } from "../servicenow/row.ts";

export interface ScanPage {
  rows: Row[];
  /** How many matched when the scan began, rows hidden by access rules included. */
  total: number | null;
  isLast: boolean;
}

/** `expected` is the query without the key, which is what the rows are verified against. */
type FetchPage = (page: { query: Query; expected: Query; limit: number; offset: number }) => Promise<Page>;

const isAscending = (rows: Row[], after: string) =>
  rows.every(({ id }, index) => id > (rows[index - 1]?.id ?? after));

/**
 * Walks every row of a query, holding one page at a time (keyset pagination).
 *
 * Each page asks for the sys_ids after the last one seen. If page one ends at `3f…`, page two asks for
 * `sys_id>3f…`, so a row that is added or stops matching meanwhile cannot shift another in or out of sight.
 * A page whose rows are all hidden gives no new key, and is stepped over by offset.
 *
 * An access rule can drop the range term or the sort. The walk then starts again by offset alone, and
 * remembers ids so that no row is given twice. If such pages overlap, and so miss rows, the walk fails.
 */
export async function* scanByKey(
  fetchPage: FetchPage,
  selected: Query,
  pageSize = 1000,
): AsyncGenerator<ScanPage> {
  const expected = sorted({ ...selected, sorts: [] });
  let [after, offset] = ["", 0];
  let seen: Set<string> | undefined;
  let total: number | null | undefined;
  let hidden = 0;
  for (;;) {
    const query = after && !seen ? narrowed(expected, where("sys_id", ">", after)) : expected;
    const page = await fetchPage({ query, expected, limit: pageSize, offset });
    total ??= after ? null : page.total;
    if (!seen && !isAscending(page.rows, after)) {
      seen = new Set();
      if (after) {
        offset = 0;
        continue;
      }
    }
    const rows = page.rows.filter(({ id }) => id > after && !seen?.has(id));
    for (const { id } of page.rows) seen?.add(id);
    if (seen) hidden += hiddenOn(page, pageSize, offset);
    // With no total, a short page proves nothing, as access rules thin a page after it is cut.
    const isLast = page.nextOffset === null && (page.total !== null || page.rows.length === 0);
    if (isLast && seen && seen.size + hidden < Math.min(total ?? 0, page.total ?? 0))
      throw new Failure(
        "forbidden",
        `The instance ignored the sort on \`sys_id\`, and its pages overlapped and missed some rows. Add filters until at most ${pageSize} match, or ask an admin for a query_range ACL on sys_id.`,
        { isFilterIgnored: true },
      );
    yield { rows, total, isLast };
    if (isLast) return;
    const last = seen ? undefined : rows.at(-1);
    [after, offset] = last ? [last.id, 0] : [after, offset + pageSize];
  }
}

/**
 * The pages of a scan, cut off after `limit` rows; the last page of a scan that was cut does not have `isLast`.
 * With `tooMany`, a longer scan is refused instead, as soon as its total or its rows show that it is one.
 */
export async function* capped(
  pages: AsyncGenerator<ScanPage>,
  limit: number,
  tooMany?: (total: number | null) => Failure,
): AsyncGenerator<ScanPage> {
  let room = limit;
  for await (const page of pages) {
    if (tooMany && (page.rows.length > room || (page.total ?? 0) > limit)) throw tooMany(page.total);
    yield { ...page, rows: page.rows.slice(0, room), isLast: page.isLast && page.rows.length <= room };
    room -= page.rows.length;
    if (room <= 0 && !tooMany) return;
  }
}

/** Every row of a scan, for work that needs them all at once. `limit` completes "`purpose` at most `most` `noun`". */
export async function allRows(
  pages: AsyncGenerator<ScanPage>,
  { most, purpose, noun }: { most: number; purpose: string; noun: string },
): Promise<{ rows: Row[]; hidden: number }> {
  const tooMany = (total: number | null) =>
    invalid(
      `${purpose} at most ${most} ${noun}, and ${total ?? "more"} match. Add a filter such as \`group\` or \`state\`.`,
    );
  const rows: Row[] = [];
  let total = 0;
  for await (const page of capped(pages, most, tooMany)) {
    rows.push(...page.rows);
    total = page.total ?? 0;
  }
  return { rows, hidden: Math.max(0, total - rows.length) };
}
