import type { Reason } from "../../core/codes.ts";
import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { AWAITING_CALLER, STATE } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import type { Reader } from "../../records/reader.ts";
import { isOpen } from "../../records/states.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";
import { oncePerCall } from "../once-per-call.ts";
import type { Planned } from "../planned.ts";
import { plannedValue } from "../planned.ts";
import type { Change } from "../table.ts";

/** What ServiceNow's form insists on and its API does not. Instances differ, so these only warn. */
export async function warnOfFormRules({ metadata, policy, warnings }: Context, plan: Planned[], before: Row) {
  const given = (name: string) => plannedValue(plan, name);
  const resulting = (name: string) => given(name) ?? before.values[name] ?? "";
  const state = given("state");
  // A hidden field cannot be written, and whether it is empty is not to be told.
  const lacks = (name: string, value = given(name)) => !value && !policy.hides(name);
  if (!before.id) {
    const { fields } = await metadata.schema();
    const mandatory = [...fields.values()].filter(
      (field) => field.mandatory && field.name !== "caller_id" && !field.choices && lacks(field.name),
    );
    if (lacks("caller_id"))
      warnings.add(
        "form_rule",
        "No caller: the form demands one, and nobody is told of progress. Set `caller_id`.",
      );
    if (mandatory.length > 0)
      warnings.add(
        "form_rule",
        `The form demands these too: ${mandatory.map(({ name }) => name).join(", ")}.`,
      );
  }
  const replaced = ["close_code", "close_notes"].filter(
    (name) => given(name) !== undefined && before.values[name] && given(name) !== before.values[name],
  );
  if (metadata.resolvedStates.includes(before.values.state ?? "") && replaced.length > 0) {
    const resolver = shown(before, "resolved_by");
    warnings.addFirst(
      "overwrites",
      `The incident was already resolved${resolver ? `, by ${quoted(resolver)}` : ""}; this replaces its ${replaced.join(" and ")}.`,
    );
  }
  if (state === STATE.onHold && lacks("hold_reason", resulting("hold_reason")))
    warnings.add("form_rule", "On hold with no reason: the form demands `hold_reason`.", [
      { code: "required", field: "hold_reason" },
    ]);
  if (state === STATE.onHold && resulting("hold_reason") === AWAITING_CALLER && lacks("comments")) {
    warnings.add(
      "form_rule",
      "The form demands a comment that tells the caller what is awaited. Add one in `comments`.",
      [{ code: "required", field: "comments" }],
    );
  }
  const isFinished = [...metadata.resolvedStates, STATE.closed, STATE.canceled].includes(state ?? "");
  if (before.id && state && !isFinished && !isOpen(metadata, before) && lacks("comments"))
    warnings.add(
      "form_rule",
      "The form demands a comment to the caller when an incident is reopened. Add one in `comments`.",
      [{ code: "required", field: "comments" }],
    );
  if (state === STATE.closed)
    warnings.add(
      "form_rule",
      "The form leaves closing to the caller or an admin; resolved incidents close by themselves.",
    );
}

/** The assignee and the new group, where a stock instance would demand that the one is in the other. */
export function strandedAssignee(plan: Planned[], before: Row) {
  const group = plan.find(({ field }) => field.name === "assignment_group");
  const assignee = plan.find(({ field }) => field.name === "assigned_to");
  const user = plannedValue(plan, "assigned_to") ?? before.values.assigned_to;
  if (!group?.value || !user || group.value === before.values.assignment_group) return undefined;
  const name = assignee?.label ?? (shown(before, "assigned_to") || user);
  const groupName = group.label ?? String(group.value);
  const advice = `the assignee ${quoted(name)} must be a member of ${quoted(groupName)}. Send assigned_to: "" with it in \`fields\`, or name a member.`;
  const reasons: Reason[] = [{ code: "not_member", field: "assigned_to", text: name, stored: groupName }];
  return { user, group: String(group.value).toLowerCase(), groupName, advice, reasons };
}

/** Undefined where memberships are closed. */
export const isMember = oncePerCall(async ({ lookups }: Reader, user: string, group: string) => {
  const query = allOf(where("user", "=", user), where("group", "=", group));
  try {
    const { rows, total } = await lookups.people("sys_user_grmember", { query, fields: [], limit: 1 });
    return rows.length > 0 || (total ?? 0) > 0;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return undefined;
  }
});

/** Adds what the instance's refusal leaves unsaid. */
export async function explainRejection(
  reader: Reader,
  error: Failure,
  { plan, before }: Change,
): Promise<Failure> {
  const { metadata } = reader;
  const reason = error.details.reason ?? "";
  const stranded = strandedAssignee(plan, before);
  if (
    /business rule/i.test(reason) &&
    stranded &&
    (await orFailure(isMember(reader, stranded.user, stranded.group))) !== true
  ) {
    return new Failure(
      "rejected",
      `The group cannot change like this: ${stranded.advice} (HTTP ${error.details.status}, ${reason})`,
      { ...error.details, reasons: stranded.reasons },
    );
  }
  if (!/data policy/i.test(reason)) return error;
  // A data policy names labels, and calls a value that is no choice missing.
  const labels = reason
    .replace(/.*:/, "")
    .split(",")
    .map((label) => label.trim());
  // Where the dictionary is closed, a column's label is its name, which is often the real label in snake case.
  const named = [...(await metadata.schema()).fields.values()].flatMap((field) => {
    const label = labels.find((one) => [one, one.toLowerCase().replaceAll(" ", "_")].includes(field.label));
    return label ? [{ ...field, label }] : [];
  });
  const columns = named.length > 0 ? ` Those are ${named.map(({ name }) => `\`${name}\``).join(", ")}.` : "";
  const code = plan.find(({ field }) => field.name === "close_code");
  const seen = code?.field.choices?.map(({ label }) => label).join(", ");
  const hint = code
    ? ` A code that the instance does not offer counts as missing${seen ? `; known codes: ${seen}` : ""}.`
    : "";
  const tool =
    !code && metadata.resolvedStates.includes(plannedValue(plan, "state") ?? "")
      ? " resolve_incident sets them."
      : "";
  const reasons = named.map(
    ({ name: field, label: text, choices }): Reason => ({
      code: "required",
      field,
      text,
      candidates: choices?.map(({ label }) => ({ value: label, name: label })),
    }),
  );
  return new Failure("rejected", error.message + columns + hint + tool, {
    ...error.details,
    reasons: named.length > 0 ? reasons : undefined,
  });
}
