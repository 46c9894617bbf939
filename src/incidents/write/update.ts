import { early, Failure, failedWith, invalid, orFailure } from "../../core/failure.ts";
import { counted, listed, quoted } from "../../core/words.ts";
import { CASCADING_FIELDS, JOURNALS, STATE } from "../../instance/stock.ts";
import type { Written } from "../../servicenow/api.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Call } from "../call.ts";
import { briefOf, locate } from "../read/find.ts";
import { type Identifier, parseIdentifier } from "../read/identifier.ts";
import { presentIncident } from "../read/present.ts";
import type { Change, Incident } from "../results.ts";
import {
  audienceOf,
  explainRefusal,
  priorityAdvice,
  warnOfFormRules,
  warnOfStrandedAssignee,
} from "./advice.ts";
import { assertCascadeInScope, type Children, childrenOf, fetchChildren } from "./children.ts";
import { compareWrite, didNotTake, outcomeOf, plannedChanges, shortfalls } from "./compare.ts";
import { assertPermitted, throughGate } from "./gate.ts";
import { fingerprint } from "./memory.ts";
import {
  assertWritable,
  type Fields,
  isNote,
  type Planned,
  payloadOf,
  planFields,
  plannedValue,
} from "./plan.ts";
import { hasLanded, rememberAnswered, rememberUnknown, withoutRepeats } from "./repeats.ts";
import { summaryOf } from "./summary.ts";

export interface UpdateArguments {
  identifier: string;
  fields: Fields;
  dry_run?: boolean;
  expected_version?: string;
  allow_duplicate?: boolean;
  /** Throws if the children that the write would reach rule it out. Undefined children are unknown. */
  vetChildren?(children: Children | undefined): void;
}

function assertVersion(call: Call, before: Row, expected: string | undefined) {
  if (expected === undefined) return;
  const { number, sys_mod_count: version } = before.values;
  if (version === undefined)
    throw new Failure(
      "forbidden",
      "`sys_mod_count` cannot be read, so `expected_version` cannot be checked.",
    );
  if (version === expected.trim()) return;
  const { sys_updated_by: who, sys_updated_on: when } = call.policy.redact(before).values;
  const last = `${who ? ` by ${quoted(who)}` : ""}${when ? ` at ${when} UTC` : ""}`;
  throw new Failure(
    "conflict",
    `${number} is at version ${version}, not ${quoted(expected)}; it was last changed${last}. Read it again with get_incident, then decide.`,
  );
}

/** One PATCH. When its answer is lost, the record is read back; nothing is sent again. */
async function sendOnce(call: Call, before: Row, plan: Planned[]): Promise<Written> {
  try {
    return await call.api.write("incident", before.id, payloadOf(plan));
  } catch (error) {
    if (!failedWith(error, "outcome_unknown")) throw await explainRefusal(call, error, plan, before);
    const attempt = await rememberUnknown(call, before, plan);
    const row = await orFailure(call.api.get("incident", before.id));
    if (row instanceof Failure || (await orFailure(hasLanded(call, plan, before, row))) !== true) {
      throw call.workspace.writes.stillUnknown(attempt, error.message);
    }
    call.warn(
      "The instance's answer was lost, but reading the incident back shows that the write was stored.",
    );
    return { row, transactionId: error.facts.transactionId };
  }
}

async function sendAndCompare(call: Call, before: Row, plan: Planned[]) {
  const written = await sendOnce(call, before, plan);
  let after = written.row;
  let changes = await compareWrite(call, plan, before, after);
  const isMissingNote = (change: Change) =>
    didNotTake(change) && plan.some((planned) => isNote(planned) && planned.field.name === change.field);
  // A PATCH's own answer may be drawn up before its journal entry is.
  if (changes.some(isMissingNote)) {
    const attempt = await rememberUnknown(call, before, plan);
    const reread = await orFailure(call.api.get("incident", before.id));
    if (reread instanceof Failure)
      throw call.workspace.writes.stillUnknown(
        attempt,
        "The instance accepted the write, but its answer lacks the note.",
      );
    after = reread;
    changes = await compareWrite(call, plan, before, after);
  }
  rememberAnswered(
    call,
    before,
    plan,
    changes.filter(({ status }) => status === "applied").map(({ field }) => field),
  );
  return { after, changes, outcome: outcomeOf(changes), transactionId: written.transactionId };
}

