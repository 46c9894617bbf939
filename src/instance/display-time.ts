import { Info } from "luxon";
import { HOUR, MINUTE } from "../core/clock.ts";
import { once } from "../core/once.ts";
import { fold } from "../core/words.ts";
import { fromStoredTime, type Row } from "../servicenow/row.ts";

/** The order of year, month and day in the reader's date format. */
export const DATE_ORDERS = ["ymd", "dmy", "mdy", "ydm"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** The languages for which ServiceNow has a translation. */
const LANGUAGES = "en pt es fr de it nl sv nb fi cs hu pl ru tr he ar th ja ko zh".split(" ");
const AFTERNOON = /\bp\.? ?m\b|午後|下午|오후|\b(ip|em|odp|du|os|nachm)\b| م$/;
const MORNING = /\ba\.? ?m\b|午前|上午|오전|\b(ap|fm|dop|oo|vorm)\b| (de\.?|ص)$/;
const ZONE_OR_UNIT = /^(utc|[a-z]{1,4}t|uhr|h)\.?$/;

const DATE_THEN_TIME = /^(.*[^\d:.])(\d\d?)[:.](\d\d)(?:[:.](\d\d))?(\D*)$/;

const monthNames = once(() =>
  LANGUAGES.flatMap((locale) =>
    (["short", "long"] as const).map((width) =>
      Info.monthsFormat(width, { locale }).map((name) => fold(name).replace(".", "")),
    ),
  ),
);

function monthNamed(word: string): number {
  const find = (matches: (name: string) => boolean) =>
    monthNames()
      .map((names) => names.findIndex(matches))
      .find((index) => index >= 0);
  return (
    (find((name) => name === word) ??
      find((name) => word.length > 2 && name.startsWith(word)) ??
      Number.NaN) + 1
  );
}

/** A displayed time as milliseconds on the reader's wall clock; NaN if it is no time in that order. */
export function wallClock(displayed: string, order: DateOrder): number {
  const text = fold(displayed);
  const [, datePart = "", hours, minutes, seconds = "0", suffix = ""] = DATE_THEN_TIME.exec(text) ?? [];
  const numbers = datePart.match(/\d+/g)?.map(Number) ?? [];
  if (numbers.length === 2) {
    const month = datePart
      .match(/\p{L}+/gu)
      ?.map(monthNamed)
      .findLast(Number.isFinite);
    numbers.splice(order.indexOf("m"), 0, month ?? Number.NaN);
  }
  const [year = Number.NaN, month = Number.NaN, day = Number.NaN] = [..."ymd"].map(
    (part) => numbers[order.indexOf(part)],
  );
  if (numbers.length !== 3 || month < 1 || month > 12 || day < 1 || day > 31) return Number.NaN;
  const marker = [MORNING, AFTERNOON].findIndex((pattern) =>
    pattern.test(text.replace(/\d/g, " ").normalize("NFC")),
  );
  // A word that we do not know may mean the afternoon.
  if (marker < 0 && /\p{L}/u.test(suffix) && !ZONE_OR_UNIT.test(suffix.trim())) return Number.NaN;
  const hour = marker < 0 ? Number(hours) : (Number(hours) % 12) + 12 * marker;
  return Date.UTC(year < 100 ? 2000 + year : year, month - 1, day, hour, Number(minutes), Number(seconds));
}

export interface ClockSample {
  at: number;
  offsetMs: number;
}

/** The date orders that explain every stored and displayed pair in a row, with the UTC offsets they imply. */
export function readDisplayFormat(
  row: Row,
  timeFields: string[],
): { order: DateOrder; samples: ClockSample[] }[] {
  const pairs = timeFields
    .map((field) => ({ at: fromStoredTime(row.values[field]), displayed: row.labels[field] ?? "" }))
    .filter(({ at, displayed }) => !Number.isNaN(at) && displayed !== "");
  const quarterHour = 15 * MINUTE;
  const readings = DATE_ORDERS.map((order) => ({
    order,
    samples: pairs.map(({ at, displayed }) => {
      const difference = wallClock(displayed, order) - at;
      const offsetMs = Math.round(difference / quarterHour) * quarterHour + 0;
      const isPlausible = Math.abs(offsetMs) <= 14 * HOUR && Math.abs(difference - offsetMs) < MINUTE;
      return { at, offsetMs: isPlausible ? offsetMs : Number.NaN };
    }),
  }));
  return readings.filter(
    ({ samples }) => samples.length > 0 && samples.every(({ offsetMs }) => !Number.isNaN(offsetMs)),
  );
}
