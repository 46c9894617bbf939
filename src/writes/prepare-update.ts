import { Failure, invalid, orFailure } from "../core/failure.ts";
import type { Warnings } from "../core/warnings.ts";
import { counted, listed, quoted } from "../core/words.ts";
import { CASCADING_FIELDS } from "../instance/stock.ts";
import type { Policy } from "../policy/policy.ts";
import { unredacted } from "../policy/redaction.ts";
import { briefOf } from "../records/brief.ts";
import type { Context } from "../records/context.ts";
import { isOpen } from "../records/states.ts";
import type { Row } from "../servicenow/row.ts";
import { audienceOf } from "../tables/audience.ts";
import { warnOfFormRules } from "../tables/incident/advice.ts";
import type { Children } from "../tables/incident/family.ts";
import { explainImplied, type Implications, withImplied } from "../tables/incident/implied.ts";
import { isEndState, type OpenTasks, warnOfOpenTasks } from "../tables/incident/open-tasks.ts";
import { likelyValues, predict } from "../tables/incident/predict.ts";
import { passesToChildren } from "../tables/incident/stock-rules.ts";
import type { WriteContext } from "./context.ts";
import type { Claim } from "./idempotency/ledger.ts";
import { withoutRepeats } from "./idempotency/repeats.ts";
import { sendUpdate } from "./kinds/send-update.ts";
import type { Target } from "./kinds/targets.ts";
import { withListsEdited } from "./plan/lists.ts";
import { isNote, type Planned, plannedValue } from "./plan/resolve.ts";
import type { PreparedWrite, Reach } from "./prepared.ts";

export interface UpdateOptions extends Implications {
  isDryRun?: boolean;
  expectedVersion?: string;
  allowDuplicate?: boolean;
  /** An open child blocks a write that would resolve it. */
  sparesOpenChildren?: boolean;
}

/** A new parent, and the incidents that cannot go under it: itself and its ancestors. */
export interface NewParent {
  row?: Row;
  lineage: Set<string>;
}

export interface UpdateRequest extends UpdateOptions {
  plan: Planned[];
  parent?: NewParent;
  /** Fetched ahead, where the plan resolves, closes or cancels. */
  openTasks?: OpenTasks;
  /** Another write of its batch may need approval, which would show this one too. */
  isShown?: boolean;
  /** The incidents that the same batch ends. A child among them is ended by name, and so blocks nothing. */
  named?: ReadonlySet<string>;
}

export interface PreparedUpdate {
  before: Row;
  asked: Planned[];
  /** Undefined where an earlier try has already stored it all. */
  write?: PreparedWrite;
  recovered: Claim[];
}

const PARENT_FIELDS = ["state", "active", "hold_reason", "close_code", "close_notes", "parent_incident"];

export async function newParentOf(
  { incidents, family }: WriteContext,
  plan: Planned[],
): Promise<NewParent | undefined> {
  const value = plannedValue(plan, "parent_incident")?.toLowerCase();
  if (!value) return undefined;
  const found = await orFailure(incidents.locate({ field: "sys_id", value }, PARENT_FIELDS));
  if (found instanceof Failure && found.code !== "not_found") throw found;
  const row = found instanceof Failure ? undefined : found;
  return { row, lineage: await family.lineage(value, row) };
}

/** Assigning a new incident moves it on to In Progress, and its children with it. */
export const mayReachChildren = (names: string[]) =>
  names.some((name) => CASCADING_FIELDS.includes(name) || name === "assigned_to");

function assertVersion(before: Row, expected: string | undefined) {
  if (expected === undefined) return;
  const version = unredacted(before).values.sys_mod_count;
  if (version === undefined)
    throw new Failure(
      "forbidden",
      "`sys_mod_count` cannot be read, so `expected_version` cannot be checked.",
    );
  if (version === expected.trim()) return;
  const {
    number,
    sys_mod_count: shown = "another",
    sys_updated_by: who,
    sys_updated_on: when,
  } = before.values;
  const last = `${who ? ` by ${quoted(who)}` : ""}${when ? ` at ${when} UTC` : ""}`;
  throw new Failure(
    "conflict",
    `${number} is at version ${shown}, not ${quoted(expected)}; it was last changed${last}. Read it again with get_incident, then decide.`,
  );
}

