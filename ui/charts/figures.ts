// A count's figures and groups, as words.
import type { CountGroup, IncidentCount, Metric } from "../../src/core/results.ts";
import { capitalised, dayText, numberText, percentText, spanText } from "../format.ts";
import { locale } from "../locale.ts";
import { commonWords, counted } from "../words.ts";
import { chartWords } from "./words.ts";

export type Unit = "count" | "seconds" | "share";

/** The measure that every count has. The others are its metrics. */
export const COUNT = "count";

export const unitOf = ({ metrics }: IncidentCount, measure: string): Unit =>
  metrics?.[measure]?.unit ?? "count";

/** Beside resolved and backlog, the plain count is named for the date by which it is counted. */
export function measureTitle({ metrics = {}, window }: IncidentCount, measure: string): string {
  if (measure !== COUNT) return chartWords().metrics[measure]?.[0] ?? measure;
  const isBesideFlow = "backlog" in metrics || "resolved" in metrics;
  const verb = isBesideFlow && window?.field === "opened_at" && commonWords().windowFields.opened_at;
  return verb ? capitalised(verb) : chartWords().incidents;
}

/** Null where there is no data. A share is stored rounded, so its whole numerator is recovered first. */
function amountOf(metric: Metric | undefined, unit: Unit): number | null {
  if (!metric || metric.value === null) return null;
  const { value, denominator } = metric;
  return unit === "share" ? Math.round(value * denominator) / denominator : value;
}

export const amountIn = (group: CountGroup["previous"], measure: string, unit: Unit) =>
  measure === COUNT ? (group?.count ?? null) : amountOf(group?.metrics?.[measure], unit);

export function amountText(amount: number | null, unit: Unit): string {
  if (amount === null) return chartWords().noData;
  if (unit === "seconds") return spanText(amount);
  return unit === "share" ? percentText(amount) : numberText(amount);
}

/** The amount stays on one line, as "23h" without its "33m" reads as another figure. */
export const beforeText = (amount: number | null, unit: Unit) =>
  chartWords().was(amountText(amount, unit).replaceAll(" ", "\u00a0"));

/** Such a measure is worked out from SLAs, of which an incident can have several. */
export const isOfSlas = (measure: string) => measure.endsWith("sla_met") || measure === "time_to_respond";

/** How many a share or a time was worked out from. "2d of 26" would read as a part of a length of time. */
export const baseText = (denominator: number, unit: Unit, measure: string) =>
  chartWords()[unit === "share" ? "of" : "basedOn"](
    isOfSlas(measure) ? counted(denominator, "SLA", "SLAs") : numberText(denominator),
  );

export function changeText(change: number, unit: Unit): string {
  const size = Math.abs(change);
  const points = `${numberText(size * 100, { maximumFractionDigits: 1 })} ${chartWords().points}`;
  return `${change < 0 ? "−" : "+"}${unit === "share" ? points : amountText(size, unit)}`;
}

/** 1 is Monday, as was 1 January 2024. */
export const weekdayName = (day: string, weekday: "long" | "short") =>
  new Intl.DateTimeFormat(locale(), { weekday, timeZone: "UTC" }).format(Date.UTC(2024, 0, Number(day)));

const numbered = (length: number, first: number) =>
  Array.from({ length }, (_, index) => String(first + index));

/** The values, in their own order, of a grouping that the server works out. Undefined for a column. */
export function scaleOf(field: string): string[] | undefined {
  if (field === "age") return Object.keys(chartWords().ages);
  if (field === "weekday") return numbered(7, 1);
  return field === "hour" ? numbered(24, 0) : undefined;
}

/** The value of the group that holds all those past `top`. */
export const OTHERS = "(others)";

/** For one field, each value's label. Two that would read the same get the user name, or else a number. */
export function labelsOf(
  { groups, user_names = {} }: IncidentCount,
  field: string,
): (value: string) => string {
  const words = chartWords();
  const given = new Map(
    groups.map(({ values, labels }) => [values[field] ?? "", labels[field] ?? values[field]]),
  );
  return (value) => {
    if (value === OTHERS) return words.others;
    if (value === "") return field === "assigned_to" ? commonWords().nobody : words.blank;
    if (field === "age") return words.ages[value] ?? value;
    if (field === "hour") return `${value.padStart(2, "0")}h`;
    if (field === "weekday") return weekdayName(value, "long");
    const label = given.get(value) ?? value;
    const alike = [...given.keys()].filter((other) => given.get(other) === label);
    return alike.length > 1 ? `${label} (${user_names[value] ?? alike.indexOf(value) + 1})` : label;
  };
}

export const bucketText = ({ bucket }: IncidentCount, start: string) => dayText(start, bucket === "month");

/** Such as `Week of Jun 8 · Network Operations`. */
export function groupText(count: IncidentCount, group: CountGroup): string {
  const prefix = count.bucket === "week" ? `${chartWords().buckets.week} ` : "";
  return [
    ...(group.bucket ? [prefix + bucketText(count, group.bucket)] : []),
    ...count.group_by.map((field) => labelsOf(count, field)(group.values[field] ?? "")),
  ].join(" · ");
}
