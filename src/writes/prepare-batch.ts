import { Failure, failedWith, invalid, orFailure } from "../core/failure.ts";
import { groupLines } from "../core/grouped-lines.ts";
import { Warnings } from "../core/warnings.ts";
import { unique } from "../core/words.ts";
import { asksToEnd, fetchOpenTasks } from "../tables/incident/open-tasks.ts";
import type { WriteContext } from "./context.ts";
import type { Target } from "./kinds/targets.ts";
import { columnsFor, type Fields } from "./plan/normalise.ts";
import { type Planned, planFields } from "./plan/resolve.ts";
import {
  mayReachChildren,
  type NewParent,
  newParentOf,
  type PreparedUpdate,
  prepareUpdate,
  type UpdateOptions,
  type UpdateRequest,
} from "./prepare-update.ts";

export interface BatchRequest extends UpdateOptions {
  updates: { target: Target; fields: Fields }[];
  /** What the caller has already found wrong, such as numbers that fit no incident. They are reported with the rest. */
  problems?: Failure[];
  /** The names of records that `fields` gives by sys_id. */
  labels?: Record<string, string>;
  /** The question that heads the one approval. */
  heading: string;
}

export interface Member {
  target: Target;
  request: UpdateRequest;
  /** The call's context, with warnings that stay with this incident. */
  own: WriteContext;
  /** A failure where an earlier try is still on its way, which holds up only this incident. */
  prepared: PreparedUpdate | Failure;
}

export interface Problem {
  number?: string;
  failure: Failure;
}

const RECORD_NUMBER = /\b[A-Z]+\d{4,}\b/;
/** Holds the place of a record's number in a message, so that messages which differ in nothing else are said once. */
const PLACE = "\0";

function asTemplate({ number, failure: { message } }: Problem) {
  const subject = number ?? RECORD_NUMBER.exec(message)?.[0] ?? "";
  const parts = subject ? message.split(subject) : [];
  return { number: subject, lines: [parts.length === 2 ? parts.join(PLACE) : message] };
}

/** One error that lists every problem, under the code of the first. */
export function allProblems(problems: Problem[]): Failure {
  // With a record that has no line, every line keeps its numbers.
  const lines = groupLines([...problems.map(asTemplate), { number: "", lines: [] }]);
  const sentences = lines.map(({ line, numbers = [] }) => {
    if (line.includes(PLACE)) return line.replace(PLACE, () => unique(numbers).join(", "));
    const named = numbers.filter((number) => number && !line.includes(number));
    return named.length > 0 ? `${named.join(", ")}: ${line}` : line;
  });
  return new Failure(problems[0]?.failure.code ?? "invalid_input", sentences.join(" "));
}

/** Each field is resolved by itself, so that one wrong name does not hide another, and each value only once. */
function planner(context: WriteContext, labels: BatchRequest["labels"]) {
  const plans = new Map<string, ReturnType<typeof planFields>>();
  const planOne = (entry: [string, Fields[string]]) => {
    const key = JSON.stringify(entry);
    const plan = plans.get(key) ?? planFields(context, Object.fromEntries([entry]));
    plans.set(key, plan);
    return orFailure(plan);
  };
  const parents = new Map<unknown, ReturnType<typeof newParentOf>>();
  return async (given: Fields) => {
    const fields = await orFailure(columnsFor(context, given));
    const parts =
      fields instanceof Failure ? [fields] : await Promise.all(Object.entries(fields).map(planOne));
    const failures = parts.filter((part) => part instanceof Failure);
    const plan = parts
      .flatMap((part) => (part instanceof Failure ? [] : part))
      .map((planned) => ({ ...planned, label: labels?.[planned.field.name] ?? planned.label }));
    const parentId = plan.find(({ field }) => field.name === "parent_incident")?.value;
    const parent = parents.get(parentId) ?? newParentOf(context, plan);
    parents.set(parentId, parent);
    return { plan, failures, parent: await parent };
  };
}

/**
 * Each new parent is checked as it stands now. If the batch also moves it or changes what it passes on, the outcome
 * would depend on which write came first, and two incidents could become each other's parent.
 */
function unsettledParents(planned: { target: Target; plan: Planned[]; parent?: NewParent }[]): Problem[] {
  const moving = planned.filter(({ target, plan, parent }) => {
    const names = plan.map(({ field }) => field.name);
    // One that is to go under itself is refused already.
    return (
      !parent?.lineage.has(target.row.id) && (mayReachChildren(names) || names.includes("parent_incident"))
    );
  });
  return planned.flatMap(({ target, parent }) => {
    const above = moving.find((other) => parent?.lineage.has(other.target.row.id));
    if (!above) return [];
    const failure = invalid(
      `It would go under ${above.target.row.values.number}, which this call also changes. Link in a call of its own.`,
    );
    return [{ number: target.row.values.number, failure }];
  });
}

/** Prepares every update, or throws one error that lists all that is wrong. It changes nothing. */
export async function prepareBatch(
  context: WriteContext,
  { updates, problems = [], labels, heading: _, ...options }: BatchRequest,
): Promise<Member[]> {
  const planFor = planner(context, labels);
  const reaching = updates
    .filter(({ fields }) => mayReachChildren(Object.keys(fields)))
    .map(({ target }) => target.row);
  const planning = Promise.all(
    updates.map(async (update) => ({ ...update, ...(await planFor(update.fields)) })),
  );
  const [planned, openTasks, children] = await Promise.all([
    planning,
    planning.then((all) => {
      const ids = all.filter(({ plan }) => asksToEnd(context, plan)).map(({ target }) => target.row.id);
      return ids.length > 0 ? fetchOpenTasks(context, "sys_id", ids) : undefined;
    }),
    reaching.length > 0 ? context.family.fetchChildrenOfEach(reaching) : [],
  ]);
  const named = new Set(
    planned.filter(({ plan }) => asksToEnd(context, plan)).map(({ target }) => target.row.id),
  );
  const found: Problem[] = [...problems.map((failure) => ({ failure })), ...unsettledParents(planned)];
  const members = planned.map(async ({ target: read, plan, parent, failures }): Promise<Member> => {
    const target = { ...read, children: children[reaching.indexOf(read.row)] };
    const request = {
      ...options,
      plan,
      parent,
      named,
      openTasks: asksToEnd(context, plan) ? openTasks : undefined,
      isShown: context.policy.needsApproval({ isInternal: false }),
    };
    // Only the whole batch can say that every earlier try of the call is checked.
    const own = { ...context, warnings: new Warnings(), noteChecked() {} };
    const prepared = failures[0] ?? (await orFailure(prepareUpdate(own, target, request)));
    const fatal = prepared instanceof Failure && !failedWith(prepared, "outcome_unknown") ? [prepared] : [];
    for (const failure of failures.length > 0 ? failures : fatal)
      found.push({ number: read.row.values.number, failure });
    return { target, request, own, prepared };
  });
  const all = await Promise.all(members);
  if (found.length === 0) return all;
  const blockers = all.flatMap(({ target, prepared }) =>
    (prepared instanceof Failure ? [] : (prepared.write?.blockers ?? [])).map((failure) => ({
      number: target.row.values.number,
      failure,
    })),
  );
  throw allProblems([...found, ...blockers]);
}
