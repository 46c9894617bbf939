import { Failure, failedWith } from "../core/failure.ts";

export const isAbsentTable = ({ details }: Failure) =>
  details.isAbsentTable ?? (details.status === 400 && /^Invalid table/i.test(details.reason ?? ""));

/** Other tables may still answer. Bad credentials are no such case: each further try would count towards a lockout. */
export const isTableRefusal = (error: unknown): boolean =>
  failedWith(error, "forbidden", "not_found", "rejected");

/** Words a refusal of a whole table, so that a closed one is told from one that the instance does not have. */
export function describeTableRefusal(table: string, error: unknown): unknown {
  if (!(error instanceof Failure)) return error;
  if (isAbsentTable(error))
    return new Failure("not_found", `This instance has no table ${table}.`, { isAbsentTable: true });
  return failedWith(error, "forbidden") && error.details.status
    ? new Failure("forbidden", `The table ${table} is closed to this account.`, {
        status: error.details.status,
      })
    : error;
}
