// What a write to an incident does beyond its own fields, and when that is a reason to refuse it.

import { Failure, invalid, orFailure } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import type { Warnings } from "../../core/warnings.ts";
import { counted, listed } from "../../core/words.ts";
import { CASCADING_FIELDS } from "../../instance/stock.ts";
import type { Policy } from "../../policy/policy.ts";
import { unredacted } from "../../policy/redaction.ts";
import { briefOf } from "../../records/brief.ts";
import type { Reader } from "../../records/reader.ts";
import { isOpen } from "../../records/states.ts";
import { audienceOf } from "../audience.ts";
import { isNote, namesOf, plannedValue } from "../planned.ts";
import type { Cascade, Effects, Intent } from "../table.ts";
import { warnOfFormRules } from "./advice.ts";
import type { Children } from "./family.ts";
import { asksToEnd, isEndState, warnOfOpenTasks } from "./open-tasks.ts";
import { likelySteps, linkToSendFirst, predict } from "./predict.ts";
import { mayReachChildren, type Related } from "./related.ts";
import { passesToChildren } from "./stock-rules.ts";

type IncidentIntent = Intent<Related>;

const NO_CHILDREN: Children = { rows: [], unseen: 0 };

/** Where a stock instance takes the state, and whether the children follow or get a note. */
function movementOf({ metadata }: Reader, { plan, before, related }: IncidentIntent) {
  const { resolvedStates } = metadata;
  const steps = likelySteps(resolvedStates, { plan, before, parent: related.parent?.row });
  const moves = steps.filter((next, index) => {
    const previous = steps[index - 1] ?? unredacted(before).values;
    return next.state !== previous.state || next.hold_reason !== previous.hold_reason;
  });
  const passesState = moves.some(passesToChildren);
  return {
    state: moves.at(-1)?.state,
    resolves: moves.some(({ state = "" }) => resolvedStates.includes(state)),
    passesState,
    reachesChildren: before.id !== "" && (passesState || plan.some(isNote)),
  };
}

export async function cascadesTo(reader: Reader, intent: IncidentIntent): Promise<string[]> {
  const { before, related, batch } = intent;
  if (!movementOf(reader, intent).reachesChildren) return [];
  // A descendant outside the scope is a failure here too, which `effectsOf` reports.
  const found = await orFailure(related.descendants(before));
  if (found instanceof Failure) return [];
  if (found?.unseen === 0) return found.rows.map(({ id }) => id);
  // Where the children cannot all be read, the other incidents of the batch are followed up to their ancestors.
  const ancestries = await Promise.all(batch.map((other) => related.ancestors(other.before)));
  return batch.filter((_, index) => ancestries[index]?.has(before.id)).map((other) => other.before.id);
}

/**
 * A new parent is checked as it stands now. If the same call also moves it or changes what it passes on, the
 * outcome would depend on which write came first, and two incidents could become each other's parent.
 */
function assertParentSettled({ before, related: { parent }, batch }: IncidentIntent) {
  if (parent?.lineage.has(before.id))
    throw invalid(
      `${before.values.number} cannot go under ${parent.row?.values.number ?? "that parent"}, being that incident or one of its ancestors.`,
    );
  const above = batch.find((other) => {
    const newParent = plannedValue(other.plan, "parent_incident")?.toLowerCase();
    // One that is to go under itself is refused already.
    return (
      parent?.lineage.has(other.before.id) &&
      !parent.lineage.has(newParent ?? "") &&
      mayReachChildren(namesOf(other.plan))
    );
  });
  if (above)
    throw invalid(
      `It would go under ${above.before.values.number}, which this call also changes. Link in a call of its own.`,
    );
}

