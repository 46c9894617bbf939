// The fields that a write takes as arguments of their own, under the names that filters use.
import { invalid } from "../core/failure.ts";
import type { Implications } from "../tables/incident/implied.ts";
import type { Fields } from "./plan/normalise.ts";

const COLUMNS = {
  caller: "caller_id",
  group: "assignment_group",
  assigned_to: "assigned_to",
  ci: "cmdb_ci",
  state: "state",
  category: "category",
  description: "description",
  work_note: "work_notes",
  priority: "priority",
};

type Name = keyof typeof COLUMNS;

export type FieldArguments = Partial<Record<Name, string>> & { fields?: Fields };

/** All the fields of a call, and what its top-level `priority` and `group` ask for beyond their columns. */
export function gatherFields(given: FieldArguments): { fields: Fields; implications: Implications } {
  const fields: Fields = { ...given.fields };
  for (const [name, column] of Object.entries(COLUMNS)) {
    const value = given[name as Name];
    if (value === undefined) continue;
    if (column in fields && String(fields[column] ?? "") !== value)
      throw invalid(`\`${name}\` and \`fields.${column}\` are the same field; give one of them.`);
    fields[column] = value;
  }
  return {
    fields,
    implications: {
      derivesPriority: given.priority !== undefined,
      clearsAssignee: given.group !== undefined,
    },
  };
}
