import { invalid, startInBackground } from "../../core/failure.ts";
import { listed } from "../../core/words.ts";
import { isJournalField } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { asksToEnd, fetchOpenTasks } from "../../tables/incident/open-tasks.ts";
import { warnOfLikelyMisses } from "../../tables/incident/predict.ts";
import { type Authorization, authorize, commit, preview } from "../commit.ts";
import type { WriteContext } from "../context.ts";
import { inTurnOn } from "../idempotency/locks.ts";
import { columnsFor, type Fields } from "../plan/normalise.ts";
import { planFields } from "../plan/resolve.ts";
import {
  mayReachChildren,
  newParentOf,
  type PreparedUpdate,
  prepareUpdate,
  type UpdateOptions,
} from "../prepare-update.ts";
import type { WriteResult } from "../prepared.ts";
import { changesOfRepeat } from "../verify/compare.ts";
import { reportUpdate } from "./send-update.ts";
import { readAgain, readTarget } from "./targets.ts";

/** A version check, list edit or implied field rests on the record as read. Past this age, it is read again before sending. */
const FRESH_MS = 100;

/** A repeat's fields are not sent again, so they are shown as they now stand. */
export async function replayUpdate(
  { metadata, warnings }: WriteContext,
  { before, asked }: PreparedUpdate,
): Promise<WriteResult> {
  const changes = changesOfRepeat(await metadata.schema(), asked, before);
  const differing = changes.filter(({ status }) => status === "ignored").map(({ field }) => field);
  if (differing.length > 0)
    warnings.addFirst(
      "not_applied",
      `Not as asked: ${listed(differing)}. The earlier write did not set that, or someone has changed it since.`,
    );
  return { status: "replayed", row: before, changes };
}

export async function commitUpdate(
  context: WriteContext,
  prepared: PreparedUpdate,
  authorization: Authorization,
): Promise<WriteResult> {
  const { before, asked, write, recovered } = prepared;
  await context.ledger.record("stored", recovered);
  if (!write) return replayUpdate(context, prepared);
  const sent = await commit(context, write, authorization);
  const plan = asked.filter(({ field }) => write.fields.includes(field.name));
  await reportUpdate(context, before, plan, sent);
  return { status: "written", write, row: sent.row, changes: sent.changes };
}

async function previewUpdate(context: WriteContext, prepared: PreparedUpdate): Promise<WriteResult> {
  const { before, write } = prepared;
  if (!write) return replayUpdate(context, prepared);
  await warnOfLikelyMisses(context, write.changes);
  return {
    status: "previewed",
    write,
    row: before,
    changes: write.changes,
    outlook: await preview(context, [write]),
  };
}

/** Reads one incident, prepares the write in its turn, and previews or sends it. */
export async function updateOne(
  context: WriteContext,
  identifier: Identifier,
  given: Fields,
  options: UpdateOptions,
): Promise<WriteResult> {
  const fields = await columnsFor(context, given);
  const names = Object.keys(fields);
  if (names.length === 0)
    throw invalid(
      '`fields` is empty; name at least one field to change. An empty top-level argument counts as omitted: "" clears a field only inside `fields`.',
    );
  context.metadata.prefetch();
  if (names.some(isJournalField) || context.settings.AUDIT_LOG)
    startInBackground(context.metadata.instance.identity());
  const planning = startInBackground(
    planFields(context, fields).then(async (plan) => ({
      ...options,
      plan,
      parent: await newParentOf(context, plan),
      openTasks: asksToEnd(context, plan)
        ? await fetchOpenTasks(context, identifier.field, [identifier.value])
        : undefined,
    })),
  );
  let readAt = 0;
  const timed = <T>(read: Promise<T>) =>
    read.finally(() => {
      readAt = performance.now();
    });
  const [read, children] = await Promise.all([
    timed(readTarget(context, identifier, names)),
    mayReachChildren(names) ? context.family.fetchChildren(identifier) : undefined,
  ]);
  const request = await planning;
  const first = { ...read, children };
  if (options.isDryRun) return previewUpdate(context, await prepareUpdate(context, first, request));

  return inTurnOn(context, first.row, async (isStale) => {
    const target = isStale ? await timed(readAgain(context, first, names)) : first;
    let prepared = await prepareUpdate(context, target, request);
    const authorization = await authorize(context, prepared.write ? [prepared.write] : []);
    const restsOnRead =
      options.expectedVersion !== undefined ||
      prepared.asked.some(({ edit, isImplied }) => edit || isImplied);
    if (prepared.write && restsOnRead && performance.now() - readAt > FRESH_MS) {
      const latest = await readAgain(context, target, names);
      const [then, now] = [target, latest].map(({ row }) => unredacted(row).values.sys_mod_count);
      if (now === undefined || now !== then) prepared = await prepareUpdate(context, latest, request);
    }
    return commitUpdate(context, prepared, authorization);
  });
}
