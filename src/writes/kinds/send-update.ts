import { Failure, failedWith, orFailure } from "../../core/failure.ts";
import type { Warnings } from "../../core/warnings.ts";
import { listed } from "../../core/words.ts";
import { redact } from "../../policy/redaction.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { didNotTake, isNote, namesOf, payloadOf } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { sendOnce, stillUnknown } from "../idempotency/exactly-once.ts";
import { SETTLING_TIME } from "../idempotency/ledger.ts";
import { markWritten, versionOf } from "../idempotency/locks.ts";
import { entriesOf, hasLanded } from "../idempotency/repeats.ts";
import { compareWrite, outcomeOf, shortfalls, wasAltered } from "../verify/compare.ts";
import type { Sent } from "../write.ts";
import type { Target } from "./targets.ts";
import { coreFields } from "./targets.ts";

interface Update {
  table: Table;
  target: Target;
  plan: Planned[];
  /** The plan before any repeated note was taken out. */
  asked: Planned[];
  /** Sent ahead in a PATCH of its own, as the instance would otherwise let it override the rest. */
  firstStep: Planned[];
}

const updatesBetween = (before: Row, after: Row) => versionOf(after) - versionOf(before);

/** Not through `Records`, as the write may have handed the record to a group outside the policy's scope. */
async function readBack({ api, policy }: WriteContext, { table, target, plan }: Update): Promise<Row> {
  const read = (fields?: string[]) => api.get(table.spec.table, target.row.id, fields);
  const found = await read(target.fields).catch((error) => {
    if (!(error instanceof Failure && error.details.isTooLarge)) throw error;
    return read(coreFields(table, namesOf(plan)));
  });
  return redact(found, policy);
}

/** It sets fields to values and holds no note, so a repeat can do no harm, and it needs no ledger entry. */
async function sendFirstStep({ api }: WriteContext, { table, target, firstStep }: Update) {
  await api.write(table.spec.table, target.row.id, payloadOf(firstStep), []).catch((error) => {
    if (!failedWith(error, "outcome_unknown")) throw error;
    throw new Failure(error.code, `${error.message} Repeat this same call.`, error.details);
  });
}

async function explained(context: WriteContext, { table, target, plan, firstStep }: Update, error: unknown) {
  if (!(error instanceof Failure)) return error;
  const failure =
    error.code === "rejected"
      ? await table.explainRejection(context, error, { plan, before: target.row })
      : error;
  if (firstStep.length === 0) return failure;
  const message = `${failure.message} The instance had already accepted ${listed(namesOf(firstStep))}, which must go first.`;
  return new Failure(failure.code, message, { ...failure.details, wasStored: true });
}

/** One PATCH, compared with what was stored. */
export async function sendUpdate(context: WriteContext, update: Update): Promise<Sent> {
  const { api, ledger, metadata, policy, warnings } = context;
  const { table, target, plan, asked } = update;
  const before = target.row;
  const [entries] = await Promise.all([
    entriesOf(context, before, plan, asked),
    markWritten(context, before),
  ]);
  if (update.firstStep.length > 0) await sendFirstStep(context, update);
  const patch = async () => {
    const written = await api.write(table.spec.table, before.id, payloadOf(plan), target.fields);
    return { ...written, row: redact(written.row, policy) };
  };
  const findStored = async () => {
    const row = await readBack(context, update);
    const rest = plan.filter((planned) => !update.firstStep.includes(planned));
    return (await hasLanded(metadata, rest, before, row)) ? row : undefined;
  };
  const written = await sendOnce(ledger, entries, patch, findStored).catch(async (error) => {
    throw await explained(context, update, error);
  });
  if (written.wasAnswerLost)
    warnings.add(
      "answer_lost",
      `The instance's answer was lost, but reading the ${table.spec.noun} back shows that the write was stored.`,
    );

  let after = written.row;
  let changes = await compareWrite(context, table, plan, before, after);
  const notes = namesOf(plan.filter(isNote));
  // A PATCH's own answer may be drawn up before its journal entry is.
  if (changes.some(({ field, status }) => status === "ignored" && notes.includes(field))) {
    const reread = await orFailure(readBack(context, update));
    if (reread instanceof Failure) {
      await ledger.record("unknown", entries);
      throw stillUnknown(SETTLING_TIME, "The instance accepted the write, but its answer lacks the note.");
    }
    after = reread;
    changes = await compareWrite(context, table, plan, before, after);
  }

  const outcome = outcomeOf(plan, changes);
  const altered = changes.filter((change) => wasAltered(plan, change)).map(({ field }) => field);
  const missed = changes
    .filter(didNotTake)
    .map(({ field }) => field)
    .filter((field) => !altered.includes(field));
  const stored = entries.filter(({ field }) => (field ? !missed.includes(field) : outcome !== "ignored"));
  await Promise.all([
    ledger.record(
      "stored",
      stored.map(({ key, field = "", details }) => ({
        key,
        details: { ...details, isAltered: altered.includes(field) || undefined },
      })),
    ),
    ledger.forget(entries.filter((entry) => !stored.includes(entry)).map(({ key }) => key)),
  ]);
  const isUntouched = outcome === "ignored" && updatesBetween(before, after) === 0;
  return { row: after, changes, outcome, isUntouched, transactionId: written.transactionId };
}

/** Warns of what did not take, and throws if nothing did. */
export function reportUpdate(warnings: Warnings, update: Update, { row: after, changes, outcome }: Sent) {
  const {
    plan,
    target: { row: before },
    table: {
      spec: { noun },
    },
  } = update;
  const problems = shortfalls(plan, changes, after);
  const updates = updatesBetween(before, after);
  if (outcome === "ignored") {
    const others = changes.filter(({ automatic }) => automatic).map(({ field }) => field);
    const isUnreadable = updates !== 0 && plan.some(({ field }) => !(field.name in after.values));
    const effect =
      updates === 0
        ? `The ${noun} is as it was.`
        : `The ${noun} ${updates > 0 ? "was" : "may have been"} updated all the same${others.length > 0 ? ` (${listed(others)})` : ""}; read it again.`;
    throw new Failure(
      isUnreadable ? "outcome_unknown" : "rejected",
      `${problems.map(({ message }) => message).join(" ")} The instance answered 200, but nothing that was asked of ${before.values.number ?? `the ${noun}`} took effect that can be seen. ${effect}`,
      { reasons: problems.flatMap(({ reasons = [] }) => reasons) },
    );
  }
  for (const { message, reasons } of problems.reverse()) warnings.addFirst("not_applied", message, reasons);
  if (updates > (update.firstStep.length > 0 ? 2 : 1))
    warnings.add(
      "concurrent_change",
      `Someone or something else also updated the ${noun} just then; some changes shown may be theirs.`,
    );
}