/** Why resolving needs consent: it was not asked for, or it takes along children that the call does not end itself. */
function unaskedResolutions(
  reader: Reader,
  intent: IncidentIntent,
  children: Children | undefined,
): string[] {
  const { metadata, policy } = reader;
  const { plan, related, batch } = intent;
  const isAsked = ["state", "incident_state"].some((name) =>
    metadata.resolvedStates.includes(plannedValue(plan, name) ?? ""),
  );
  const own = isAsked
    ? []
    : [
        `Going under the resolved ${related.parent?.row?.values.number} resolves it too, and its caller is told.`,
      ];
  if (!children) return [...own, "Could not check for child incidents, which would be resolved too."];
  const ended = new Set(
    batch.filter((other) => asksToEnd(reader, other.plan)).map(({ before }) => before.id),
  );
  const open = children.rows.filter((row) => isOpen(metadata, row) && !ended.has(row.id));
  const count = open.length + children.unseen;
  if (count === 0) return own;
  if (policy.hides("parent_incident"))
    return [...own, "Resolving this may also resolve other incidents, and their callers are told."];
  const names = [
    ...open.map(({ values }) => values.number ?? ""),
    ...(children.unseen > 0 ? [`${children.unseen} that cannot be shown`] : []),
  ];
  return [
    ...own,
    `Resolving this also resolves its ${counted(count, "open child", "open children")}, and their callers are told: ${listed(names, 50)}.`,
  ];
}

function cascadeOf(policy: Policy, children: Children | undefined): Cascade {
  const isHidden = policy.hides("parent_incident") && children && children.rows.length + children.unseen > 0;
  return children && !isHidden
    ? { children: children.rows.map(briefOf), unnamed: children.unseen }
    : { children: [], unnamed: null };
}

function tellOfCascade(warnings: Warnings, { children, unnamed }: Cascade, isSeenByCallers: boolean) {
  if (unnamed === null)
    warnings.add(
      "unchecked",
      "Child incidents, to which a stock instance passes on notes and state, cannot be checked or cannot be named.",
      [{ code: "children_unchecked" }],
    );
  else if (children.length + unnamed > 0)
    warnings.add(
      "reaches_others",
      `A stock instance passes notes and state on to this incident's ${counted(children.length + unnamed, "active child", "active children")}${isSeenByCallers ? ", where their callers see it" : ""}.`,
    );
}

/** Resolution notes that the write does not hold, and that it brings to new callers: a parent's, or its own to children. */
function notesCarried({ plan, before, related }: IncidentIntent, movesChildren: boolean): string[] {
  const isStored = movesChildren && plannedValue(plan, "close_notes") === undefined;
  return [related.parent?.row?.values.close_notes, isStored && before.values.close_notes].flatMap(
    (text) => text || [],
  );
}

export async function effectsOf(reader: Reader, intent: IncidentIntent): Promise<Effects> {
  const { policy, warnings } = reader;
  const { plan, before, related } = intent;
  assertParentSettled(intent);
  const change = { plan, before, parent: related.parent?.row };
  const columns = namesOf(plan);
  const { state, resolves, passesState, reachesChildren } = movementOf(reader, intent);
  // The scope is held for any write that may cascade, as an instance's rules can reach further than stock ones.
  if (before.id && policy.hasScope && columns.some((name) => CASCADING_FIELDS.includes(name)))
    await related.descendants(before);
  const children = reachesChildren ? await related.descendants(before) : NO_CHILDREN;
  const cascade = cascadeOf(policy, children);
  const movesChildren = passesState && (cascade.unnamed !== 0 || cascade.children.length > 0);
  const told = resolves || columns.includes("comments") ? [before, ...(children?.rows ?? [])] : [];
  const unasked = resolves && !intent.includesChildren ? unaskedResolutions(reader, intent, children) : [];

  // This advice is for the desk, and would tell a requester of other tickets.
  if (!policy.isRequester) {
    await warnOfFormRules(reader, plan, before);
    if (before.id && isEndState(reader, state))
      await warnOfOpenTasks(reader, before, state, related.openTasks);
    tellOfCascade(warnings, cascade, passesState || columns.includes("comments"));
  }
  const audience = audienceOf(policy, plan, before, children?.rows, movesChildren);
  const carried = resolves ? notesCarried(intent, movesChildren) : [];
  return {
    cascade,
    audience: { ...audience, texts: [...(audience.texts ?? []), ...carried] },
    toldCallers: told.flatMap((row) => unredacted(row).values.caller_id || []),
    blockers:
      unasked.length > 0
        ? [
            new Failure(
              "invalid_input",
              `${unasked.join(" ")} Call again with include_children: true if that is meant.`,
              { reasons: [{ code: "resolves_others" }] },
            ),
          ]
        : [],
    firstStep: linkToSendFirst(reader.metadata.resolvedStates, change),
    forecast: once(() => predict(reader, change)),
  };
}
