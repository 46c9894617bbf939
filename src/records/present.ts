import type { Incident, LabelMap, Values } from "../core/results.ts";
import { unique } from "../core/words.ts";
import { fieldOf, type Schema } from "../instance/schema.ts";
import { recordUrl } from "../servicenow/links.ts";
import { isDuration, type Row, STORED_TIME } from "../servicenow/row.ts";
import type { Context } from "./context.ts";
import { columnName, lookUpPath } from "./field-path.ts";
import type { Reader } from "./reader.ts";

/** The label of a choice, reference or duration; other display values only restate the stored one. */
export function labelOf(schema: Schema, row: Row, name: string): string | undefined {
  const value = row.values[name];
  const label = row.labels[name];
  if (!value || !label || label === value) return undefined;
  const { kind, choices } = fieldOf(schema, name);
  if (choices || kind === "reference" || kind === "list" || kind === "duration") return label;
  if (kind === "number") return /\p{L}/u.test(label) ? label : undefined;
  return kind === "unknown" && (!STORED_TIME.test(value) || isDuration(value)) ? label : undefined;
}

export function pick({ values }: Row, fields: readonly string[]): Values {
  const picked: Values = {};
  for (const field of fields) if (Object.hasOwn(values, field)) picked[field] = values[field] ?? "";
  return picked;
}

export function labelMap(schema: Schema, rows: Row[], fields: readonly string[]): LabelMap {
  const labels: LabelMap = {};
  for (const field of fields) {
    const pairs = rows
      .map((row) => [row.values[field], labelOf(schema, row, field)])
      .filter(([, label]) => label);
    if (pairs.length > 0) labels[field] = Object.fromEntries(pairs);
  }
  return labels;
}

export async function presentIncident(
  { metadata, warnings }: Context,
  row: Row,
  fields?: readonly string[],
  table = "incident",
): Promise<Incident> {
  const [schema, zones] = await Promise.all([metadata.schema(table), metadata.timeZones()]);
  const values = fields ? pick(row, fields) : row.values;
  const labels = Object.keys(values).map((field) => [field, labelOf(schema, row, field)]);
  return {
    ...values,
    _url: row.id ? recordUrl(metadata.origin, table, row.id) : undefined,
    _labels: Object.fromEntries(labels.filter(([, label]) => label)),
    _time_zone: zones,
    _warnings: warnings.messages,
  };
}

/** The names in a `fields` argument. One that is hidden is refused, where a read would only leave it out. */
export async function requestedFields(context: Context, typed: string[], table?: string): Promise<string[]> {
  const names = unique(await Promise.all(typed.map((name) => columnName(context.metadata, name, table))));
  context.policy.assertVisible(...names);
  return names;
}

/** The instance leaves out an unknown or unreadable field without a word. */
export async function warnOfMissingFields(context: Reader, fields: readonly string[], rows: Row[]) {
  for (const field of fields) {
    const lacking = rows.filter((row) => !Object.hasOwn(row.values, field)).length;
    if (rows.length > 0 && lacking === 0) continue;
    const { problem } = await lookUpPath(context, context.subject.spec.table, field);
    if (problem) context.warnings.add("unreadable", `Left out: ${problem}`);
    else if (lacking > 0)
      context.warnings.add(
        "unreadable",
        `\`${field}\` is unknown or unreadable${lacking < rows.length ? ` on ${lacking} of these rows` : ""}, not empty.`,
      );
  }
}
