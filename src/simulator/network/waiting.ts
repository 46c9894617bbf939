const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Rejects with the signal's reason, as fetch does. */
export function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Holds the process open like a silent socket, but only while the caller has a way to give up. */
export async function untilAborted(signal: AbortSignal | undefined): Promise<never> {
  if (signal) await sleep(LONGEST_TIMER_MS, signal);
  return new Promise(() => {});
}
