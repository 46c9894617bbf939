// A new problem and its incidents' links to it: two kinds of write under one approval.

import { Failure, orFailure } from "../../core/failure.ts";
import { listed } from "../../core/words.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, anyOf, where } from "../../servicenow/query/query.ts";
import { PROBLEMS } from "../../tables/follow-ups.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import { plannedValue } from "../../tables/planned.ts";
import type { CreateRequest } from "../../writes/kinds/create.ts";
import type { Target } from "../../writes/kinds/targets.ts";
import type { Call } from "../call.ts";
import { linkItems, linkResults, warnOfReplacedLinks } from "./link.ts";

const LINK_FIELD = "problem_id";
export const SOURCE_FIELD = "first_reported_by_task";
const MAX_EARLIER = 50;
/** Stands for the problem in a preview and an approval, where it has no number or sys_id yet. */
const NEW_PROBLEM = { id: "0".repeat(32), name: "the new problem" };

/**
 * The open problem that this account raised from one of these incidents under this title. The ledger knows it
 * sooner, but a repeat may come to a server with another state folder, or after the entry has expired.
 */
async function raisedEarlier({ metadata, recordsOf }: Reader, targets: Target[], title = "") {
  const author = (await metadata.instance.identity())?.userName;
  const ids = targets.map(({ row }) => row.id);
  const page = await orFailure(
    recordsOf(PROBLEMS.spec).find({
      query: allOf(anyOf(SOURCE_FIELD, ids), where("active", "=", "true")),
      expected: allOf(),
      fields: ["number", "short_description", "sys_created_by"],
      limit: MAX_EARLIER,
    }),
  );
  if (page instanceof Failure || !author) return undefined;
  return page.rows.find(({ values }) => {
    const isFromThese = ids.includes(values[SOURCE_FIELD] ?? "") && values.active !== "false";
    return isFromThese && values.sys_created_by === author && values.short_description === title;
  });
}

function assertNotAllLinked(targets: Target[]) {
  const [held, ...others] = new Set(targets.map(({ row }) => row.values[LINK_FIELD]));
  if (held && others.length === 0)
    throw new Failure(
      "conflict",
      `These already belong to the problem ${targets[0]?.row.labels[LINK_FIELD] || held}. To move them to a new one, set allow_duplicate.`,
    );
}

/** If the problem is made and a link fails, a repeat finds the problem and links the rest. */
export async function raiseProblem(
  call: Call,
  targets: Target[],
  request: CreateRequest,
  isDryRun?: boolean,
) {
  const { writer, warnings } = call;
  const findExisting: CreateRequest["findExisting"] = async (plan, own) => {
    const row = await raisedEarlier(call, targets, plannedValue(plan, "short_description"));
    if (!row) return void assertNotAllLinked(targets);
    own.add(
      "repeat",
      `This account already raised ${row.values.number} from these incidents under this title, and it was not changed. For a second problem, set allow_duplicate.`,
    );
    return row;
  };
  const creation = await writer.creation(
    PROBLEMS,
    request.idempotencyKey || request.allowDuplicate ? request : { ...request, findExisting },
  );
  const prepared = await orFailure(creation.prepare());
  const made = prepared instanceof Failure ? undefined : prepared.replay?.row;
  const problem = made ? { id: made.id, name: made.values.number ?? made.id } : NEW_PROBLEM;
  const pending = targets.filter(({ row }) => row.values[LINK_FIELD] !== problem.id);
  warnOfReplacedLinks(warnings, pending, LINK_FIELD);
  const link = {
    fields: { [LINK_FIELD]: problem.id },
    labels: { [LINK_FIELD]: problem.name },
    refersTo: made ? undefined : { field: LINK_FIELD, creation },
  };
  const links = await writer.updates(
    INCIDENTS,
    pending.map((target) => ({ ...link, target })),
    { includesClosed: request.includesClosed },
  );
  const heading = made
    ? `Link to the problem ${problem.name}?`
    : "Raise a problem, and link these incidents to it?";
  const run = await writer.run([creation, ...links], { heading, isDryRun });
  const [created, ...outcomes] = run.outcomes;
  if (!created || created instanceof Failure) throw created;
  warnings.include(created.warnings);
  const items = linkItems(links, { ...run, outcomes });
  const failed = items.filter(({ outcome }) => outcome instanceof Failure).map(({ number }) => number);
  if (failed.length > 0 && !isDryRun)
    warnings.addFirst(
      "not_applied",
      `${created.row.values.number} exists, but ${listed(failed)} could not be linked to it. Repeating this call${request.allowDuplicate ? " without allow_duplicate" : ""} tries those again, and makes no second problem.`,
    );
  return { ...created, dryRun: run.dryRun, results: linkResults(targets, items) };
}
