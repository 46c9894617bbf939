import type { Progress } from "../../records/reader.ts";
import type { Records } from "../../records/records.ts";
import { capped } from "../../records/scan.ts";
import type { Query } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";

/** The most rows that one report reads. It is a property so that a test can reach it with a small instance. */
export const SCAN = { maxRows: 200_000 };
/** A report asks for few, short fields, so its pages can be long. */
export const ROWS_PER_PAGE = 2500;

export interface Scanned {
  rows: number;
  total: number | null;
  /** It stopped at the limit. */
  isPartial: boolean;
}

export const hiddenIn = ({ rows, total, isPartial }: Scanned) =>
  isPartial ? 0 : Math.max(0, (total ?? 0) - rows);

/** Hands each row to `take`, up to the limit, and keeps none. */
export async function scanRows(
  progress: Progress,
  { records, query }: { records: Records; query: Query },
  fields: string[],
  take: (row: Row) => void,
): Promise<Scanned> {
  const scanned: Scanned = { rows: 0, total: null, isPartial: false };
  for await (const { rows, total, isLast } of capped(
    records.scan(query, fields, ROWS_PER_PAGE),
    SCAN.maxRows,
  )) {
    for (const row of rows) take(row);
    Object.assign(scanned, { rows: scanned.rows + rows.length, total, isPartial: !isLast });
    // With no total, all that is known is that one more page is to come.
    if (!isLast) progress(scanned.rows, Math.min(total ?? scanned.rows + ROWS_PER_PAGE, SCAN.maxRows));
  }
  return { ...scanned, isPartial: scanned.isPartial && scanned.rows === SCAN.maxRows };
}
