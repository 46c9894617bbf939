// Sends the prepared writes of one call in waves, each write checked again under its lock.

import { Failure, failedWith, orFailure } from "../core/failure.ts";
import { MAX_WRITES_IN_FLIGHT } from "../servicenow/sessions.ts";
import type { Approved } from "./authorize.ts";
import { assertStillAuthorized } from "./authorize.ts";
import { commit } from "./commit.ts";
import type { WriteContext } from "./context.ts";
import { withLocks } from "./idempotency/locks.ts";
import { changedMeanwhile } from "./problems.ts";
import type { Outcome, Prepared, SincePrepared, Write, WriteResult } from "./write.ts";
import { replayed } from "./write.ts";

/** As many as a connection sends at once, so that no write waits in a queue after it was checked. */
const WAVE_SIZE = MAX_WRITES_IN_FLIGHT;

/** A write of a call, and what preparing it gave. */
export interface Member {
  write: Write;
  prepared: Prepared | Failure;
}

const isReplay = ({ prepared }: Member) => !(prepared instanceof Failure) && prepared.replay !== undefined;

/** The write passed these checks a moment ago, so someone has changed the record since. */
function asConflict(error: unknown): never {
  throw failedWith(error, "policy", "not_found", "invalid_input") ? changedMeanwhile(error.message) : error;
}

async function sendOne(
  context: WriteContext,
  { write, prepared: first }: Member,
  since: SincePrepared,
  approved: Approved,
): Promise<WriteResult> {
  const prepared = await write.recheck(first, since).catch(asConflict);
  if (prepared.replay) {
    await prepared.acknowledge();
    return replayed(prepared);
  }
  if (prepared !== first) await assertStillAuthorized(context, prepared, approved.get(first));
  const sent = await commit(context, prepared);
  await prepared.report?.(sent);
  const { row, changes } = sent;
  const { warnings } = prepared;
  return sent.outcome === "replayed"
    ? { status: "replayed", row, warnings }
    : { status: "written", write: prepared, row, changes, warnings };
}

/**
 * The writes to send next. Repeats go first and together, as they need no request: a resumed batch then spends its
 * time on what is left. The first real write goes alone, so that a refusal which all would meet costs one request.
 */
function nextWave(pending: Member[], isFirst: boolean): Member[] {
  const waiting = new Set(pending.map(({ write }) => write));
  const ready = pending.filter(({ write }) => !write.after?.some((other) => waiting.has(other)));
  if (ready.some(isReplay)) return ready.filter(isReplay);
  // None is ready only if the instance holds records that are each other's parents.
  return ready.length > 0 ? ready.slice(0, isFirst ? 1 : WAVE_SIZE) : pending.slice(0, 1);
}

/** What the earlier write passes on may yet arrive, or come with a repeat, so this one could double it. */
function heldBack({ after = [] }: Write, outcomes: Map<Write, Outcome>): Failure | undefined {
  for (const other of after) {
    const outcome = outcomes.get(other);
    if (outcome instanceof Failure)
      return new Failure(
        outcome.code,
        `Not tried, as it must follow the write to ${other.number ?? "the new record"}, which is not known to be stored.`,
      );
  }
  return undefined;
}

const outOfTime = () =>
  new Failure("timeout", "Not tried, as the call would have outlasted the time that assistants wait.");

/** One outcome for each member, in the same order. */
export async function dispatch(
  context: WriteContext,
  members: Member[],
  approved: Approved,
): Promise<Outcome[]> {
  const { api, clock, requester } = context;
  const outcomes = new Map<Write, Outcome>();
  let halt: Failure | undefined;
  let hasSent = false;
  let slowestWaveMs = 0;

  const settle = async (member: Member, wasContended: boolean) => {
    const { write } = member;
    const earlier = (write.after ?? []).flatMap((other) => {
      const outcome = outcomes.get(other);
      return outcome && !(outcome instanceof Failure) ? [outcome] : [];
    });
    const isLate = hasSent && !isReplay(member);
    const since = { hasWaited: wasContended || isLate, isLate, earlier };
    const obstacle = isReplay(member) ? undefined : (heldBack(write, outcomes) ?? halt);
    const outcome = obstacle ?? (await orFailure(sendOne(context, member, since, approved)));
    if (failedWith(outcome, "rate_limited", "unauthorized"))
      halt ??= new Failure(outcome.code, `Not tried, after: ${outcome.message}`);
    outcomes.set(write, outcome);
    if (members.length > 1) context.progress(outcomes.size, members.length);
  };

  for (
    let pending = members;
    pending.length > 0;
    pending = pending.filter(({ write }) => !outcomes.has(write))
  ) {
    requester.signal.throwIfAborted();
    // A full wave is a read and a write, and the lone first write may have needed no read.
    if (hasSent && api.msLeft() < 2 * slowestWaveMs) halt ??= outOfTime();
    const wave = nextWave(pending, !hasSent);
    const began = clock.now();
    const lockKeys = halt ? [] : wave.map(({ write }) => write.lockKey);
    const locked = await orFailure(
      withLocks(context, lockKeys, async (contended) => {
        // Every send in flight finishes its ledger entry and audit line before a cancellation is passed on.
        const sends = await Promise.allSettled(
          wave.map((member) => settle(member, contended.has(member.write.lockKey))),
        );
        for (const sent of sends) if (sent.status === "rejected") throw sent.reason;
      }),
    );
    if (locked instanceof Failure)
      for (const { write } of wave) outcomes.set(write, outcomes.get(write) ?? locked);
    slowestWaveMs = Math.max(slowestWaveMs, clock.now() - began);
    hasSent ||= !wave.every(isReplay);
  }
  return members.flatMap(({ write }) => outcomes.get(write) ?? []);
}
