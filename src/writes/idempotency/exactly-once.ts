// Creates, updates and uploads all go through these two functions: one before sending, and one to send.

import { SECOND } from "../../core/clock.ts";
import { Failure, failedWith, orFailure } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import type { Written } from "../../servicenow/api.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Prepared, Write } from "../write.ts";
import { type Entry, type Ledger, type NewEntry, SETTLING_TIME } from "./ledger.ts";

export type EarlierTry =
  | { status: "none"; entry?: undefined }
  /** `isConfirmed`: the client was told so, and asks again knowingly. */
  | { status: "stored"; entry: Entry; isConfirmed: boolean }
  /** It got no answer, and has had its time to arrive. */
  | { status: "lost"; entry: Entry };

export const stillUnknown = (waitMs: number, cause = "An earlier try of this write got no clear answer.") =>
  new Failure(
    "outcome_unknown",
    `${cause} A check does not show it yet, but it may still arrive. Repeat this same call, unchanged: for ${Math.ceil(waitMs / SECOND)} s that only checks, and after that it sends again if need be. Check first before doing it any other way.`,
    { reasons: [{ code: "may_still_arrive", seconds: Math.ceil(waitMs / SECOND) }] },
  );

/** What became of the last write under this key. Throws `outcome_unknown` while it may still arrive. */
export async function checkEarlierTry(
  ledger: Ledger,
  key: string,
  hasLanded: (entry: Entry) => boolean | Promise<boolean>,
): Promise<EarlierTry> {
  const entry = await ledger.recall(key);
  if (!entry) return { status: "none" };
  if (entry.state === "stored")
    return { status: "stored", entry, isConfirmed: await ledger.wasAnswered(entry) };
  if (await hasLanded(entry)) return { status: "stored", entry, isConfirmed: false };
  const waitMs = ledger.msUntilSettled(entry);
  if (waitMs > 0) throw stillUnknown(waitMs);
  return { status: "lost", entry };
}

/** Whether the same write, asked for now, repeats the earlier one: its answer was missed, or it is very recent. */
export const isRepeatOf = (ledger: Ledger, earlier: EarlierTry) =>
  earlier.status === "stored" && (!earlier.isConfirmed || ledger.msUntilSettled(earlier.entry) > 0);

/**
 * Notes the write in the ledger, and sends it once. If the answer is lost, `findStored` reads back, and nothing
 * is sent again. The entries stay at `sending` until the caller has compared what was stored.
 */
export async function sendOnce(
  ledger: Ledger,
  entries: NewEntry[],
  send: () => Promise<Written>,
  findStored: () => Promise<Row | undefined>,
): Promise<Written & { wasAnswerLost?: true }> {
  await ledger.record("sending", entries);
  try {
    return await send();
  } catch (error) {
    if (!failedWith(error, "outcome_unknown")) {
      await ledger.forget(entries.map(({ key }) => key));
      throw error;
    }
    // A cancelled call cannot read back, and throws here.
    const row = await orFailure(findStored()).catch(() => undefined);
    if (row && !(row instanceof Failure))
      return { row, transactionId: error.details.transactionId, wasAnswerLost: true };
    await ledger.record("unknown", entries);
    throw failedWith(row, "conflict") ? row : stillUnknown(SETTLING_TIME, error.message);
  }
}

/** A write that rests on no record's fields, so that only another try of the same write can outdate its preparation. */
export function restingOnEntry(ledger: Ledger, key: string, prepare: () => Promise<Prepared>): Write {
  const readEntry = async () => JSON.stringify(await ledger.recall(key));
  let entry: string;
  return {
    lockKey: key,
    prepare: once(async () => {
      entry = await readEntry();
      return prepare();
    }),
    recheck: async (first) => (first instanceof Failure || (await readEntry()) !== entry ? prepare() : first),
  };
}
