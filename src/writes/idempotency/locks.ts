import { MINUTE } from "../../core/clock.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { unique } from "../../core/words.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Lock } from "../../store/store.ts";
import type { WriteContext } from "../context.ts";

/** Longer than any call can take between reading a record and locking it. */
const MARK_LIFETIME = 30 * MINUTE;

type LockContext = Pick<WriteContext, "store" | "metadata">;

/** The prefix is part of the stored format. */
const keyOf = ({ metadata }: LockContext, subject: string) => `turn-${fingerprint(metadata.origin, subject)}`;

export const versionOf = (row: Row) => Number(unredacted(row).values.sys_mod_count);

/**
 * Runs `work` with all these keys locked, and tells it which of them someone else held first. Every call takes its
 * locks in sorted order, so two batches cannot each wait for the other.
 */
export async function withLocks<T>(
  context: LockContext,
  keys: string[],
  work: (contended: Set<string>) => Promise<T>,
): Promise<T> {
  const locks = new Map<string, Lock>();
  try {
    for (const key of unique(keys).sort()) locks.set(key, await context.store.lock(keyOf(context, key)));
    return await work(new Set(keys.filter((key) => locks.get(key)?.wasContended)));
  } finally {
    await Promise.all([...locks.values()].map((lock) => lock.release()));
  }
}

/**
 * A record is read before it is locked, since only reading it gives its sys_id, and another write can come and go in
 * between. So each write leaves the version that it started from: if A and B both read version 4 and A writes first,
 * B finds the mark "4" and reads again.
 */
export const markWritten = (context: LockContext, before: Row) =>
  context.store.set(keyOf(context, before.id), versionOf(before) || 0, MARK_LIFETIME);

export async function wasWrittenSince(context: LockContext, row: Row): Promise<boolean> {
  const mark = await context.store.get(keyOf(context, row.id));
  return mark !== undefined && !(typeof mark === "number" && versionOf(row) > mark);
}
