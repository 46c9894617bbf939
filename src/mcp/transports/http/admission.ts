import { LRUCache } from "lru-cache";
import { type Clock, MINUTE, SECOND } from "../../../core/clock.ts";
import { fingerprint } from "../../../core/fingerprint.ts";
import type { Store } from "../../../store/store.ts";
import { unlessSlow } from "../../../store/unless-slow.ts";
import { HttpRefusal } from "./refusal.ts";

const MEGABYTE = 1024 * 1024;

/** Limits how much of a resource is in use at once, for each person and in total. */
class Quota {
  readonly #held = new Map<string, number>();
  total = 0;

  constructor(
    private readonly perPerson: number,
    private readonly inAll: number,
    private readonly refusal: string,
  ) {}

  take(person: string, amount: number) {
    if ((this.#held.get(person) ?? 0) + amount > this.perPerson)
      throw new HttpRefusal(429, "rate_limited", this.refusal, { "retry-after": "1" });
    if (this.total + amount > this.inAll)
      throw new HttpRefusal(503, "unavailable", "The server is full", { "retry-after": "2" });
    this.release(person, -amount);
  }

  release(person: string, amount: number) {
    const held = (this.#held.get(person) ?? 0) - amount;
    if (held > 0) this.#held.set(person, held);
    else this.#held.delete(person);
    this.total -= amount;
  }
}

/** Turns work away at once, so that nobody waits behind a queue that one person has filled. */
export class Admission {
  readonly calls = new Quota(8, 256, "More than 8 calls at once");
  readonly bodyBytes = new Quota(16 * MEGABYTE, 128 * MEGABYTE, "More than 16 MB of requests at once");
  isDraining = false;
  readonly #allowances = new LRUCache<string, { left: number; at: number }>({ max: 10_000 });

  constructor(
    private readonly clock: Clock,
    private readonly perMinute: number,
    private readonly shared?: Store,
  ) {}

  assertOpen() {
    if (this.isDraining)
      throw new HttpRefusal(503, "unavailable", "This replica is stopping", {
        "retry-after": "1",
        connection: "close",
      });
  }

  /** Holds a person to the rate here, and over all replicas while the shared store answers. */
  async spend(person: string, requests: number) {
    this.#spendHere(person, requests);
    const used =
      this.shared &&
      (await unlessSlow(this.shared, this.shared.increment(`rate-${fingerprint(person)}`, requests, MINUTE)));
    if (used && used.count > this.perMinute) throw this.#tooFast(used.msLeft);
  }

  #tooFast(waitMs: number) {
    return new HttpRefusal(429, "rate_limited", `More than ${this.perMinute} requests a minute`, {
      "retry-after": String(Math.ceil(waitMs / SECOND)),
    });
  }

  /** A token bucket that holds a minute's worth. */
  #spendHere(person: string, requests: number) {
    const now = this.clock.now();
    const { left = this.perMinute, at = now } = this.#allowances.get(person) ?? {};
    const available = Math.min(this.perMinute, left + ((now - at) * this.perMinute) / MINUTE);
    if (available < requests) throw this.#tooFast(((requests - available) / this.perMinute) * MINUTE);
    this.#allowances.set(person, { left: available - requests, at: now });
  }
}
