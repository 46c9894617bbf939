import { Failure, orFailure } from "./failure.ts";
import { unreadPart } from "./reasons.ts";
import type { Warnings } from "./warnings.ts";

/** For one part of an answer that can fail while the rest stands. It gives null, and a warning that says why. */
export async function orUnknown<T>(warnings: Warnings, what: string, read: Promise<T>): Promise<T | null> {
  const found = await orFailure(read);
  if (!(found instanceof Failure)) return found;
  warnings.add(
    "unreadable",
    `Could not read ${what}, which does not mean that there are none: ${found.message}`,
    unreadPart(found),
  );
  return null;
}
