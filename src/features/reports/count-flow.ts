// The backlog at the end of each bucket, and the incidents that ended in it, whenever they were opened.
import { SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { type Clause, narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, toStoredTime } from "../../servicenow/row.ts";
import { Tally } from "./cells.ts";
import { METRICS } from "./metrics.ts";
import { assertReadable, bucketAt, endOf, placeOf, placingFields } from "./place.ts";
import {
  asks,
  type CountContext,
  type CountRequest,
  only,
  type SourceCount,
  type Span,
  wholeSpan,
} from "./request.ts";
import { hiddenIn, SCAN, scanRows } from "./scan-rows.ts";

const NEVER_RESOLVED = where("resolved_at", "ISEMPTY");
const NEVER_CLOSED = where("closed_at", "ISEMPTY");

/** The end (resolved_at, else closed_at) compared with a time. Queries have no parentheses, so it takes two clauses. */
function ended(operator: "<" | ">=", time: number, ...orElse: Clause): Clause[] {
  if (!Number.isFinite(time)) return [];
  const [resolved, closed] = [
    where("resolved_at", operator, toStoredTime(time)),
    where("closed_at", operator, toStoredTime(time)),
  ];
  return [
    [resolved, NEVER_RESOLVED],
    [resolved, closed, ...orElse],
  ];
}

const openedBefore = (time: number) => where("opened_at", "<", toStoredTime(time));

export const openAt = (query: Query, time: number) =>
  narrowed(query, openedBefore(time), ...ended(">=", time, NEVER_CLOSED));

export const endedBetween = (query: Query, from: number, to: number) =>
  narrowed(query, ...ended(">=", from), ...ended("<", to));

/** The bucket that is still running ends now. */
const endOfSpan = ({ now }: CountRequest, { to }: Span) => Math.min(to, now + SECOND);

export const flowRequestsPerBucket = (request: CountRequest) =>
  Number(asks(request, "backlog")) + Number(asks(request, "resolved"));

export async function flowOnInstance(
  { incidents, budget }: CountContext,
  request: CountRequest,
): Promise<SourceCount> {
  const { groupBy, spans } = request;
  const tally = new Tally();
  const count = (measure: "backlog" | "resolved", queryOf: (from: number, end: number) => Query) =>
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
    count("backlog", (_, end) => openAt(request.query, end)),
    count("resolved", (from, end) => endedBetween(request.query, from, end)),
  ]);
  return { tally, caveats: [] };
}

export async function flowFromRows(
  { incidents, budget }: CountContext,
  request: CountRequest,
): Promise<SourceCount> {
  const ends = request.spans.map((span) => endOfSpan(request, span));
  const [firstEnd = 0, lastEnd = 0] = [ends[0], ends.at(-1)];
  const earliest = asks(request, "resolved") ? wholeSpan(request).from : firstEnd;
  const query = narrowed(request.query, openedBefore(lastEnd), ...ended(">=", earliest, NEVER_CLOSED));
  const fields = [...placingFields(request), ...METRICS.backlog.fields];
  const tally = new Tally();
  const scanned = await scanRows(budget.track(), { records: incidents, query }, fields, (row) => {
    assertReadable(row, fields);
    const [opened, end] = [fromStoredTime(row.values.opened_at), endOf(row)];
    const endedIn = end < lastEnd && asks(request, "resolved") ? bucketAt(request, end) : -1;
    if (endedIn >= 0)
      tally.at(placeOf(request, row, endedIn, { at: end, age: end - opened })).add("resolved", 1);
    if (!asks(request, "backlog")) return;
    for (const [bucket, time] of ends.entries())
      if (opened < time && !(end < time))
        tally.at(placeOf(request, row, bucket, { at: opened, age: time - opened })).add("backlog", 1);
  });
  if (scanned.isPartial)
    throw new Failure(
      "forbidden",
      `\`backlog\` and \`resolved\` would need more than ${SCAN.maxRows} incidents to be read. Shorten the period, or add a filter.`,
    );
  const isShort = hiddenIn(scanned) > 0;
  const message = "`backlog` and `resolved` leave out incidents that this account cannot open.";
  return { tally, caveats: isShort ? [{ code: "hidden_rows", message }] : [] };
}
