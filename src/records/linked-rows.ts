import { Failure, failedWith } from "../core/failure.ts";
import { hiddenOn, type ListRequest } from "../servicenow/page.ts";
import type { Row } from "../servicenow/row.ts";
import { termsIgnoredIn } from "./local-filter/dropped-terms.ts";
import type { Lookups, OtherTable } from "./lookups.ts";

export interface LinkedRows {
  rows: Row[];
  /** More rows match: past the limit, or withheld by access rules. */
  isPartial: boolean;
}

export const isAbsentTable = ({ details }: Failure) =>
  details.isAbsentTable ?? (details.status === 400 && /^Invalid table/i.test(details.reason ?? ""));

/** Other tables may still answer. Bad credentials are no such case: each further try would count towards a lockout. */
export const isTableRefusal = (error: unknown): boolean =>
  failedWith(error, "forbidden", "not_found", "rejected");

/** Words a refusal of a whole table, so that a closed one is told from one that the instance does not have. */
export function explainRefusal(table: string, error: unknown): unknown {
  if (!(error instanceof Failure)) return error;
  if (isAbsentTable(error))
    return new Failure("not_found", `This instance has no table ${table}.`, { isAbsentTable: true });
  return failedWith(error, "forbidden") && error.details.status
    ? new Failure("forbidden", `The table ${table} is closed to this account.`, {
        status: error.details.status,
      })
    : error;
}

/** Rows of a table that is no task table. It throws rather than pass off withheld or unfiltered rows as the answer. */
export async function readLinkedRows(
  lookups: Lookups,
  table: OtherTable,
  request: ListRequest,
): Promise<LinkedRows> {
  const page = await lookups.list(table, request).catch((error) => {
    throw explainRefusal(table, error);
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
