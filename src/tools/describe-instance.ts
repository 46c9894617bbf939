import { describeInstance, type InstanceDescription } from "../features/doctor/describe.ts";
import { describeChoice } from "../instance/choices.ts";
import { label, lines, oneLine, warningLines } from "../output/quoting.ts";
import { localTime, type View } from "../output/values.ts";
import { toStoredTime } from "../servicenow/row.ts";
import { OBJECT, OBJECTS, output, TEXT, TEXTS } from "./outputs.ts";
import { names } from "./parameters.ts";
import { defineTool } from "./tool.ts";

function fieldText(field: InstanceDescription["fields"][number]): string {
  const traits = [
    field.reference ? `to ${field.reference}` : field.type,
    field.max_length && `at most ${field.max_length}`,
    field.mandatory && "mandatory",
  ];
  const choices =
    field.choices &&
    `: ${field.choices.map(describeChoice).join(", ")}${field.choices_partial ? ", perhaps others" : ""}`;
  return oneLine(
    `- ${field.name} (${[label(field.label), ...traits].filter(Boolean).join(", ")})${choices ?? ""}`,
  );
}

function render(
  { url, me, now, fields, other_fields, policy, unreadable, ...rest }: InstanceDescription,
  view: View,
): string {
  const groups = me?.groups ? me.groups.map(label).join(", ") || "none" : "unreadable";
  const rules = Object.entries(policy).filter(([, value]) => value !== undefined && value !== false);
  return lines(
    `${url}, ${localTime(view, toStoredTime(Date.parse(now)))} ${view.zone.name}.`,
    me && `"me" is ${label(me.name)} (${label(me.user_name)}). Groups: ${groups}.`,
    warningLines(rest.warnings),
    oneLine(`Policy: ${rules.map(([name, value]) => `${name} ${[value].flat().join(", ")}`).join("; ")}.`),
    unreadable && `Cannot read: ${unreadable.join(", ") || "nothing that the tools use"}.`,
    `States that mean resolved: ${rest.resolved_states.join(", ")}.`,
    ...fields.map(fieldText),
    other_fields?.length && `Other fields: ${other_fields.join(", ")}.`,
  );
}

export const describeInstanceTool = defineTool({
  name: "describe_instance",
  title: "Describe the instance",
  effect: "read",
  description:
    "Who I am, my groups and time zone, choices, custom fields, the policy, and what I cannot read. Not needed before other tools.",
  input: { fields: names().optional().describe("Describe only these incident fields") },
  output: output(
    { url: TEXT, time_zone: OBJECT, fields: OBJECTS, policy: OBJECT, warnings: TEXTS },
    { me: OBJECT, unreadable: TEXTS },
  ),
  run: (given, call) => describeInstance(call, given),
  render,
});
