// The backlog at the end of each bucket, and the incidents that ended in it, whenever they were opened.

import { SECOND } from "../../core/clock.ts";
import { scanRows } from "../../records/scan-rows.ts";
import { narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, toStoredTime } from "../../servicenow/row.ts";
import { Tally } from "./cells.ts";
import type { Ending } from "./endings.ts";
import { ENDINGS, endedBetween, endingOf, notEndedBefore, openAt } from "./endings.ts";
import { METRICS } from "./metrics.ts";
import type { Span } from "./periods.ts";
import { assertReadable, bucketAt, placeOf, placingFields } from "./place.ts";
import {
  asks,
  type CountContext,
  type CountRequest,
  numberField,
  only,
  type SourceCount,
  wholeSpan,
} from "./request.ts";

/** The bucket that is still running ends now. */
const endOfSpan = ({ now }: CountRequest, { to }: Span) => Math.min(to, now + SECOND);

export async function flowOnInstance(
  { incidents, metadata, budget }: CountContext,
  request: CountRequest,
): Promise<SourceCount> {
  const { groupBy, spans } = request;
  const tally = new Tally();
  const count = (measure: "backlog" | Ending, queryOf: (from: number, end: number) => Query) =>
    asks(request, measure) &&
    budget.each(spans, async (span, bucket) => {
      for (const { values, labels, count: many } of await incidents.aggregate({
        query: queryOf(span.from, endOfSpan(request, span)),
        groupBy,
      }))
        tally
          .at({ bucket, values: only(values, groupBy), labels: only(labels, groupBy) })
          .add(measure, many, many);
    });
  await Promise.all([
    count("backlog", (_, end) => openAt(metadata, request.flowQuery, end)),
    ...ENDINGS.map((ending) =>
      count(ending, (from, end) => endedBetween(metadata, request.flowQuery, ending, from, end)),
    ),
  ]);
  return { tally, caveats: [] };
}

export async function flowFromRows(context: CountContext, request: CountRequest): Promise<SourceCount> {
  const { incidents, metadata, budget, maxRows } = context;
  const ends = request.spans.map((span) => endOfSpan(request, span));
  const [firstEnd = 0, lastEnd = 0] = [ends[0], ends.at(-1)];
  const earliest = ENDINGS.some((ending) => asks(request, ending)) ? wholeSpan(request).from : firstEnd;
  const query = notEndedBefore(
    narrowed(request.flowQuery, where("opened_at", "<", toStoredTime(lastEnd))),
    earliest,
  );
  const fields = [...placingFields(request), ...METRICS.backlog.fields];
  const tally = new Tally();
  const hidden = await scanRows(
    budget.track(),
    { records: incidents, query, limit: maxRows },
    [...fields, ...numberField(context)],
    (row) => {
      assertReadable(row, fields);
      const opened = fromStoredTime(row.values.opened_at);
      const { ending, at: end } = endingOf(metadata, row.values);
      const endedIn = end < lastEnd ? bucketAt(request, end) : -1;
      if (ending && asks(request, ending) && endedIn >= 0)
        tally
          .at(placeOf(request, row, endedIn, { at: end, age: end - opened }))
          .addOne(ending, 1, row.values.number);
      if (!asks(request, "backlog")) return;
      for (const [bucket, time] of ends.entries())
        if (opened < time && !(end < time))
          tally
            .at(placeOf(request, row, bucket, { at: opened, age: time - opened }))
            .addOne("backlog", 1, row.values.number);
    },
  );
  return { tally, hidden, caveats: [] };
}
