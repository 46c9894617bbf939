import { openTable } from "../access.ts";
import { displayValue } from "../display.ts";
import { COMPARISONS, keyMaker } from "../query/comparisons.ts";
import { select } from "../query/compile.ts";
import { type Path, resolvePath } from "../query/path.ts";
import { queryDenied, Refusal } from "../refusal.ts";
import { isNumeric, isTemporal } from "../schema/column.ts";
import type { Row, Table } from "../table.ts";
import { fromStored, toStored } from "../time.ts";
import { type Answer, type Call, listParam, result } from "./call.ts";
import { queryOf } from "./table-read.ts";

const AGGREGATES = ["avg", "sum", "min", "max"];

function pathFor(call: Call, table: Table, name: string): Path {
  const path = resolvePath(call, table, name);
  if (!path) throw new Refusal(400, `Invalid field ${name}`);
  if (!path.isReadable) throw queryDenied();
  return path;
}

/** Empty values take no part, as in SQL. */
function aggregate(kind: string, path: Path, rows: Row[]): string {
  const { column } = path;
  const values = rows.map(path.read).filter(Boolean);
  if (values.length === 0) return "";
  if (kind === "min" || kind === "max") {
    const keyOf = keyMaker(column);
    return values.reduce((best, value) => (keyOf(value) < keyOf(best) === (kind === "min") ? value : best));
  }
  if (!isNumeric(column) && !isTemporal(column)) return "";
  const sum = values.reduce(
    (total, value) => total + (isTemporal(column) ? fromStored(value) : Number(value)),
    0,
  );
  if (isTemporal(column)) return toStored(kind === "sum" ? sum : sum / values.length);
  return kind === "sum" ? String(sum) : (sum / values.length).toFixed(4);
}

function statsMaker(call: Call, table: Table): (rows: Row[]) => Record<string, unknown> {
  const wanted = AGGREGATES.map((kind) => ({
    kind,
    paths: listParam(call, `sysparm_${kind}_fields`).map((name) => pathFor(call, table, name)),
  })).filter(({ paths }) => paths.length > 0);
  const isCounted = call.params.sysparm_count === "true";
  if (!isCounted && wanted.length === 0) throw new Refusal(400, "No aggregate parameter is specified");
  return (rows) => {
    const stats: Record<string, unknown> = isCounted ? { count: String(rows.length) } : {};
    for (const { kind, paths } of wanted) {
      stats[kind] = Object.fromEntries(paths.map((path) => [path.name, aggregate(kind, path, rows)]));
    }
    return stats;
  };
}

/** Conditions such as `count^priority^>^3`. */
function passesHaving(call: Call, table: Table, rows: Row[]): boolean {
  return listParam(call, "sysparm_having").every((condition) => {
    const [name = "", field = "", sign = "", bound] = condition.split("^");
    const kind = name.toLowerCase();
    const actual =
      kind === "count" ? rows.length : Number(aggregate(kind, pathFor(call, table, field), rows));
    return COMPARISONS[sign]?.(actual, Number(bound)) ?? true;
  });
}

function groupRows(call: Call, rows: Row[], paths: Path[]): Row[][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = paths.map((path) => path.read(row)).join("\0");
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  const ordered = [...groups.keys()].sort().map((key) => groups.get(key) ?? []);
  const order = call.params.sysparm_order_by?.toUpperCase() ?? "";
  if (order.startsWith("COUNT")) ordered.sort((first, second) => first.length - second.length);
  return order.endsWith("^DESC") ? ordered.reverse() : ordered;
}

function describeGroup(call: Call, path: Path, row: Row) {
  const mode = call.params.sysparm_display_value;
  const value = path.read(row);
  const display_value = displayValue(call, path.column, path.owner(row) ?? {}) ?? "";
  if (mode === "all") return { field: path.name, value, display_value };
  return { field: path.name, value: mode === "true" ? display_value : value };
}

/** Row ACLs do not apply: the figures include rows that the user cannot read. */
export function tableStats(call: Call, name: string): Answer {
  const table = openTable(call, name);
  const statsOf = statsMaker(call, table);
  const paths = listParam(call, "sysparm_group_by").map((field) => pathFor(call, table, field));
  const { rows } = select(call, table, queryOf(call, table));
  if (paths.length === 0) return result({ stats: statsOf(rows) });
  return result(
    groupRows(call, rows, paths)
      .filter((group) => passesHaving(call, table, group))
      .map((group) => ({
        stats: statsOf(group),
        groupby_fields: paths.map((path) => describeGroup(call, path, group[0] ?? {})),
      })),
  );
}
