// Times as people say them, put into the forms that window.ts reads. Results state the window that came of it.
import { DateTime, Info } from "luxon";

const CLOCK = /(?:\bat )?\b(\d\d?)(?::(\d\d) ?(am|pm)?| ?(am|pm))(?= |$)/;
const WEEKDAYS = Info.weekdays("long", { locale: "en-US" }).map((name) => name.toLowerCase());

function timeOfDay([, hour = "", minute = "00", ...halves]: RegExpExecArray): string | undefined {
  const half = halves.find(Boolean);
  if (half && !(Number(hour) >= 1 && Number(hour) <= 12)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour);
  return `${String(hours).padStart(2, "0")}:${minute}`;
}

/** A weekday is the latest one, and with "last" the latest before today. */
function namedDay(text: string, now: DateTime): DateTime | undefined {
  if (text === "today" || text === "yesterday") return now.minus({ days: text === "today" ? 0 : 1 });
  const name = text.replace(/^last /, "");
  const weekday = WEEKDAYS.findIndex((day) => day === name || day.slice(0, 3) === name) + 1;
  if (weekday === 0) return undefined;
  return now.minus({ days: (now.weekday - weekday + 7) % 7 || (name === text ? 0 : 7) });
}

/** 25/12/2026 has one reading, and 03/04/2026 has two. */
function numberedDay(text: string): DateTime | undefined {
  const [only, other] = ["d/M/yyyy", "M/d/yyyy"]
    .map((format) =>
      DateTime.fromFormat(text.replace(/[.-]/g, "/"), format, { zone: "utc", locale: "en-US" }),
    )
    .filter((day) => day.isValid);
  return only && other && !only.equals(other) ? undefined : only;
}

/** "yesterday 5pm" becomes "2026-06-16T17:00", and "last 7 days" "7 days". Anything else is left as it is. */
export function inWrittenForm(typed: string | undefined, now: DateTime): string | undefined {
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
  const day = (namedDay(rest, now) ?? numberedDay(rest))?.toISODate();
  return day ? `${day}${time && `T${time}`}` : typed;
}
