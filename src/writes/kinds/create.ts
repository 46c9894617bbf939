// One new record in any table that may be written, stored once however often it is asked for.

import { SECOND } from "../../core/clock.ts";
import { Failure, failedWith } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { FieldChange } from "../../core/results.ts";
import { listed } from "../../core/words.ts";
import { redact, unredacted } from "../../policy/redaction.ts";
import type { Written } from "../../servicenow/api.ts";
import { asText, BLANK_ROW, type Row } from "../../servicenow/row.ts";
import { explainRefusal } from "../../tables/incident/advice.ts";
import { type Authorization, authorize, commit, preview } from "../commit.ts";
import type { WriteContext } from "../context.ts";
import { checkEarlierTry, sendOnce } from "../idempotency/exactly-once.ts";
import type { Claim, Entry, Ledger } from "../idempotency/ledger.ts";
import { inTurn } from "../idempotency/locks.ts";
import {
  findById,
  findUnanswered,
  freshSysId,
  holdsOrCut,
  KEY_LIFETIME,
  type NewRecord,
  ownershipOf,
} from "../idempotency/new-records.ts";
import { planFingerprint } from "../idempotency/repeats.ts";
import type { Fields } from "../plan/normalise.ts";
import { isNote, type Planned, payloadOf } from "../plan/resolve.ts";
import { NO_REACH, type PreparedWrite, type Sent, type WriteResult } from "../prepared.ts";
import { compareWrite, holds, outcomeOf, shortfalls } from "../verify/compare.ts";
import { findNote } from "../verify/notes.ts";

/** Allows for the instance's clock being a little behind ours. */
const CLOCK_SLACK = 10 * SECOND;

export type Description = Pick<
  PreparedWrite,
  "title" | "audience" | "changes" | "likelyRefusals" | "reasons"
>;

export interface InsertRequest {
  kind: NewRecord;
  plan: Planned[];
  /** The sys_id that an idempotency key gives. */
  keyedId?: string;
  /** What a repeat is known by; the plan by default. */
  asked?: unknown;
  isDryRun?: boolean;
  /** Called only if the record is not there yet. */
  describe(): Promise<Description>;
}

export type PreparedInsert =
  | { existing: WriteResult; write?: undefined }
  | { write: PreparedWrite; commit(authorization: Authorization): Promise<WriteResult> };

interface Creation {
  kind: NewRecord;
  plan: Planned[];
  isKeyed: boolean;
  claim: Claim & { evidence: { sentId: string; since: number; write: string; principal: string } };
}

function recordCreated(ledger: Ledger, { claim }: Creation, { id }: Row) {
  const { sentId } = claim.evidence;
  const stored = { ...claim, evidence: { ...claim.evidence, storedId: id } };
  return ledger.record("stored", [stored, ...(id === sentId ? [] : [ownershipOf(ledger, id, sentId)])]);
}

const mayConcernSysId = (error: unknown): error is Failure =>
  failedWith(error, "rejected", "forbidden") &&
  /during insert|sys_id|Insert Failed/i.test(error.details.reason ?? "");

async function post(
  context: WriteContext,
  { kind, plan, claim }: Creation,
): Promise<Written & { isReplay?: true }> {
  const { sentId } = claim.evidence;
  const { api, policy, state } = context;
  const insert = async (more: Fields) => {
    const written = await api.write(kind.table, undefined, { ...payloadOf(plan), ...more });
    return { ...written, row: redact(written.row, policy) };
  };
  if (state.clientSysId === "refused") return insert({});
  try {
    const written = await insert({ sys_id: sentId });
    state.clientSysId = written.row.id === sentId ? "honoured" : "ignored";
    return written;
  } catch (error) {
    if (!mayConcernSysId(error)) throw error;
    // The same words cover a collision, in which another try got there first, and a refusal of the id.
    const row = await findById(context, kind, sentId);
    if (row) return { row, transactionId: error.details.transactionId, isReplay: true };
    if (state.clientSysId !== "unknown") throw error;
    const written = await insert({});
    state.clientSysId = "refused";
    return written;
  }
}

