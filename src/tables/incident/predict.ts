import { Failure, orFailure } from "../../core/failure.ts";
import type { FieldChange, Values } from "../../core/results.ts";
import { listed, quoted } from "../../core/words.ts";
import { choiceLabel } from "../../instance/choices.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import { fieldOf, lacksField } from "../../instance/schema.ts";
import { NEW_INCIDENT, STATE } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import { labelOf } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { asText, type Row, shown } from "../../servicenow/row.ts";
import { isNote, type Planned, plannedValue } from "../../writes/plan/resolve.ts";
import { didNotTake, holds, isWorthReporting } from "../../writes/verify/compare.ts";
import { isMember, strandedAssignee } from "./advice.ts";
import { priorityAdvice, priorityFor } from "./priority.ts";
import { afterStockRules, type Circumstances, NOW } from "./stock-rules.ts";

export interface Intent {
  plan: Planned[];
  /** Blank for a new incident. */
  before: Row;
  /** The new parent, where one is set and can be read. */
  parent?: Row;
}

const startOf = (before: Row): Values => (before.id ? unredacted(before).values : NEW_INCIDENT);

/** Nothing clears a choice field on a stock instance. */
const sentValues = (plan: Planned[]): Values =>
  Object.fromEntries(
    plan
      .filter(({ field, value }) => !(field.choices && asText(value) === ""))
      .map(({ field, value }) => [field.name, asText(value)]),
  );

/** The fields after the write, as far as that needs no request. It is enough to tell where the state goes. */
export function likelyValues(
  resolvedStates: string[],
  { plan, before, parent }: Intent,
  more: Partial<Circumstances> = {},
): Values {
  const around = { resolvedStates, me: "", parent: parent && unredacted(parent).values, ...more };
  return afterStockRules(startOf(before), sentValues(plan), around);
}

/** What the rules look up, and the names of the records that they can fill in. */
async function lookUpCircumstances(
  { incidents, lookups, metadata }: Reader,
  { plan, before, parent }: Intent,
) {
  const start = startOf(before);
  const asked = { ...start, ...sentValues(plan) };
  const changes = (field: string) => (asked[field] ?? "") !== (start[field] ?? "");
  const takesGroupFromCi =
    changes("cmdb_ci") && asked.cmdb_ci && !asked.assignment_group && !asked.assigned_to;
  const [identity, ci, priority] = await Promise.all([
    orFailure(metadata.instance.identity()),
    takesGroupFromCi
      ? orFailure(lookups.entry(DIRECTORIES.ci, asked.cmdb_ci ?? "", ["support_group"]))
      : undefined,
    !before.id || ["priority", "impact", "urgency"].some(changes) ? priorityFor(incidents, asked) : undefined,
  ]);
  const me = (identity instanceof Failure ? undefined : identity) ?? { id: "me", name: "this account" };
  const group = ci instanceof Failure ? undefined : ci && unredacted(ci);
  const supportGroup = group?.values.support_group;
  const names = new Map([[me.id, me.name]]);
  if (group && supportGroup) names.set(supportGroup, shown(group, "support_group"));
  if (parent?.values.number) names.set(parent.id, parent.values.number);
  return { around: { me: me.id, supportGroup, priority }, names };
}

async function likelyRefusals(
  { lookups, metadata, policy }: Reader,
  { plan, before }: Intent,
  next: Values,
): Promise<Failure[]> {
  const stranded = strandedAssignee(plan, before);
  const isSolved = [...metadata.resolvedStates, STATE.closed].includes(next.state ?? "");
  // A field that did not come back with the record cannot be read, and may well be filled in.
  const missing = policy
    .visible(["close_code", "close_notes"])
    .filter((field) => isSolved && (field in next || !before.id) && !next[field]?.trim());
  const reasons = [
    stranded && (await isMember(lookups, stranded)) === false && stranded.advice,
    missing.length > 0 &&
      `this state needs ${missing.map((field) => `\`${field}\``).join(" and ")}. resolve_incident sets them.`,
  ];
  return reasons.flatMap((reason) =>
    reason ? [new Failure("rejected", `A stock instance refuses this: ${reason}`)] : [],
  );
}

/** The instance answers 200 to an update of which nothing takes, and we report that as an error. */
function refusalIfNothingTakes({ plan, before }: Intent, asked: FieldChange[]): Failure[] {
  const missed = asked.filter(didNotTake).map(({ field }) => field);
  const changesAnything = plan.some(
    (planned) => !missed.includes(planned.field.name) && (isNote(planned) || !holds(before, planned)),
  );
  if (!before.id || missed.length === 0 || changesAnything) return [];
  const names = listed(missed.map((field) => `\`${field}\``));
  return [
    new Failure("rejected", `On a stock instance ${names} would not take, and nothing else is changed.`),
  ];
}

/** Each field that is asked for, then what a stock instance would change by itself, and what it would refuse. */
export async function predict(
  reader: Reader,
  intent: Intent,
): Promise<{ changes: FieldChange[]; likelyRefusals: Failure[] }> {
  const { plan, before } = intent;
  const { metadata, policy } = reader;
  const [schema, { around, names }] = await Promise.all([
    metadata.schema(),
    lookUpCircumstances(reader, intent),
  ]);
  const next = likelyValues(metadata.resolvedStates, intent, around);
  const change = (name: string, status: FieldChange["status"], to: string, label?: string): FieldChange => {
    const field = fieldOf(schema, name);
    const toLabel = label ?? names.get(to) ?? choiceLabel(field, to);
    const from = field.kind === "journal" ? "" : (before.values[name] ?? "");
    return {
      field: name,
      status,
      from,
      to: to === NOW ? "" : to,
      from_label: labelOf(schema, before, name),
      to_label: toLabel === to && to !== NOW ? undefined : toLabel,
    };
  };
  const asked = plan.map((planned) => {
    const { field, value, label } = planned;
    const stored = next[field.name] ?? "";
    const text = asText(value);
    if (isNote(planned)) return change(field.name, "planned", text, text);
    if (holds({ ...before, values: { [field.name]: stored } }, planned))
      return change(field.name, "planned", text, label === text ? undefined : label);
    const status = stored === (before.values[field.name] ?? "") ? "ignored" : "overridden";
    return { ...change(field.name, status, stored), requested: text };
  });
  const automatic = policy
    .visible(Object.keys(next))
    .filter(
      (name) =>
        isWorthReporting(name, before) && !lacksField(schema, name) && plannedValue(plan, name) === undefined,
    )
    .filter((name) => (next[name] ?? "") !== (before.values[name] ?? ""))
    .map((name): FieldChange => ({ ...change(name, "planned", next[name] ?? ""), automatic: true }));
  const refusals = [...(await likelyRefusals(reader, intent, next)), ...refusalIfNothingTakes(intent, asked)];
  return { changes: [...asked, ...automatic], likelyRefusals: refusals };
}

/** For a dry run: says which fields will probably not be stored as asked. */
export async function warnOfLikelyMisses({ incidents, warnings }: Reader, changes: FieldChange[]) {
  for (const { field, requested, to, to_label } of changes) {
    if (requested === undefined) continue;
    const why =
      field === "priority"
        ? await priorityAdvice(incidents, requested)
        : `A stock instance makes it ${quoted(to_label ?? to)}.`;
    warnings.addFirst("not_applied", `\`${field}\` will probably not take. ${why}`);
  }
}
