import { DateTime, type Zone } from "luxon";
import { DAY, MINUTE } from "../../core/clock.ts";
import { unique } from "../../core/words.ts";
import { offsetZone } from "../../instance/clock-changes.ts";
import { type readDisplayFormat, wallClock } from "../../instance/display-time.ts";
import type { ToUtc } from "./split.ts";

type Format = ReturnType<typeof readDisplayFormat>[number];

export interface JournalClock {
  toUtc: ToUtc;
  /** Every moment that a header's time can stand for. The first is the one to take if nothing settles it. */
  readings(header: { shown: string; at: number }): number[];
}

/** Reads displayed times in the named zone, or without one by the offsets of the record's own times. */
export function journalClock(order: Format["order"], samples: Format["samples"], named?: Zone): JournalClock {
  const toUtc = (time: string) => {
    const wall = wallClock(time, order);
    const nearest = samples.reduce((best, sample) =>
      Math.abs(sample.at - wall) < Math.abs(best.at - wall) ? sample : best,
    );
    // The record's own last change settles which of a repeated hour's two readings is meant.
    if (Number.isNaN(wall) || Math.abs(wall - nearest.offsetMs - nearest.at) < MINUTE)
      return wall - nearest.offsetMs;
    return DateTime.fromMillis(wall, { zone: "utc" })
      .setZone(named ?? offsetZone(nearest), { keepLocalTime: true })
      .toMillis();
  };
  if (!named) {
    const byEachOffset = (shown: string) => samples.map(({ offsetMs }) => wallClock(shown, order) - offsetMs);
    return { toUtc, readings: ({ shown, at }) => unique([at, ...byEachOffset(shown)]) };
  }
  // Looking up an offset is slow, and a long journal has many entries on each day.
  const changesNear = new Map<number, boolean>();
  const readings: JournalClock["readings"] = ({ at }) => {
    const day = Math.floor(at / DAY) * DAY;
    if (!changesNear.has(day)) changesNear.set(day, named.offset(day - DAY) !== named.offset(day + 2 * DAY));
    if (!changesNear.get(day)) return [at];
    const moments = DateTime.fromMillis(at, { zone: named }).getPossibleOffsets();
    // The later reading goes first, so that `since` does not lose a doubtful note.
    return moments.map((moment) => moment.toMillis()).sort((a, b) => b - a);
  };
  return { toUtc, readings };
}

/** The readings that pass a test, or all of them if none does. */
function narrow(readings: number[], fits: (at: number) => boolean): number[] {
  const fitting = readings.filter(fits);
  return fitting.length > 0 ? fitting : readings;
}

/**
 * Chooses among each entry's readings, given that entries run newest first within the record's life. Say that
 * 01:10 stands above 01:50 on the night when 01:00 to 02:00 comes twice. The lower entry is not the newer one,
 * so it is the first 01:50; and then the upper one can only be the second 01:10.
 */
export function settleByOrder(
  entries: number[][],
  { created, updated }: { created: number; updated: number },
): { times: number[]; isSettled: boolean; isInOrder: boolean } {
  // A format without seconds shows an entry as up to a minute older than it is.
  const isAt = (moment: number) => (at: number) => at <= moment && moment - at < MINUTE;
  let latest = updated;
  const fromAbove = entries.map((readings, index) => {
    const left = narrow(index === 0 ? narrow(readings, isAt(updated)) : readings, (at) => at <= latest);
    latest = Math.max(...left);
    return left;
  });
  let earliest = created - MINUTE;
  const fromBelow = fromAbove.toReversed().map((readings, index) => {
    const left = narrow(index === 0 ? narrow(readings, isAt(created)) : readings, (at) => at >= earliest);
    earliest = Math.min(...left);
    return left;
  });
  const left = fromBelow.toReversed();
  return {
    times: left.map(([at = Number.NaN]) => at),
    isSettled: left.every((readings) => readings.length === 1),
    isInOrder: left.every(
      (readings, index) => Math.min(...readings) <= Math.max(...(left[index - 1] ?? readings)),
    ),
  };
}
