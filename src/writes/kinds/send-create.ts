import { Failure, failedWith } from "../../core/failure.ts";
import { listed, quoted } from "../../core/words.ts";
import { redact, unredacted } from "../../policy/redaction.ts";
import type { Written } from "../../servicenow/api.ts";
import type { Row } from "../../servicenow/row.ts";
import { BLANK_ROW, shown } from "../../servicenow/row.ts";
import type { Fields, Planned } from "../../tables/planned.ts";
import { didNotTake, holds, isNote, namesOf, payloadOf } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { sendOnce } from "../idempotency/exactly-once.ts";
import type { Entry, Ledger, NewEntry } from "../idempotency/ledger.ts";
import { findById, findUnanswered, ownershipOf } from "../idempotency/new-records.ts";
import { wasCreatedWith } from "../verify/altered.ts";
import { compareWrite, shortfalls } from "../verify/compare.ts";
import { findNote } from "../verify/notes.ts";
import type { Sent } from "../write.ts";

export interface Insert {
  table: Table;
  plan: Planned[];
  isKeyed: boolean;
  entry: NewEntry & { details: { sentId: string; since: number; write: string; principal: string } };
}

export function recordCreated(ledger: Ledger, entry: Insert["entry"], { id }: Row) {
  const { sentId } = entry.details;
  const stored = { ...entry, details: { ...entry.details, storedId: id } };
  return ledger.record("stored", [stored, ...(id === sentId ? [] : [ownershipOf(ledger, id, sentId)])]);
}

const mayConcernSysId = (error: unknown): error is Failure =>
  failedWith(error, "rejected", "forbidden") &&
  /during insert|sys_id|Insert Failed/i.test(error.details.reason ?? "");

async function post(
  context: WriteContext,
  { table, plan, entry }: Insert,
): Promise<Written & { isReplay?: true }> {
  const { sentId } = entry.details;
  const { api, policy, state } = context;
  const insert = async (more: Fields) => {
    const written = await api.write(table.spec.table, undefined, { ...payloadOf(plan), ...more });
    return { ...written, row: redact(written.row, policy) };
  };
  if (table.submit) {
    const submitted = await table.submit(context, plan);
    return { ...submitted, row: redact(submitted.row, policy) };
  }
  if (state.clientSysId === "refused") return insert({});
  try {
    const written = await insert({ sys_id: sentId });
    state.clientSysId = written.row.id === sentId ? "honoured" : "ignored";
    return written;
  } catch (error) {
    if (!mayConcernSysId(error)) throw error;
    // The same words cover a collision, in which another try got there first, and a refusal of the id.
    const row = await findById(context, table, sentId);
    if (row) return { row, transactionId: error.details.transactionId, isReplay: true };
    if (state.clientSysId !== "unknown") throw error;
    const written = await insert({});
    state.clientSysId = "refused";
    return written;
  }
}

/** One POST, compared with what was stored. */
export async function sendCreate(context: WriteContext, insert: Insert): Promise<Sent> {
  const { ledger, warnings } = context;
  const { table, plan, entry } = insert;
  const written = await sendOnce(
    ledger,
    [entry],
    () => post(context, insert),
    () => findUnanswered(context, table, plan, entry.details),
  ).catch(async (error) => {
    throw failedWith(error, "rejected")
      ? await table.explainRejection(context, error, { plan, before: BLANK_ROW })
      : error;
  });
  const { row, transactionId } = written;
  const isReplay = "isReplay" in written;
  if (written.wasAnswerLost)
    warnings.add(
      "answer_lost",
      `The instance's answer was lost, but a check shows that the ${table.spec.noun} was created.`,
    );
  // The record of a collision may be someone else's, which `checkExisting` has yet to judge.
  await (isReplay ? ledger.forget([entry.key]) : recordCreated(ledger, entry, row));
  const changes = await compareWrite(context, table, plan, BLANK_ROW, row);
  const outcome = isReplay ? "replayed" : changes.some(didNotTake) ? "partly_stored" : "stored";
  const record = { sys_id: row.id, number: row.values.number };
  return { row, changes, outcome, transactionId, isUntouched: isReplay, record };
}

export async function reportCreate(context: WriteContext, insert: Insert, { row, changes, outcome }: Sent) {
  const { table, plan, isKeyed, entry } = insert;
  if (outcome === "replayed") return checkExisting(context, insert, row);
  for (const { message, reasons } of shortfalls(plan, changes, row).reverse())
    context.warnings.addFirst("not_applied", message, reasons);
  if (isKeyed && table.isTask && !table.submit && row.id !== entry.details.sentId)
    context.warnings.add(
      "surprising",
      "This instance picks its own sys_ids, so this idempotency_key is known only to servers that share this one's state, for 30 days.",
    );
}

/**
 * Whether the record under a key is the one that this call describes. The ledger knows who made it and from
 * what. Without it the words must agree, though a record that has been edited since need keep only one text.
 */
function isSameRecord({ table, plan, entry }: Insert, row: Row, earlier: Entry | undefined): boolean {
  if (earlier && earlier.principal !== entry.details.principal) return false;
  if (earlier?.write === entry.details.write) return true;
  if (table.isKept) return plan.some((planned) => table.isKept?.(row, planned));
  const identifying = plan.filter(
    ({ field }) => table.identifyingFields.includes(field.name) && field.name in row.values,
  );
  const kept = identifying.filter((planned) => wasCreatedWith(row, planned));
  const mayBeEdited = !earlier && unredacted(row).values.sys_mod_count !== "0";
  return (
    kept.length === identifying.length ||
    (mayBeEdited && kept.some(({ field }) => field.kind !== "reference"))
  );
}

/** Refuses a record that an earlier try made if it is not the one meant, and says how it differs from the call. */
export async function checkExisting(context: WriteContext, insert: Insert, row: Row, earlier?: Entry) {
  const { policy, metadata, warnings } = context;
  const { table, plan, isKeyed } = insert;
  const { noun } = table.spec;
  if (table.isTask && !(await policy.covers(unredacted(row).values.assignment_group)))
    throw await policy.outOfScope(`This was already created as ${row.values.number}, which is now`);
  if (isKeyed && !isSameRecord(insert, row, earlier))
    throw new Failure(
      "conflict",
      `This idempotency_key already made ${row.values.number}, with other words, another caller or for another person. If that is the same ${noun}, use it; for a different one, give a new key.`,
    );
  const another = isKeyed ? "a new idempotency_key" : "allow_duplicate";
  const isThere = async (planned: Planned) =>
    isNote(planned)
      ? (await findNote(metadata, row, planned, { anyAuthor: true }))?.copies !== 0
      : holds(row, planned) || table.isKept?.(row, planned);
  const present = await Promise.all(plan.map(isThere));
  const differing = namesOf(plan.filter((_, index) => !present[index]));
  if (differing.length > 0)
    warnings.addFirst(
      "not_applied",
      `The existing ${noun} differs from this call in ${listed(differing)}, and was not changed. ${table.tools.update ? `${table.tools.update} changes it; only` : "Only"} a different ${noun} needs ${another}.`,
    );
  if (
    !table.isOpen(context, row) &&
    !plan.some((planned) => planned.field.name === "state" && holds(row, planned))
  )
    warnings.addFirst(
      "ended",
      `${row.values.number} is no longer open${row.values.state ? `: its state is ${quoted(shown(row, "state"))}` : ""}. If the trouble is back, reopen it, or create another with ${another}.`,
    );
}
