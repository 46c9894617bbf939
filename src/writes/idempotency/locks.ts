import { MINUTE } from "../../core/clock.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Row } from "../../servicenow/row.ts";
import type { WriteContext } from "../context.ts";

/** Longer than any call can take between reading a record and getting its turn. */
const MARK_LIFETIME = 30 * MINUTE;

type Turns = Pick<WriteContext, "store" | "metadata">;

const keyOf = ({ metadata }: Turns, subject: string) => `turn-${fingerprint(metadata.origin, subject)}`;

const versionOf = (row: Row) => Number(unredacted(row).values.sys_mod_count);

/** Work on one subject runs one call at a time, across all accounts and processes that share the store. */
export async function inTurn<T>(
  turns: Turns,
  subject: string,
  work: (hasWaited: boolean) => Promise<T>,
): Promise<T> {
  const lock = await turns.store.lock(keyOf(turns, subject));
  try {
    return await work(lock.wasContended);
  } finally {
    await lock.release();
  }
}

/**
 * A turn on a record that has already been read, since only reading it gives its sys_id.
 *
 * Another write can come and go between that read and the lock. So each write leaves the version that it
 * started from: if A and B both read version 4 and A writes first, B finds the mark "4" and is told to read again.
 */
export function inTurnOn<T>(turns: Turns, row: Row, work: (isStale: boolean) => Promise<T>): Promise<T> {
  return inTurn(turns, row.id, async (hasWaited) => {
    const mark = await turns.store.get(keyOf(turns, row.id));
    return work(hasWaited || (typeof mark === "number" && !(versionOf(row) > mark)));
  });
}

export const markWritten = (turns: Turns, before: Row) =>
  turns.store.set(keyOf(turns, before.id), versionOf(before) || 0, MARK_LIFETIME);
