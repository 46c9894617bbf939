import { orUnknown } from "../../core/or-unknown.ts";
import type { Outage } from "../../core/task-results.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";

const COLUMNS = ["type", "begin", "end", "short_description"];
const TASK_CLASS = "task_number.sys_class_name";
const MAX_OUTAGES = 10;

const newestFirst = (outages: Outage[]) => outages.sort((a, b) => b.begin.localeCompare(a.begin));

/** `through` is the path from the row to the outage, for a row of the link table. */
const outageOf = (row: Row, through = ""): Outage => ({
  ci: shown(row, `${through}cmdb_ci`) || undefined,
  type: shown(row, `${through}type`),
  begin: row.values[`${through}begin`] ?? "",
  end: row.values[`${through}end`],
  short_description: row.values[`${through}short_description`] || undefined,
});

async function latest(
  { lookups, policy, warnings }: Reader,
  table: "cmdb_ci_outage" | "task_outage",
  [column, id]: [string, string],
  fields: string[],
): Promise<Row[]> {
  const query = sorted(allOf(where(column, "=", id)), table === "task_outage" ? "-sys_created_on" : "-begin");
  const request = { query, fields: [column, ...policy.visible(fields)], limit: MAX_OUTAGES };
  const { rows, isPartial } = await readLinkedRows(lookups, table, request);
  if (isPartial)
    warnings.add(
      "incomplete",
      `There are more outages: before the latest ${MAX_OUTAGES}, or hidden by access rules.`,
    );
  return rows;
}

export async function outagesOfCi(reader: Reader, ciId: string): Promise<Outage[]> {
  const rows = await latest(
    reader,
    "cmdb_ci_outage",
    ["cmdb_ci", ciId],
    [...COLUMNS, "task_number", TASK_CLASS],
  );
  return newestFirst(
    rows.map((row) => ({
      ...outageOf(row),
      ci: undefined,
      task: reader.policy.coversTable(row.values[TASK_CLASS] || "task")
        ? shown(row, "task_number")
        : undefined,
    })),
  );
}

/** An outage names one task itself, and the link table names any others. Null if none was found and some may exist. */
export async function outagesOfTask(reader: Reader, taskId: string): Promise<Outage[] | null> {
  const fields = [...COLUMNS, "cmdb_ci"];
  const walks = ["outage", ...fields.map((field) => `outage.${field}`)];
  const [own, linked] = await Promise.all([
    orUnknown(reader.warnings, "outages", latest(reader, "cmdb_ci_outage", ["task_number", taskId], fields)),
    orUnknown(reader.warnings, "linked outages", latest(reader, "task_outage", ["task", taskId], walks)),
  ]);
  const others = (linked ?? []).filter(({ values }) => !own?.some(({ id }) => id === values.outage));
  const readable = others.filter(({ values }) => "outage.begin" in values);
  if (readable.length < others.length) reader.warnings.add("hidden_rows", "A linked outage cannot be read.");
  const outages = [
    ...(own ?? []).map((row) => outageOf(row)),
    ...readable.map((row) => outageOf(row, "outage.")),
  ];
  return outages.length > 0 || (own && linked && others.length === 0) ? newestFirst(outages) : null;
}
