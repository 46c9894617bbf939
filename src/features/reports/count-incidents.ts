// The selected incidents, and the metrics that rest on their own fields.

import { SECOND } from "../../core/clock.ts";
import type { Values } from "../../core/results.ts";
import type { Warning } from "../../core/warnings.ts";
import { counted, unique } from "../../core/words.ts";
import { narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { type CellKey, type PivotCell, Tally } from "./cells.ts";
import { METRICS, RESOLVE_SECONDS } from "./metrics.ts";
import { assertReadable, bucketAt, endOf, placeOf, placingFields } from "./place.ts";
import {
  asks,
  type CountContext,
  type CountRequest,
  only,
  type SourceCount,
  wholeSpan,
  within,
  withResolveTime,
} from "./request.ts";
import { hiddenIn, SCAN, type Scanned, scanRows } from "./scan-rows.ts";

const COUNTERS = { reopened: "reopen_count", reassigned: "reassignment_count" } as const;

const isFirstFix = (values: Values) => Object.values(COUNTERS).every((field) => !(Number(values[field]) > 0));

function addIncidents(cell: PivotCell, values: Values, count: number) {
  cell.count += count;
  cell.add("reopened", Number(values.reopen_count) > 0 ? count : 0, count);
  cell.add("reassigned", Number(values.reassignment_count) > 0 ? count : 0, count);
}

/** The stored resolve time, as the Aggregate API would sum it; only without that field is it worked out. */
function secondsToResolve({ values }: Row): number {
  const elapsed = (fromStoredTime(values.resolved_at) - fromStoredTime(values.opened_at)) / SECOND;
  const stored = values[RESOLVE_SECONDS];
  return stored === undefined || Number.isNaN(elapsed) ? elapsed : Number.parseFloat(stored);
}

export const incidentRequestsPerBucket = (request: CountRequest) =>
  1 + Number(asks(request, "resolveTime")) + Number(asks(request, "firstFix"));

export async function incidentsOnInstance(
  { incidents, budget }: CountContext,
  request: CountRequest,
): Promise<SourceCount> {
  const { groupBy, spans, dateField } = request;
  const tally = new Tally();
  const count = (
    query: Query,
    more: string[],
    add: (cell: PivotCell, values: Values, count: number, sum: number) => void,
    sum?: string,
  ) => {
    const whole = within(query, dateField, wholeSpan(request));
    return budget.each(spans, async (span, bucket) => {
      const found = await incidents.aggregate(
        {
          query: within(query, dateField, span),
          groupBy: [...groupBy, ...more],
          sum,
        },
        whole,
      );
      for (const { values, labels, ...totals } of found)
        add(
          tally.at({ bucket, values: only(values, groupBy), labels: only(labels, groupBy) }),
          values,
          totals.count,
          totals.sum,
        );
    });
  };
  const counters = (["reopened", "reassigned"] as const)
    .filter((measure) => asks(request, measure))
    .map((measure) => COUNTERS[measure]);
  await Promise.all([
    count(request.query, counters, addIncidents),
    asks(request, "resolveTime") &&
      count(
        withResolveTime(request.query),
        [],
        (cell, _, many, sum) => cell.add("resolveTime", sum, many),
        RESOLVE_SECONDS,
      ),
    asks(request, "firstFix") &&
      count(
        narrowed(request.query, where("resolved_at", "ISNOTEMPTY")),
        Object.values(COUNTERS),
        (cell, values, many) => cell.add("firstFix", isFirstFix(values) ? many : 0, many),
      ),
  ]);
  return { tally, caveats: [] };
}

function caveatsOf(scanned: Scanned): Warning[] {
  const { rows, total, isPartial } = scanned;
  if (isPartial) {
    const message = `Partial: this needs the rows themselves, and only ${rows} of ${total ?? "the"} incidents were read (the limit is ${SCAN.maxRows}). Groups and metrics cover just those; narrow the period.`;
    return [{ code: "incomplete", message }];
  }
  const message = `Counted from rows. The total includes ${counted(hiddenIn(scanned), "incident")} that this account cannot open; groups and metrics do not.`;
  return hiddenIn(scanned) > 0 ? [{ code: "hidden_rows", message }] : [];
}

export interface IncidentRows extends SourceCount {
  /** By sys_id, kept only where SLAs are to be joined: where each incident is counted, and its state. */
  placed: Map<string, { place: CellKey; state: string }>;
}

export async function incidentsFromRows(
  { incidents, budget }: CountContext,
  request: CountRequest,
): Promise<IncidentRows> {
  const { dateField, metrics, spans, now } = request;
  const joinsSlas = metrics.some((name) => METRICS[name].source === "slas");
  const keepsTimes = asks(request, "resolveTime");
  const own = metrics.flatMap((name) => (METRICS[name].source === "incidents" ? METRICS[name].fields : []));
  const needed = unique([...placingFields(request), ...own]);
  const fields = [...needed, ...(keepsTimes ? [RESOLVE_SECONDS] : []), ...(joinsSlas ? ["state"] : [])];
  const tally = new Tally();
  const placed: IncidentRows["placed"] = new Map();
  const query = within(request.query, dateField, wholeSpan(request));
  const scanned = await scanRows(budget.track(), { records: incidents, query }, fields, (row) => {
    assertReadable(row, needed);
    const { values } = row;
    const at = fromStoredTime(values[dateField]);
    const age = (endOf(row) || now) - fromStoredTime(values.opened_at);
    const cell = tally.at(placeOf(request, row, spans.length > 1 ? bucketAt(request, at) : 0, { at, age }));
    const seconds = keepsTimes ? secondsToResolve(row) : Number.NaN;
    addIncidents(cell, values, 1);
    cell.add("resolveTime", seconds);
    if (!Number.isNaN(seconds)) cell.times.push(seconds);
    if (values.resolved_at) cell.add("firstFix", Number(isFirstFix(values)));
    if (joinsSlas) placed.set(row.id, { place: cell.place, state: values.state ?? "" });
  });
  return { tally, placed, scanned, caveats: caveatsOf(scanned) };
}
