// A dot-walk reads another record, and nothing on the first says whether that one is in scope.
import { fieldOf } from "../instance/schema.ts";
import { isJournalField, isSupportingTable, REFERENCES, TASK_COLUMNS } from "../instance/stock.ts";
import { refusedByPolicy } from "../policy/policy.ts";
import type { Context } from "./context.ts";

/** Whether a table may hold a task outside the scope. One that is not known by name is judged by its columns. */
export async function mayLeaveScope({ metadata, policy }: Context, table: string): Promise<boolean> {
  if (policy.coversTable(table)) return false;
  if (Object.values(REFERENCES).includes(table)) return true;
  const { source, fields } = await metadata.schema(table);
  return source === "none" || (fields.has("number") && fields.has("assignment_group"));
}

/** Refuses a path that reads more than the number of a task which may be outside the scope. */
export async function assertWalkInScope(context: Context, start: string, path: string) {
  const { metadata, policy } = context;
  if (/^(sys_tags|variables)\.[^.]+$/.test(path)) return;
  const names = path.split(".");
  let table: string | undefined = start;
  for (const [index, name] of names.slice(0, -1).entries()) {
    const next = names[index + 1] ?? "";
    if (index === names.length - 2 && ["number", "sys_id"].includes(next)) return;
    const from: string | undefined = table;
    if (name.startsWith("ref_")) table = name.slice(4);
    else table = from && fieldOf(await metadata.schemaFor(from, name), name).target;

    // Without metadata the target is unknown, and the next name is the only sign that it is a task.
    const looksLikeTask =
      from &&
      !isSupportingTable(from) &&
      (TASK_COLUMNS.has(next) || isJournalField(next) || next.startsWith("ref_"));

    if (table ? await mayLeaveScope(context, table) : policy.hasScope || looksLikeTask)
      throw refusedByPolicy(
        `\`${path}\` may lead to a task outside ${policy.hasScope ? "SERVICENOW_GROUPS" : "SERVICENOW_TASK_TABLES"}. Ask for \`${names.slice(0, index + 1).join(".")}\`, and read that record by its number.`,
      );
  }
}
