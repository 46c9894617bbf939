import type { ErrorCode, Reason } from "./codes.ts";

export interface FailureDetails {
  status?: number;
  /** The instance's own words. */
  reason?: string;
  transactionId?: string;
  /** Another try of the same read may succeed. */
  transient?: boolean;
  retryAfterMs?: number;
  isTls?: boolean;
  /** The instance dropped a term, and there was no other way to the answer. */
  isFilterIgnored?: boolean;
  /** The instance does not have the table, as against refusing it. */
  isAbsentTable?: boolean;
  /** The answer was past the size limit. */
  isTooLarge?: boolean;
  /** Other writes are in the way for now: one that is still being sent, or those that fill the hourly cap. */
  isPending?: boolean;
  /** The write was stored, although the call fails. */
  wasStored?: boolean;
  /** The message as codes and values, for a view. */
  reasons?: Reason[];
}

/** An expected failure. Its message is for the model, may name incident content, and is never logged. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }
}

export const invalid = (message: string) => new Failure("invalid_input", message);

export const failedWith = (error: unknown, ...codes: ErrorCode[]): error is Failure =>
  error instanceof Failure && codes.includes(error.code);

/** The instance answered, and its answer is that this account cannot have this table or endpoint. */
export const isRefusal = (error: unknown): error is Failure =>
  failedWith(error, "forbidden", "not_found", "rejected", "unauthorized");

/** For work that may fail without failing the call. Faults of our own and cancellation still throw. */
export async function orFailure<T>(work: Promise<T>): Promise<T | Failure> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Starts work ahead of need: if the call ends before it is awaited, its failure goes unreported. */
export function startInBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
