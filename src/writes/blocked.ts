import type { Failure } from "../core/failure.ts";
import type { Prepared, Write } from "./write.ts";

/** Adds reasons not to send a write. A repeat sends nothing, so nothing blocks it. */
export const withBlockers = (prepared: Prepared, blockers: Failure[]): Prepared =>
  prepared.replay || blockers.length === 0
    ? prepared
    : { ...prepared, blockers: [...blockers, ...prepared.blockers] };

/** For a write that is blocked by a record other than its own, as a new record is by the closed one that it is for. */
export const blockedBy = (write: Write, blockers: Failure[]): Write => ({
  ...write,
  prepare: async () => withBlockers(await write.prepare(), blockers),
  recheck: async (first, since) => withBlockers(await write.recheck(first, since), blockers),
});
