import { Failure } from "../core/failure.ts";
import type { Query } from "../servicenow/query/query.ts";
import type { Row } from "../servicenow/row.ts";
import type { Progress, RecordSet } from "./reader.ts";
import { capped } from "./scan.ts";

/**
 * A report reads its rows if there are at most `preferredRows`, and never more than `maxRows`. These are
 * properties so that a test can reach them with a small instance.
 */
export const SCAN = { preferredRows: 5000, maxRows: 200_000 };
/** A report asks for few, short fields, so its pages can be long. */
export const ROWS_PER_PAGE = 2500;

export class TooManyRows extends Failure {
  constructor(noun: string, limit: number, total: number | null) {
    super(
      "forbidden",
      `This needs the ${noun}s themselves. At most ${limit} are read, and ${total ?? "more"} match. Shorten the period, or add a filter such as \`group\`.`,
    );
  }
}

/** Hands each row to `take`, and keeps none. It returns how many more access rules hide. */
export async function scanRows(
  progress: Progress,
  { records, query, limit }: { records: RecordSet; query: Query; limit: number },
  fields: string[],
  take: (row: Row) => void,
): Promise<number> {
  let [read, matching] = [0, 0];
  const tooMany = (total: number | null) => new TooManyRows(records.spec.noun, limit, total);
  for await (const { rows, total, isLast } of capped(
    records.scan(query, fields, ROWS_PER_PAGE),
    limit,
    tooMany,
  )) {
    for (const row of rows) take(row);
    read += rows.length;
    matching = total ?? 0;
    // With no total, all that is known is that one more page is to come.
    if (!isLast) progress(read, total ?? read + ROWS_PER_PAGE);
  }
  return Math.max(0, matching - read);
}
