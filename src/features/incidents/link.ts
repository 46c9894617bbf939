import { Failure, invalid } from "../../core/failure.ts";
import type { LinkResult, LinkRun } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { listed } from "../../core/words.ts";
import { DIRECTORIES, type Named } from "../../instance/references.ts";
import { lacksField } from "../../instance/schema.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import { relatedTask } from "../../records/spec.ts";
import { isOpen } from "../../records/states.ts";
import { isSysId, shown } from "../../servicenow/row.ts";
import type { BatchItem, BatchResult } from "../../writes/batch.ts";
import type { Target } from "../../writes/kinds/targets.ts";
import { distinctTargets, readAllTargets, readTargets } from "../../writes/read-targets.ts";
import type { Call } from "../call.ts";
import { publishedArticle } from "../knowledge/read.ts";
import { assertSomeDone, presentItem, presentOutlook } from "./present-write.ts";

const LINK_FIELDS = {
  parent: "parent_incident",
  problem: "problem_id",
  change: "rfc",
  caused_by: "caused_by",
} as const;
type LinkKind = keyof typeof LINK_FIELDS;

type LinkArguments = { identifiers: string[]; article?: string; dry_run?: boolean } & {
  [Kind in LinkKind]?: string;
};

async function linkedRecord(
  { incidents, recordsOf, metadata, warnings }: Reader,
  kind: LinkKind,
  text: string,
): Promise<Named> {
  if (kind === "parent") {
    const parent = await incidents.locate(parseIdentifier(text, metadata.origin), ["state", "active"]);
    if (parent.values.state && !isOpen(metadata, parent))
      warnings.add(
        "surprising",
        "The parent is not open, and a stock instance gives a new child its parent's state.",
      );
    return { id: parent.id, name: parent.values.number ?? parent.id };
  }
  const directory = DIRECTORIES[kind === "problem" ? kind : "change"];
  if (!isSysId(text.trim())) return metadata.instance.resolve(directory, text);
  const row = await recordsOf(relatedTask(directory.table)).locate(
    { field: "sys_id", value: text.trim().toLowerCase() },
    [],
  );
  return { id: row.id, name: shown(row, "number") };
}

function statusOf({ result }: BatchItem): LinkResult["status"] {
  if (result instanceof Failure) return result.code === "outcome_unknown" ? "unknown" : "failed";
  return result.status === "previewed" ? "planned" : "linked";
}

/** One result for each incident. One with no item needed no write. */
export const linkResults = (targets: Target[], items: BatchItem[]): LinkResult[] =>
  targets.map(({ row }) => {
    const item = items.find(({ before }) => before === row);
    return item
      ? { ...presentItem(item), status: statusOf(item) }
      : { number: row.values.number ?? row.id, status: "already_linked" };
  });

function presentRun(
  warnings: Warnings,
  field: string,
  target: string,
  targets: Target[],
  { items, outlook }: BatchResult,
): LinkRun {
  if (!outlook) assertSomeDone(warnings, items, targets.length, "linked");
  return {
    field,
    target,
    results: linkResults(targets, items),
    ...(outlook && presentOutlook(outlook)),
    warnings: warnings.messages,
  };
}

async function linkArticle(
  { writer, ...reader }: Call,
  { identifiers, article = "", dry_run }: LinkArguments,
): Promise<LinkRun> {
  reader.policy.assertMayCreate("m2m_kb_task");
  const [found, targets] = await Promise.all([
    publishedArticle(reader, article),
    readAllTargets(reader, identifiers),
  ]);
  const batch = await writer.attachArticle(
    targets.map(({ row }) => row),
    found,
    dry_run,
  );
  return presentRun(reader.warnings, "m2m_kb_task", found.name, targets, batch);
}

export async function linkIncidents(call: Call, given: LinkArguments): Promise<LinkRun> {
  const { metadata, policy, warnings } = call;
  const [kind, other] = (Object.keys(LINK_FIELDS) as LinkKind[]).filter((name) => given[name]);
  if (given.article && !kind) return linkArticle(call, given);
  if (!kind || other || given.article)
    throw invalid("Give exactly one of `parent`, `problem`, `change`, `caused_by` and `article`.");
  const field = LINK_FIELDS[kind];
  policy.assertWritable([field]);
  metadata.prefetch();
  if (lacksField(await metadata.schemaFor("incident", field), field))
    metadata.rejectOrWarn(
      `Incidents here have no field \`${field}\` that this account can read, so they cannot be linked that way. Mention it in a work note instead.`,
    );
  const [linked, read] = await Promise.all([
    linkedRecord(call, kind, given[kind] ?? ""),
    readTargets(call, given.identifiers, [field]),
    metadata.zone(),
  ]);

  const targets = distinctTargets(read);
  const pending = targets.filter(({ row }) => row.values[field] !== linked.id);
  const moved = pending
    .filter(({ row }) => row.values[field])
    .map(({ row }) => `${row.values.number} (from ${shown(row, field)})`);
  if (moved.length > 0) warnings.add("overwrites", `This replaces an existing link: ${listed(moved, 50)}.`);
  if (kind === "parent" && pending.length > 0)
    warnings.add(
      "reaches_others",
      "On a stock instance, children take the parent's state now, and its later comments reach their callers.",
    );
  const batch = await call.writer.updateAll({
    updates: pending.map((target) => ({ target, fields: { [field]: linked.id } })),
    problems: read.filter((target) => target instanceof Failure),
    labels: { [field]: linked.name },
    heading:
      kind === "caused_by"
        ? `Record the change ${linked.name} as the cause?`
        : `Link to the ${kind} ${linked.name}?`,
    isDryRun: given.dry_run,
  });
  return presentRun(warnings, field, linked.name, targets, batch);
}
