import { Failure, failedWith, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import { allOf, anyOf, sorted, where } from "../servicenow/query/query.ts";
import { asText, isDuration, isObject, type Row, STORED_TIME } from "../servicenow/row.ts";
import { assumedField, type Choice, type Field, type FieldKind, type Schema } from "./schema.ts";
import { CHOICE_FIELDS, DEPENDENT_CHOICE_FIELDS, isSupportingTable } from "./stock.ts";

const KINDS: [FieldKind, RegExp][] = [
  ["time", /^(glide_date_time|due_date)$/],
  ["date", /^glide_date$/],
  ["duration", /^(glide_duration|timer)$/],
  ["number", /^(integer|longint|decimal|float)$/],
  ["boolean", /^boolean$/],
  ["reference", /^reference$/],
  ["list", /^glide_list$/],
  ["journal", /^journal/],
  ["text", /^(string|string_full_utf8|choice|email|url|html|translated_\w+)$/],
];

const kindOf = (type: string) => KINDS.find(([, pattern]) => pattern.test(type))?.[0] ?? "unknown";

const isDependent = (name: string, dependsOn: unknown) =>
  DEPENDENT_CHOICE_FIELDS.includes(name) || Boolean(dependsOn);

function distinct(choices: Choice[]): Choice[] | undefined {
  const byValue = new Map(
    choices.filter(({ value }) => value !== "").map((choice) => [choice.value, choice]),
  );
  return byValue.size > 0 ? [...byValue.values()] : undefined;
}

function columnToField(name: string, column: Record<string, unknown>): Field {
  const kind = kindOf(asText(column.internal_type ?? column.type));
  const choices =
    Array.isArray(column.choices) && kind !== "boolean" && kind !== "reference" ? column.choices : [];
  return {
    name,
    label: asText(column.label) || name,
    kind,
    maxLength: Number(column.max_length) || undefined,
    mandatory: column.mandatory === true,
    isHtml: /html$/.test(asText(column.internal_type ?? column.type)) || undefined,
    target: asText(column.reference) || undefined,
    targetName: asText(column.reference_display_field) || undefined,
    choices: distinct(
      choices.filter(isObject).map((choice) => ({
        value: asText(choice.value),
        label: asText(choice.label),
        untranslated: asText(choice.rawLabel),
      })),
    ),
    choicesPartial: isDependent(name, column.dependent_field),
  };
}

async function fromMetadata(api: Api, table: string): Promise<Field[]> {
  const { result } = await api.request({ path: `/api/now/ui/meta/${table}` });
  const columns = isObject(result) && isObject(result.columns) ? Object.entries(result.columns) : [];
  return columns.flatMap(([name, column]) => (isObject(column) ? [columnToField(name, column)] : []));
}

/** Incident only: for other tables we would first have to learn what they extend. */
async function fromDictionary(api: Api): Promise<Field[]> {
  const lineage = ["task", "incident"];
  const read = async (table: string, fields: string[]) => {
    const query = allOf(anyOf("name", lineage), where("element", "ISNOTEMPTY"));
    const page = await api.list(table, { query, fields: ["name", "element", ...fields], limit: 5000 });
    const isWhole = page.rows.length === (page.total ?? page.rows.length);
    return isWhole ? page.rows.map((row) => row.values) : [];
  };
  const [columns, choiceRows] = await Promise.all([
    read("sys_dictionary", [
      "column_label",
      "internal_type",
      "max_length",
      "reference",
      "mandatory",
      "dependent",
    ]),
    orFailure(read("sys_choice", ["value", "label", "inactive", "language"])),
  ]);
  const offered = choiceRows instanceof Failure ? [] : choiceRows.filter((row) => row.inactive !== "true");
  const choicesOn = (table: string, name: string) => {
    const rows = offered.filter((row) => row.name === table && row.element === name);
    const english = (value?: string) =>
      rows.find((row) => row.value === value && row.language === "en")?.label;
    const translatedLast = rows.toSorted((a, b) => Number(a.language !== "en") - Number(b.language !== "en"));
    return distinct(
      translatedLast.map(({ value = "", label = "" }) => ({ value, label, untranslated: english(value) })),
    );
  };
  if (!columns.some((column) => column.element === "number")) return [];
  return columns.map(({ element: name = "", ...column }) => ({
    name,
    label: column.column_label || name,
    kind: kindOf(column.internal_type ?? ""),
    maxLength: Number(column.max_length) || undefined,
    mandatory: column.mandatory === "true",
    target: column.reference || undefined,
    choices: choicesOn("incident", name) ?? choicesOn("task", name),
    choicesPartial: isDependent(name, column.dependent),
  }));
}

function observedField(table: string, name: string, rows: Row[]): Field {
  const field = assumedField(table, name);
  const filled = rows.filter((row) => row.values[name]);
  const all = (pattern: RegExp) =>
    filled.length > 0 && filled.every((row) => pattern.test(row.values[name] ?? ""));
  if (field.kind === "unknown" && all(STORED_TIME))
    field.kind = filled.every((row) => isDuration(row.values[name] ?? "")) ? "duration" : "time";
  if (field.kind === "unknown" && all(/^(true|false)$/)) field.kind = "boolean";
  if (!isSupportingTable(table) && CHOICE_FIELDS.includes(name)) {
    const seen = filled.map((row) => ({ value: row.values[name] ?? "", label: row.labels[name] ?? "" }));
    field.choices = distinct(seen)?.sort((a, b) => a.value.localeCompare(b.value, "en", { numeric: true }));
    field.choicesPartial = true;
  }
  return field;
}

/** A readable record's keys are the fields; recent records show the choices that are in use. */
async function fromRecords(api: Api, table: string): Promise<Field[]> {
  const query = sorted(allOf(), "-sys_updated_on");
  const [whole, recent] = await Promise.all([
    api.list(table, { query, limit: 10 }),
    isSupportingTable(table) ? { rows: [] } : api.list(table, { query, fields: CHOICE_FIELDS, limit: 500 }),
  ]);
  const names = new Set(whole.rows.flatMap((row) => Object.keys(row.values)));
  return [...names].map((name) => observedField(table, name, [...whole.rows, ...recent.rows]));
}

/** The best description of a table that this account can get. */
export async function loadSchema(api: Api, table: string): Promise<Schema> {
  const sources = {
    metadata: () => fromMetadata(api, table),
    ...(table === "incident" && { dictionary: () => fromDictionary(api) }),
    records: () => fromRecords(api, table),
  };
  let loadError: Failure | undefined;
  for (const [source, load] of Object.entries(sources)) {
    const fields = await orFailure(load());
    if (Array.isArray(fields) && fields.length > 0) {
      return {
        table,
        source: source as Schema["source"],
        fields: new Map(fields.map((field) => [field.name, field])),
        loadError,
      };
    }
    if (fields instanceof Failure && !failedWith(fields, "forbidden", "not_found", "rejected")) {
      const { code } = fields as Failure;
      // An API key or access policy may cover the Table API and not the metadata endpoint.
      if (code === "unauthorized" && source === "metadata") continue;
      loadError = fields;
      if (code !== "unexpected_response" && code !== "unavailable") break;
    }
  }
  return { table, source: "none", fields: new Map(), loadError };
}
