import { Failure, invalid } from "../../core/failure.ts";
import type { BulkResult, BulkRun } from "../../core/results.ts";
import { counted, quoted } from "../../core/words.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Fields } from "../../tables/planned.ts";
import { didNotTake } from "../../tables/planned.ts";
import type { Target } from "../../writes/kinds/targets.ts";
import { distinctTargets, readTargets } from "../../writes/kinds/targets.ts";
import { overriding, permittedColumns } from "../../writes/plan/normalise.ts";
import type { Call } from "../call.ts";
import type { BatchItem } from "./present-write.ts";
import { assertSomeDone, failureStatus, itemsOfRun, presentDryRun, presentItem } from "./present-write.ts";
import type { ConsentArguments } from "./top-level.ts";
import { consentsOf } from "./top-level.ts";

interface BulkArguments extends ConsentArguments {
  identifiers: string[];
  fields?: Fields;
  each?: Record<string, Fields>;

  allow_duplicate?: boolean;
  dry_run?: boolean;
}

function statusOf({ outcome }: BatchItem): BulkResult["status"] {
  if (outcome instanceof Failure) return failureStatus(outcome);
  const { status, changes = [] } = outcome;
  if (status === "previewed") return "planned";
  if (changes.some(didNotTake)) return "partly_updated";
  if (status === "replayed") return "already_done";
  return changes.every((change) => change.status === "unchanged") ? "unchanged" : "updated";
}

export async function updateIncidents(call: Call, given: BulkArguments): Promise<BulkRun> {
  const { identifiers, fields = {}, each = {} } = given;
  const { metadata, warnings, writer } = call;
  const all = Object.assign({}, ...[fields, ...Object.values(each)].map((some) => overriding({}, some)));
  if (Object.keys(all).length === 0)
    throw invalid("Give `fields`, `each` or both: there is nothing to change.");
  const written = permittedColumns(call.policy, all);
  metadata.prefetch();
  const keys = Object.keys(each);
  const read = await readTargets(call, INCIDENTS, [...identifiers, ...keys], written);
  const problems = read.filter((target) => target instanceof Failure);
  const targets = new Map(
    distinctTargets(read.slice(0, identifiers.length)).map((target) => [target.row.id, target]),
  );

  const own = new Map<string, Fields>();
  for (const [index, key] of keys.entries()) {
    const target = read[identifiers.length + index];
    if (!target || target instanceof Failure) continue;
    if (!targets.has(target.row.id))
      problems.push(invalid(`\`each\` has ${quoted(key)}, which is not in \`identifiers\`.`));
    if (own.has(target.row.id)) problems.push(invalid(`\`each\` has ${target.row.values.number} twice.`));
    own.set(target.row.id, each[key] ?? {});
  }
  const updateOf = (target: Target) => ({ target, fields: overriding(fields, own.get(target.row.id) ?? {}) });
  const updates = [...targets.values()].map(updateOf);
  const idle = updates.filter((update) => Object.keys(update.fields).length === 0);
  for (const { target } of idle)
    problems.push(
      invalid(
        `${target.row.values.number} has nothing to change: give it fields in \`each\`, or leave it out.`,
      ),
    );

  const writes = await writer.updates(
    INCIDENTS,
    updates.filter((update) => !idle.includes(update)),
    { ...consentsOf(given), allowDuplicate: given.allow_duplicate },
  );
  const heading = `Change ${counted(updates.length, "incident")}?`;
  const run = await writer.run(writes, { problems, heading, isDryRun: given.dry_run });
  const items = itemsOfRun(writes, run);
  if (!run.dryRun) assertSomeDone(warnings, items, items.length, "changed");
  return {
    results: items.map((item) => ({ ...presentItem(item), status: statusOf(item) })),
    callers_told: run.callersTold,
    ...presentDryRun(run.dryRun),
    warnings: warnings.messages,
  };
}
