import { webcrypto } from "node:crypto";
import { LRUCache } from "lru-cache";
import { SECOND } from "../../core/clock.ts";
import type { Job, Outcome, Text } from "./job.ts";
import { MB } from "./limits.ts";
import { runWorker } from "./run-worker.ts";

/** Each time that a long document is opened, it is read this many times further than is needed. */
const READ_AHEAD = 4;

/** The memory that a text keeps alive, which for a member of an archive can be more than its length. */
const sizeOf = (text: Text) =>
  [...new Set([text, ...(text.inner ?? [])].map(({ bytes }) => bytes.buffer))].reduce(
    (sum, { byteLength }) => sum + byteLength,
    1,
  );

const texts = new LRUCache<string, Text>({
  max: 16,
  maxSize: 32 * MB,
  sizeCalculation: sizeOf,
  ttl: 300 * SECOND,
  ttlAutopurge: true,
});

/**
 * Opens a file far enough for `neededBytes` of its text, and keeps the text for the pages that follow. The key is a
 * hash of the file, so only a caller who has just downloaded the same bytes is given it.
 */
export async function openCached(job: Job, neededBytes: number): Promise<Outcome> {
  const { bytes, ...request } = job;
  const hash = Buffer.from(await webcrypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
  const key = hash.toString("hex") + JSON.stringify(request);
  const kept = texts.get(key);
  if (kept && (!kept.isPartial || kept.bytes.length >= neededBytes)) return kept;
  const outcome = await runWorker({ ...job, textBytes: neededBytes * READ_AHEAD });
  if (outcome.kind === "text" || outcome.kind === "extracted") texts.set(key, outcome);
  return outcome;
}
