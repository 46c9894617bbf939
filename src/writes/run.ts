// The one write path: every create, update, upload, link and batch of every tool goes through `run`.

import { Failure, orFailure } from "../core/failure.ts";
import { reasonsOf } from "../core/reasons.ts";
import type { RowReport } from "../core/warnings.ts";
import { quoted } from "../core/words.ts";
import { authorize, preview } from "./authorize.ts";
import type { WriteContext } from "./context.ts";
import { callersTold } from "./description.ts";
import type { Member } from "./dispatch.ts";
import { dispatch } from "./dispatch.ts";
import { allProblems, mayPassOnRepeat } from "./problems.ts";
import type { DryRun, Outcome, PreparedWrite, Write, WriteResult } from "./write.ts";
import { replayed } from "./write.ts";

export interface RunOptions {
  isDryRun?: boolean;
  /** The question that heads a batch's one approval. Without it, each write is shown under its own title. */
  heading?: string;
  /** What the caller has already found wrong, such as numbers that fit no record. They are reported with the rest. */
  problems?: Failure[];
}

export interface RunResult {
  /** One for each write, in the same order. */
  outcomes: Outcome[];
  /** How many different callers the writes reach with a comment or a resolution. */
  callersTold: number;
  dryRun?: DryRun;
}

/** Prepares every write, or throws one error that lists all that is wrong. */
async function prepareAll(writes: Write[], { problems = [], heading }: RunOptions): Promise<Member[]> {
  const members = await Promise.all(
    writes.map(async (write) => ({ write, prepared: await orFailure(write.prepare()) })),
  );
  // A write that is still on its way holds up only the one that it concerns, which is prepared again under its lock.
  const found = [
    ...problems.map((failure) => ({ failure })),
    ...members.flatMap(({ write, prepared }) =>
      prepared instanceof Failure && prepared.code !== "outcome_unknown" && !prepared.details.isPending
        ? [{ number: heading && write.number, failure: prepared }]
        : [],
    ),
  ];
  if (found.length === 0) return members;
  const blockers = toSend(members).flatMap(({ record, blockers }) =>
    blockers.map((failure) => ({ number: record.number, failure })),
  );
  throw allProblems([...found, ...blockers]);
}

const toSend = (members: Member[]): PreparedWrite[] =>
  members.flatMap(({ prepared }) => (prepared instanceof Failure || prepared.replay ? [] : [prepared]));

async function previewOf({ prepared }: Member): Promise<Outcome> {
  if (prepared instanceof Failure) return prepared;
  if (prepared.replay) return replayed(prepared);
  const { before, warnings } = prepared;
  const { changes } = await prepared.forecast();
  for (const { field, requested, to, to_label } of changes)
    if (requested !== undefined)
      warnings.addFirst(
        "not_applied",
        `\`${field}\` will probably not take. A stock instance makes it ${quoted(to_label ?? to)}.`,
        [{ code: "would_not_take", field, stored: to_label ?? to }],
      );
  return { status: "previewed", write: prepared, row: before, changes, warnings };
}

function rowReportOf(outcome: Outcome): RowReport {
  if (outcome instanceof Failure)
    return {
      warnings: [{ code: "not_applied", message: outcome.message, reasons: reasonsOf(outcome) }],
      readers: [],
    };
  const { warnings, write } = outcome;
  return { warnings: [...warnings.list(), ...warnings.notes()], readers: write?.audience.readers ?? [] };
}

function resultOf(
  { warnings }: WriteContext,
  members: Member[],
  outcomes: Outcome[],
  dryRun?: DryRun,
): RunResult {
  for (const [index, outcome] of outcomes.entries())
    warnings.rows[members[index]?.write.number ?? ""] = rowReportOf(outcome);

  const writes = outcomes.flatMap((outcome) => (outcome instanceof Failure ? [] : (outcome.write ?? [])));
  return { outcomes, callersTold: callersTold(writes), dryRun };
}

/** Checks every write first, asks a person once if need be, and then sends each under its lock. */
export async function run(context: WriteContext, writes: Write[], options: RunOptions): Promise<RunResult> {
  const { isDryRun, heading } = options;
  const members = await prepareAll(writes, options);
  if (isDryRun)
    return resultOf(
      context,
      members,
      await Promise.all(members.map(previewOf)),
      await preview(context, toSend(members), heading),
    );
  if (!members.some(({ prepared }) => prepared instanceof Failure)) context.call.noteChecked();
  const approved = await authorize(context, toSend(members), heading);
  const outcomes = await dispatch(context, members, approved);
  if (writes.length > 1 && outcomes.some(mayPassOnRepeat)) context.call.noteUnfinished();
  return resultOf(context, members, outcomes);
}

/** `run` for a list of one. Its failure is the call's, and so are its warnings. */
export async function runOne(
  context: WriteContext,
  write: Write,
  isDryRun?: boolean,
): Promise<WriteResult & { dryRun?: DryRun }> {
  const {
    outcomes: [outcome],
    dryRun,
  } = await run(context, [write], { isDryRun });
  if (!outcome || outcome instanceof Failure) throw outcome;
  context.warnings.include(outcome.warnings);
  return { ...outcome, dryRun };
}
