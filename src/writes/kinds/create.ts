// One new record in any table that may be written, stored once however often it is asked for.

import { SECOND } from "../../core/clock.ts";
import { Failure, startInBackground } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Warnings } from "../../core/warnings.ts";
import type { Row } from "../../servicenow/row.ts";
import { BLANK_ROW } from "../../servicenow/row.ts";
import type { Fields, Planned } from "../../tables/planned.ts";
import { explainImplied, namesOf, plannedValue } from "../../tables/planned.ts";
import type { Consents, Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { withOwnWarnings } from "../context.ts";
import { checkEarlierTry, isRepeatOf, restingOnEntry } from "../idempotency/exactly-once.ts";
import { REPEAT_TIME } from "../idempotency/ledger.ts";
import {
  findById,
  findUnanswered,
  freshSysId,
  KEY_LIFETIME,
  keyedSysId,
} from "../idempotency/new-records.ts";
import { planFingerprint } from "../idempotency/repeats.ts";
import { withListsEdited } from "../plan/lists.ts";
import { normalise } from "../plan/normalise.ts";
import { planner } from "../plan/resolve.ts";
import { assertUnambiguous } from "../plan/times.ts";
import type { Prepared, Write } from "../write.ts";
import type { Insert } from "./send-create.ts";
import { checkExisting, recordCreated, reportCreate, sendCreate } from "./send-create.ts";

/** Allows for the instance's clock being a little behind ours. */
const CLOCK_SLACK = 10 * SECOND;

export interface CreateRequest extends Consents {
  fields: Fields;
  /** Values that are already resolved, such as those copied from another record. `fields` overrides them. */
  defaults?: Planned[];
  idempotencyKey?: string;
  /** The key means the same for every account, and whatever the record's words. */
  isKeyShared?: boolean;
  /** Without a key: make another, though the same was made a moment ago. */
  allowDuplicate?: boolean;
  /** What a repeat is known by, where the plan can differ between two tries. */
  asked?: unknown;
  /** Another way to find that the record is there already. It is tried when the ledger knows of none. */
  findExisting?(plan: Planned[], warnings: Warnings): Promise<Row | undefined>;
  /** The number of the record that it is made for, if its own would tell nothing. */
  number?: string;
}

export interface Creation extends Write {
  plan: Planned[];
}

/** A create whose names are resolved. */
interface Planning {
  table: Table;
  request: CreateRequest;
  plan: Planned[];
  /** The sys_id that an idempotency key gives. */
  keyedId?: string;
  key: string;
  /** The fingerprint of what was asked. */
  write: string;
}

/** The record that an earlier try made, and that try's entry. Without a key, only one that is new or went unanswered. */
async function findEarlier(context: WriteContext, { table, request, plan, keyedId, key }: Planning) {
  let row: Row | undefined;
  const checking = <T>(read: Promise<T>) =>
    read.catch((error) => {
      if (!(error instanceof Failure) || error.code === "conflict") throw error;
      throw new Failure(
        "outcome_unknown",
        `An earlier try may have been stored, and checking failed. Repeat this same call. ${error.message}`,
      );
    });
  const oldest = context.metadata.now() - (keyedId ? KEY_LIFETIME : REPEAT_TIME);
  const earlier = await checkEarlierTry(context.ledger, key, async ({ sentId = keyedId, since = oldest }) => {
    row = await checking(findUnanswered(context, table, plan, { sentId, since }));
    return row !== undefined;
  });
  const isAskedAgain = earlier.status === "stored" && earlier.isConfirmed && !keyedId;
  if (isAskedAgain && (request.allowDuplicate || !isRepeatOf(context.ledger, earlier))) return {};
  if (earlier.entry?.storedId) row = await checking(findById(context, table, earlier.entry.storedId));
  // What a colliding POST does to the first record is unverified, so a keyed create always looks first.
  else if (keyedId && earlier.status === "none") row = await findById(context, table, keyedId);
  return {
    row,
    entry: earlier.entry?.wasDamaged ? undefined : earlier.entry,
    // Noting it anew would start the two minutes again, and a call that recurs would never make another.
    mustAcknowledge: earlier.status !== "none" && !isAskedAgain,
  };
}

async function prepareCreate(context: WriteContext, planning: Planning): Promise<Prepared> {
  const { ledger, metadata, requester, warnings } = context;
  const { table, request, plan, keyedId, key } = planning;
  const { row: made, entry, mustAcknowledge } = await findEarlier(context, planning);
  const details = {
    // A lost try's id is used again, so that the two collide if it does still arrive.
    sentId: keyedId ?? entry?.sentId ?? freshSysId(),
    since: (table.submit ? undefined : entry?.since) ?? metadata.now() - CLOCK_SLACK,
    write: planning.write,
    principal: fingerprint(requester.principal ?? ""),
  };
  const insert: Insert = {
    table,
    plan,
    isKeyed: keyedId !== undefined && !request.isKeyShared,
    entry: { key, details, lifetime: keyedId ? KEY_LIFETIME : undefined },
  };
  if (made) {
    await checkExisting(context, insert, made, entry);
    if (!keyedId)
      warnings.add(
        "repeat",
        `The same ${table.spec.noun} was already created, so no second one was. \`allow_duplicate\` makes another.`,
      );
    const first = { ...insert.entry, details: { ...details, write: entry?.write ?? details.write } };
    const acknowledge = async () => (mustAcknowledge ? recordCreated(ledger, first, made) : undefined);
    return { replay: { row: made }, warnings, acknowledge };
  }
  const existing = await request.findExisting?.(plan, warnings);
  if (existing) return { replay: { row: existing }, warnings, acknowledge: async () => {} };

  const change = { plan, before: BLANK_ROW };
  const [related] = await table.readRelated(context, [
    { columns: namesOf(plan), plan: Promise.resolve(plan) },
  ]);
  return {
    ...(await table.effectsOf(context, { ...request, ...change, related, batch: [change] })),
    title: `Create this ${table.spec.noun}?`,
    table,
    record: { sys_id: details.sentId, number: request.number },
    before: BLANK_ROW,
    fields: namesOf(plan),
    reasons: explainImplied(warnings, plan),
    warnings,
    send: () => sendCreate(context, insert),
    report: (sent) => reportCreate(context, insert, sent),
  };
}

export async function planCreation(
  context: WriteContext,
  table: Table,
  request: CreateRequest,
): Promise<Creation> {
  const { ledger, metadata, policy, requester, warnings } = context;
  const { idempotencyKey, defaults = [], asked } = request;
  const { table: name, noun } = table.spec;
  policy.assertMayCreate(name);
  const fields = await normalise(context, table, request.fields, true);
  metadata.prefetch();
  const keying = idempotencyKey
    ? startInBackground(keyedSysId(context, table, idempotencyKey, request.isKeyShared))
    : undefined;
  const named = withListsEdited(warnings, await planner(context, table)(fields), BLANK_ROW);
  assertUnambiguous(named, BLANK_ROW);
  const completed = await table.complete(context, { plan: named, before: BLANK_ROW });
  const plan = [
    ...completed,
    ...defaults.filter(({ field }) => plannedValue(completed, field.name) === undefined),
  ];
  if (table.isTask && !(await policy.covers(plannedValue(plan, "assignment_group")?.toLowerCase())))
    throw await policy.outOfScope(
      `Set \`assignment_group\` in \`fields\`: as it stands, the new ${noun} would be`,
    );
  const keyedId = await keying;
  const write = asked ? fingerprint(asked) : planFingerprint(plan);
  const key = keyedId
    ? ledger.sharedKey("create", keyedId)
    : ledger.key("create", name, requester.principal, write);
  const prepare = () =>
    prepareCreate(withOwnWarnings(context), { table, request, plan, keyedId, key, write });
  return { ...restingOnEntry(ledger, key, prepare), number: request.number, plan };
}
