// The selected incidents, and the metrics that rest on their own fields.

import { SECOND } from "../../core/clock.ts";
import type { Values } from "../../core/results.ts";
import { unique } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { scanRows } from "../../records/scan-rows.ts";
import { narrowed, type Query } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { type CellKey, type PivotCell, Tally } from "./cells.ts";
import { assertSum } from "./checks.ts";
import { endingOf, resolvedConditions, wasResolved } from "./endings.ts";
import { METRICS } from "./metrics.ts";
import { assertReadable, bucketAt, placeOf, placingFields } from "./place.ts";
import {
  asks,
  type CountContext,
  type CountRequest,
  metricsOf,
  numberField,
  only,
  type SourceCount,
  wholeSpan,
  within,
} from "./request.ts";

const COUNTERS = { reopened: "reopen_count", reassigned: "reassignment_count" } as const;

const isFirstFix = (values: Values) => Object.values(COUNTERS).every((field) => !(Number(values[field]) > 0));

/** Hand-offs are left out where they go by holder. */
function addIncidents({ holders }: CountRequest, cell: PivotCell, values: Values, count: number) {
  cell.count += count;
  cell.add("reopened", Number(values.reopen_count) > 0 ? count : 0, count);
  if (!holders) cell.add("reassigned", Number(values.reassignment_count) > 0 ? count : 0, count);
}

/** By the Table API where it gives totals, so that the two APIs check each other. */
async function totalOf({ incidents }: CountContext, query: Query): Promise<number> {
  const { total } = await incidents.find({ query, fields: [], limit: 1 });
  return (
    total ?? (await incidents.aggregate({ query, groupBy: [] })).reduce((sum, { count }) => sum + count, 0)
  );
}

export async function incidentsOnInstance(
  context: CountContext,
  request: CountRequest,
): Promise<SourceCount> {
  const { incidents, metadata, budget } = context;
  const { groupBy, spans, dateField } = request;
  const tally = new Tally();
  const count = (
    query: Query,
    more: string[],
    add: (cell: PivotCell, values: Values, count: number) => void,
  ) => {
    const whole = within(query, dateField, wholeSpan(request));
    return budget.each(spans, async (span, bucket) => {
      const found = await incidents.aggregate(
        {
          query: within(query, dateField, span),
          groupBy: [...groupBy, ...more],
        },
        whole,
      );
      for (const { values, labels, ...totals } of found)
        add(
          tally.at({ bucket, values: only(values, groupBy), labels: only(labels, groupBy) }),
          values,
          totals.count,
        );
    });
  };
  const counters = (["reopened", "reassigned"] as const)
    .filter((measure) => asks(request, measure))
    .map((measure) => COUNTERS[measure]);
  const [total] = await Promise.all([
    totalOf(context, within(request.query, dateField, wholeSpan(request))),
    count(request.query, counters, (cell, values, many) => addIncidents(request, cell, values, many)),
    asks(request, "firstFix") &&
      count(
        narrowed(request.query, ...resolvedConditions(metadata)),
        Object.values(COUNTERS),
        (cell, values, many) => cell.add("firstFix", isFirstFix(values) ? many : 0, many),
      ),
  ]);
  assertSum(
    "the instance's counts",
    tally.cells.map((cell) => cell.count),
    total,
  );
  return { tally, caveats: [] };
}

/** Where an incident of the selection is counted. */
export function placeIncident(metadata: Metadata, request: CountRequest, row: Row): CellKey {
  const { values } = row;
  const at = fromStoredTime(values[request.dateField]);
  const age = (endingOf(metadata, values).at || request.now) - fromStoredTime(values.opened_at);
  return placeOf(request, row, request.spans.length > 1 ? bucketAt(request, at) : 0, { at, age });
}

export interface IncidentRows extends SourceCount {
  /** By sys_id, kept only where SLAs are to be joined: where each incident is counted, its state and its number. */
  placed: Map<string, { place: CellKey; state: string; number?: string }>;
}

export async function incidentsFromRows(context: CountContext, request: CountRequest): Promise<IncidentRows> {
  const { incidents, metadata, budget, maxRows } = context;
  const joinsSlas = metricsOf(request, "slas").length > 0;
  const keepsTimes = asks(request, "resolveTime");
  const own = metricsOf(request, "incidents").flatMap((name) => METRICS[name].fields);
  const needed = unique([...placingFields(request), ...own]);
  const fields = [...needed, ...(joinsSlas ? ["state"] : []), ...numberField(context)];
  const tally = new Tally();
  const placed: IncidentRows["placed"] = new Map();
  const query = within(request.query, request.dateField, wholeSpan(request));
  const hidden = await scanRows(
    budget.track(),
    { records: incidents, query, limit: maxRows },
    fields,
    (row) => {
      assertReadable(row, needed);
      const { values } = row;
      const cell = tally.at(placeIncident(metadata, request, row));
      addIncidents(request, cell, values, 1);
      cell.addNumber("count", values.number);
      if (joinsSlas)
        placed.set(row.id, { place: cell.place, state: values.state ?? "", number: values.number });
      if (!wasResolved(metadata, values)) return;
      if (!request.holders) cell.add("firstFix", Number(isFirstFix(values)));
      // Not from calendar_stc, which imports and local rules leave empty or wrong on some rows.
      const seconds = (fromStoredTime(values.resolved_at) - fromStoredTime(values.opened_at)) / SECOND;
      if (!keepsTimes || Number.isNaN(seconds)) return;
      cell.add("resolveTime", seconds);
      cell.times.push(seconds);
    },
  );
  return { tally, placed, hidden, caveats: [] };
}
