// The ways to name a period. Each draws the instants first and then words them, so that nothing here parses a time.
import { DateTime } from "luxon";

const NAMED = {
  today: ["day", 0],
  yesterday: ["day", 1],
  this_week: ["week", 0],
  last_week: ["week", 1],
  this_month: ["month", 0],
  last_month: ["month", 1],
  this_quarter: ["quarter", 0],
  last_quarter: ["quarter", 1],
  this_year: ["year", 0],
  last_year: ["year", 1],
};

const SPANS = {
  "5m": { minutes: 5 },
  "90m": { minutes: 90 },
  "12h": { hours: 12 },
  "36 hours": { hours: 36 },
  "3d": { days: 3 },
  "10 days ago": { days: 10 },
  "2w": { weeks: 2 },
  "1mo": { months: 1 },
};

/** The start of the day, week or month that lies `steps` after the one that holds `moment`. */
export const startAfter = (moment, unit, steps) =>
  moment
    .startOf(unit)
    .set({ hour: 12 })
    .plus({ [unit]: steps })
    .startOf(unit);

/** Clocks change in the small hours, where a time of day can mean two instants or none. */
const timeOfDay = (dice) => ({ hour: 4 + dice.below(16), minute: dice.pick([0, 30, 55]), second: 0 });

/** Each gives a value for `since`, and the instant that it means. */
export const STARTS = [
  (dice, now) => {
    const [since, span] = dice.pick(Object.entries(SPANS));
    return { since, from: now.minus(span) };
  },
  (dice, now) => {
    const from = startAfter(now, "day", -dice.below(40));
    return { since: from.toISODate(), from };
  },
  (dice, now) => {
    const from = startAfter(now, "day", -1 - dice.below(20)).set(timeOfDay(dice));
    const forms = [
      from.toFormat("yyyy-MM-dd'T'HH:mm"),
      from.toFormat("yyyy-MM-dd HH:mm:ss"),
      from.toUTC().toISO(),
    ];
    return { since: dice.pick([...forms, from.setZone("UTC+5:45").toISO()]), from };
  },
  (dice, now) => {
    const today = now.set(timeOfDay(dice));
    const from = today > now ? today.minus({ days: 1 }) : today;
    return { since: from.toFormat("HH:mm"), from };
  },
  (dice, now) => {
    const [since, [unit, back]] = dice.pick(Object.entries(NAMED));
    return { since, from: startAfter(now, unit, -back) };
  },
];

/** Each gives a value for `until` that lies after `from`, and the instant at which the period ends. */
const ENDS = [
  (dice, from) => {
    const last = startAfter(from, "day", dice.below(12));
    return { until: last.toISODate(), to: startAfter(last, "day", 1) };
  },
  (dice, from) => {
    const to = startAfter(from, "day", 1 + dice.below(12)).set(timeOfDay(dice));
    return { until: to.toFormat("yyyy-MM-dd'T'HH:mm"), to };
  },
  (_dice, _from, now) => ({ until: "now", to: now }),
];

const PERIODS = [
  (dice, now) => {
    const [period, [unit, back]] = dice.pick(Object.entries(NAMED));
    return { period, from: startAfter(now, unit, -back), to: startAfter(now, unit, 1 - back) };
  },
  (dice, now) => dice.pick(STARTS)(dice, now),
  (dice, now) => {
    const start = dice.pick(STARTS)(dice, now);
    const end = dice.pick(ENDS)(dice, start.from, now);
    return start.from < end.to ? { ...start, ...end } : start;
  },
  // A shift, from the last time that the clock showed one hour to the next time that it showed another.
  (dice, now) => {
    const today = now.set(timeOfDay(dice));
    const from = today > now ? today.minus({ days: 1 }) : today;
    const to = from.plus({ hours: 1 + dice.below(3) });
    return { since: from.toFormat("HH:mm"), until: to.toFormat("HH:mm"), from, to };
  },
  (dice, now) => dice.pick(ENDS)(dice, now.minus({ days: 20 }), now),
];

/** The arguments, and the instants that they mean. `to` is exclusive. */
export function drawPeriod(dice, now) {
  const { from, to, ...given } = dice.pick(PERIODS)(dice, now);
  return { given, from, to };
}

const DAY = 86_400_000;

/** The time on the wall, as if it were UTC, so that days can be counted by plain arithmetic. */
const wall = (time, now) => +time + now.plus(time - now).offset * 60_000;
/** Where the wall shows a time twice, the first. */
const fromWall = (time, now) =>
  Math.min(
    ...DateTime.fromMillis(+time, { zone: "UTC" })
      .setZone(now.zone, { keepLocalTime: true })
      .getPossibleOffsets(),
  );

/**
 * A bound as the user reads it: the day and time that it shows, on their own clock. A zone that was learned from
 * incidents may give another offset for a season that has none, and the figures must still be those of the true days.
 */
export function onUsersClock(iso, { zone }) {
  const stated = DateTime.fromISO(iso, { setZone: true });
  return +stated.setZone(zone, { keepLocalTime: stated.offset !== zone.offset(+stated) });
}

const monthOf = (time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();

/**
 * The earlier window, cut where the buckets are cut. Each part has the `start` of the bucket that it is set
 * against, and what is left over has none.
 */
export function spansBefore(spans, window, unit, now) {
  const [first, firstBefore] = [spans[0].from, window.from].map((time) => wall(time, now));
  const days = Math.round((first - firstBefore) / DAY);
  const isSameDayOfMonth = new Date(first).getUTCDate() === new Date(firstBefore).getUTCDate();
  const months =
    unit === "month" &&
    days >= 28 &&
    (isSameDayOfMonth || days > 28 || new Date(firstBefore).getUTCDate() === 1)
      ? monthOf(first) - monthOf(firstBefore) + Number(!isSameDayOfMonth)
      : 0;
  const back = (time) => {
    const date = new Date(wall(time, now));
    // Where the clocks skip midnight, a day begins at one o'clock.
    if (+now.plus(time - now).startOf("day") === +time) date.setUTCHours(0);
    if (!months) return fromWall(date - days * DAY, now);
    const nextMonth = Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - months + 1);
    return fromWall(Math.min(nextMonth, date.setUTCMonth(date.getUTCMonth() - months)), now);
  };
  const parts = [];
  for (const { start, to } of [...spans, { start: "" }]) {
    const from = parts.at(-1)?.to ?? window.from;
    if (from < window.to || parts.length === 0)
      parts.push({ start, from, to: start ? Math.min(window.to, back(Math.min(to, now))) : window.to });
  }
  return parts;
}

/** It ends before the period begins, and is as long, but for the lengths of months and a change of clocks. */
export function isLikeWindow({ from, to = Infinity }, window, unit, now) {
  const length = Math.min(to, now) - from;
  const isByMonths = from.day === 1 || unit === "month";
  const slack = (isByMonths ? 3 * DAY : 0) + DAY / 12;
  const keepsWeekdays =
    unit !== "week" ||
    isByMonths ||
    length <= 7 * DAY ||
    now.plus(window.from - now).weekday === from.weekday;
  return (
    window.to <= +from + (unit ? 0 : DAY / 24) &&
    Math.abs(window.to - window.from - length) <= slack &&
    keepsWeekdays
  );
}