function openChildrenBlocker(
  { metadata, policy }: Context,
  children: Children | undefined,
  named?: ReadonlySet<string>,
): Failure[] {
  const refuse = (why: string) => [
    invalid(`${why} Call again with include_children: true if that is meant.`),
  ];
  if (!children) return refuse("Could not check for child incidents, which would be resolved too.");
  const open = children.rows
    .filter((row) => isOpen(metadata, row) && !named?.has(row.id))
    .map(({ values }) => values.number ?? "");
  const count = open.length + children.unseen;
  if (count === 0) return [];
  if (policy.hides("parent_incident"))
    return refuse("Resolving this may also resolve other incidents, and their callers are told.");
  const unseen = children.unseen > 0 ? [`${children.unseen} that cannot be shown`] : [];
  return refuse(
    `Resolving this also resolves its ${counted(count, "open child", "open children")}, and their callers are told: ${listed([...open, ...unseen], 50)}.`,
  );
}

function reachOf(policy: Policy, children: Children | undefined): Reach {
  const isHidden = policy.hides("parent_incident") && children && children.rows.length + children.unseen > 0;
  return children && !isHidden
    ? { children: children.rows.map(briefOf), unnamed: children.unseen }
    : { children: [], unnamed: null };
}

function warnOfReach(warnings: Warnings, { children, unnamed }: Reach, isSeenByCallers: boolean) {
  if (unnamed === null)
    warnings.add(
      "reaches_others",
      "Child incidents, to which a stock instance passes on notes and state, cannot be checked or cannot be named.",
    );
  else if (children.length + unnamed > 0)
    warnings.add(
      "reaches_others",
      `A stock instance passes notes and state on to this incident's ${counted(children.length + unnamed, "active child", "active children")}${isSeenByCallers ? ", where their callers see it" : ""}.`,
    );
}

/** Works out all that an update would do to an incident that has been read. It changes nothing. */
export async function prepareUpdate(
  context: WriteContext,
  target: Target,
  request: UpdateRequest,
): Promise<PreparedUpdate> {
  const { metadata, policy, warnings, family } = context;
  const before = target.row;
  if (request.parent?.lineage.has(before.id))
    throw invalid(
      `${before.values.number} cannot go under ${request.parent.row?.values.number ?? "that parent"}, being that incident or one of its ancestors.`,
    );
  const asked = await withImplied(context, withListsEdited(warnings, request.plan, before), before, request);
  const { plan, recovered } = await withoutRepeats(context, before, asked, request.allowDuplicate ?? false);
  if (!request.isDryRun) context.noteChecked();
  if (plan.length === 0) return { before, asked, recovered };
  assertVersion(before, request.expectedVersion);

  const intent = { plan, before, parent: request.parent?.row };
  const fields = plan.map(({ field }) => field.name);
  const next = likelyValues(metadata.resolvedStates, intent);
  const moves = ["state", "hold_reason"].some((field) => next[field] !== unredacted(before).values[field]);
  const passesState = moves && passesToChildren(next);
  const isReaching = passesState || plan.some(isNote);
  const none: Children = { rows: [], unseen: 0 };
  // The scope is held for any write that may cascade, as an instance's rules can reach further than stock ones.
  const mayCascade =
    isReaching || (policy.hasScope && fields.some((field) => CASCADING_FIELDS.includes(field)));
  const descendants = mayCascade
    ? await family.descendants(
        before,
        target.children ?? (await family.fetchChildren({ field: "sys_id", value: before.id })),
      )
    : none;
  const children = isReaching ? descendants : none;
  const reach = reachOf(policy, children);
  const movesChildren = passesState && (reach.unnamed !== 0 || reach.children.length > 0);
  const audience = audienceOf(policy, plan, before, children?.rows, movesChildren);
  const resolves = moves && metadata.resolvedStates.includes(next.state ?? "");
  const told = resolves || fields.includes("comments") ? [before, ...(children?.rows ?? [])] : [];
  await warnOfFormRules(context, plan, before);
  if (moves && isEndState(context, next.state)) await warnOfOpenTasks(context, before, request.openTasks);
  warnOfReach(warnings, reach, passesState || fields.includes("comments"));
  // Predicting can cost requests, so it is done only where someone will read it.
  const isRead = request.isDryRun || request.isShown || policy.needsApproval(audience);
  const write: PreparedWrite = {
    title: `Change ${before.values.number}?`,
    record: { sys_id: before.id, number: before.values.number },
    fields,
    reasons: explainImplied(context, plan),
    reach,
    audience,
    toldCallers: told.flatMap((row) => unredacted(row).values.caller_id || []),
    blockers:
      request.sparesOpenChildren && resolves ? openChildrenBlocker(context, children, request.named) : [],
    ...(isRead ? await predict(context, intent) : { changes: [], likelyRefusals: [] }),
    send: () => sendUpdate(context, target, plan, asked),
  };
  return { before, asked, write, recovered };
}
