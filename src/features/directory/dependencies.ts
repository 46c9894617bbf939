import { Failure } from "../../core/failure.ts";
import type { Dependency } from "../../core/task-results.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import { shown } from "../../servicenow/row.ts";

const LEVELS = 2;
const MAX_PER_LEVEL = 50;

/**
 * Walks cmdb_rel_ci breadth first, one request a level. In each row the parent relies on the child, so going
 * from child to parent finds what an outage would reach. A CI is listed once, at its nearest level: with
 * A → B, B → A and B → C, the walk from A gives B, and C via B.
 */
async function walk(
  { lookups, warnings }: Reader,
  start: string,
  from: "parent" | "child",
  to: "parent" | "child",
): Promise<Map<string, Dependency>> {
  const seen = new Set([start]);
  const found = new Map<string, Dependency>();
  let frontier = [start];
  for (let level = 1; level <= LEVELS && frontier.length > 0; level++) {
    const request = { query: allOf(anyOf(from, frontier)), fields: [from, to, "type"], limit: MAX_PER_LEVEL };
    const { rows, isPartial } = await readLinkedRows(lookups, "cmdb_rel_ci", request);
    if (rows.some(({ values }) => !(to in values)))
      throw new Failure("forbidden", `An access rule hides cmdb_rel_ci.${to}.`);
    if (isPartial)
      warnings.add(
        "incomplete",
        `Level ${level} of what ${from === "child" ? "depends on it" : "it depends on"} has more: past the first ${MAX_PER_LEVEL}, or hidden by access rules.`,
      );
    frontier = [];
    for (const row of rows.sort((a, b) => shown(a, to).localeCompare(shown(b, to)))) {
      const id = row.values[to];
      if (!id || seen.has(id)) continue;
      seen.add(id);
      frontier.push(id);
      const via = level > 1 ? shown(row, from) : undefined;
      found.set(id, { name: shown(row, to) || "(unreadable)", level, via, relation: shown(row, "type") });
    }
  }
  return found;
}

export async function dependenciesOf(reader: Reader, ciId: string) {
  const [used_by, depends_on] = await Promise.all([
    walk(reader, ciId, "child", "parent"),
    walk(reader, ciId, "parent", "child"),
  ]);
  return { used_by: [...used_by.values()], depends_on: [...depends_on.values()] };
}

/** The sys_ids of what a CI depends on. */
export const idsBeneath = async (reader: Reader, ciId: string) => [
  ...(await walk(reader, ciId, "parent", "child")).keys(),
];
