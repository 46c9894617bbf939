import { DateTime, type DateTimeUnit } from "luxon";
import { groupsOf, type Viewer } from "../instance.ts";
import { parseLocal, toStored } from "../time.ts";

const UNITS: DateTimeUnit[] = ["minute", "hour", "day", "week", "month", "quarter", "year"];
const NAMED_DAYS: Record<string, string> = { Today: "ThisDay", Yesterday: "LastDay", Tomorrow: "NextDay" };
const SHIFTS: Record<string, number> = { This: 0, Current: 0, Last: -1, Next: 1 };

function unitNamed(name: string | undefined): DateTimeUnit | undefined {
  return UNITS.find((unit) => unit === name?.toLowerCase());
}

/** Helpers such as `daysAgo(3)` and `hoursAgoStart(1)`. */
function unitsAgo(now: DateTime, helper: string, count: number): DateTime | undefined {
  const [, unitName, edge] = /^([a-z]+)sAgo(Start|End)?$/.exec(helper) ?? [];
  const unit = unitNamed(unitName);
  if (!unit || !Number.isFinite(count)) return undefined;
  const then = now.minus({ [unit]: count });
  if (!edge) return then;
  return edge === "Start" ? then.startOf(unit) : then.endOf(unit);
}

/** Helpers such as `endOfYesterday()` and `beginningOfLast7Days()`. */
function periodEdge(now: DateTime, helper: string): DateTime | undefined {
  const [, edge, period = ""] = /^(beginning|end)Of(\w+)$/.exec(helper) ?? [];
  const [, which = "", count, unitName] =
    /^(This|Current|Last|Next)(\d*)([A-Za-z]+?)s?$/.exec(NAMED_DAYS[period] ?? period) ?? [];
  const unit = unitNamed(unitName);
  if (!unit) return undefined;
  const shifted = now.plus({ [unit]: (SHIFTS[which] ?? 0) * Number(count || 1) });
  if (edge === "beginning") return (count ? DateTime.min(now, shifted) : shifted).startOf(unit);
  return (count ? DateTime.max(now, shifted) : shifted).endOf(unit);
}

function evaluateDate(
  { instance, account }: Viewer,
  helper: string,
  [first = "", second = ""]: string[],
): number {
  if (helper === "dateGenerate") {
    const time = { start: "00:00:00", end: "23:59:59" }[second] ?? second;
    return parseLocal(`${first} ${time}`, account.timeZone);
  }
  if (helper === "nowDateTime" || helper === "nowNoTZ") return instance.now();
  const now = DateTime.fromMillis(instance.now(), { zone: account.timeZone, locale: "en-US" });
  return (unitsAgo(now, helper, Number(first)) ?? periodEdge(now, helper))?.toMillis() ?? Number.NaN;
}

/** Works out a `javascript:` value by recognising it; nothing is executed. Other values pass through. */
export function evaluate(viewer: Viewer, value: string): string | undefined {
  if (!value.startsWith("javascript:")) return value;
  const { credentials } = viewer.account;
  const call = /^javascript:\s*(?:gs\.(?:getUser\(\)\.)?)?(\w+)\(([^()]*)\);?$/.exec(value);
  const [, helper = "", list = ""] = call ?? [];
  if (helper === "getUserID") return credentials.sysId;
  if (helper === "getUserName") return credentials.username;
  if (helper === "getMyGroups") return groupsOf(viewer.instance, credentials.sysId).join(",");
  const parameters = list.split(",").map((parameter) => parameter.trim().replace(/^['"]|['"]$/g, ""));
  const ms = evaluateDate(viewer, helper, parameters);
  return Number.isNaN(ms) ? undefined : toStored(ms);
}
