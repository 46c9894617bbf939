import type { Failure } from "../core/failure.ts";

const FIRST_WAIT_MS = 250;

/** How long to wait before another try of a read, or undefined to give up. `random` lies in [0, 1). */
export function retryDelay(
  failure: Failure,
  state: { retriesDone: number; retriesAllowed: number; msLeft: number; random: number },
): number | undefined {
  if (!failure.details.transient || state.retriesDone >= state.retriesAllowed) return undefined;
  const backoff = FIRST_WAIT_MS * 2 ** state.retriesDone;
  const wait = (failure.details.retryAfterMs ?? backoff / 2) + (backoff / 2) * state.random;
  return wait < state.msLeft ? wait : undefined;
}
