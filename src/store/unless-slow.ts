import { setTimeout as delay } from "node:timers/promises";
import { Failure, orFailure, startInBackground } from "../core/failure.ts";
import type { Store } from "./store.ts";

const PATIENCE_MS = 250;

/** The stores whose latest answer was late, or a failure. */
const troubled = new WeakSet<Store>();

/**
 * For work on a shared store that a read can do without. Gives undefined if the store fails or is slow. After that
 * nobody waits for it, though the work is still started, until it has answered in time again.
 */
export async function unlessSlow<T>(store: Store, work: Promise<T | Failure>): Promise<T | undefined> {
  const began = performance.now();
  const done = orFailure(work).then((result) => {
    if (result instanceof Failure) return void troubled.add(store);
    if (performance.now() - began < PATIENCE_MS) troubled.delete(store);
    return result;
  });
  startInBackground(done);
  if (troubled.has(store)) return undefined;
  const answered = new AbortController();
  const late = delay(PATIENCE_MS, undefined, { signal: answered.signal }).then(
    () => void troubled.add(store),
    () => undefined,
  );
  return Promise.race([done, late]).finally(() => answered.abort());
}
