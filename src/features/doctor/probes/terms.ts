import { DAY } from "../../../core/clock.ts";
import type { Pair } from "../../../instance/filter-probes.ts";
import type { Records } from "../../../records/records.ts";
import { where } from "../../../servicenow/query/query.ts";
import { fromStoredTime, type Row, toStoredTime } from "../../../servicenow/row.ts";
import type { ProbeContext } from "./context.ts";
import { couldNotTell, fails, failsIfRefused, holdsIf, type Outcome } from "./probe.ts";

export const NO_SAMPLE = couldNotTell("no sampled record to try it on");

export const IGNORED = "the term is ignored";

/** It takes both terms: an instance that drops the kind passes the first, and one that matches nothing the second. */
export function tellsApart(context: ProbeContext, records: Records, row: Row, pair: Pair): Promise<Outcome> {
  const tried = Promise.all(pair.map((term) => context.meets(records, row, term)));
  return failsIfRefused(
    tried.then(([meetsTrue, meetsFalse]) =>
      meetsFalse ? fails(IGNORED) : holdsIf(Boolean(meetsTrue), "a record that meets it is missed"),
    ),
  );
}

/** `tellsApart` on the first of the rows that has a value in the column. */
export async function tryOnColumn(
  context: ProbeContext,
  records: Records,
  rows: Row[],
  column: string,
  pairFor: (column: string, value: string) => Pair,
): Promise<Outcome> {
  context.reader.policy.assertVisible(column);
  const row = rows.find(({ values }) => values[column]);
  return row ? tellsApart(context, records, row, pairFor(column, row.values[column] ?? "")) : NO_SAMPLE;
}

export const equalOrEmpty = (column: string, value: string): Pair => [
  where(column, "=", value),
  where(column, "ISEMPTY"),
];

/** A day's margin, so that the zone in which the instance reads a time makes no difference. */
export function aroundTime(column: string, value: string): Pair {
  const dayBefore = toStoredTime(fromStoredTime(value) - DAY);
  return [where(column, ">", dayBefore), where(column, "<", dayBefore)];
}
