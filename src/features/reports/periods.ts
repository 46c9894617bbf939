import { DateTime, type DurationLikeObject } from "luxon";
import { SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/failure.ts";
import type { Window } from "../../records/input/window.ts";

export const BUCKETS = ["day", "week", "month"] as const;
export type Bucket = (typeof BUCKETS)[number];

const MAX_BUCKETS = 100;

/** A stretch of time in milliseconds; `to` is exclusive. Either end may be infinite. */
export interface Span {
  from: number;
  to: number;
}

export interface Period {
  window: Window;
  spans: Span[];
  /** The first day of each bucket. */
  starts?: DateTime[];
  /** The buckets, by index, that the window covers only in part. */
  cut: number[];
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
    cut: [...(from > from.startOf(unit) ? [0] : []), ...(start > end ? [spans.length - 1] : [])],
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

/**
 * 31 March has no like in February, which has then ended. A midnight stays one where the clocks skip it, and of a
 * time that they show twice the first is taken, as that much of the day has then passed.
 */
function earlierBy(moment: DateTime, step: DurationLikeObject): DateTime {
  const shifted = moment.minus(step);
  const isByDays = "days" in step || "day" in step || "week" in step;
  if (!isByDays && shifted.day < moment.day) return shifted.plus({ days: 1 }).startOf("day");
  if (!Object.values(step).every(Number.isInteger)) return shifted;
  if (moment.equals(moment.startOf("day"))) return shifted.startOf("day");
  return DateTime.min(shifted, ...shifted.getPossibleOffsets());
}

const SHORTEST_DAYS = { day: 1, week: 7, month: 28 };

/** A trend steps back by whole buckets, so that a Monday meets a Monday and a month a month. */
function inWholeBuckets(
  step: DurationLikeObject,
  from: DateTime,
  end: DateTime,
  unit: Bucket,
): DurationLikeObject {
  if (step.days === undefined) return step;
  if (unit === "month" && step.days >= SHORTEST_DAYS.month)
    return { months: Math.ceil(end.diff(from, "months").months) };
  const size = unit === "week" && step.days > SHORTEST_DAYS.week ? SHORTEST_DAYS.week : 1;
  return { days: Math.ceil(step.days / size) * size };
}

/**
 * The period before, like for like: on 17 June, this month is set against 1 to 17 May, to the same time of day.
 *
 * Each span is that of the bucket in the same position, moved back. Months differ in length, so there can be one
 * span more or some fewer: November by day leaves 31 October over, and 31 October has no like in September.
 */
export function periodBefore({ window, spans }: Period, unit: Bucket | undefined, now: DateTime): Period {
  const { from, to } = window;
  if (!from || from >= now)
    throw invalid("`compare` needs a period that has begun: give `period` or `since`.");
  const natural = stepBack(from, to, now);
  const step = unit ? inWholeBuckets(natural, from, to ?? now, unit) : natural;
  const end = to && to <= now ? to : now;
  const before = { from: earlierBy(from, step), to: end === to && !unit ? from : earlierBy(end, step) };
  const whole = spanOf(before);
  if (!unit) return { window: before, spans: [whole], cut: [] };

  const shift = unit === "month" ? step : { days: Math.round(from.diff(before.from, "days").days) };
  const moved = (time: number) =>
    Math.min(
      whole.to,
      earlierBy(DateTime.fromMillis(Math.min(time, end.toMillis()), { zone: now.zone }), shift).toMillis(),
    );
  const ends = [...spans.map((span) => moved(span.to)), whole.to];
  const paired = ends.map((time, index) => ({ from: ends[index - 1] ?? whole.from, to: time }));
  return {
    window: before,
    spans: paired.slice(0, paired.findLastIndex((span) => span.from < span.to) + 1 || 1),
    cut: [],
  };
}
