import { Failure } from "../../core/failure.ts";
import type { BatchEntry, Incident, Preview } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { unique } from "../../core/words.ts";
import type { Context } from "../../records/context.ts";
import { presentIncident } from "../../records/present.ts";
import { allProblems, mayPassOnRepeat } from "../../writes/problems.ts";
import type { RunResult } from "../../writes/run.ts";
import type { DryRun, Outcome, Write, WriteResult } from "../../writes/write.ts";

export const presentDryRun = (dryRun: DryRun | undefined): Preview | undefined =>
  dryRun && {
    _dry_run: true,
    _blockers:
      dryRun.blockers.length > 0
        ? dryRun.blockers.map(({ code, message }) => ({ code, message }))
        : undefined,
    _needs_approval: dryRun.needsApproval || undefined,
  };

export async function presentWrite(
  context: Context,
  result: WriteResult & { dryRun?: DryRun },
  table?: string,
): Promise<Incident> {
  const incident = {
    ...(await presentIncident(context, result.row, undefined, table)),
    ...presentDryRun(result.dryRun),
  };
  const hasEnded = result.warnings.list().some(({ code }) => code === "ended");
  if (result.status === "replayed")
    return { ...incident, _replayed: true, _ended: hasEnded || undefined, _changes: result.changes };
  const { audience, cascade } = result.write;
  return {
    ...incident,
    _changes: result.changes,
    _audience: audience.description,
    _children: cascade.children.length > 0 ? cascade.children : undefined,
  };
}

/** One write of a batch, and what came of it. */
export interface BatchItem {
  number: string;
  outcome: Outcome;
}

export const itemsOfRun = (writes: Write[], { outcomes }: RunResult): BatchItem[] =>
  outcomes.map((outcome, index) => ({ number: writes[index]?.number ?? "", outcome }));

export const failureStatus = ({ code }: Failure) => (code === "outcome_unknown" ? "unknown" : "failed");

export function presentItem({ number, outcome }: BatchItem): BatchEntry {
  if (outcome instanceof Failure)
    return { number, changes: [], error: `${outcome.code}: ${outcome.message}` };
  const { status, write, changes, warnings } = outcome;
  const children = write?.cascade.children ?? [];
  return {
    number,
    changes,
    children: children.length > 0 ? children : undefined,
    audience: status === "previewed" ? write.audience.description : undefined,
    understood: warnings.understood.length > 0 ? warnings.understood : undefined,
    warnings: warnings.messages.length > 0 ? warnings.messages : undefined,
  };
}

/** What to do about the writes of a batch that failed. */
const adviceOnRest = (items: BatchItem[]) =>
  items.some(({ outcome }) => mayPassOnRepeat(outcome))
    ? "Repeating this call finishes the rest."
    : "Those were refused for good. Once the cause is mended, name only them.";

/** Warns of a partial run. If none of `total` is done it throws, under the code that the failures share. */
export function assertSomeDone(warnings: Warnings, items: BatchItem[], total: number, verb: string) {
  const problems = items.flatMap(({ number, outcome }) =>
    outcome instanceof Failure ? [{ number, failure: outcome }] : [],
  );
  if (problems.length === 0) return;
  if (problems.length < total)
    return warnings.addFirst(
      "not_applied",
      `${problems.length} of ${total} are not ${verb}. ${adviceOnRest(items)}`,
      [{ code: "not_applied" }],
    );
  const codes = unique(problems.map(({ failure }) => failure.code));
  const [shared = "rejected"] =
    codes.length === 1 ? codes : codes.filter((code) => code === "outcome_unknown");
  const { message, details } = allProblems(problems);
  throw new Failure(shared, `No incident is known to be ${verb}. ${message}`, { reasons: details.reasons });
}
