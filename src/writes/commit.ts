import { Failure } from "../core/failure.ts";
import { beginAudit } from "./audit.ts";
import type { WriteContext } from "./context.ts";
import { noteOwnWrite } from "./own-writes.ts";
import type { PreparedWrite, Sent } from "./write.ts";

/** Sends one authorized write: policy, cap, audit, send, audit. Only `dispatch` calls it. */
export async function commit(context: WriteContext, write: PreparedWrite): Promise<Sent> {
  const { policy, call } = context;
  const { table, record, fields } = write;
  const isNew = !write.before.id;
  policy.assertWritable(fields, isNew);
  if (isNew) policy.assertMayCreate(table.spec.table);
  else policy.assertMayUpdate(table.spec.table);
  context.requester.signal.throwIfAborted();
  const refund = await context.state.cap.take();
  const audited = { record, fields, table: table.isPrimary ? undefined : table.spec.table };
  const endAudit = await beginAudit(context, audited).catch(async (error) => {
    await refund();
    throw error;
  });
  try {
    await call.noteSending();
    const sent = await write.send();
    if (sent.isUntouched) await refund();
    call.noteChanged();
    await Promise.all([endAudit(sent), noteOwnWrite(context, write, sent)]);
    return sent;
  } catch (error) {
    const failure = error instanceof Failure ? error : undefined;
    const outcome = failure?.code ?? "outcome_unknown";
    if (outcome === "outcome_unknown" || failure?.details.wasStored) call.noteChanged();
    else await refund();
    await endAudit({ outcome, transactionId: failure?.details.transactionId });
    throw error;
  }
}
