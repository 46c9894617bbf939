// What an incident's rules need beside the incident itself: its children, its new parent and its open tasks.

import { Failure, orFailure } from "../../core/failure.ts";
import { CASCADING_FIELDS } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { Row } from "../../servicenow/row.ts";
import { plannedValue } from "../planned.ts";
import type { Draft, RuleContext } from "../table.ts";
import { type Children, Family } from "./family.ts";
import { asksToEnd, fetchOpenTasks, type OpenTasks } from "./open-tasks.ts";

const PARENT_FIELDS = ["state", "active", "hold_reason", "close_code", "close_notes", "parent_incident"];

interface NewParent {
  /** Undefined where it cannot be read. */
  row?: Row;
  /** The incidents that cannot go under it: itself and its ancestors. */
  lineage: Set<string>;
}

export interface Related {
  parent?: NewParent;
  /** Read ahead, where the plan resolves, closes or cancels. */
  openTasks?: OpenTasks;
  /** The active children, their children and so on; undefined where they cannot be read. */
  descendants(incident: Row): Promise<Children | undefined>;
  /** The sys_ids of any incident's parent, grandparent and so on. */
  ancestors(incident: Row): Promise<Set<string>>;
}

/** Assigning a new incident moves it on to In Progress, and its children with it. */
export const mayReachChildren = (columns: string[]) =>
  columns.some((name) => CASCADING_FIELDS.includes(name) || name === "assigned_to");

async function readParent({ incidents }: RuleContext, family: Family, sysId: string): Promise<NewParent> {
  const found = await orFailure(incidents.locate({ field: "sys_id", value: sysId }, PARENT_FIELDS));
  if (found instanceof Failure && found.code !== "not_found") throw found;
  const row = found instanceof Failure ? undefined : found;
  return { row, lineage: await family.lineage(sysId, row) };
}

/** What depends on the resolved plans. A plan that failed is reported by the write that it belongs to. */
async function readForPlans(context: RuleContext, family: Family, drafts: Draft[]) {
  const plans = await Promise.all(drafts.map(({ plan }) => plan.catch(() => [])));
  const parentIds = plans.map((plan) => plannedValue(plan, "parent_incident")?.toLowerCase());
  const reads = new Map(
    [...new Set(parentIds)].map((id) => [id, id ? readParent(context, family, id) : undefined]),
  );
  const ending = drafts.flatMap(({ identifier }, index) =>
    identifier && asksToEnd(context, plans[index] ?? []) ? [identifier] : [],
  );
  const [parents, openTasks] = await Promise.all([
    Promise.all(parentIds.map((id) => reads.get(id))),
    ending.length > 0 ? fetchOpenTasks(context, ending) : undefined,
  ]);
  return drafts.map(({ identifier }, index) => ({
    parent: parents[index],
    openTasks: identifier && ending.includes(identifier) ? openTasks : undefined,
  }));
}

export async function readRelated(context: RuleContext, drafts: Draft[]): Promise<Related[]> {
  const family = new Family(context.api, context);
  const reaching = drafts.flatMap(({ identifier, columns }) =>
    identifier && mayReachChildren(columns) ? [identifier] : [],
  );
  const [children, byPlan] = await Promise.all([
    family.fetchChildrenOfEach(reaching),
    readForPlans(context, family, drafts),
  ]);
  const lineages = new Map<string, Promise<Set<string>>>();
  const ancestors = async (incident: Row) => {
    const parent = unredacted(incident).values.parent_incident;
    if (!parent) return new Set<string>();
    const lineage = lineages.get(parent) ?? family.lineage(parent);
    lineages.set(parent, lineage);
    return lineage;
  };
  return drafts.map(({ identifier }, index) => {
    const readAhead = identifier && children[reaching.indexOf(identifier)];
    const walk = async (incident: Row) =>
      family.descendants(
        incident,
        readAhead ?? (await family.fetchChildren({ field: "sys_id", value: incident.id })),
      );
    let walking: ReturnType<typeof walk> | undefined;
    return {
      ...byPlan[index],
      ancestors,
      descendants(incident) {
        walking ??= walk(incident);
        return walking;
      },
    };
  });
}
