// Fields that a call does not name, but that follow from what it asks and from the incident as it stands.

import type { Reason } from "../../core/codes.ts";
import { quoted } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { oncePerCall } from "../once-per-call.ts";
import type { Planned } from "../planned.ts";
import { plannedValue } from "../planned.ts";
import type { Change } from "../table.ts";
import { isMember, strandedAssignee } from "./advice.ts";
import { withPriorityInputs } from "./priority-inputs.ts";

/** Where memberships are closed, holding one of the group's active incidents is the only sign of being in it. */
const holdsIncidentOf = oncePerCall(async ({ incidents }: Reader, user: string, group: string) => {
  const held = Object.entries({ assigned_to: user, assignment_group: group, active: "true" });
  const { rows } = await incidents.find({
    query: allOf(...held.map(([field, value]) => where(field, "=", value))),
    expected: allOf(),
    fields: held.map(([field]) => field),
    limit: 1,
  });
  return rows.some(({ values }) => held.every(([field, value]) => values[field] === value));
});

/** A new group clears an assignee who is not in it, as the form does. */
export async function clearedAssignee(reader: Reader, plan: Planned[], before: Row): Promise<Planned[]> {
  const stranded = plannedValue(plan, "assigned_to") === undefined && strandedAssignee(plan, before);
  if (!stranded) return [];
  const belongs = await isMember(reader, stranded.user, stranded.group);
  if (belongs ?? (await holdsIncidentOf(reader, stranded.user, stranded.group))) return [];
  const assignee = shown(before, "assigned_to") || stranded.user;
  const [name, group] = [quoted(assignee), quoted(stranded.groupName)];
  const forView: Reason[] = [{ code: "assignee_cleared", text: assignee, stored: stranded.groupName }];
  const reason =
    belongs === false
      ? `This clears the assignee, as ${name} is not in ${group}.`
      : `This clears the assignee, as ${name} is not known to be in ${group}: memberships cannot be read. Naming them in \`assigned_to\` keeps them.`;
  return [
    {
      field: fieldOf(await reader.metadata.schema(), "assigned_to"),
      value: "",
      isImplied: true,
      reason,
      forView,
    },
  ];
}

export async function withImplied(reader: Reader, { plan, before }: Change): Promise<Planned[]> {
  const [asked, cleared] = await Promise.all([
    withPriorityInputs(reader, plan, before),
    clearedAssignee(reader, plan, before),
  ]);
  return [...asked, ...cleared];
}
