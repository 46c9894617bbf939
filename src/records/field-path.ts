import { invalid } from "../core/failure.ts";
import { didYouMean, quoted } from "../core/words.ts";
import type { Metadata } from "../instance/metadata.ts";
import { type Field, fieldOf, lacksField, notAColumn, suggestedField } from "../instance/schema.ts";
import { COLUMN_ALIASES } from "../instance/stock.ts";
import { isFieldPath } from "../servicenow/query/parse.ts";
import type { Context } from "./context.ts";
import { assertWalkInScope } from "./dot-walks.ts";

const MAX_HOPS = 6;

export type Lookup =
  | { field: Field; unchecked?: undefined; problem?: undefined }
  | { field: Field; unchecked: true; problem?: undefined }
  | { field?: undefined; unchecked?: undefined; problem: string };

/** Follows a column name or dot-walk through the metadata, and holds it to the policy. */
export async function lookUpPath(context: Context, start: string, path: string): Promise<Lookup> {
  const { metadata, policy } = context;
  policy.assertVisible(path);
  const names = path.split(".");
  if (names.length > MAX_HOPS) throw invalid(`${quoted(path)} walks through more than ${MAX_HOPS} fields.`);
  const unchecked: Lookup = { field: { name: path, label: path, kind: "unknown" }, unchecked: true };
  await assertWalkInScope(context, start, path);
  if (/^(sys_tags|variables)\.[^.]+$/.test(path)) return { field: unchecked.field };

  let table = start;
  for (const [index, name] of names.entries()) {
    const isLast = index === names.length - 1;
    if (name.startsWith("ref_") && !isLast) {
      table = name.slice(4);

      continue;
    }
    const schema = await metadata.schemaFor(table, name);
    if (lacksField(schema, name)) {
      const meant = suggestedField(schema, name);
      const hint = didYouMean(meant && !policy.hides(meant) ? meant : undefined);
      return { problem: `${table} has no field \`${name}\` that this account can read${hint}` };
    }
    const field = fieldOf(schema, name);
    if (isLast) return schema.source === "none" ? { field, unchecked: true } : { field };
    if (field.kind === "list")
      return { problem: `\`${name}\` is a list, which cannot be walked through; use ${name}LIKE<sys_id>.` };
    if (field.kind !== "reference" && field.kind !== "unknown")
      return { problem: `\`${name}\` is not a reference, so \`${path}\` does not exist.` };
    if (!field.target) return unchecked;
    table = field.target;
  }
  return unchecked;
}

/** A name from `fields`, `sort` or `group_by`. A filter's name stands for its column, unless the table has one so called. */
export async function columnName(metadata: Metadata, typed: string, table = "incident"): Promise<string> {
  const name = typed.trim().toLowerCase();
  if (!isFieldPath(name)) throw invalid(notAColumn(typed, suggestedField(await metadata.schema(), name)));
  const [first = "", ...rest] = name.split(".");
  const column = COLUMN_ALIASES.get(first);
  return column && !(await metadata.schema(table)).fields.has(first) ? [column, ...rest].join(".") : name;
}

/** For a field that the instance would drop from a filter, sort or grouping if it did not know it. */
export async function usableField(context: Context, table: string, path: string): Promise<Field | undefined> {
  const { field, unchecked, problem } = await lookUpPath(context, table, path);
  if (problem) context.metadata.rejectOrWarn(`${problem} The instance would ignore it.`);
  if (unchecked)
    context.warnings.add(
      "unchecked",
      `\`${path}\` went unchecked, as its metadata cannot be read; the instance ignores a field that it does not know.`,
    );
  return field;
}
