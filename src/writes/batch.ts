import pLimit from "p-limit";
import { Failure, failedWith, orFailure } from "../core/failure.ts";
import type { Warnings } from "../core/warnings.ts";
import type { Row } from "../servicenow/row.ts";
import { warnOfLikelyMisses } from "../tables/incident/predict.ts";
import { type Authorization, authorize, preview } from "./commit.ts";
import type { WriteContext } from "./context.ts";
import { callersTold } from "./description.ts";
import { inTurnOn } from "./idempotency/locks.ts";
import { readAgain } from "./kinds/targets.ts";
import { commitUpdate, replayUpdate } from "./kinds/update.ts";
import { allProblems, type BatchRequest, type Member, prepareBatch } from "./prepare-batch.ts";
import { prepareUpdate } from "./prepare-update.ts";
import type { Outlook, PreparedWrite, WriteResult } from "./prepared.ts";

const AT_ONCE = 4;

type Outcome = WriteResult | Failure;

export interface BatchItem {
  before: Row;
  result: Outcome;
  warnings: Warnings;
}

export interface BatchResult {
  items: BatchItem[];
  /** How many different callers the writes reach with a comment or a resolution. */
  callersTold: number;
  /** Set for a dry run. */
  outlook?: Outlook;
}

const writeOf = ({ prepared }: Member) => (prepared instanceof Failure ? undefined : prepared.write);

/** One problem for each reason, with the incidents that it stops. */
function withNumbers(writes: PreparedWrite[], reasons: "blockers" | "likelyRefusals"): Failure[] {
  const problems = writes.flatMap((write) =>
    write[reasons].map((failure) => ({ number: write.record.number, failure })),
  );
  return problems.length > 0 ? [allProblems(problems)] : [];
}

async function previewOne({ own, prepared }: Member, outlook: Outlook): Promise<Outcome> {
  if (prepared instanceof Failure) return prepared;
  const { write, before } = prepared;
  if (!write) return replayUpdate(own, prepared);
  await warnOfLikelyMisses(own, write.changes);
  return { status: "previewed", write, row: before, changes: write.changes, outlook };
}

/** A list edit rests on the list as it was read, which in a long batch can be a while ago. */
function commitOne(
  { target, request, own, prepared }: Member,
  authorization: Authorization,
  isFollower: boolean,
): Promise<Outcome> {
  if (prepared instanceof Failure) return Promise.resolve(prepared);
  const names = request.plan.map(({ field }) => field.name);
  return orFailure(
    inTurnOn(own, target.row, async (isStale) => {
      const mustRead = isStale || isFollower || request.plan.some(({ edit }) => edit);
      const current = mustRead
        ? await prepareUpdate(own, await readAgain(own, target, names), request)
        : prepared;
      return commitUpdate(own, current, authorization);
    }),
  );
}

/**
 * Sends four at a time. An incident that another one of the batch reaches as its child goes after that one, and is
 * read again first, so that it does not get a note both from its parent and from us.
 */
async function commitAll(
  context: WriteContext,
  members: Member[],
  authorization: Authorization,
): Promise<Outcome[]> {
  const reached = members.flatMap(
    (member) => writeOf(member)?.reach.children.map(({ number }) => number) ?? [],
  );
  const depthOf = ({ target }: Member) =>
    reached.filter((number) => number === target.row.values.number).length;
  const outcomes = new Map<Member, Outcome>();
  const limit = pLimit(AT_ONCE);
  let halt: Failure | undefined;
  const send = async (member: Member) => {
    context.requester.signal.throwIfAborted();
    const outcome = halt
      ? new Failure(halt.code, `Not tried, after: ${halt.message}`)
      : await commitOne(member, authorization, depthOf(member) > 0);
    if (failedWith(outcome, "rate_limited", "unauthorized")) halt ??= outcome;
    context.progress(outcomes.set(member, outcome).size, members.length);
  };
  for (const depth of [...new Set(members.map(depthOf))].sort((a, b) => a - b)) {
    // Every send in flight finishes its ledger entry and audit line before a cancellation is passed on.
    const sends = await Promise.allSettled(
      members.filter((member) => depthOf(member) === depth).map((member) => limit(send, member)),
    );
    for (const sent of sends) if (sent.status === "rejected") throw sent.reason;
  }
  return members.flatMap((member) => outcomes.get(member) ?? []);
}

/** A write that the updates rest on. It shares their checks and approval, and gives them anew once it is stored. */
interface FirstWrite {
  write: PreparedWrite;
  commit(authorization: Authorization): Promise<BatchRequest>;
}

/** Checks every update first, asks once, and then sends each in its turn. */
export async function updateBatch(
  context: WriteContext,
  request: BatchRequest,
  first?: FirstWrite,
): Promise<BatchResult> {
  let members = await prepareBatch(context, request);
  const writes = [...(first ? [first.write] : []), ...members.flatMap((member) => writeOf(member) ?? [])];
  const own = {
    blockers: withNumbers(writes, "blockers"),
    likelyRefusals: withNumbers(writes, "likelyRefusals"),
  };
  const outlook = request.isDryRun ? await preview(context, writes, own) : undefined;
  let outcomes: Outcome[];
  if (outlook) outcomes = await Promise.all(members.map((member) => previewOne(member, outlook)));
  else {
    const authorization = await authorize(context, writes, { ...own, heading: request.heading });
    if (first) members = await prepareBatch(context, await first.commit(authorization));
    outcomes = await commitAll(context, members, authorization);
  }
  if (!outlook && outcomes.some((outcome) => outcome instanceof Failure)) context.noteUnfinished();
  const items = members.flatMap(({ target, own: { warnings } }, index) => {
    const result = outcomes[index];
    return result ? [{ before: target.row, result, warnings }] : [];
  });
  const done = items.flatMap(({ result }) => (result instanceof Failure ? [] : (result.write ?? [])));
  return { items, outlook, callersTold: callersTold(done) };
}
