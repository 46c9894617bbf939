import { Failure, failedWith } from "../core/failure.ts";

/** ServiceNow's stock lockout script acts on the fifth wrong password. This leaves `doctor` a try. */
const MAX_REFUSALS = 3;

type Attempt = <T>(send: () => Promise<T>) => Promise<T>;

/** Keeps a wrong password from locking the account: until it has worked, it is tried one request at a time. */
export class LockoutGuard {
  #accepted = false;
  #refusals = 0;
  #lastRefusal: Failure | undefined;
  /** A failure that the requests waiting at the time would only repeat. */
  #shared: Failure | undefined;
  #trial: Promise<unknown> | undefined;

  /**
   * Call this when a request is made, and its result when the request's turn comes. `conclusive` is false
   * for an endpoint that may refuse a good password because of an access policy.
   */
  admit(conclusive: boolean): Attempt {
    const sharedOnArrival = this.#shared;
    return async (send) => {
      while (this.#trial) await this.#trial;
      if (this.#shared && this.#shared !== sharedOnArrival) throw this.#shared;
      const refusal = this.#lastRefusal;
      if (refusal && this.#refusals >= MAX_REFUSALS) {
        throw new Failure(
          refusal.code,
          `${refusal.message} So as not to lock the account, it is not tried again until the server is restarted.`,
          refusal.facts,
        );
      }
      if (refusal && !conclusive) throw refusal;
      const outcome = this.#observe(conclusive, send());
      if (!this.#accepted) {
        const release = () => {
          this.#trial = undefined;
        };
        this.#trial = outcome.then(release, release);
      }
      return outcome;
    };
  }

  async #observe<T>(conclusive: boolean, sent: Promise<T>): Promise<T> {
    try {
      const answer = await sent;
      this.#accept();
      return answer;
    } catch (error) {
      if (failedWith(error, "forbidden", "not_found", "rejected")) this.#accept();
      if (failedWith(error, "timeout") && !this.#accepted) this.#shared = error;
      if (failedWith(error, "unauthorized") && (conclusive || !this.#accepted)) {
        this.#accepted = false;
        this.#refusals += 1;
        this.#lastRefusal = error;
        if (conclusive) this.#shared = error;
      }
      throw error;
    }
  }

  #accept() {
    this.#accepted = true;
    this.#refusals = 0;
    this.#lastRefusal = undefined;
  }
}
