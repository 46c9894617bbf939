import { type Clock, DAY, SECOND } from "../core/clock.ts";
import type { ErrorCode } from "../core/codes.ts";
import { Failure } from "../core/failure.ts";

/** ServiceNow's rate limits are hourly. This keeps a nonsensical header from stopping the server for good. */
const LONGEST_PAUSE = DAY;

interface Paused {
  until: number;
  code: ErrorCode;
}

/** Where the replicas of a team server tell each other of one identity's pause. */
export interface SharedPause {
  load(): Promise<Paused | undefined>;
  save(pause: Paused, ttlMs: number): Promise<unknown>;
}

/** The time for which the instance has asked one identity, with Retry-After, to send nothing. */
export class Pause {
  #until = 0;
  #code: ErrorCode = "rate_limited";

  constructor(
    private readonly clock: Clock,
    private readonly shared?: SharedPause,
  ) {}

  /** Takes on a longer pause that another replica has been given. */
  async catchUp() {
    const pause = await this.shared?.load();
    if (pause && pause.until > this.#until) [this.#until, this.#code] = [pause.until, pause.code];
  }

  /** Begins or lengthens the pause, if this failure asks for one. */
  async note({ code, details: { transient, retryAfterMs } }: Failure) {
    if (!transient || !retryAfterMs || retryAfterMs <= this.msLeft()) return;
    this.#until = this.clock.now() + Math.min(retryAfterMs, LONGEST_PAUSE);
    this.#code = code;
    await this.shared?.save({ until: this.#until, code }, this.msLeft());
  }

  msLeft(): number {
    return Math.max(0, this.#until - this.clock.now());
  }

  /** Throws unless the pause is over, or will be in less than `ms`. */
  assertEndsWithin(ms: number) {
    const retryAfterMs = this.msLeft();
    if (retryAfterMs === 0 || retryAfterMs < ms) return;
    throw new Failure(
      this.#code,
      `The instance has asked this account to pause (Retry-After), so the request was not sent. Try again in ${Math.ceil(retryAfterMs / SECOND)} s.`,
      { transient: true, retryAfterMs },
    );
  }
}
