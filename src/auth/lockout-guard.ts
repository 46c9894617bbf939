import { type Clock, SECOND } from "../core/clock.ts";
import { Failure, failedWith } from "../core/failure.ts";

/** A stock instance locks an account at the fifth wrong password. Stopping at three leaves `doctor` one try. */
const MAX_REFUSALS = 3;
/** The password may have been changed since it was last accepted, and five at once would then lock the account. */
const MAX_IN_FLIGHT_UNPROVEN = 4;
/** For this long, an answer shows that the password still holds. */
const PROOF_LIFETIME = SECOND;

type Attempt = <T>(send: () => Promise<T>) => Promise<T>;

/**
 * Keeps a wrong password from locking the account. Until the password has been accepted, and again after
 * any 401, requests go one at a time. After a pause, at most four go until one of them is answered.
 *
 * Example: a tool call starts six requests with a wrong password. The first is sent and gets
 * a 401, and the five that waited fail with the same error unsent, so the instance counts one wrong try.
 */
export class LockoutGuard {
  #acceptedAt: number | undefined;
  #refusals = 0;
  #lastRefusal: Failure | undefined;
  /** The latest 401 or timeout. Requests that were already queued when it came fail with it, unsent. */
  #failureForQueued: Failure | undefined;
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(private readonly clock: Clock) {}

  /**
   * Call this when a request is queued, and send the request through the function that it returns.
   * `conclusive` says that a 401 proves the password wrong. It is false for an endpoint where an access
   * policy may answer 401 to a good password. A write follows its own check at once, and is not held back.
   */
  admit(conclusive: boolean, isWrite = false): Attempt {
    const failureOnArrival = this.#failureForQueued;
    return async (send) => {
      while (this.#inFlight.size >= this.#mostInFlight(isWrite)) await Promise.race(this.#inFlight);
      if (this.#failureForQueued && this.#failureForQueued !== failureOnArrival) throw this.#failureForQueued;
      const refusal = this.#lastRefusal;
      if (refusal && this.#refusals >= MAX_REFUSALS) {
        throw new Failure(
          refusal.code,
          `${refusal.message} So as not to lock the account, it is not tried again until the server is restarted.`,
          refusal.details,
        );
      }
      if (refusal && !conclusive) throw refusal;
      const outcome = this.#observe(conclusive, send());
      const release = () => this.#inFlight.delete(settled);
      const settled: Promise<unknown> = outcome.then(release, release);
      this.#inFlight.add(settled);
      return outcome;
    };
  }

  get #accepted() {
    return this.#acceptedAt !== undefined;
  }

  #mostInFlight(isWrite: boolean): number {
    if (this.#acceptedAt === undefined) return 1;
    const sinceAccepted = Math.abs(this.clock.now() - this.#acceptedAt);
    return isWrite || sinceAccepted < PROOF_LIFETIME ? Number.POSITIVE_INFINITY : MAX_IN_FLIGHT_UNPROVEN;
  }

  async #observe<T>(conclusive: boolean, sent: Promise<T>): Promise<T> {
    try {
      const answer = await sent;
      this.#accept();
      return answer;
    } catch (error) {
      if (failedWith(error, "forbidden", "not_found", "rejected")) this.#accept();
      if (failedWith(error, "timeout") && !this.#accepted) this.#failureForQueued = error;
      if (failedWith(error, "unauthorized") && (conclusive || !this.#accepted)) {
        this.#refusals += 1;
        this.#lastRefusal = error;
        if (conclusive) this.#failureForQueued = error;
      }
      // Even an inconclusive 401 may be the first sign of a changed password.
      if (failedWith(error, "unauthorized")) this.#acceptedAt = undefined;
      throw error;
    }
  }

  #accept() {
    this.#acceptedAt = this.clock.now();
    this.#refusals = 0;
    this.#lastRefusal = undefined;
  }
}
