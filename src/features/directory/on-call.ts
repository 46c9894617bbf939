import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { unique } from "../../core/words.ts";
import { NO_RECORD } from "../../instance/filter-probes.ts";
import { CONTACT, DIRECTORIES } from "../../instance/references.ts";
import type { Lookups } from "../../records/lookups.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import { asText, isObject, isSysId, unexpected } from "../../servicenow/row.ts";

/** Who is called at one point of an escalation. */
interface Step {
  /** NaN where the instance gives none. */
  order: number;
  users: string[];
  groups: string[];
}

const WHO_IS_ON_CALL = "/api/now/on_call_rota/whoisoncall";
const UNNAMED = "a device, or someone whom the instance does not name";

const idsIn = (...values: unknown[]) =>
  unique(
    values.flatMap((value) =>
      asText(value)
        .split(",")
        .map((id) => id.trim()),
    ),
  ).filter(isSysId);

/** A roster gives `userId`. A custom escalation leaves that empty, and fills `userIds` and `escalationGroups`. */
const toStep = ({ order, userId, userIds, escalationGroups }: Record<string, unknown>): Step => ({
  order: Number.parseFloat(asText(order)),
  users: idsIn(userId, userIds),
  groups: idsIn(escalationGroups),
});

async function contacts(lookups: Lookups, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const query = allOf(anyOf("sys_id", ids));
  const { rows } = await lookups.people("sys_user", { query, fields: CONTACT, limit: ids.length });
  return new Map(
    rows.map(({ id, values }) => [
      id,
      CONTACT.map((field) => values[field])
        .filter(Boolean)
        .join(", "),
    ]),
  );
}

async function groupNames(lookups: Lookups, ids: string[]): Promise<Map<string, string>> {
  const names = ids.length > 0 ? await orFailure(lookups.names(DIRECTORIES.group, ids)) : [];
  return new Map(names instanceof Failure ? [] : names);
}

/** Shifts that name no group are of the one asked for only if asking for a group that does not exist gives none. */
async function assertGroupIsHeeded(lookups: Lookups) {
  const control = await lookups.endpoint(WHO_IS_ON_CALL, { group_ids: NO_RECORD }).catch((error) => {
    if (!isRefusal(error)) throw error;
  });
  if (Array.isArray(control) && control.length > 0)
    throw unexpected("it names people whichever group is asked for, and does not say whose they are");
}

/** In the order of escalation, each person or group once, at the first step that calls them. */
export async function onCall({ lookups, warnings }: Reader, groupId: string): Promise<string[]> {
  const result = await lookups.endpoint(WHO_IS_ON_CALL, { group_ids: groupId });
  if (!Array.isArray(result)) throw unexpected("something other than a list came back");
  if (result.filter(isObject).some(({ group }) => !isSysId(asText(group))))
    await assertGroupIsHeeded(lookups);
  const steps = result
    .filter(isObject)
    .filter(({ group }) => !isSysId(asText(group)) || group === groupId)
    .map(toStep)
    .sort((first, second) => first.order - second.order || 0);
  const userIds = unique(steps.flatMap(({ users }) => users));
  const groupIds = unique(steps.flatMap(({ groups }) => groups));
  if (userIds.length + groupIds.length === 0 && result.length > 0)
    throw unexpected("its answer names nobody of this group");
  if (steps.length > 1 && steps.some(({ order }) => Number.isNaN(order)))
    warnings.add(
      "unchecked",
      "The instance gave no order of escalation, so who is first on call is not known.",
    );

  const [people, names] = await Promise.all([contacts(lookups, userIds), groupNames(lookups, groupIds)]);
  const entries = new Map<string, string>();
  for (const [position, { order, users, groups }] of steps.entries()) {
    const called = [
      ...users.map((id) => ({ id, text: people.get(id) ?? `unreadable user ${id}` })),
      ...groups.map((id) => ({ id, text: `the group ${names.get(id) ?? id}` })),
    ];
    // An empty step keeps its place, or the next person would pass for the first.
    if (called.length === 0) entries.set(`step ${position}`, UNNAMED);
    const note = called.length > 1 ? ` (step ${order || position + 1}, called together)` : "";
    for (const { id, text } of called) if (!entries.has(id)) entries.set(id, text + note);
  }
  return [...entries.values()];
}
