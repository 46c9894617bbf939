import { type Clock, MINUTE } from "../core/clock.ts";
import { Failure, failedWith } from "../core/failure.ts";

/** ServiceNow's stock lockout script acts on the fifth wrong password. */
const MAX_REFUSALS = 4;
const PAUSE = 15 * MINUTE;

/** Keeps a wrong password from locking the account: until it has worked, it is tried one request at a time. */
export class LockoutGuard {
  #accepted = false;
  #refusals = 0;
  #last: { failure: Failure; at: number; conclusive: boolean } | undefined;
  #trial: Promise<unknown> | undefined;

  constructor(private readonly clock: Clock) {}

  /** `conclusive` is false for an endpoint that may refuse a good password because of an access policy. */
  async attempt<T>(conclusive: boolean, send: () => Promise<T>): Promise<T> {
    const lastOnArrival = this.#last;
    while (this.#trial) await this.#trial;
    const last = this.#last;
    if (last?.conclusive && last !== lastOnArrival) throw last.failure;
    if (last && this.#refusals >= MAX_REFUSALS && this.clock.now() - last.at < PAUSE) {
      const pause = "So as not to lock the account, it is not tried again for 15 minutes or until a restart.";
      throw new Failure(last.failure.code, `${last.failure.message} ${pause}`, last.failure.facts);
    }
    if (this.#accepted) return this.#observe(conclusive, send());
    const outcome = this.#observe(conclusive, send());
    const release = () => {
      this.#trial = undefined;
    };
    this.#trial = outcome.then(release, (error) => {
      // With no answer at all, the requests that wait would each spend the same time for nothing.
      if (failedWith(error, "timeout"))
        this.#last = { failure: error, at: this.clock.now(), conclusive: true };
      release();
    });
    return outcome;
  }

  async #observe<T>(conclusive: boolean, sent: Promise<T>): Promise<T> {
    try {
      const answer = await sent;
      this.#accept();
      return answer;
    } catch (error) {
      if (failedWith(error, "forbidden", "not_found", "rejected")) this.#accept();
      if (failedWith(error, "unauthorized") && (conclusive || !this.#accepted)) {
        this.#accepted = false;
        this.#refusals += 1;
        this.#last = { failure: error, at: this.clock.now(), conclusive };
      }
      throw error;
    }
  }

  #accept() {
    this.#accepted = true;
    this.#refusals = 0;
  }
}
