import { DateTime, type DurationLikeObject, type Zone } from "luxon";
import { invalid, startInBackground } from "../../core/failure.ts";
import type { TimeWindow } from "../../core/results.ts";
import { quoted } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { type Condition, where } from "../../servicenow/query/query.ts";
import { toStoredTime } from "../../servicenow/row.ts";
import { inWrittenForm } from "./spoken-time.ts";

export const PERIODS = [
  "today",
  "yesterday",
  "this_week",
  "last_week",
  "this_month",
  "last_month",
  "this_quarter",
  "last_quarter",
  "this_year",
  "last_year",
] as const;
type Period = (typeof PERIODS)[number];

export interface WindowArguments {
  period?: Period;
  since?: string;
  until?: string;
}

/** `to` is exclusive. */
export interface Window {
  from?: DateTime;
  to?: DateTime;
}

const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;
const HAS_OFFSET = /\d:\d\d.*(Z|UTC|[+-]\d\d(:?\d\d)?)$/i;

const UNITS: [RegExp, keyof DurationLikeObject][] = [
  [/^(m|mins?|minutes?)$/, "minutes"],
  [/^(h|hrs?|hours?)$/, "hours"],
  [/^(d|days?)$/, "days"],
  [/^(w|weeks?)$/, "weeks"],
  [/^(mo|months?)$/, "months"],
  [/^(y|years?)$/, "years"],
];

export function parseSpan(text: string): DurationLikeObject | undefined {
  const [, amount, word = ""] =
    /^(\d{1,5}(?:\.\d+)?) ?([a-z]+)(?: ago)?$/.exec(text.trim().toLowerCase()) ?? [];
  const unit = UNITS.find(([pattern]) => pattern.test(word))?.[1];
  return unit && { [unit]: Number(amount) };
}

/** Weeks begin on Monday, as they do in ServiceNow's filters. */
function periodWindow(period: Period, now: DateTime): Required<Window> {
  const unit = (["week", "month", "quarter", "year"] as const).find((name) => period.endsWith(name)) ?? "day";
  const back = period === "yesterday" || period.startsWith("last") ? 1 : 0;
  const start = (offset: number) => now.minus({ [unit]: offset }).startOf(unit);
  return { from: start(back), to: start(back - 1) };
}

function parseMoment(name: "since" | "until", typed: string, now: DateTime): DateTime {
  const text = typed.trim();
  const word = text.toLowerCase().replace(" ", "_");
  if (word === "now") return now;
  const period = PERIODS.find((candidate) => candidate === word);
  if (period) return periodWindow(period, now)[name === "since" ? "from" : "to"];
  const span = parseSpan(text);
  if (span) return now.minus(span);

  const [, hour, minute] = TIME_OF_DAY.exec(text) ?? [];
  if (hour) {
    const today = now.set({ hour: Number(hour), minute: Number(minute) }).startOf("minute");
    return today > now && name === "since" ? today.minus({ days: 1 }) : today;
  }
  if (/^\d{4}-\d\d-\d\d/.test(text)) {
    const iso = text
      .replace(/ ?UTC$/i, "Z")
      .replace(" ", "T")
      .replace(" ", "");
    const moment = DateTime.fromISO(iso, { zone: now.zone });
    if (moment.isValid)
      return text.length === 10 && name === "until" ? moment.plus({ days: 1 }).startOf("day") : moment;
  }
  const [, first = "", second = "", year] = /^(\d\d?)[/.-](\d\d?)[/.-](\d{2,4})/.exec(text) ?? [];
  const reading = (month: string, day: string) =>
    Number(month) <= 12
      ? [`${year?.padStart(4, "20")}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`]
      : [];
  if (year) {
    const readings = [...reading(second, first), ...reading(first, second)];
    throw invalid(
      `\`${name}\` ${quoted(text)} is in a form that is ambiguous about day and month. Write ${readings.join(" or ") || "YYYY-MM-DD"}.`,
    );
  }
  throw invalid(
    `\`${name}\` ${quoted(text)} is not a time. Write 2026-04-03, 2026-04-03T14:00, 14:00, or a span back such as 7d.`,
  );
}

function parseWindow({ period, since, until }: WindowArguments, nowMs: number, zone: Zone): Window {
  const now = DateTime.fromMillis(nowMs, { zone });
  if (period && (since || until)) throw invalid("Give `period`, or `since` and `until`, not both.");
  if (period) return periodWindow(period, now);
  const from = since ? parseMoment("since", since, now) : undefined;
  let to = until ? parseMoment("until", until, now) : undefined;
  // At 03:55, "22:00" to "23:00" is one hour of yesterday, and not yesterday's 22:00 to today's 23:00.
  const areTimesOfDay = [since, until].every((text) => TIME_OF_DAY.test(text?.trim() ?? ""));
  if (areTimesOfDay && from && to && to.minus({ days: 1 }) > from) to = to.minus({ days: 1 });
  if (from && to && from >= to) throw invalid("`since` must come before `until`.");
  if ([from, to].some((moment) => moment && !(moment.year >= 1970 && moment.year <= 9000)))
    throw invalid("`since` and `until` must lie after 1970.");
  return { from, to };
}

/** The window by the instance's clock, in the user's zone. */
export async function readWindow(metadata: Metadata, typed: WindowArguments): Promise<Window> {
  if (!typed.period && !typed.since && !typed.until) return {};
  // The bounds will have to be checked, and that takes two round trips of its own.
  startInBackground(metadata.instance.shiftsTimes());
  const [now, zone] = await Promise.all([metadata.currentTime(), metadata.zone()]);
  const [since, until] = [typed.since, typed.until].map((text) =>
    inWrittenForm(text, DateTime.fromMillis(now, { zone })),
  );
  const given = { period: typed.period, since, until };
  const window = parseWindow(given, now, zone);
  const isByWallClock = (text = "") =>
    !parseSpan(text) && !HAS_OFFSET.test(text.trim()) && text.trim().toLowerCase() !== "now";
  const ends = [isByWallClock(given.since) && window.from, isByWallClock(given.until) && window.to];
  await metadata.checkZoneAt(ends.flatMap((end) => (end ? [end.toMillis()] : [])));
  return window;
}

export const windowConditions = (field: string, { from, to }: Window): Condition[] => [
  ...(from ? [where(field, ">=", toStoredTime(from.toMillis()))] : []),
  ...(to ? [where(field, "<", toStoredTime(to.toMillis()))] : []),
];

export const isWithin = (ms: number, { from, to }: Window) =>
  !(from && ms < from.toMillis()) && !(to && ms >= to.toMillis());

export function describeWindow({ from, to }: Window, field?: string): TimeWindow | undefined {
  const iso = (moment?: DateTime) =>
    moment?.startOf("second").toISO({ suppressMilliseconds: true }) ?? undefined;
  return from || to ? { field, from: iso(from), to: iso(to) } : undefined;
}
