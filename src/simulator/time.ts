import { DateTime, IANAZone } from "luxon";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const STORED_FORMAT = "yyyy-MM-dd HH:mm:ss";

const STORED_PATTERN = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d))?$/;
const offsetsAtDayStart = new Map<string, number>();

/** Times are stored in UTC. Durations use the same form, as an offset from 1970. */
export function toStored(ms: number): string {
  const iso = new Date(ms).toISOString();
  return [iso.slice(0, 10), iso.slice(11, 19)].join(" ");
}

/** NaN when the text is not a stored date or time. */
export function fromStored(text: string | undefined): number {
  const match = STORED_PATTERN.exec(text ?? "");
  return match ? Date.parse(`${match[1]}T${match[2] ?? "00:00:00"}Z`) : Number.NaN;
}

function offsetAtDayStart(zone: string, day: number): number {
  const key = `${zone} ${day}`;
  const offset = offsetsAtDayStart.get(key) ?? IANAZone.create(zone).offset(day * DAY);
  offsetsAtDayStart.set(key, offset);
  return offset;
}

// Asking Intl is slow, so it is asked for an exact instant only on days when the clocks change.
function offsetMs(zone: string, ms: number): number {
  const day = Math.floor(ms / DAY);
  const offset = offsetAtDayStart(zone, day);
  const isSteady = offset === offsetAtDayStart(zone, day + 1);
  return (isSteady ? offset : IANAZone.create(zone).offset(ms)) * MINUTE;
}

export function formatLocal(ms: number, zone: string, format: string): string {
  const wallClock = ms + offsetMs(zone, ms);
  if (format === STORED_FORMAT) return toStored(wallClock);
  return DateTime.fromMillis(wallClock, { zone: "utc", locale: "en-US" }).toFormat(format);
}

/** NaN when the text is in neither the given nor the stored format. */
export function parseLocal(text: string, zone: string, format = STORED_FORMAT): number {
  const options = { zone, locale: "en-US" };
  const parsed = DateTime.fromFormat(text, format, options);
  return (parsed.isValid ? parsed : DateTime.fromFormat(text, STORED_FORMAT, options)).toMillis();
}

export function localMidnight(ms: number, zone: string): number {
  const wallClock = Math.floor((ms + offsetMs(zone, ms)) / DAY) * DAY;
  return wallClock - offsetMs(zone, wallClock - offsetMs(zone, ms));
}