async function send(context: WriteContext, creation: Creation): Promise<Sent> {
  const { kind, plan, claim } = creation;
  const { sentId, since } = claim.evidence;
  const written = await sendOnce(
    context.ledger,
    [claim],
    () => post(context, creation),
    () => findUnanswered(context, kind, plan, sentId, since),
  ).catch(async (error) => {
    throw await explainRefusal(context, error, plan, BLANK_ROW);
  });
  const { row, transactionId } = written;
  const isReplay = "isReplay" in written;
  if (written.wasAnswerLost)
    context.warnings.add(
      "answer_lost",
      `The instance's answer was lost, but a check shows that the ${kind.noun} was created.`,
    );
  // The record of a collision may be someone else's, which `replay` has yet to judge.
  await (isReplay ? context.ledger.forget([claim.key]) : recordCreated(context.ledger, creation, row));
  const changes = await compareWrite(context, plan, BLANK_ROW, row);
  const outcome = isReplay ? "replayed" : outcomeOf(changes) === "stored" ? "stored" : "partly_stored";
  return {
    row,
    changes,
    outcome,
    transactionId,
    isUntouched: isReplay,
    record: { sys_id: row.id, number: row.values.number },
  };
}

/**
 * Whether the record under a key is the one that this call describes. The ledger knows who made it and from
 * what. Without it the words must agree, though a record that has been edited since need keep only one text.
 */
function isSameRecord({ kind, plan, claim }: Creation, row: Row, entry: Entry | undefined): boolean {
  if (entry && entry.principal !== claim.evidence.principal) return false;
  if (entry?.write === claim.evidence.write) return true;
  const telling = plan.filter(
    ({ field }) => kind.tellingFields.includes(field.name) && field.name in row.values,
  );
  const kept = telling.filter((planned) => holdsOrCut(row, planned));
  const mayBeEdited = !entry && unredacted(row).values.sys_mod_count !== "0";
  return (
    kept.length === telling.length || (mayBeEdited && kept.some(({ field }) => field.name !== "caller_id"))
  );
}

async function replay(
  { policy, metadata, warnings }: WriteContext,
  creation: Creation,
  row: Row,
  entry?: Entry,
): Promise<WriteResult> {
  const { kind, plan, isKeyed } = creation;
  if (kind.hasGroup && !(await policy.covers(unredacted(row).values.assignment_group)))
    throw await policy.outOfScope(`This was already created as ${row.values.number}, which is now`);
  if (isKeyed && !isSameRecord(creation, row, entry))
    throw new Failure(
      "conflict",
      `This idempotency_key already made ${row.values.number}, with other words, another caller or for another person. If that is the same ${kind.noun}, use it; for a different one, give a new key.`,
    );
  const isThere = async (planned: Planned) =>
    isNote(planned) ? (await findNote(metadata, row, planned, true))?.copies !== 0 : holds(row, planned);
  const present = await Promise.all(plan.map(isThere));
  const differing = plan.filter((_, index) => !present[index]).map(({ field }) => field.name);
  if (differing.length > 0)
    warnings.addFirst(
      "not_applied",
      `The existing ${kind.noun} differs from this call in ${listed(differing)}, and was not changed. ${kind.table === "incident" ? "update_incident changes it; only" : "Only"} a different ${kind.noun} needs a new idempotency_key.`,
    );
  return { status: "replayed", row };
}

/** The record that an earlier try made, and that try's entry. Without a key, only one whose answer was missed. */
async function findEarlier(context: WriteContext, { kind, plan, keyedId }: InsertRequest, key: string) {
  let row: Row | undefined;
  const checking = <T>(read: Promise<T>) =>
    read.catch((error) => {
      if (!(error instanceof Failure) || error.code === "conflict") throw error;
      throw new Failure(
        "outcome_unknown",
        `An earlier try may have been stored, and checking failed. Repeat this same call. ${error.message}`,
      );
    });
  const earlier = await checkEarlierTry(context.ledger, key, async ({ sentId = "", since = 0 }) => {
    row = await checking(findUnanswered(context, kind, plan, sentId, since));
    return row !== undefined;
  });
  if (earlier.fate === "stored" && earlier.isConfirmed && !keyedId) return {};
  if (earlier.entry?.storedId) row = await checking(findById(context, kind, earlier.entry.storedId));
  // What a colliding POST does to the first record is unverified, so a keyed create always looks first.
  else if (keyedId && earlier.fate === "none") row = await findById(context, kind, keyedId);
  return { row, entry: earlier.entry };
}

