import { DateTime, type DurationLikeObject } from "luxon";
import { SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/failure.ts";
import type { Window } from "../../records/input/window.ts";
import type { Span } from "./request.ts";

export const BUCKETS = ["day", "week", "month"] as const;
export type Bucket = (typeof BUCKETS)[number];

const MAX_BUCKETS = 100;

export interface Period {
  window: Window;
  spans: Span[];
  /** The first day of each bucket. */
  starts?: DateTime[];
  /** Which of the outer buckets the window covers only in part. */
  cut: string[];
}

const spanOf = ({ from, to }: Window): Span => ({
  from: from?.toMillis() ?? Number.NEGATIVE_INFINITY,
  to: to?.toMillis() ?? Number.POSITIVE_INFINITY,
});

export function periodOf(window: Window, unit: Bucket | undefined, now: DateTime): Period {
  const { from, to } = window;
  if (!unit) return { window, spans: [spanOf(window)], cut: [] };
  if (!from) throw invalid("`bucket` needs a start: give `since`.");
  const end = to && to < now ? to : now.plus(SECOND);
  const starts: DateTime[] = [];
  const spans: Span[] = [];
  let start = from.startOf(unit);
  while (start < end) {
    if (starts.length === MAX_BUCKETS)
      throw invalid(
        `That is more than ${MAX_BUCKETS} ${unit}s. Use a longer \`bucket\` or a shorter period.`,
      );
    const next = start.plus({ [unit]: 1 }).startOf(unit);
    starts.push(start);
    spans.push(spanOf({ from: DateTime.max(start, from), to: DateTime.min(next, to ?? next) }));
    start = next;
  }
  return {
    window,
    spans,
    starts,
    cut: [...(from > from.startOf(unit) ? ["first"] : []), ...(start > end ? ["last"] : [])],
  };
}

/** The length of a window in calendar terms: whole months or days if it is so, or the unit that it opens and is within. */
function stepBack(from: DateTime, to: DateTime | undefined, now: DateTime): DurationLikeObject {
  if (!to) {
    const unit = (["day", "week", "month", "quarter", "year"] as const).find((name) =>
      from.equals(now.startOf(name)),
    );
    return unit ? { [unit]: 1 } : now.diff(from, "days").toObject();
  }
  const { months } = to.diff(from, "months");
  return from.equals(from.startOf("month")) && Number.isInteger(months)
    ? { months }
    : to.diff(from, "days").toObject();
}

/** The window before, like for like: on 17 June, this month is set against 1 to 17 May, to the same time of day. */
export function windowBefore({ from, to }: Window, now: DateTime): Required<Window> {
  if (!from || from >= now)
    throw invalid("`compare` needs a period that has begun: give `period` or `since`.");
  const step = stepBack(from, to, now);
  if (to && to <= now) return { from: from.minus(step), to: from };
  const sameMoment = now.minus(step);
  // 31 March has no like in February, all of which then counts.
  const isClamped = !("days" in step || "day" in step || "week" in step) && sameMoment.day < now.day;
  return { from: from.minus(step), to: isClamped ? sameMoment.plus({ days: 1 }).startOf("day") : sameMoment };
}
