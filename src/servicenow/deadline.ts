import { type Clock, SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";

/** With less time left in its call, a write would probably go unanswered, so it is not sent. */
const LEAST_TIME_FOR_A_WRITE = 3 * SECOND;

interface Terms {
  clock: Clock;
  origin: string;
  timeoutMs: number;
}

/** The time that one request has, from joining the queue to the last byte of its answer. */
export class Deadline {
  readonly #ended = new AbortController();
  readonly #abandoned = new AbortController();
  #timers: NodeJS.Timeout[] = [];
  #endsAt = 0;
  /** The request's own timeout, or what is left of its call's time if that is less. */
  timeoutMs = 0;
  #isOnTheWire = false;
  #reason: unknown;

  constructor(
    private readonly terms: Terms,
    private readonly isWrite: boolean,
    private readonly callEndsAt = Number.POSITIVE_INFINITY,
  ) {
    if (callEndsAt - terms.clock.now() <= (isWrite ? LEAST_TIME_FOR_A_WRITE : 0))
      throw new Failure(
        "timeout",
        `Gave up on ${terms.origin}: it answers so slowly that the call would outlast the minute that assistants wait. Try again.`,
      );
    this.restart();
  }

  /** Aborts when the time is up or the call is cancelled. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /**
   * Aborts, with the error to report, only while the request waits. Queues listen to this one, so that a write
   * which has left is never reported as one that has not.
   */
  get abandoned(): AbortSignal {
    return this.#abandoned.signal;
  }

  msLeft(): number {
    return this.#endsAt - this.terms.clock.now();
  }

  restart() {
    const { clock } = this.terms;
    const timeoutMs = Math.min(
      this.terms.timeoutMs,
      Math.ceil((this.callEndsAt - clock.now()) / SECOND) * SECOND,
    );
    this.timeoutMs = timeoutMs;
    this.clear();
    this.#endsAt = clock.now() + timeoutMs;
    this.#timers = [setTimeout(() => this.end(this.#waitedFor(timeoutMs)), timeoutMs)];
    // A write that left with no time for its answer would have an unknown outcome, so it waits only half as long.
    const half = timeoutMs / 2;
    if (this.isWrite) this.#timers.push(setTimeout(() => this.#abandon(this.#waitedFor(half)), half));
  }

  /** Call this just before sending. It throws if the request has been given up. */
  leave() {
    this.abandoned.throwIfAborted();
    this.#isOnTheWire = true;
  }

  /** Call this when a try has failed, and the request is to wait for another. */
  waitAgain() {
    this.#isOnTheWire = false;
    if (this.ended.aborted) throw this.#reason;
  }

  end(reason: unknown) {
    this.#abandon(reason);
    this.#reason = reason;
    this.#ended.abort();
  }

  clear() {
    for (const timer of this.#timers) clearTimeout(timer);
  }

  #abandon(reason: unknown) {
    if (!this.#isOnTheWire) this.#abandoned.abort(reason);
  }

  #waitedFor(ms: number): Failure {
    return new Failure(
      "timeout",
      `Gave up on ${this.terms.origin}: after ${ms / SECOND} s the request was still waiting for others to be answered, and it was not sent. Try again with fewer calls at once, or raise SERVICENOW_TIMEOUT.`,
    );
  }
}

/**
 * The open requests of one tool call. A report may queue hundreds at once, and waiting for its own earlier
 * requests is no sign of trouble: each answer gives those that are still queued their full time again.
 */
export class CallRequests {
  readonly #open = new Set<Deadline>();
  readonly #queued = new Set<Deadline>();

  constructor(signal?: AbortSignal) {
    signal?.addEventListener("abort", () => {
      for (const deadline of this.#open) deadline.end(signal.reason);
    });
  }

  add(deadline: Deadline) {
    this.#open.add(deadline);
    this.#queued.add(deadline);
  }

  noteTurnOf(deadline: Deadline) {
    this.#queued.delete(deadline);
  }

  noteAnswer() {
    for (const deadline of this.#queued) deadline.restart();
  }

  remove(deadline: Deadline) {
    deadline.clear();
    this.#open.delete(deadline);
    this.#queued.delete(deadline);
  }
}