const writeOf = ({ plan, asked }: InsertRequest) => (asked ? fingerprint(asked) : planFingerprint(plan));

const keyOf = ({ ledger, requester }: WriteContext, request: InsertRequest) =>
  request.keyedId
    ? ledger.sharedKey("create", request.keyedId)
    : ledger.key("create", request.kind.table, requester.principal, writeOf(request));

/** For a record of which nothing is predicted. */
export const plannedChanges = (plan: Planned[]): FieldChange[] =>
  plan.map(({ field, value, label }) => ({
    field: field.name,
    status: "planned",
    from: "",
    to: asText(value),
    to_label: label === value ? undefined : label,
  }));

async function commitInsert(
  context: WriteContext,
  creation: Creation,
  write: PreparedWrite,
  authorization: Authorization,
): Promise<WriteResult> {
  const { row, changes, outcome } = await commit(context, write, authorization);
  if (outcome === "replayed") return replay(context, creation, row);
  for (const problem of (await shortfalls(context.incidents, creation.plan, changes, row)).reverse())
    context.warnings.addFirst("not_applied", problem);
  if (creation.isKeyed && creation.kind.hasGroup && row.id !== write.record.sys_id)
    context.warnings.add(
      "surprising",
      "This instance picks its own sys_ids, so this idempotency_key is known only to servers that share this one's state, for 30 days.",
    );
  return { status: "written", write, row, changes };
}

/** The record that an earlier try made, or else the write that would make it. */
export async function prepareInsert(context: WriteContext, request: InsertRequest): Promise<PreparedInsert> {
  const { ledger, metadata, requester } = context;
  const { kind, plan, keyedId, isDryRun } = request;
  const key = keyOf(context, request);
  const { row: existing, entry } = await findEarlier(context, request, key);
  if (!isDryRun) context.noteChecked();
  const evidence = {
    // A lost try's id is used again, so that the two collide if it does still arrive.
    sentId: keyedId ?? entry?.sentId ?? freshSysId(),
    since: entry?.since ?? metadata.now() - CLOCK_SLACK,
    write: writeOf(request),
    principal: fingerprint(requester.principal ?? ""),
  };
  const claim = { key, evidence, lifetime: keyedId ? KEY_LIFETIME : undefined };
  const creation = { kind, plan, isKeyed: keyedId !== undefined, claim };
  if (existing) {
    const result = await replay(context, creation, existing, entry);
    const first = { ...claim, evidence: { ...evidence, write: entry?.write ?? evidence.write } };
    if (entry && !isDryRun) await recordCreated(ledger, { ...creation, claim: first }, existing);
    return { existing: result };
  }
  const write: PreparedWrite = {
    ...(await request.describe()),
    record: { sys_id: evidence.sentId },
    creates: kind.table,
    fields: plan.map(({ field }) => field.name),
    reach: NO_REACH,
    blockers: [],
    send: () => send(context, creation),
  };
  return { write, commit: (authorization) => commitInsert(context, creation, write, authorization) };
}

/** Calls that ask for the same record take turns. A dry run need not wait. */
export const inInsertTurn = <T>(
  context: WriteContext,
  request: InsertRequest,
  work: (hasWaited: boolean) => Promise<T>,
) => (request.isDryRun ? work(false) : inTurn(context, keyOf(context, request), work));

export function insertOne(context: WriteContext, request: InsertRequest): Promise<WriteResult> {
  return inInsertTurn(context, request, async () => {
    const prepared = await prepareInsert(context, request);
    if (!prepared.write) return prepared.existing;
    const { write } = prepared;
    if (!request.isDryRun) return prepared.commit(await authorize(context, [write]));
    return {
      status: "previewed",
      write,
      row: BLANK_ROW,
      changes: write.changes,
      outlook: await preview(context, [write]),
    };
  });
}
