import { startInBackground } from "../core/failure.ts";
import { BLANK_ROW } from "../servicenow/row.ts";
import { audienceOf } from "../tables/audience.ts";
import { warnOfFormRules } from "../tables/incident/advice.ts";
import { explainImplied, type Implications, withImplied } from "../tables/incident/implied.ts";
import { predict, warnOfLikelyMisses } from "../tables/incident/predict.ts";
import type { WriteContext } from "./context.ts";
import { keyedSysId, NEW_RECORDS } from "./idempotency/new-records.ts";
import { type Description, insertOne } from "./kinds/create.ts";
import { withListsEdited } from "./plan/lists.ts";
import { columnsFor, type Fields } from "./plan/normalise.ts";
import { type Planned, planFields, plannedValue } from "./plan/resolve.ts";
import { newParentOf } from "./prepare-update.ts";
import type { WriteResult } from "./prepared.ts";

export interface CreateOptions extends Implications {
  idempotencyKey?: string;
  isDryRun?: boolean;
  /** Hears of the resolved fields before the write, so that other work can start beside it. */
  onPlanned?(plan: Planned[]): void;
}

async function describeIncident(
  context: WriteContext,
  plan: Planned[],
  isDryRun = false,
): Promise<Description> {
  const audience = audienceOf(context.policy, plan, BLANK_ROW);
  await warnOfFormRules(context, plan, BLANK_ROW);
  const description = { title: "Create this incident?", reasons: explainImplied(context, plan), audience };
  // Predicting costs requests, so it is done only where someone will read it.
  if (!isDryRun && !context.policy.needsApproval(audience))
    return { ...description, changes: [], likelyRefusals: [] };
  const predicted = await predict(context, {
    plan,
    before: BLANK_ROW,
    parent: (await newParentOf(context, plan))?.row,
  });
  if (isDryRun) await warnOfLikelyMisses(context, predicted.changes);
  return { ...description, ...predicted };
}

export async function createOne(
  context: WriteContext,
  given: Fields,
  options: CreateOptions,
): Promise<WriteResult> {
  const { idempotencyKey, isDryRun } = options;
  const kind = NEW_RECORDS.incident;
  const fields = await columnsFor(context, given, true);
  context.metadata.prefetch();
  const keying = idempotencyKey ? startInBackground(keyedSysId(context, kind, idempotencyKey)) : undefined;
  const named = withListsEdited(context.warnings, await planFields(context, fields), BLANK_ROW);
  const plan = await withImplied(context, named, BLANK_ROW, options);
  if (!(await context.policy.covers(plannedValue(plan, "assignment_group")?.toLowerCase())))
    throw await context.policy.outOfScope(
      "Set `assignment_group` in `fields`: as it stands, the new incident would be",
    );
  const keyedId = await keying;
  options.onPlanned?.(plan);
  return insertOne(context, {
    kind,
    plan,
    keyedId,
    isDryRun,
    describe: () => describeIncident(context, plan, isDryRun),
  });
}
