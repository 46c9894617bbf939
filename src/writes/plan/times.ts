// Times and spans in a write. They are typed as in a filter, but a write may point either way in time, so what
// a filter can take to mean the past is refused here with both readings.

import { DateTime, Duration } from "luxon";
import { invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import type { Field } from "../../instance/schema.ts";
import type { Context } from "../../records/context.ts";
import { inWrittenForm } from "../../records/input/spoken-time.ts";
import { parseSpan } from "../../records/input/window.ts";
import type { Row } from "../../servicenow/row.ts";
import { STORED_TIME, toStoredTime } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { holds } from "../../tables/planned.ts";

type Resolved = Omit<Planned, "field">;

const HAS_OFFSET = /T.*(Z|[+-]\d\d(:?\d\d)?)$/i;

const withOffset = (moment: DateTime) => moment.toISO({ suppressMilliseconds: true }) ?? "";

const storedAs = (moment: DateTime): Resolved => ({ value: toStoredTime(moment.toMillis()) });

/** "now", "in 2 days" or "3h ago". */
function fromNow(name: string, text: string, now: DateTime): DateTime | undefined {
  if (/^now$/i.test(text)) return now;
  const amount = text.replace(/^(in |\+)| ago$/gi, "");
  const span = parseSpan(amount);
  if (!span) return undefined;
  const [isAhead, isBack] = [/^(in |\+)/i.test(text), / ago$/i.test(text)];
  if (isAhead === isBack)
    throw invalid(
      `\`${name}\` ${quoted(text)} could be ahead or back. Write "in ${amount}" or "${amount} ago".`,
    );
  return isAhead ? now.plus(span) : now.minus(span);
}

/** A day, a time of today, or both, in ISO form. Undefined if it is none of these. */
function inIsoForm(name: string, text: string, now: DateTime): string | undefined {
  const [back = text, ahead] = [inWrittenForm(text, now, "back"), inWrittenForm(text, now, "ahead")];
  if (back !== ahead)
    throw invalid(`\`${name}\` ${quoted(text)} has two readings. Write ${back} or ${ahead}.`);
  if (/^\d\d:\d\d$/.test(back)) return `${now.toISODate()}T${back}`;
  const iso = back
    .replace(/ ?UTC$/i, "Z")
    .replace(" ", "T")
    .replace(" ", "");
  return /^\d{4}-\d\d-\d\d/.test(iso) && DateTime.fromISO(iso).isValid ? iso : undefined;
}

/** The instance stores this form in UTC, and shows the very same form in the user's zone. */
function inStoredForm(name: string, text: string, local: DateTime): Resolved {
  const refusalIfNew = `\`${name}\` ${quoted(text)} could be local time or UTC. Write ${withOffset(local)} for ${local.zoneName}, or ${text.replace(" ", "T")}Z for UTC.`;
  return { value: text, refusalIfNew };
}

export async function resolveTime(
  { metadata, warnings }: Context,
  { name, kind }: Field,
  typed: string,
): Promise<Resolved> {
  const text = typed.trim();
  const [nowMs, zone] = await Promise.all([metadata.currentTime(), metadata.zone()]);
  const now = DateTime.fromMillis(nowMs, { zone });
  const moved = fromNow(name, text, now);
  const iso = moved ? withOffset(moved) : inIsoForm(name, text, now);
  const moment = DateTime.fromISO(iso ?? "", { zone });
  if (!iso || !(moment.year >= 1000 && moment.year <= 9999)) {
    const forms =
      kind === "date" ? "YYYY-MM-DD" : `YYYY-MM-DD HH:MM in ${zone.name}, an ISO time with its offset`;
    metadata.rejectOrWarn(`\`${name}\` takes ${forms}, or a span such as "in 2 days", not ${quoted(text)}.`);
    return { value: text };
  }
  const relative = moved && text;
  if (kind === "date") return { value: iso.slice(0, 10), relative };
  if (HAS_OFFSET.test(iso)) return { ...storedAs(moment), relative };
  if (STORED_TIME.test(text) && moment.offset !== 0) return inStoredForm(name, text, moment);
  await metadata.checkZoneToStore(moment.toMillis());
  if (iso.length === 10) warnings.add("assumed", `${quoted(text)} was taken as the start of that day.`);
  else if (
    moment.hour !== DateTime.fromISO(iso, { zone: "utc" }).hour ||
    moment.getPossibleOffsets().length > 1
  )
    throw invalid(
      `\`${name}\` ${quoted(text)} is skipped or repeated when the clocks change in ${zone.name}. Write ${moment.getPossibleOffsets().map(withOffset).join(" or ")}.`,
    );
  return storedAs(moment);
}

/** "25 minutes", "1h 30m" or "01:30:00". */
function lengthOf(text: string): Duration | undefined {
  const [, hours, minutes, seconds = 0] = /^(\d{1,4}):([0-5]\d):([0-5]\d)$/.exec(text) ?? [];
  if (hours)
    return Duration.fromObject({ hours: Number(hours), minutes: Number(minutes), seconds: Number(seconds) });
  const spans = text.split(/(?<=[a-z])(?:,? and |,? ?)(?=\d)/i).map(parseSpan);
  // Months and years have no fixed length.
  if (/ago$/i.test(text) || spans.some((span) => !span || span.months || span.years)) return undefined;
  return spans.reduce<Duration>((sum, span) => sum.plus(span ?? {}), Duration.fromMillis(0));
}

/** The instance stores a duration as the time that long after the start of 1970. */
export function resolveDuration({ metadata }: Context, { name }: Field, typed: string): Resolved {
  const text = typed.trim();
  if (STORED_TIME.test(text) && text.startsWith("19")) return { value: text };
  const length = text.length < 60 ? lengthOf(text) : undefined;
  if (length) return { value: toStoredTime(length.toMillis()), label: text };
  metadata.rejectOrWarn(
    `\`${name}\` takes a length of time, such as "25 minutes" or "1h 30m", not ${quoted(text)}.`,
  );
  return { value: text };
}

/** An ambiguous value may be written back to the record that holds it, and to no other. */
export function assertUnambiguous(plan: Planned[], before: Row) {
  const refusals = plan.flatMap((planned) => (!holds(before, planned) && planned.refusalIfNew) || []);
  if (refusals.length > 0) throw invalid(refusals.join(" "));
}
