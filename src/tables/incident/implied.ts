// Fields that a call does not name, but that follow from what it asks and from the incident as it stands.
import { isRefusal } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { type Planned, plannedValue } from "../../writes/plan/resolve.ts";
import { strandedAssignee } from "./advice.ts";
import { oncePerCall } from "./once-per-call.ts";
import { withPriorityInputs } from "./priority-inputs.ts";

export interface Implications {
  /** `priority` is not sent. The impact and urgency that give it on this instance are, and it is then verified. */
  derivesPriority?: boolean;
  /** A new `assignment_group` clears an assignee who is not in it, as the form does. */
  clearsAssignee?: boolean;
}

/** Where memberships are closed, holding one of the group's active incidents is the only sign of being in it. */
const standingIn = oncePerCall(async ({ lookups, incidents }: Reader, user: string, group: string) => {
  try {
    const query = allOf(where("user", "=", user), where("group", "=", group));
    const { rows, total } = await lookups.people("sys_user_grmember", { query, fields: [], limit: 1 });
    return rows.length > 0 || (total ?? 0) > 0 ? "member" : "outsider";
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  const held = Object.entries({ assigned_to: user, assignment_group: group, active: "true" });
  const { rows } = await incidents.find({
    query: allOf(...held.map(([field, value]) => where(field, "=", value))),
    expected: allOf(),
    fields: held.map(([field]) => field),
    limit: 1,
  });
  const holdsOne = rows.some(({ values }) => held.every(([field, value]) => values[field] === value));
  return holdsOne ? "member" : "unknown";
});

async function clearedAssignee(reader: Reader, plan: Planned[], before: Row): Promise<Planned[]> {
  const stranded = plannedValue(plan, "assigned_to") === undefined && strandedAssignee(plan, before);
  if (!stranded) return [];
  const standing = await standingIn(reader, stranded.user, stranded.group.toLowerCase());
  if (standing === "member") return [];
  const [name, group] = [quoted(shown(before, "assigned_to") || stranded.user), quoted(stranded.groupName)];
  const reason =
    standing === "outsider"
      ? `This clears the assignee, as ${name} is not in ${group}.`
      : `This clears the assignee, as ${name} is not known to be in ${group}: memberships cannot be read. Naming them in \`assigned_to\` keeps them.`;
  return [
    { field: fieldOf(await reader.metadata.schema(), "assigned_to"), value: "", isImplied: true, reason },
  ];
}

/** The plan for one incident. `before` is blank for a new one. */
export async function withImplied(
  reader: Reader,
  plan: Planned[],
  before: Row,
  { derivesPriority, clearsAssignee }: Implications,
): Promise<Planned[]> {
  const [asked, cleared] = await Promise.all([
    derivesPriority ? withPriorityInputs(reader, plan, before) : plan,
    clearsAssignee ? clearedAssignee(reader, plan, before) : [],
  ]);
  return [...asked, ...cleared];
}

/** Why the write holds more than was named. The result says so, and the sentences are returned for the approval. */
export function explainImplied({ warnings }: Pick<Reader, "warnings">, plan: Planned[]): string[] {
  const reasons = plan.flatMap(({ reason }) => reason ?? []);
  for (const reason of reasons) warnings.add("assumed", reason);
  return reasons;
}
