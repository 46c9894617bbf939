import { Failure, invalid } from "../../core/failure.ts";
import type { BulkResult, BulkRun } from "../../core/results.ts";
import { counted, quoted, unique } from "../../core/words.ts";
import { COLUMN_ALIASES, isJournalField } from "../../instance/stock.ts";
import { asText } from "../../servicenow/row.ts";
import type { BatchItem } from "../../writes/batch.ts";
import type { Target } from "../../writes/kinds/targets.ts";
import type { Fields } from "../../writes/plan/normalise.ts";
import { distinctTargets, readTargets } from "../../writes/read-targets.ts";
import { didNotTake } from "../../writes/verify/compare.ts";
import type { Call } from "../call.ts";
import { assertSomeDone, presentItem, presentOutlook } from "./present-write.ts";

interface BulkArguments {
  identifiers: string[];
  fields?: Fields;
  each?: Record<string, Fields>;
  include_children?: boolean;
  dry_run?: boolean;
}

const columnOf = (name: string) => (name === "work_note" ? "work_notes" : (COLUMN_ALIASES.get(name) ?? name));

/** `work_note` is the name that update_incident has at its top level. */
function withNoteRenamed({ work_note, ...rest }: Fields): Fields {
  if (work_note === undefined || asText(work_note).trim() === "") return rest;
  if (asText(rest.work_notes ?? "").trim() !== "" && rest.work_notes !== work_note)
    throw invalid("`work_note` and `work_notes` are the same field; give one of them.");
  return { ...rest, work_notes: work_note };
}

/** An incident's own values win over the shared ones, whichever name each uses. So a blank note spares it the shared one. */
function merged(shared: Fields, own: Fields): Fields {
  const overridden = Object.keys(own).map(columnOf);
  const kept = Object.entries(withNoteRenamed(shared)).filter(
    ([name]) => !overridden.includes(columnOf(name)),
  );
  return Object.fromEntries(
    [...kept, ...Object.entries(withNoteRenamed(own))].filter(
      ([name, value]) => !isJournalField(name) || asText(value).trim() !== "",
    ),
  );
}

function statusOf({ result }: BatchItem): BulkResult["status"] {
  if (result instanceof Failure) return result.code === "outcome_unknown" ? "unknown" : "failed";
  if (result.status !== "written") return result.status === "previewed" ? "planned" : "already_done";
  if (result.changes.some(didNotTake)) return "partly_updated";
  return result.changes.every(({ status }) => status === "unchanged") ? "unchanged" : "updated";
}

export async function updateIncidents(call: Call, given: BulkArguments): Promise<BulkRun> {
  const { identifiers, fields = {}, each = {} } = given;
  const { metadata, policy, warnings } = call;
  const written = unique([fields, ...Object.values(each)].flatMap((some) => Object.keys(merged({}, some))));
  if (written.length === 0) throw invalid("Give `fields`, `each` or both: there is nothing to change.");
  policy.assertWritable(written);
  metadata.prefetch();
  const keys = Object.keys(each);
  const read = await readTargets(call, [...identifiers, ...keys], written);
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
  const updateOf = (target: Target) => ({ target, fields: merged(fields, own.get(target.row.id) ?? {}) });
  const updates = [...targets.values()].map(updateOf);
  const idle = updates.filter((update) => Object.keys(update.fields).length === 0);
  for (const { target } of idle)
    problems.push(
      invalid(
        `${target.row.values.number} has nothing to change: give it fields in \`each\`, or leave it out.`,
      ),
    );

  const { items, outlook, callersTold } = await call.writer.updateAll({
    updates: updates.filter((update) => !idle.includes(update)),
    problems,
    heading: `Change ${counted(updates.length, "incident")}?`,
    isDryRun: given.dry_run,
    sparesOpenChildren: !given.include_children,
    derivesPriority: true,
    clearsAssignee: true,
  });
  if (!outlook) assertSomeDone(warnings, items, items.length, "changed");
  return {
    results: items.map((item) => ({ ...presentItem(item), status: statusOf(item) })),
    callers_told: callersTold,
    ...(outlook && presentOutlook(outlook)),
    warnings: warnings.messages,
  };
}
