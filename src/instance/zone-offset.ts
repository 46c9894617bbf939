import { LRUCache } from "lru-cache";
import type { Zone } from "luxon";
import { DAY } from "../core/clock.ts";

const atMidnight = new LRUCache<string, number, { zone: Zone; day: number }>({
  max: 4000,
  memoMethod: (_key, _stale, { context }) => context.zone.offset(context.day * DAY),
});

/**
 * A zone's offset in minutes. Asking Intl for each row is the largest cost of a list, so a day that begins
 * and ends on one offset is taken to keep it throughout.
 */
export function offsetAt(zone: Zone, at: number): number {
  const offsetOn = (day: number) => atMidnight.memo(`${zone.name} ${day}`, { context: { zone, day } });
  const day = Math.floor(at / DAY);
  const offset = offsetOn(day);
  return offset === offsetOn(day + 1) ? offset : zone.offset(at);
}
