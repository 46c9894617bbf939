import { Duration, type Zone } from "luxon";
import { MINUTE } from "../core/clock.ts";
import type { Brief, Selected, Sla, TimeWindow } from "../core/results.ts";
import { fieldOf, type Schema } from "../instance/schema.ts";
import { offsetAt } from "../instance/zone-offset.ts";
import { fromStoredTime, STORED_TIME, toStoredTime } from "../servicenow/row.ts";
import { inQuotes, label, lines, oneLine } from "./quoting.ts";

/** What it takes to show stored values to a person: their zone, and which fields are times. */
export interface View {
  zone: Zone;
  schema: Schema;
}

export function localTime({ zone }: View, stored: string): string {
  const at = fromStoredTime(stored);
  return Number.isNaN(at) ? label(stored) : toStoredTime(at + offsetAt(zone, at) * MINUTE).slice(0, 16);
}

export const zoneLine = ({ zone }: View) => `Times: ${zone.name}.`;

export function valueText(view: View, field: string, value: string, valueLabel?: string): string {
  if (valueLabel) return label(valueLabel);
  const { kind, choices } = fieldOf(view.schema, field);
  if ((kind === "time" || kind === "unknown") && STORED_TIME.test(value)) return localTime(view, value);
  if (kind === "reference" && value) return `${label(value)} (no readable name)`;
  const isProse =
    (kind === "text" || kind === "unknown") &&
    !choices &&
    !/^(number|sys_\w+)$/.test(field) &&
    !/^(\d*|true|false)$/.test(value);
  return isProse ? inQuotes(value) : label(value);
}

export function spanText(seconds: number): string {
  const { days, hours, minutes } = Duration.fromObject({
    minutes: Math.round(Math.abs(seconds) / 60),
  }).shiftTo("days", "hours", "minutes");
  return [days && `${days}d`, hours && `${hours}h`, (minutes || !(days || hours)) && `${minutes}m`]
    .filter(Boolean)
    .join(" ");
}

export function slaText(
  view: View,
  { name, stage, breached, breach_time, seconds_left, seconds_taken }: Sla,
): string {
  const took = seconds_taken === undefined ? "" : `, took ${spanText(seconds_taken)}`;
  const due = localTime(view, breach_time);
  if (seconds_left === null)
    return `${label(name)}: ${label(stage)}${took}${breached ? ", breached" : ", not breached"}`;
  return `${label(name)}: ${breached ? `breached ${due}, ${spanText(seconds_left)} ago` : `${spanText(seconds_left)} left, breaches ${due}`}`;
}

export const briefText = ({ number, short_description, state }: Brief) =>
  [label(number), short_description && inQuotes(short_description), state && `(${label(state)})`]
    .filter(Boolean)
    .join(" ");

export function windowText({ field, from, to }: TimeWindow): string {
  const moment = (iso: string) => iso.replace("T", " ").replace(/(:\d\d):00/, "$1");
  return [field, from && `from ${moment(from)}`, to && `before ${moment(to)}`].filter(Boolean).join(" ");
}

/** The question as it was understood. */
export function selectionText(
  { filters = [], window }: Pick<Selected, "filters" | "window">,
  ownQuery?: string,
): string {
  const parts = [
    ...filters,
    ...(window ? [windowText(window)] : []),
    ...(ownQuery ? [`query ${inQuotes(ownQuery)}`] : []),
  ];
  return lines(parts.length > 0 && `Filter: ${oneLine(parts.join("; "))}.`);
}
