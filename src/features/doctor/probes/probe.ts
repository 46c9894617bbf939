import { isRefusal } from "../../../core/failure.ts";
import { isAbsentTable } from "../../../records/table-refusals.ts";
import type { ProbeContext } from "./context.ts";

export interface Outcome {
  verdict: "holds" | "fails" | "could_not_tell";
  /** It goes into public reports: fixed words, stock column names and sample sizes only. */
  detail?: string;
}

/** One row of docs/assumptions.md that reads can settle. */
export interface Probe {
  /** Word for word as in that page. */
  assumption: string;
  /** A `Failure` that escapes becomes "could not tell". */
  run(context: ProbeContext): Promise<Outcome>;
}

export type Probes = Record<string, Probe>;

export const HOLDS: Outcome = { verdict: "holds" };
export const fails = (detail: string): Outcome => ({ verdict: "fails", detail });
export const couldNotTell = (detail: string): Outcome => ({ verdict: "could_not_tell", detail });
export const holdsIf = (isSo: boolean, otherwise: string) => (isSo ? HOLDS : fails(otherwise));

/** For a read whose refusal is itself the answer. */
export function failsIfRefused(work: Promise<Outcome>): Promise<Outcome> {
  return work.catch((error) => {
    if (!isRefusal(error)) throw error;
    if (isAbsentTable(error)) return fails("the instance has no such table");
    return fails(
      error.details.status ? `refused with HTTP ${error.details.status}` : "its rows are withheld",
    );
  });
}

/** Tries each column. One that fails settles it, and otherwise one that is untried leaves it open. */
export async function onEach(columns: string[], run: (column: string) => Promise<Outcome>): Promise<Outcome> {
  if (columns.length === 0) return couldNotTell("every column to try is hidden");
  const outcomes = await Promise.all(columns.map(async (column) => ({ column, ...(await run(column)) })));
  for (const verdict of ["fails", "could_not_tell"] as const) {
    const found = outcomes.filter((outcome) => outcome.verdict === verdict);
    if (found.length > 0)
      return { verdict, detail: found.map(({ column, detail }) => `${column}: ${detail}`).join("; ") };
  }
  return HOLDS;
}
