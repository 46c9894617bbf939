import type { ListedTask, TaskList, Values } from "../../core/results.ts";
import { counted, unique } from "../../core/words.ts";
import type { TaskListArguments } from "../../features/tasks/list-tasks.ts";
import type { Output } from "../../output/output.ts";
import { label, lines, paragraphs, table, warningLines } from "../../output/quoting.ts";
import type { View } from "../../output/values.ts";
import { selectionText, slaText, valueText, zoneLine } from "../../output/values.ts";

const MAX_CELL = 300;

function headline({ records, total, next_cursor, groups }: TaskList): string {
  if (total === 0) return "No tasks match.";
  if (total !== null && (groups || records.length === total)) return `${counted(total, "task")}.`;
  return `${records.length} of ${total ?? "an unknown number of"} tasks.${next_cursor ? ` More: cursor ${next_cursor}` : ""}`;
}

function groupsTable({ groups = [], group_by = [] }: TaskList, view: View): string {
  const rows = groups.map(({ values, labels, count }) => [
    ...group_by.map((field) =>
      field === "kind"
        ? label(values.kind ?? "")
        : values[field]
          ? valueText(view, field, values[field], labels[field])
          : "(empty)",
    ),
    String(count),
  ]);
  return table([...group_by, "count"], rows);
}

async function recordsTable(
  { records }: TaskList,
  view: View,
  wantsId: boolean,
  output: Output,
): Promise<string> {
  const cellsOf = async ({ kind, sla, _labels, ...stored }: ListedTask): Promise<Values> => {
    const values = Object.entries(await output.readableFields(stored as Values, MAX_CELL));
    return {
      kind: label(kind),
      ...Object.fromEntries(
        values.map(([field, value]) => [field, value && valueText(view, field, value, _labels[field])]),
      ),
      ...(sla && { sla: sla.map((one) => slaText(view, one)).join("; ") }),
    };
  };
  const rows = await Promise.all(records.map(cellsOf));
  const present = unique(rows.flatMap(Object.keys)).filter((field) => wantsId || field !== "sys_id");
  const columns = present.filter((field) => rows.some((row) => row[field]));
  const empty = present.filter((field) => !columns.includes(field));
  return paragraphs(
    table(
      columns,
      rows.map((row) => columns.map((field) => row[field] ?? "(none readable)")),
    ),
    empty.length > 0 && `Empty in every row: ${empty.join(", ")}.`,
  );
}

export async function taskListText(
  list: TaskList,
  view: View,
  given: TaskListArguments,
  output: Output,
): Promise<string> {
  const hasRows = list.records.length > 0;
  return paragraphs(
    lines(headline(list), selectionText(list, given.query), warningLines(list.warnings)),
    list.groups?.length && groupsTable(list, view),
    hasRows && (await recordsTable(list, view, given.fields?.includes("sys_id") ?? false, output)),
    hasRows && `${zoneLine(view)} ${list.url ?? ""}`.trim(),
  );
}
