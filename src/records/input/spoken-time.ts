// Times as people say them, put into the forms that window.ts reads. Results state the window that came of it.

import { DateTime, Info } from "luxon";
import { fold } from "../../core/words.ts";

const CLOCK = /(?:\bat )?\b(\d\d?)(?::(\d\d) ?(am|pm)?| ?(am|pm))(?= |$)/;
const WEEKDAYS = Info.weekdays("long", { locale: "en-US" }).map((name) => name.toLowerCase());

function timeOfDay([, hour = "", minute = "00", ...halves]: RegExpExecArray): string | undefined {
  const half = halves.find(Boolean);
  if (half && !(Number(hour) >= 1 && Number(hour) <= 12)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour);
  return `${String(hours).padStart(2, "0")}:${minute}`;
}

/** Which of its occurrences a weekday, or a day without a year, is taken as: the latest or the next. */
type Direction = "back" | "ahead";

const DAYS_AHEAD = new Map(
  Object.entries({ yesterday: -1, ontem: -1, today: 0, hoje: 0, tomorrow: 1, amanha: 1 }),
);

/** With "last", a weekday is the latest before today. */
function namedDay(text: string, now: DateTime, direction: Direction): DateTime | undefined {
  const days = DAYS_AHEAD.get(fold(text));
  if (days !== undefined) return now.plus({ days });
  const name = text.replace(/^last /, "");
  const weekday = WEEKDAYS.findIndex((day) => day === name || day.slice(0, 3) === name) + 1;
  if (weekday === 0) return undefined;
  if (name === text && direction === "ahead") return now.plus({ days: (weekday - now.weekday + 7) % 7 });
  return now.minus({ days: (now.weekday - weekday + 7) % 7 || (name === text ? 0 : 7) });
}

const MONTHS = [
  "january february march april may june july august september october november december",
  "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
].map((names) => names.split(" "));

/** "Dec 20, 2026", "20th December" or "20 de dezembro de 2026". */
function dayOfNamedMonth(text: string, now: DateTime, direction: Direction): DateTime | undefined {
  const bare = fold(text)
    .replace(/(?<=\d)(st|nd|rd|th)\b| (of|de)(?= )/g, "")
    .replace(/[ ./-]+/g, " ")
    .trim();
  const [, before, name, after, year] =
    /^(?:(\d\d?) )?([a-z]{3,9})(?: (\d\d?))?(?: (\d{4}))?$/.exec(bare) ?? [];
  if (!name || !before === !after) return undefined;
  const month = Math.max(...MONTHS.map((names) => names.findIndex((whole) => whole.startsWith(name)))) + 1;
  const dayIn = (year: number) => DateTime.utc(year, month, Number(before ?? after));
  const today = DateTime.utc(now.year, now.month, now.day);
  const isBack = direction === "back";
  const years = year ? [Number(year)] : [now.year, now.year + (isBack ? -1 : 1)];
  return years.map(dayIn).find((day) => day.isValid && (year || (isBack ? day <= today : day >= today)));
}

/** 25/12/2026 has one reading, and 03/04/2026 has two. */
function numberedDay(text: string): DateTime | undefined {
  const [only, other] = ["d/M/yyyy", "M/d/yyyy", "yyyy/M/d"]
    .map((format) =>
      DateTime.fromFormat(text.replace(/[.-]/g, "/"), format, { zone: "utc", locale: "en-US" }),
    )
    .filter((day) => day.isValid);
  return only && other && !only.equals(other) ? undefined : only;
}

/** "yesterday 5pm" becomes "2026-06-16T17:00", and "last 7 days" "7 days". Anything else is left as it is. */
export function inWrittenForm(
  typed: string | undefined,
  now: DateTime,
  direction: Direction = "back",
): string | undefined {
  const text =
    typed
      ?.toLowerCase()
      .replace(/[\s,]+/g, " ")
      .trim() ?? "";
  const span = /^(?:last|past) (\d+ ?[a-z]+)$/.exec(text)?.[1];
  if (span) return span;
  const clock = CLOCK.exec(text);
  const time = clock ? timeOfDay(clock) : "";
  const rest = text.replace(CLOCK, "").trim();
  if (time === undefined) return typed;
  if (rest === "") return time || typed;
  const day = (
    namedDay(rest, now, direction) ??
    numberedDay(rest) ??
    dayOfNamedMonth(rest, now, direction)
  )?.toISODate();
  return day ? `${day}${time && `T${time}`}` : typed;
}
