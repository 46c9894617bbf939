import type { Viewer } from "../instance.ts";
import { DAY, formatLocal, fromStored, HOUR, MINUTE, toStored } from "../time.ts";
import { comparisonNamed, NO_ROWS, type Predicate } from "./comparisons.ts";
import type { Path } from "./path.ts";

const SPANS = new Map([
  ["minute", MINUTE],
  ["hour", HOUR],
  ["day", DAY],
  ["dayofweek", DAY],
  ["week", 7 * DAY],
  ["month", 30 * DAY],
  ["quarter", 91 * DAY],
  ["year", 365 * DAY],
]);

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const PART_FORMATS: Record<string, string> = {
  dayofweek: "c",
  month: "M",
  quarter: "q",
  year: "y",
  hour: "H",
};

/** `RELATIVEGT@hour@ago@3`, given from `GT` on. */
export function relativeTo(viewer: Viewer, path: Path, operand: string): Predicate | undefined {
  const [name = "", unit = "", direction, count] = operand.split("@");
  const compare = comparisonNamed(name);
  if (!compare || !/^\d{1,6}$/.test(count ?? "")) return undefined;
  const span = SPANS.get(unit);
  // The filter builder calls days "dayofweek"; the obvious names match nothing.
  if (!span || unit === "day" || unit === "week") return NO_ROWS;
  const bound = toStored(viewer.instance.now() + span * Number(count) * (direction === "ago" ? -1 : 1));
  return (row) => path.read(row) !== "" && compare(path.read(row), bound);
}

/** `DATEPARTMonday@javascript:gs.datePart('dayofweek','monday','EE')`. */
export function datePart({ account }: Viewer, path: Path, operand: string): Predicate | undefined {
  const [, part = "", value = "", name = ""] = /datePart\('(\w+)', ?'(\w+)', ?'(\w+)'\)/.exec(operand) ?? [];
  const compare = comparisonNamed(name);
  const format = PART_FORMATS[part];
  if (!compare || !format) return undefined;
  const names = part === "month" ? MONTHS : WEEKDAYS;
  const wanted = names.indexOf(value.slice(0, 3).toLowerCase()) + 1 || Number(value);
  return (row) => {
    const ms = fromStored(path.read(row));
    return !Number.isNaN(ms) && compare(Number(formatLocal(ms, account.timeZone, format)), wanted);
  };
}

/** `MORETHAN<other>@day@before@1`, given the parts after the other field. */
export function gapBetween(path: Path, other: Path, isMore: boolean, parts: string[]): Predicate | undefined {
  const [unit = "", direction, count] = parts;
  const limit = (SPANS.get(unit) ?? Number.NaN) * Number(count);
  if (Number.isNaN(limit)) return undefined;
  return (row) => {
    const lead = fromStored(other.read(row)) - fromStored(path.read(row));
    const gap = direction === "before" ? lead : -lead;
    return isMore ? gap > limit : gap >= 0 && gap < limit;
  };
}
