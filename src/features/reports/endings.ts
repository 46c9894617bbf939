// Whether an incident has ended goes by its state, as imports and reopenings leave times that disagree with it.
// The times only say when. Each rule is here twice: for a row, and as a query.

import type { Values } from "../../core/results.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { STATE } from "../../instance/stock.ts";
import { openConditions, solvedCondition } from "../../records/states.ts";
import { type Clause, narrowed, type Query, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, toStoredTime } from "../../servicenow/row.ts";
import { within } from "./request.ts";

export const ENDINGS = ["resolved", "cancelled"] as const;
export type Ending = (typeof ENDINGS)[number];

/** The first of these that is filled in dates the ending. */
const DATED_BY: Record<Ending, string[]> = {
  resolved: ["resolved_at", "closed_at", "sys_updated_on"],
  cancelled: ["closed_at", "sys_updated_on"],
};

const isSolved = ({ knownResolvedStates }: Metadata, { state = "" }: Values) =>
  knownResolvedStates.includes(state) || state === STATE.closed;

/** What `date_field: resolved` selects. One that was closed without being resolved has no such time. */
export const wasResolved = (metadata: Metadata, values: Values) =>
  isSolved(metadata, values) && Boolean(values.resolved_at);

export const resolvedConditions = (metadata: Metadata) => [
  solvedCondition(metadata),
  where("resolved_at", "ISNOTEMPTY"),
];

/** `at` is NaN while the incident is open. One that was closed without being resolved has ended in neither way. */
export function endingOf(metadata: Metadata, values: Values): { ending?: Ending; at: number } {
  const ending = isSolved(metadata, values)
    ? "resolved"
    : values.active === "false"
      ? "cancelled"
      : undefined;
  const time = ending && DATED_BY[ending].map((field) => values[field]).find(Boolean);
  return {
    ending: ending === "resolved" && !values.resolved_at ? undefined : ending,
    at: fromStoredTime(time),
  };
}

/** Queries have no parentheses, so each field has a clause: an earlier one is filled in, or it passes, or it is empty. */
function ended(ending: Ending, operator: "<" | ">=", time: number): Clause[] {
  const fields = Number.isFinite(time) ? DATED_BY[ending] : [];
  return fields.map((field, index) => [
    ...fields.slice(0, index).map((earlier) => where(earlier, "ISNOTEMPTY")),
    where(field, operator, toStoredTime(time)),
    ...(index < fields.length - 1 ? [where(field, "ISEMPTY")] : []),
  ]);
}

function leftBacklog(metadata: Metadata, query: Query, ending: Ending, from: number, to: number): Query {
  const solved = solvedCondition(metadata);
  const states =
    ending === "resolved"
      ? [solved]
      : [where("active", "=", "false"), where("state", "NOT IN", solved.value)];
  return narrowed(query, ...states, ...ended(ending, ">=", from), ...ended(ending, "<", to));
}

export const endedBetween = (
  metadata: Metadata,
  query: Query,
  ending: Ending,
  from: number,
  to: number,
): Query =>
  ending === "resolved"
    ? within(narrowed(query, ...resolvedConditions(metadata)), "resolved_at", { from, to })
    : leftBacklog(metadata, query, ending, from, to);

export function openAt(metadata: Metadata, query: Query, time: number): Query {
  const opened = narrowed(query, where("opened_at", "<", toStoredTime(time)));
  const ways = [
    narrowed(opened, ...openConditions(metadata)),
    ...ENDINGS.map((ending) => leftBacklog(metadata, opened, ending, time, Number.POSITIVE_INFINITY)),
  ];
  return { ...query, branches: ways.flatMap(({ branches }) => branches) };
}

/** All that are open or ended at or after `time`, and a few more, in one short clause. */
export const notEndedBefore = (query: Query, time: number): Query =>
  Number.isFinite(time)
    ? narrowed(query, [
        where("active", "=", "true"),
        ...DATED_BY.resolved.map((field) => where(field, ">=", toStoredTime(time))),
      ])
    : query;
