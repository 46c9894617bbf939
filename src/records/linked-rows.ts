import { Failure } from "../core/failure.ts";
import { hiddenOn, type ListRequest } from "../servicenow/page.ts";
import type { Row } from "../servicenow/row.ts";
import { termsIgnoredIn } from "./local-filter/dropped-terms.ts";
import type { Lookups, OtherTable } from "./lookups.ts";
import { describeTableRefusal } from "./table-refusals.ts";

export interface LinkedRows {
  rows: Row[];
  /** More rows match: past the limit, or withheld by access rules. */
  isPartial: boolean;
}

/** Rows of a table that is no task table. It throws rather than pass off withheld or unfiltered rows as the answer. */
export async function readLinkedRows(
  lookups: Lookups,
  table: OtherTable,
  request: ListRequest,
): Promise<LinkedRows> {
  const page = await lookups.list(table, request).catch((error) => {
    throw describeTableRefusal(table, error);
  });
  const { rows, total, nextOffset } = page;
  if (termsIgnoredIn(rows, request.query).length > 0)
    throw new Failure("unexpected_response", `The instance ignored the filter on ${table}.`);
  const hidden = hiddenOn(page, request.limit);
  if (hidden > 0 && rows.length === 0)
    throw new Failure("forbidden", `An access rule hides the rows of ${table}.`);
  const mayGoOn = total === null ? nextOffset !== null || rows.length >= request.limit : total > rows.length;
  return { rows, isPartial: hidden > 0 || mayGoOn };
}
