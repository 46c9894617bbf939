import { Failure, orFailure } from "../../core/failure.ts";
import type { FieldChange } from "../../core/results.ts";
import { listed } from "../../core/words.ts";
import { redact, unredacted } from "../../policy/redaction.ts";
import type { Reader } from "../../records/reader.ts";
import type { Row } from "../../servicenow/row.ts";
import { explainRefusal } from "../../tables/incident/advice.ts";
import type { WriteContext } from "../context.ts";
import { sendOnce, stillUnknown } from "../idempotency/exactly-once.ts";
import { SETTLING_TIME } from "../idempotency/ledger.ts";
import { markWritten } from "../idempotency/locks.ts";
import { claimsOf, hasLanded } from "../idempotency/repeats.ts";
import { isNote, type Planned, payloadOf } from "../plan/resolve.ts";
import type { Sent } from "../prepared.ts";
import { compareWrite, didNotTake, outcomeOf, shortfalls } from "../verify/compare.ts";
import { coreFields, type Target } from "./targets.ts";

const updatesBetween = (before: Row, after: Row) =>
  Number(unredacted(after).values.sys_mod_count) - Number(unredacted(before).values.sys_mod_count);

/** Not through `Records`, as the write may have handed the incident to a group outside the policy's scope. */
async function readBack(
  { api, policy }: WriteContext,
  { row, fields }: Target,
  plan: Planned[],
): Promise<Row> {
  const found = await api.get("incident", row.id, fields).catch((error) => {
    if (!(error instanceof Failure && error.details.isTooLarge)) throw error;
    return api.get("incident", row.id, coreFields(Object.keys(payloadOf(plan))));
  });
  return redact(found, policy);
}

/** One PATCH, compared with what was stored. `asked` is the plan before any repeated note was taken out. */
export async function sendUpdate(
  context: WriteContext,
  target: Target,
  plan: Planned[],
  asked: Planned[],
): Promise<Sent> {
  const { api, ledger, metadata, policy, warnings } = context;
  const before = target.row;
  const [claims] = await Promise.all([claimsOf(context, before, plan, asked), markWritten(context, before)]);
  const patch = async () => {
    const written = await api.write("incident", before.id, payloadOf(plan), target.fields);
    return { ...written, row: redact(written.row, policy) };
  };
  const findStored = async () => {
    const row = await readBack(context, target, plan);
    return (await hasLanded(metadata, plan, before, row)) ? row : undefined;
  };
  const written = await sendOnce(ledger, claims, patch, findStored).catch(async (error) => {
    throw await explainRefusal(context, error, plan, before);
  });
  if (written.wasAnswerLost)
    warnings.add(
      "answer_lost",
      "The instance's answer was lost, but reading the incident back shows that the write was stored.",
    );

  let after = written.row;
  let changes = await compareWrite(context, plan, before, after);
  const isMissingNote = (change: FieldChange) =>
    didNotTake(change) && plan.some((planned) => isNote(planned) && planned.field.name === change.field);
  // A PATCH's own answer may be drawn up before its journal entry is.
  if (changes.some(isMissingNote)) {
    const reread = await orFailure(readBack(context, target, plan));
    if (reread instanceof Failure) {
      await ledger.record("unknown", claims);
      throw stillUnknown(SETTLING_TIME, "The instance accepted the write, but its answer lacks the note.");
    }
    after = reread;
    changes = await compareWrite(context, plan, before, after);
  }
  const outcome = outcomeOf(changes);
  const missed = changes.filter(didNotTake).map(({ field }) => field);
  const stored = claims.filter(({ field }) => (field ? !missed.includes(field) : outcome !== "ignored"));
  await Promise.all([
    ledger.record("stored", stored),
    ledger.forget(claims.filter((claim) => !stored.includes(claim)).map(({ key }) => key)),
  ]);
  const isUntouched = outcome === "ignored" && updatesBetween(before, after) === 0;
  return { row: after, changes, outcome, isUntouched, transactionId: written.transactionId };
}

/** Warns of what did not take, and throws if nothing did. */
export async function reportUpdate(
  reader: Reader,
  before: Row,
  plan: Planned[],
  { row: after, changes, outcome }: Sent,
) {
  const problems = await shortfalls(reader.incidents, plan, changes, after);
  const updates = updatesBetween(before, after);
  if (outcome === "ignored") {
    const others = changes.filter(({ automatic }) => automatic).map(({ field }) => field);
    const isUnreadable = updates !== 0 && plan.some(({ field }) => !(field.name in after.values));
    const effect =
      updates === 0
        ? "The incident is as it was."
        : `The incident ${updates > 0 ? "was" : "may have been"} updated all the same${others.length > 0 ? ` (${listed(others)})` : ""}; read it again.`;
    throw new Failure(
      isUnreadable ? "outcome_unknown" : "rejected",
      `${problems.join(" ")} The instance answered 200, but nothing that was asked of ${before.values.number} took effect that can be seen. ${effect}`,
    );
  }
  for (const problem of problems.reverse()) reader.warnings.addFirst("not_applied", problem);
  if (updates > 1)
    reader.warnings.add(
      "concurrent_change",
      "Someone or something else also updated the incident just then; some changes shown may be theirs.",
    );
}
