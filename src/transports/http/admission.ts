import { LRUCache } from "lru-cache";
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import { HttpRefusal } from "./refusal.ts";

const MAX_PER_PERSON = 8;
const MAX_IN_ALL = 256;

/** Turns work away at once, so that nobody waits behind a queue that one person has filled. */
export class Admission {
  readonly #allowances = new LRUCache<string, { left: number; at: number }>({ max: 10_000 });
  readonly #running = new Map<string, number>();
  inFlight = 0;

  constructor(
    private readonly clock: Clock,
    private readonly perMinute: number,
  ) {}

  /** A token bucket that holds a minute's worth. */
  spend(person: string, requests: number) {
    const now = this.clock.now();
    const { left = this.perMinute, at = now } = this.#allowances.get(person) ?? {};
    const available = Math.min(this.perMinute, left + ((now - at) * this.perMinute) / MINUTE);
    if (available < requests) {
      const seconds = Math.ceil((((requests - available) / this.perMinute) * MINUTE) / SECOND);
      throw new HttpRefusal(429, "rate_limited", `More than ${this.perMinute} requests a minute`, {
        "retry-after": String(seconds),
      });
    }
    this.#allowances.set(person, { left: available - requests, at: now });
  }

  /** Returns the function to call when the work ends. */
  begin(person: string, calls: number): () => void {
    if ((this.#running.get(person) ?? 0) + calls > MAX_PER_PERSON)
      throw new HttpRefusal(429, "rate_limited", `More than ${MAX_PER_PERSON} calls at once`, {
        "retry-after": "1",
      });
    if (this.inFlight + calls > MAX_IN_ALL)
      throw new HttpRefusal(503, "unavailable", "The server is full", { "retry-after": "2" });
    const add = (count: number) => {
      const running = (this.#running.get(person) ?? 0) + count;
      if (running > 0) this.#running.set(person, running);
      else this.#running.delete(person);
      this.inFlight += count;
    };
    add(calls);
    return () => add(-calls);
  }
}
