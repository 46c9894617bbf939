// What is planned or due lies ahead, so here "18:00" is today's and "2d" is two days from now.

import { DateTime } from "luxon";
import { fold } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { inWrittenForm } from "../../records/input/spoken-time.ts";
import type { Window, WindowArguments } from "../../records/input/window.ts";
import { parseSpan, readWindow, windowConditions } from "../../records/input/window.ts";
import type { Clause } from "../../servicenow/query/query.ts";
import { where } from "../../servicenow/query/query.ts";
import { toStoredTime } from "../../servicenow/row.ts";

const TIME_OF_DAY = /^\d\d?:\d\d$/;
const NIGHT = { since: "18:00", until: "06:00", endHour: 6 };

/** `start` stands in for a `since` that is left out. */
export async function windowAhead(
  metadata: Metadata,
  typed: WindowArguments,
  start?: "now",
): Promise<Window> {
  if (typed.period) return readWindow(metadata, typed);
  const now = DateTime.fromMillis(await metadata.currentTime(), { zone: await metadata.zone() });
  const isTonight = [typed.since, typed.until].some((text) =>
    /^(tonight|(hoje a|esta) noite)$/.test(fold(text ?? "")),
  );
  const on = (day: DateTime, time: string) => `${day.toISODate()}T${time.padStart(5, "0")}`;
  const evening = now.hour < NIGHT.endHour ? now.minus({ days: 1 }) : now;
  if (isTonight)
    return readWindow(metadata, {
      since: on(evening, NIGHT.since),
      until: on(evening.plus({ days: 1 }), NIGHT.until),
    });

  let [since, until] = [typed.since, typed.until].map((text) => inWrittenForm(text, now, "ahead"));
  since ??= start;
  if (since && TIME_OF_DAY.test(since)) since = on(now, since);
  const span = until && !/ago$/i.test(until) && parseSpan(until);
  if (span) until = now.plus(span).toUTC().toISO() ?? until;
  else if (until && TIME_OF_DAY.test(until)) {
    const { from = now } = await readWindow(metadata, { since });
    until = on(from.toFormat("HH:mm") < until.padStart(5, "0") ? from : from.plus({ days: 1 }), until);
  }
  return readWindow(metadata, { since, until });
}

/** A change counts if any of its planned time falls in the window. One with no end counts by its start. */
export function plannedWithin({ from, to }: Window): Clause[] {
  const start = from && toStoredTime(from.toMillis());
  return [
    ...(start ? [[where("end_date", ">", start), where("start_date", ">=", start)]] : []),
    ...windowConditions("start_date", { to }).map((condition) => [condition]),
  ];
}
