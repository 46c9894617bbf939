import { invalid } from "../../core/failure.ts";
import type { Field } from "../../instance/schema.ts";
import { fieldOf, lacksField } from "../../instance/schema.ts";
import type { Context } from "../../records/context.ts";
import { lookUpPath } from "../../records/field-path.ts";
import { requestedFields } from "../../records/present.ts";
import { LIST_COLUMNS } from "../incidents/list-columns.ts";

const DEFAULT_COLUMNS = [
  "number",
  "short_description",
  "state",
  "priority",
  "category",
  "caller_id",
  "assignment_group",
  "assigned_to",
  "cmdb_ci",
  "opened_at",
  "sys_updated_on",
  "resolved_at",
];

/** The breach time of the most pressing SLA that is running, or is breached and has not ended. */
export const SLA_COLUMN: Field = { name: "sla", label: "SLA due", kind: "time" };

/** Without this, the advice for an unknown field would lead to one such as `sla_due`, which is dead. */
export function assertStored(names: string[]) {
  const computed = LIST_COLUMNS.find(
    (column) => column !== SLA_COLUMN.name && names.some((name) => name.trim().toLowerCase() === column),
  );
  if (computed)
    throw invalid(
      `Only list_incidents gives \`${computed}\`. An export takes and sorts by stored fields and \`sla\`.`,
    );
}

/** The fields to export. A dot-walk is named and labelled by its path, and has the kind of its last field. */
export async function chooseColumns(context: Context, typed: string[] | undefined): Promise<Field[]> {
  if (!typed) {
    const schema = await context.metadata.schema();
    return context.policy
      .visible(DEFAULT_COLUMNS)
      .filter((name) => !lacksField(schema, name))
      .map((name) => fieldOf(schema, name));
  }
  const columns: Field[] = [];
  for (const path of await requestedFields(context, typed)) {
    const { field, problem } = await lookUpPath(context, "incident", path);
    if (problem) context.metadata.rejectOrWarn(problem);
    if (field?.kind === "journal")
      throw invalid(`\`${path}\` is a journal, which cannot be exported; get_incident reads it.`);
    columns.push({
      kind: "unknown",
      ...field,
      name: path,
      label: field && !path.includes(".") ? field.label : path,
    });
  }
  return columns;
}
