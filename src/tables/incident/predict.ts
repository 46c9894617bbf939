import type { Reason } from "../../core/codes.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import type { FieldChange, Values } from "../../core/results.ts";
import { listed } from "../../core/words.ts";
import { choiceLabel } from "../../instance/choices.ts";
import { DIRECTORIES } from "../../instance/references.ts";
import { fieldOf, lacksField } from "../../instance/schema.ts";
import { NEW_INCIDENT, STATE } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import { labelOf } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import { asText, type Row, shown } from "../../servicenow/row.ts";
import { isWorthReporting } from "../plain-table.ts";
import type { Planned } from "../planned.ts";
import { didNotTake, holds, isNote, plannedValue } from "../planned.ts";
import type { Change, Forecast } from "../table.ts";
import { isMember, strandedAssignee } from "./advice.ts";
import { priorityFor } from "./priority.ts";
import { afterStockRules, type Circumstances, inheritedFrom, isEnded, NOW } from "./stock-rules.ts";

export interface IncidentChange extends Change {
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

/** A stock instance gives a new child its parent's state over the one that is sent, so then the link goes first. */
export function linkToSendFirst(
  resolvedStates: string[],
  { plan, before, parent }: IncidentChange,
): Planned[] {
  const link = plan.find(
    (planned) => planned.field.name === "parent_incident" && planned.value && !holds(before, planned),
  );
  const sent = sentValues(plan);
  if (!link || !before.id || !sent.state || isEnded(sent.state)) return [];
  const inherited = parent && inheritedFrom(unredacted(parent).values, resolvedStates);
  const overrides =
    !inherited || Object.entries(inherited).some(([name, value]) => (sent[name] ?? value) !== value);
  return overrides ? [link] : [];
}

/** The fields after each PATCH of the write, as far as that needs no request. It tells where the state goes. */
export function likelySteps(
  resolvedStates: string[],
  change: IncidentChange,
  more: Partial<Circumstances> = {},
): Values[] {
  const { plan, before, parent } = change;
  const circumstances = { resolvedStates, me: "", parent: parent && unredacted(parent).values, ...more };
  const link = linkToSendFirst(resolvedStates, change);
  const first = link.length > 0 ? [afterStockRules(startOf(before), sentValues(link), circumstances)] : [];
  return [...first, afterStockRules(first[0] ?? startOf(before), sentValues(plan), circumstances)];
}

/** What the rules look up, and the names of the records that they can fill in. */
async function lookUpCircumstances(
  { incidents, lookups, metadata }: Reader,
  { plan, before, parent }: IncidentChange,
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
  return { circumstances: { me: me.id, supportGroup, priority }, names };
}

async function likelyRefusals(reader: Reader, { plan, before }: Change, next: Values): Promise<Failure[]> {
  const { metadata, policy } = reader;
  const stranded = strandedAssignee(plan, before);
  const isSolved = [...metadata.resolvedStates, STATE.closed].includes(next.state ?? "");
  // A field that did not come back with the record cannot be read, and may well be filled in.
  const missing = policy
    .visible(["close_code", "close_notes"])
    .filter((field) => isSolved && (field in next || !before.id) && !next[field]?.trim());
  const refusal = (why: string, reasons: Reason[]) =>
    new Failure("rejected", `A stock instance refuses this: ${why}`, { reasons });
  const isStranded = stranded && (await isMember(reader, stranded.user, stranded.group)) === false;
  const needs = `this state needs ${missing.map((field) => `\`${field}\``).join(" and ")}. resolve_incident sets them.`;
  return [
    ...(isStranded ? [refusal(stranded.advice, stranded.reasons)] : []),
    ...(missing.length > 0
      ? [
          refusal(
            needs,
            missing.map((field) => ({ code: "required", field })),
          ),
        ]
      : []),
  ];
}

/** The instance answers 200 to an update of which nothing takes, and we report that as an error. */
function refusalIfNothingTakes({ plan, before }: Change, asked: FieldChange[]): Failure[] {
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
export async function predict(reader: Reader, intent: IncidentChange): Promise<Forecast> {
  const { plan, before } = intent;
  const { metadata, policy } = reader;
  const [schema, { circumstances, names }] = await Promise.all([
    metadata.schema(),
    lookUpCircumstances(reader, intent),
  ]);
  const next = likelySteps(metadata.resolvedStates, intent, circumstances).at(-1) ?? {};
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
