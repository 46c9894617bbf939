import { orUnknown } from "../../core/or-unknown.ts";
import type { Brief } from "../../core/results.ts";
import type { Outage } from "../../core/task-results.ts";
import { lacksField } from "../../instance/schema.ts";
import { BRIEF_FIELDS, briefOf } from "../../records/brief.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { openConditions } from "../../records/states.ts";
import { allOf, anyOf, sorted, where } from "../../servicenow/query/query.ts";
import { type Row, shown } from "../../servicenow/row.ts";

const COLUMNS = ["type", "begin", "end", "short_description"];
const TASK_CLASS = "task_number.sys_class_name";
const MAX_OUTAGES = 10;
const MAX_INCIDENTS = 5;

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
  [column, ...ids]: [string, ...string[]],
  fields: string[],
): Promise<Row[]> {
  const query = sorted(
    allOf(ids.length > 1 ? anyOf(column, ids) : where(column, "=", ids.join())),
    table === "task_outage" ? "-sys_created_on" : "-begin",
  );
  const request = { query, fields: [column, ...policy.visible(fields)], limit: MAX_OUTAGES };
  const { rows, isPartial } = await readLinkedRows(lookups, table, request);
  if (isPartial)
    warnings.add(
      "remark",
      `There are more outages: before the latest ${MAX_OUTAGES}, or hidden by access rules.`,
    );
  return rows;
}

/** The CI's own outages, and those of the CIs `beneath` it, which are named. */
export async function outagesOfCi(reader: Reader, ciId: string, beneath: string[]): Promise<Outage[]> {
  const rows = await latest(
    reader,
    "cmdb_ci_outage",
    ["cmdb_ci", ciId, ...beneath],
    [...COLUMNS, "task_number", TASK_CLASS],
  );
  return newestFirst(
    rows.map((row) => ({
      ...outageOf(row),
      ci: row.values.cmdb_ci === ciId ? undefined : shown(row, "cmdb_ci") || "a CI beneath it",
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

/** Few outages are ever recorded as such, so the open incidents are the better sign that something is down. */
export async function openIncidentsOn(
  { incidents, metadata, policy, warnings }: Reader,
  ciIds: string[],
): Promise<(Brief & { ci: string; priority?: string })[]> {
  policy.assertVisible("cmdb_ci");
  const schema = await metadata.schema();
  const columns = policy
    .visible(["cmdb_ci", "business_service"])
    .filter((name) => name === "cmdb_ci" || !lacksField(schema, name));
  const query = sorted(
    allOf(
      ...openConditions(metadata),
      columns.flatMap((column) => anyOf(column, ciIds)),
    ),
    ...policy.visible(["priority", "opened_at"]),
  );
  const fields = [...BRIEF_FIELDS, "priority", ...columns];
  const { rows, hidden, nextOffset } = await incidents.find({
    query,
    expected: query,
    fields,
    limit: MAX_INCIDENTS,
  });
  if (hidden > 0 || nextOffset !== null)
    warnings.add(
      "remark",
      `There are more open incidents: past the ${MAX_INCIDENTS} of highest priority, or hidden by access rules.`,
    );
  return rows.map((row) => ({
    ...briefOf(row),
    ci: shown(row, columns.find((column) => ciIds.includes(row.values[column] ?? "")) ?? "cmdb_ci"),
    priority: shown(row, "priority") || undefined,
  }));
}
