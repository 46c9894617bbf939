import { orUnknown } from "../../core/or-unknown.ts";
import type { Impact } from "../../core/task-results.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { outagesOfTask } from "../directory/outages.ts";

const MAJOR_STATE = "major_incident_state";
export const IMPACT_FIELDS = ["cmdb_ci", "business_service", MAJOR_STATE];
const MAX_AFFECTED = 100;

/** Each list, and the incident's own field that heads it. */
const CIS = { table: "task_ci", column: "ci_item", own: "cmdb_ci" } as const;
const SERVICES = {
  table: "task_cmdb_ci_service",
  column: "cmdb_ci_service",
  own: "business_service",
} as const;

async function affected(
  { lookups, policy, warnings }: Reader,
  incident: Row,
  { table, column, own }: typeof CIS | typeof SERVICES,
): Promise<string[]> {
  // The list holds the incident's own CI or service, and so would give a hidden one away.
  policy.assertVisible(own, column);
  const request = {
    query: allOf(where("task", "=", incident.id)),
    fields: ["task", column],
    limit: MAX_AFFECTED,
  };
  const { rows, isPartial } = await readLinkedRows(lookups, table, request);
  if (isPartial)
    warnings.add(
      "incomplete",
      `${table} has more: past the first ${MAX_AFFECTED}, or hidden by access rules.`,
    );
  const names = new Map(incident.values[own] ? [[incident.values[own], shown(incident, own)]] : []);
  for (const row of rows) names.set(row.values[column] ?? row.id, shown(row, column) || "(unreadable)");
  return [...names.values()];
}

/** The incident must come from `Records`, which holds it to the policy. */
export async function readImpact(reader: Reader, incident: Row): Promise<Impact> {
  const [cis, services, outages] = await Promise.all([
    orUnknown(reader.warnings, "affected CIs", affected(reader, incident, CIS)),
    orUnknown(reader.warnings, "affected services", affected(reader, incident, SERVICES)),
    outagesOfTask(reader, incident.id),
  ]);
  if (services?.length === 0)
    reader.warnings.add(
      "incomplete",
      "No affected service is recorded. That list is filled in by hand, so look up the CI's `dependencies` too.",
    );
  const major_incident_state = MAJOR_STATE in incident.values ? shown(incident, MAJOR_STATE) : null;
  return { cis, services, outages, major_incident_state };
}
