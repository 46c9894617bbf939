import { Failure, invalid } from "../../core/failure.ts";
import type { LinkResult, LinkRun } from "../../core/results.ts";
import type { Warnings } from "../../core/warnings.ts";
import { listed } from "../../core/words.ts";
import { DIRECTORIES, type Named } from "../../instance/references.ts";
import { lacksField } from "../../instance/schema.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import { relatedTask } from "../../records/spec.ts";
import { isSysId, shown } from "../../servicenow/row.ts";
import { ARTICLE_LINKS } from "../../tables/follow-ups.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import { didNotTake } from "../../tables/planned.ts";
import type { Target } from "../../writes/kinds/targets.ts";
import { distinctTargets, readAllTargets, readTargets } from "../../writes/kinds/targets.ts";
import type { RunOptions, RunResult } from "../../writes/run.ts";
import type { Write } from "../../writes/write.ts";
import type { Call } from "../call.ts";
import { publishedArticle } from "../knowledge/read.ts";
import { articleLinks } from "./article-links.ts";
import type { BatchItem } from "./present-write.ts";
import { assertSomeDone, failureStatus, itemsOfRun, presentDryRun, presentItem } from "./present-write.ts";
import type { ConsentArguments } from "./top-level.ts";
import { consentsOf } from "./top-level.ts";

const LINK_FIELDS = {
  parent: "parent_incident",
  problem: "problem_id",
  change: "rfc",
  caused_by: "caused_by",
} as const;
type LinkKind = keyof typeof LINK_FIELDS;

type LinkArguments = { identifiers: string[]; article?: string; dry_run?: boolean } & ConsentArguments & {
    [Kind in LinkKind]?: string;
  };

async function linkedRecord(
  { incidents, recordsOf, metadata }: Reader,
  kind: LinkKind,
  text: string,
): Promise<Named> {
  if (kind === "parent") {
    const parent = await incidents.locate(parseIdentifier(text, metadata.origin), []);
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

const undone = () =>
  new Failure("conflict", "An earlier try of this call linked it, and someone has changed that since.");

/** The items of a run of links. A repeat counts as linked only while the record still shows it. */
export const linkItems = (writes: Write[], run: RunResult): BatchItem[] =>
  itemsOfRun(writes, run).map(({ number, outcome }) => {
    const isUndone =
      !(outcome instanceof Failure) && outcome.status === "replayed" && outcome.changes?.some(didNotTake);
    return { number, outcome: isUndone ? undone() : outcome };
  });

function statusOf({ outcome }: BatchItem): LinkResult["status"] {
  if (outcome instanceof Failure) return failureStatus(outcome);
  return outcome.status === "previewed" ? "planned" : "linked";
}

/** One result for each incident. One with no item needed no write. */
export const linkResults = (targets: Target[], items: BatchItem[]): LinkResult[] =>
  targets.map(({ row }) => {
    const number = row.values.number ?? row.id;
    const item = items.find((candidate) => candidate.number === number);
    return item ? { ...presentItem(item), status: statusOf(item) } : { number, status: "already_linked" };
  });

export function warnOfReplacedLinks(warnings: Warnings, pending: Target[], field: string) {
  const moved = pending
    .filter(({ row }) => row.values[field])
    .map(({ row }) => `${row.values.number} (from ${shown(row, field)})`);
  if (moved.length > 0) warnings.add("overwrites", `This replaces an existing link: ${listed(moved, 50)}.`);
}

async function runLinks(
  { writer, warnings }: Call,
  { field, target, targets }: { field: string; target: string; targets: Target[] },
  writes: Write[],
  options: RunOptions,
): Promise<LinkRun> {
  const run = await writer.run(writes, options);
  const items = linkItems(writes, run);
  if (!run.dryRun) assertSomeDone(warnings, items, targets.length, "linked");
  return {
    field,
    target,
    results: linkResults(targets, items),
    ...presentDryRun(run.dryRun),
    warnings: warnings.messages,
  };
}

async function linkArticle(
  call: Call,
  { identifiers, article = "", dry_run, ...given }: LinkArguments,
): Promise<LinkRun> {
  const { table } = ARTICLE_LINKS.spec;
  call.policy.assertMayCreate(table);
  const [found, targets] = await Promise.all([
    publishedArticle(call, article),
    readAllTargets(call, INCIDENTS, identifiers),
  ]);
  const writes = await articleLinks(call, targets, found, consentsOf(given));
  const heading = `Attach the article ${found.name}?`;
  return runLinks(call, { field: table, target: found.name, targets }, writes, {
    heading,
    isDryRun: dry_run,
  });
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
    readTargets(call, INCIDENTS, given.identifiers, [field]),
    metadata.zone(),
  ]);

  const targets = distinctTargets(read);
  const pending = targets.filter(({ row }) => row.values[field] !== linked.id);
  warnOfReplacedLinks(warnings, pending, field);
  if (kind === "parent" && pending.length > 0)
    warnings.add(
      "reaches_others",
      "On a stock instance, children take the parent's state now, and its later comments reach their callers.",
    );
  const link = { fields: { [field]: linked.id }, labels: { [field]: linked.name } };
  const writes = await call.writer.updates(
    INCIDENTS,
    pending.map((target) => ({ ...link, target })),
    consentsOf(given),
  );
  return runLinks(call, { field, target: linked.name, targets }, writes, {
    problems: read.filter((target) => target instanceof Failure),
    heading:
      kind === "caused_by"
        ? `Record the change ${linked.name} as the cause?`
        : `Link to the ${kind} ${linked.name}?`,
    isDryRun: given.dry_run,
  });
}
