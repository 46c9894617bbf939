import { listed } from "../../core/words.ts";
import type { Metadata } from "../../instance/metadata.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { didNotTake, explainImplied, isNote, namesOf } from "../../tables/planned.ts";
import type { Change, Consents, Intent, Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import type { NewEntry } from "../idempotency/ledger.ts";
import { withoutRepeats } from "../idempotency/repeats.ts";
import { withListsEdited } from "../plan/lists.ts";
import { assertUnambiguous } from "../plan/times.ts";
import { changesOfRepeat } from "../verify/compare.ts";
import { assertAsShown, assertUndisturbed, assertVersion } from "../verify/conflicts.ts";
import { findNote } from "../verify/notes.ts";
import type { Prepared, Replay, SincePrepared, WriteResult } from "../write.ts";
import { reportUpdate, sendUpdate } from "./send-update.ts";
import type { Target } from "./targets.ts";

export interface UpdateOptions extends Consents {
  expectedVersion?: string;
  allowDuplicate?: boolean;
}

export interface UpdateIntent extends UpdateOptions, Pick<Intent<unknown>, "plan" | "related" | "batch"> {
  target: Target;
  /** Set when the write is prepared again under its lock. `seen` is the record as it was first read. */
  recheck?: SincePrepared & { seen: Row };
}

/** The notes that the instance has copied to this record from an earlier write of the call, such as its parent's. */
async function notesPassedOn(metadata: Metadata, before: Row, plan: Planned[], earlier: WriteResult[]) {
  const isPassedOn = async (note: Planned) => {
    const sources = earlier.filter(({ changes }) => changes?.some(({ field }) => field === note.field.name));
    const [own, ...theirs] = await Promise.all([
      findNote(metadata, before, note, { isCopied: true }),
      ...sources.map(({ row }) => findNote(metadata, row, note)),
    ]);
    return theirs.some((source) => Number(own?.latestAt) >= Number(source?.latestAt));
  };
  const notes = earlier.length > 0 ? plan.filter(isNote) : [];
  const verdicts = await Promise.all(notes.map(isPassedOn));
  return notes.filter((_, index) => verdicts[index]);
}

/** A repeat's fields are not sent again, so they are shown as they now stand. */
async function replayOf(
  { metadata, ledger, warnings }: WriteContext,
  table: Table,
  { plan, before }: Change,
  recovered: NewEntry[],
): Promise<Replay> {
  const changes = changesOfRepeat(await metadata.schema(table.spec.table), plan, before);
  const differing = changes.filter(didNotTake).map(({ field }) => field);
  if (differing.length > 0)
    warnings.addFirst(
      "not_applied",
      `Not as asked: ${listed(differing)}. The earlier write did not set that, or someone has changed it since.`,
    );
  return {
    replay: { row: before, changes },
    warnings,
    acknowledge: () => ledger.record("stored", recovered),
  };
}

/** Works out all that an update would do to a record that has been read. It changes nothing. */
export async function prepareUpdate(
  context: WriteContext,
  table: Table,
  intent: UpdateIntent,
): Promise<Prepared> {
  const { ledger, metadata, warnings } = context;
  const { target, recheck, allowDuplicate } = intent;
  const before = target.row;
  const asked = await table.complete(context, {
    plan: withListsEdited(warnings, intent.plan, before),
    before,
  });
  const passedOn = await notesPassedOn(metadata, before, asked, recheck?.earlier ?? []);
  const { plan, recovered } = await withoutRepeats(context, before, asked, { allowDuplicate, passedOn });
  if (plan.length === 0) return replayOf(context, table, { plan: asked, before }, recovered);
  assertUnambiguous(plan, before);
  assertVersion(table, before, intent.expectedVersion);
  if (recheck) await assertUndisturbed(context, table, { plan, before }, recheck);
  else if (intent.expectedVersion === undefined) await assertAsShown(context, { plan, before });
  const effects = await table.effectsOf(context, { ...intent, plan, before });
  const update = { table, target, plan, asked, firstStep: effects.firstStep ?? [] };
  return {
    ...effects,
    title: effects.title ?? `Change ${before.values.number}?`,
    table,
    record: { sys_id: before.id, number: before.values.number },
    before,
    fields: namesOf(plan),
    reasons: explainImplied(warnings, plan),
    warnings,
    async send() {
      await ledger.record("stored", recovered);
      return sendUpdate(context, update);
    },
    report: async (sent) => reportUpdate(warnings, update, sent),
  };
}
