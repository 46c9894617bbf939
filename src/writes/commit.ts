import { Failure } from "../core/failure.ts";
import type { Schema } from "../instance/schema.ts";
import { refusedByPolicy } from "../policy/policy.ts";
import { auditBlocker, beginAudit } from "./audit.ts";
import type { WriteContext } from "./context.ts";
import { describeBatch, describeWrite, isWithinApproval } from "./description.ts";
import type { Outlook, PreparedWrite, Sent } from "./prepared.ts";

/** Proof that `authorize` passed, with the writes that a person saw. `commit` sends nothing without one. */
export class Authorization {
  constructor(private readonly approved: PreparedWrite[]) {}

  covers(schema: Schema, write: PreparedWrite) {
    return this.approved.some(
      (seen) =>
        seen === write ||
        (seen.record.sys_id === write.record.sys_id && isWithinApproval(schema, write, seen)),
    );
  }
}

/** A batch words its writes' problems itself, so as to say which incident has which. */
type Problems = Pick<PreparedWrite, "blockers" | "likelyRefusals">;

const problemsOf = (writes: PreparedWrite[]): Problems => ({
  blockers: writes.flatMap(({ blockers }) => blockers),
  likelyRefusals: writes.flatMap(({ likelyRefusals }) => likelyRefusals),
});

const cannotAsk = () =>
  refusedByPolicy("A person must approve this write (SERVICENOW_CONFIRM), and this client cannot ask them.");

/** What stands in the way of these writes. The dry run and the real call both get it from here. */
async function obstacles(
  { policy, state, requester, settings }: WriteContext,
  writes: PreparedWrite[],
  own: Problems,
): Promise<Outlook> {
  if (writes.length === 0) return { blockers: [], needsApproval: false };
  const needsApproval = writes.some(({ audience }) => policy.needsApproval(audience));
  const blockers = [
    ...own.blockers,
    await state.cap.blocker(writes.length),
    needsApproval && !requester.approve ? cannotAsk() : undefined,
    await auditBlocker(settings.AUDIT_LOG),
  ];
  return { blockers: blockers.filter((blocker) => blocker !== undefined), needsApproval };
}

/** For a dry run: our own refusals, then those that a stock instance would add. */
export async function preview(
  context: WriteContext,
  writes: PreparedWrite[],
  own = problemsOf(writes),
): Promise<Outlook> {
  const { blockers, needsApproval } = await obstacles(context, writes, own);
  const all = [...blockers, ...own.likelyRefusals];
  for (const { code, message } of all.toReversed())
    context.warnings.addFirst("would_be_refused", `The real call would be refused (${code}): ${message}`);
  return { blockers: all, needsApproval };
}

/** Refuses what is blocked, and asks a person once for all the writes where the policy says so. */
export async function authorize(
  context: WriteContext,
  writes: PreparedWrite[],
  batch?: Problems & { heading: string },
): Promise<Authorization> {
  const { blockers, needsApproval } = await obstacles(context, writes, batch ?? problemsOf(writes));
  if (blockers[0]) throw new Failure(blockers[0].code, blockers.map(({ message }) => message).join(" "));
  if (!needsApproval) return new Authorization([]);
  const schema = await context.metadata.schema();
  await context.requester.approve?.(
    batch
      ? describeBatch(schema, batch.heading, writes)
      : writes.map((write) => describeWrite(schema, write)).join("\n\n"),
  );
  return new Authorization(writes);
}

async function assertAuthorized(
  { policy, metadata }: WriteContext,
  write: PreparedWrite,
  authorization: Authorization,
) {
  policy.assertWritable(write.fields, write.creates !== undefined);
  if (write.creates) policy.assertMayCreate(write.creates);
  if (write.blockers[0]) throw write.blockers[0];
  if (policy.needsApproval(write.audience) && !authorization.covers(await metadata.schema(), write))
    throw new Failure(
      "conflict",
      `${write.record.number} changed after the write was checked, and no approval covers what it would now do. Call again.`,
    );
}

/** Every write of every tool passes here: policy, approval, cap, audit, send, audit. */
export async function commit(
  context: WriteContext,
  write: PreparedWrite,
  authorization: Authorization,
): Promise<Sent> {
  await assertAuthorized(context, write, authorization);
  context.requester.signal.throwIfAborted();
  const refund = await context.state.cap.take();
  const endAudit = await beginAudit(context, {
    record: write.record,
    fields: write.fields,
    table: write.creates === "incident" ? undefined : write.creates,
  }).catch(async (error) => {
    await refund();
    throw error;
  });
  try {
    await context.noteSending();
    const sent = await write.send();
    if (sent.isUntouched) await refund();
    context.noteChanged();
    await endAudit(sent);
    return sent;
  } catch (error) {
    const failure = error instanceof Failure ? error : undefined;
    const outcome = failure?.code ?? "outcome_unknown";
    if (outcome === "outcome_unknown" || failure?.details.wasStored) context.noteChanged();
    else await refund();
    await endAudit({ outcome, transactionId: failure?.details.transactionId });
    throw error;
  }
}
