import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import { didYouMean } from "../../core/words.ts";
import { type Field, fieldOf, lacksField, suggestedField } from "../../instance/schema.ts";
import { CHOICE_FIELDS } from "../../instance/stock.ts";
import { requestedFields } from "../../records/present.ts";
import type { Reader } from "../../records/reader.ts";
import type { Call } from "../call.ts";
import { CAPABILITIES } from "./capabilities.ts";

function describeField({ name, label, kind, maxLength, mandatory, target, choices, choicesPartial }: Field) {
  return {
    name,
    label,
    type: choices ? "choice" : kind,
    max_length: kind === "text" && !choices ? maxLength : undefined,
    mandatory: mandatory || undefined,
    reference: target,
    choices: choices?.map(({ value, label }) => ({ value, label })),
    choices_partial: (choices && choicesPartial) || undefined,
  };
}

async function unreadableThings({ lookups, warnings }: Reader): Promise<string[]> {
  const probes = Object.entries(CAPABILITIES).map(async ([name, { probe }]) => {
    const outcome = await orFailure(probe(lookups));
    if (!(outcome instanceof Failure)) return [];
    if (!isRefusal(outcome))
      warnings.add("unchecked", `Could not check ${name} (${(outcome as Failure).code}).`);
    return isRefusal(outcome) ? [name] : [];
  });
  return (await Promise.all(probes)).flat();
}

export async function describeInstance(call: Call, given: { fields?: string[] }) {
  call.metadata.prefetch();
  const me = await call.metadata.instance.identity();
  const [named, groups, rules, unreadable] = await Promise.all([
    given.fields && requestedFields(call, given.fields),
    me && call.metadata.instance.myGroups(),
    call.policy.describe(),
    given.fields ? undefined : unreadableThings(call),
  ]);
  for (const name of named ?? []) await call.metadata.schemaFor("incident", name);
  const schema = await call.metadata.schema();
  const usual = [...schema.fields.values()].filter(
    ({ name, mandatory }) => CHOICE_FIELDS.includes(name) || /^[ux]_/.test(name) || mandatory,
  );
  const wanted = named ?? call.policy.visible(usual.map(({ name }) => name));
  for (const name of wanted.filter((field) => lacksField(schema, field))) {
    call.warnings.add(
      "unreadable",
      `incident has no field \`${name}\` that this account can read${didYouMean(suggestedField(schema, name))}`,
    );
  }
  for (const name of call.policy.unmatched(schema))
    call.warnings.add(
      "surprising",
      `The hidden field \`${name}\` is no readable column of incident, so it may hide nothing.`,
    );
  if (!me) call.warnings.add("unreadable", "The instance does not say who this account is.");
  if (schema.source === "records")
    call.warnings.add(
      "unreadable",
      "Metadata is closed to this account: fields and choices are those seen on recent incidents, and lengths are unknown.",
    );
  if (schema.source === "none")
    call.warnings.add(
      "unreadable",
      "Neither metadata nor any incident can be read, so fields and choices are unknown.",
    );
  const { MAX_WRITES_PER_HOUR, VALIDATE, UPLOAD_DIR, AUDIT_LOG } = call.settings;
  return {
    url: call.metadata.origin,
    me: me && {
      sys_id: me.id,
      name: me.name,
      user_name: me.userName,
      groups: groups?.map(({ name }) => name),
    },
    now: new Date(call.metadata.now()).toISOString(),
    time_zone: await call.metadata.timeZones(),
    metadata_source: schema.source,
    resolved_states: call.metadata.resolvedStates,
    fields: wanted
      .filter((name) => !lacksField(schema, name))
      .map((name) => describeField(fieldOf(schema, name))),
    other_fields: named
      ? undefined
      : [...schema.fields.keys()].filter((name) => !wanted.includes(name) && !call.policy.hides(name)).sort(),
    policy: {
      ...rules,
      max_writes_per_hour: MAX_WRITES_PER_HOUR,
      validate: VALIDATE,
      audit_log: AUDIT_LOG !== undefined,
      upload_folder: UPLOAD_DIR !== undefined,
    },
    unreadable,
    warnings: call.warnings.messages,
  };
}

export type InstanceDescription = Awaited<ReturnType<typeof describeInstance>>;
