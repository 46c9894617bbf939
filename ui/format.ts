import type { TimeWindow, TimeZones, ViewMeta } from "../src/core/results.ts";
import { now } from "./clock.ts";
import { locale } from "./locale.ts";
import { commonWords } from "./words.ts";

const STORED_TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

export const instantOf = (stored: string) => Date.parse(`${stored.replace(" ", "T")}Z`);

/** The server names a bare offset like UTC-3 or UTC+5:30, and Intl wants -03:00. */
const intlZone = (name: string) =>
  name.replace(
    /^UTC([+-])(\d+):?(\d*)$/,
    (_, sign, hours, minutes) => `${sign}${hours.padStart(2, "0")}:${minutes || "00"}`,
  );

function format(at: number, { user }: TimeZones, options: Intl.DateTimeFormatOptions): string {
  if (Number.isNaN(at)) return "";
  const isThisYear = new Date(at).getFullYear() === new Date(now()).getFullYear();
  return new Intl.DateTimeFormat(locale(), {
    timeZone: intlZone(user),
    year: isThisYear ? undefined : "numeric",
    month: "short",
    day: "numeric",
    ...options,
  }).format(at);
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

export const momentText = (at: number, zones: TimeZones) => format(at, zones, CLOCK);

export const timeText = (stored: string, zones: TimeZones) => momentText(instantOf(stored), zones);

export const dayText = (isoDate: string, isMonth: boolean) =>
  format(
    Date.parse(isoDate),
    { stored: "UTC", user: "UTC" },
    isMonth ? { day: undefined, year: "numeric" } : {},
  );

export function windowText({ field = "", from, to }: TimeWindow, zones: TimeZones): string {
  const { windowFields, between, since, before } = commonWords();
  const [start, end] = [from, to].map((iso) => iso && momentText(Date.parse(iso), zones));
  const span = start && end ? between(start, end) : start ? since(start) : before(end ?? "");
  return `${windowFields[field] ?? field} ${span}`.trim();
}

export const numberText = (value: number, options?: Intl.NumberFormatOptions) =>
  value.toLocaleString(locale(), options);

export const percentText = (share: number, digits = 1) =>
  numberText(share, { style: "percent", maximumFractionDigits: digits });

/** A length of time in its two largest units, rounded once. */
export function spanText(seconds: number): string {
  const minutes = Math.round(Math.abs(seconds) / 60);
  if (minutes === 0 && seconds !== 0) return `<1${commonWords().minuteUnit}`;
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  const roundedHours = Math.round(Math.abs(seconds) / 3600);
  if (days > 0) return `${Math.floor(roundedHours / 24)}d ${roundedHours % 24}h`;
  return `${hours > 0 ? `${hours}h ` : ""}${minutes % 60}${commonWords().minuteUnit}`;
}

export const capitalised = (text: string) => text.replace(/^./, (first) => first.toUpperCase());

/** The instance's own label; without metadata, our word for it or the column's name made readable. */
export function fieldTitle({ fields }: ViewMeta, name: string): string {
  const label = fields[name]?.label ?? name;
  // An instance often leaves the labels of its system columns in English.
  if (label !== name && label !== commonWords("en").fields[name]) return label;
  return commonWords().fields[name] ?? capitalised(name.replace(/^(sys|u)_|_id$/g, "").replace(/[_.]/g, " "));
}

export function valueText(
  meta: ViewMeta,
  zones: TimeZones,
  name: string,
  value: string,
  label?: string,
): string {
  const { isTime, mayBeBoolean } = meta.fields[name] ?? {};
  const text = label ?? value;
  if (mayBeBoolean && (text === "true" || text === "false"))
    return commonWords()[text === "true" ? "yes" : "no"];
  return label ?? (isTime && STORED_TIME.test(value) ? timeText(value, zones) : value);
}