async function write(call: Call, before: Row, plan: Planned[], childCount: number): Promise<Incident> {
  const { number } = before.values;
  const { after, changes } = await throughGate(call, {
    record: { sys_id: before.id, number },
    fields: plan.map(({ field }) => field.name),
    summary: summaryOf(`Change ${number}?`, plan, childCount),
    send: () => sendAndCompare(call, before, plan),
  });
  const problems = await shortfalls(call, plan, changes, after);
  const updates = Number(after.values.sys_mod_count) - Number(before.values.sys_mod_count);
  if (outcomeOf(changes) === "ignored") {
    const others = changes.filter(({ automatic }) => automatic).map(({ field }) => field);
    const isUnreadable = updates > 0 && plan.some(({ field }) => !(field.name in after.values));
    const effect =
      updates === 0
        ? "The incident is as it was."
        : `The incident was updated all the same${others.length > 0 ? ` (${listed(others)})` : ""}; read it again.`;
    throw new Failure(
      isUnreadable ? "outcome_unknown" : "rejected",
      `The instance answered 200, but nothing that was asked of ${number} is seen to have taken effect. ${problems.join(" ")} ${effect}`,
    );
  }
  for (const problem of problems.reverse()) call.warn(problem, "first");
  if (updates > 1)
    call.warn(
      "Someone or something else also updated the incident just then; some changes shown may be theirs.",
    );
  return { ...(await presentIncident(call, after)), _changes: changes };
}

async function preview(call: Call, before: Row, plan: Planned[]): Promise<Incident> {
  await warnOfStrandedAssignee(call, plan, before);
  const priority = plannedValue(plan, "priority");
  if (priority && priority !== before.values.priority)
    call.warn(`\`priority\` will probably not take. ${await priorityAdvice(call, priority)}`);
  return {
    ...(await presentIncident(call, before)),
    _dry_run: true,
    _changes: await plannedChanges(call, plan, before),
  };
}

async function update(call: Call, identifier: Identifier, given: UpdateArguments): Promise<Incident> {
  const names = Object.keys(given.fields);
  const cascades = names.some((name) => CASCADING_FIELDS.includes(name));
  // Assigning a new incident moves it on to In Progress, and its children with it.
  const mayCascade = cascades || (call.policy.hasScope && names.includes("assigned_to"));
  const planning = early(planFields(call, given.fields));
  const [before, fetched] = await Promise.all([
    locate(call, identifier),
    mayCascade ? fetchChildren(call, identifier) : undefined,
  ]);
  const asked = await planning;
  if (plannedValue(asked, "parent_incident") === before.id)
    throw invalid("An incident cannot be its own parent.");

  const plan = await withoutRepeats(call, before, asked, given.allow_duplicate ?? false);
  if (plan.length === 0) {
    const changes = (await plannedChanges(call, asked, before)).map(
      (change): Change => ({ ...change, status: "unchanged" }),
    );
    return {
      ...(await presentIncident(call, before)),
      _replayed: true,
      _dry_run: given.dry_run || undefined,
      _changes: changes,
    };
  }
  assertVersion(call, before, given.expected_version);
  const children =
    fetched && (cascades || before.values.state === STATE.new)
      ? childrenOf(before, fetched)
      : { rows: [], unseen: 0 };
  await assertCascadeInScope(call, before, children);
  given.vetChildren?.(children);
  await warnOfFormRules(call, plan, before);
  const childCount = children ? children.rows.length + children.unseen : 0;
  if (!children)
    call.warn("Could not check for child incidents, to which a stock instance passes on notes and state.");
  if (childCount > 0) {
    const reach = names.includes("comments") || names.includes("state") ? ", where their callers see it" : "";
    call.warn(
      `A stock instance passes notes and state on to this incident's ${counted(childCount, "active child", "active children")}${reach}.`,
    );
  }
  const incident = given.dry_run
    ? await preview(call, before, plan)
    : await write(call, before, plan, childCount);
  const reached = children?.rows.map((row) => briefOf(call.policy.redact(row))) ?? [];
  return { ...incident, _audience: audienceOf(plan), _children: reached.length > 0 ? reached : undefined };
}

export async function updateIncident(call: Call, given: UpdateArguments): Promise<Incident> {
  const identifier = parseIdentifier(given.identifier, call.api.origin);
  const names = Object.keys(given.fields);
  if (names.length === 0) throw invalid("`fields` is empty; name at least one field to change.");
  assertWritable(given.fields);
  assertPermitted(
    call,
    names.map((name) => name.trim().toLowerCase()),
  );
  call.prefetch();
  // Notes take turns by their text, as one call may name the incident by number and its twin by sys_id.
  const notes = JOURNALS.map((journal) => given.fields[journal]).filter(Boolean);
  if (notes.length > 0) early(call.instance.identity());
  const turn = notes.length > 0 ? fingerprint(String(notes[0]).trim()) : identifier.value;
  return call.workspace.writes.inTurn(turn, () => update(call, identifier, given));
}
