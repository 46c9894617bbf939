// The fields that a write takes as arguments of their own, under the names that filters use.

import { invalid } from "../../core/failure.ts";
import type { Fields } from "../../tables/planned.ts";
import type { Consents } from "../../tables/table.ts";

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

/** All the fields of a call. One means the same at the top level as in `fields`. */
export function gatherFields(given: FieldArguments): Fields {
  const fields: Fields = { ...given.fields };
  for (const [name, column] of Object.entries(COLUMNS)) {
    const value = given[name as Name];
    if (value === undefined) continue;
    if (column in fields && String(fields[column] ?? "") !== value)
      throw invalid(`\`${name}\` and \`fields.${column}\` are the same field; give one of them.`);
    fields[column] = value;
  }
  return fields;
}

export interface ConsentArguments {
  include_children?: boolean;
  include_closed?: boolean;
  replace_lists?: boolean;
}

export const consentsOf = (given: ConsentArguments): Consents => ({
  includesChildren: given.include_children,
  includesClosed: given.include_closed,
  replacesLists: given.replace_lists,
});
