import { Failure, invalid } from "../../core/failure.ts";
import type { FollowUp } from "../../core/results.ts";
import { fieldOf, lacksField, type Schema } from "../../instance/schema.ts";
import type { Lookups } from "../../records/lookups.ts";
import { describeTableRefusal } from "../../records/table-refusals.ts";
import { recordUrl } from "../../servicenow/links.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { INCIDENT_TASKS } from "../../tables/follow-ups.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import { closedBlockers } from "../../tables/losses.ts";
import type { Fields, Planned } from "../../tables/planned.ts";
import { blockedBy } from "../../writes/blocked.ts";
import type { CreateRequest } from "../../writes/kinds/create.ts";
import { readAllTargets } from "../../writes/kinds/targets.ts";
import { asInertText } from "../../writes/plan/normalise.ts";
import type { Call } from "../call.ts";
import { presentDryRun } from "../incidents/present-write.ts";
import { raiseProblem, SOURCE_FIELD } from "../incidents/raise-problem.ts";
import type { ConsentArguments } from "../incidents/top-level.ts";
import { consentsOf } from "../incidents/top-level.ts";

export const FOLLOW_UP_KINDS = ["problem", "incident_task"] as const;
type Kind = (typeof FOLLOW_UP_KINDS)[number];

/** What the form copies from the incident, and the column that points back to it. */
const FROM_INCIDENT: Record<Kind, { copied: string[]; link: string }> = {
  problem: {
    copied: [
      "short_description",
      "description",
      "cmdb_ci",
      "impact",
      "urgency",
      "company",
      "business_service",
    ],
    link: SOURCE_FIELD,
  },
  incident_task: { copied: ["cmdb_ci", "assignment_group"], link: "incident" },
};

const NO_RECORD = "0".repeat(32);

interface FollowUpArguments extends ConsentArguments {
  kind: Kind;
  identifiers: string[];
  short_description?: string;
  fields?: Fields;
  idempotency_key?: string;
  allow_duplicate?: boolean;
  dry_run?: boolean;
}

function copiedFrom(incident: Row, schema: Schema, names: string[], link: string): Planned[] {
  const cells = [
    ...names.map((name) => [
      name,
      asInertText(incident.values[name] ?? ""),
      asInertText(shown(incident, name)),
    ]),
    [link, incident.id, incident.values.number],
  ];
  return cells.flatMap(([name = "", value, label]) =>
    value && !lacksField(schema, name) ? [{ field: fieldOf(schema, name), value, label }] : [],
  );
}

/** Asked first, so that nobody previews or approves a record that could be neither made nor read back. */
const assertTableOpen = (lookups: Lookups, table: Kind) =>
  lookups.probeTable(table, allOf(where("sys_id", "=", NO_RECORD)), 1).catch((error) => {
    throw describeTableRefusal(table, error);
  });

async function addTask(call: Call, incident: Row, request: CreateRequest, isDryRun?: boolean) {
  const creation = await call.writer.creation(INCIDENT_TASKS, request);
  return call.writer.runOne(
    blockedBy(creation, closedBlockers(call, INCIDENTS, incident, request)),
    isDryRun,
  );
}

export async function raiseFollowUp(call: Call, given: FollowUpArguments): Promise<FollowUp> {
  const { kind, short_description, dry_run } = given;
  const { metadata, policy, warnings } = call;
  const { copied, link } = FROM_INCIDENT[kind];
  const fields = { ...given.fields, ...(short_description && { short_description }) };
  policy.assertMayCreate(kind);
  if (link in fields) throw invalid(`\`${link}\` is set by this tool; leave it out of \`fields\`.`);
  if (kind === "incident_task" && !fields.short_description)
    throw invalid("An incident task needs a `short_description`.");
  metadata.prefetch();
  const [targets, schema] = await Promise.all([
    readAllTargets(call, INCIDENTS, given.identifiers),
    metadata.schema(kind),
    assertTableOpen(call.lookups, kind),
  ]);
  const [first, second] = targets;
  if (!first || (second && kind === "incident_task"))
    throw invalid("An incident task belongs to one incident; give just that one.");
  if (kind === "incident_task" && lacksField(schema, link))
    throw new Failure("forbidden", "This account cannot see the column that ties a task to its incident.");
  if (kind === "problem" && lacksField(await metadata.schemaFor("incident", "problem_id"), "problem_id"))
    metadata.rejectOrWarn(
      "Incidents here have no field `problem_id` that this account can read, so they cannot be linked to a problem.",
    );

  // Under SERVICENOW_GROUPS a record with no group would be out of reach as soon as it was made.
  const names = [...new Set([...copied, ...(policy.hasScope ? ["assignment_group"] : [])])];

  const request = {
    ...consentsOf(given),
    allowDuplicate: given.allow_duplicate,
    fields,
    defaults: copiedFrom(first.row, schema, names, link),
    idempotencyKey: given.idempotency_key,
    // Copied values can change between two tries, so a repeat is known by what was asked.
    asked: [targets.map(({ row }) => row.id).sort(), fields],
  };
  const created =
    kind === "problem"
      ? await raiseProblem(call, targets, request, dry_run)
      : { ...(await addTask(call, first.row, request, dry_run)), results: undefined };
  const { id, values } = created.row;
  return {
    kind,
    number: values.number,
    sys_id: id || undefined,
    url: id ? recordUrl(metadata.origin, kind, id) : undefined,
    changes: created.changes ?? [],
    results: created.results,
    _replayed: created.status === "replayed" || undefined,
    ...presentDryRun(created.dryRun),
    warnings: warnings.messages,
  };
}
