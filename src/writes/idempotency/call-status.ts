import { Failure, orFailure } from "../../core/failure.ts";
import type { Ledger } from "./ledger.ts";

/** What one call has done so far: whether it may still say "Nothing was changed", and what a repeat of it must know. */
export class CallStatus {
  /** Set once a write of this call, or of an earlier try of it, may have been stored. */
  mayHaveChanged = false;
  #sending: Promise<void> | undefined;
  #hasChecked = false;
  #isUnfinished = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly signal: AbortSignal,
  ) {}

  /** Called before each send. The entry lets a repeat know of this try before it has read anything. */
  noteSending(): Promise<void> {
    this.#sending ??= this.ledger.record("sending", [{ key: this.ledger.requestKey, details: {} }]);
    return this.#sending;
  }

  noteChanged() {
    this.mayHaveChanged = true;
  }

  /** Called once it is known what became of any earlier try of this call. */
  noteChecked() {
    this.#hasChecked = true;
  }

  /** Called when part of a batch failed in a way that may pass. The same call then resumes it. */
  noteUnfinished() {
    this.#isUnfinished = true;
  }

  get #hasLooked() {
    return this.#sending !== undefined || this.#hasChecked;
  }

  /** Ends a call that succeeded. */
  async succeeded() {
    const { ledger } = this;
    if (this.#hasLooked && !this.#isUnfinished) await ledger.forget([ledger.requestKey]);
    ledger.close(this.#isUnfinished ? "unfinished" : "answered");
  }

  /** Ends a call that failed. A repeat that failed before it could check its earlier try is made to say so. */
  async failed(failure: Failure): Promise<Failure> {
    const { ledger } = this;
    const isUnknown = failure.code === "outcome_unknown" || this.signal.aborted;
    if (this.#hasLooked && !isUnknown) await ledger.forget([ledger.requestKey]);
    const earlier =
      this.#hasLooked || isUnknown ? undefined : await orFailure(ledger.recall(ledger.requestKey));
    ledger.close(isUnknown ? "unanswered" : this.#isUnfinished ? "unfinished" : "answered");
    if (!earlier) return failure;
    this.mayHaveChanged = true;
    const doubt =
      earlier instanceof Failure
        ? "it could not check on any earlier try"
        : "its earlier try got no clear answer and may have been stored";
    return new Failure(
      failure.code,
      `${failure.message} This call sent nothing, but ${doubt}.`,
      failure.details,
    );
  }
}
