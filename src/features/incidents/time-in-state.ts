import { SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { TIMED_FIELDS, type TimedField, type TimeInState, type TimeSpent } from "../../core/task-results.ts";
import { unique } from "../../core/words.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { isOpen } from "../../records/states.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../../servicenow/row.ts";

export const TIME_FIELDS = [...TIMED_FIELDS, "active", "opened_at", "resolved_at", "closed_at"];

const COLUMNS = ["id", "definition", "field", "field_value", "value", "start", "end"];
const MAX_ROWS = 1000;

/** The stock definition for each field, and the columns that one of the instance's own may watch. */
const MEASURED_BY: Record<TimedField, { stockName: string; columns: string[] }> = {
  state: { stockName: "Incident State Duration", columns: ["incident_state", "state"] },
  assignment_group: { stockName: "Assignment Group", columns: ["assignment_group"] },
  assigned_to: { stockName: "Assigned to Duration", columns: ["assigned_to"] },
};

const startOf = ({ values }: Row) => fromStoredTime(values.start);
const endOf = ({ values }: Row) => fromStoredTime(values.end) || Number.MAX_SAFE_INTEGER;

/** The rows of one definition, oldest first. Two definitions on one field would count the same time twice. */
function rowsFor(field: TimedField, rows: Row[]): Row[] {
  const { stockName, columns } = MEASURED_BY[field];
  const stock = rows.filter((row) => shown(row, "definition") === stockName);
  const onField = rows.filter(({ values }) => columns.includes(values.field ?? "") && values.value);
  const [fullest = []] = unique(onField.map(({ values }) => values.definition))
    .map((definition) => onField.filter(({ values }) => values.definition === definition))
    .sort((first, second) => second.length - first.length);
  return (stock.length > 0 ? stock : fullest)
    .filter((row) => "value" in row.values && !Number.isNaN(startOf(row)))
    .sort((first, second) => startOf(first) - startOf(second) || endOf(first) - endOf(second));
}

/** A row that the instance never ended lasts until the next begins. Time outside `from` to `to` is cut off. */
function timeSpent(rows: Row[], from: number, to: number): TimeSpent {
  const stretches: TimeSpent["stretches"] = [];
  // By stored value, so that two people of one name stay apart.
  const totals = new Map<string, TimeSpent["totals"][number]>();
  for (const [index, row] of rows.entries()) {
    const next = rows[index + 1];
    const start = Math.max(from, startOf(row));
    const seconds = Math.round((Math.min(to, endOf(row), next ? startOf(next) : to) - start) / SECOND);
    const isCurrent = !next && start <= to && !row.values.end;
    if (seconds <= 0 && !isCurrent) continue;
    const label = row.values.value ?? "";
    const key = row.values.field_value || label;
    const total = totals.get(key) ?? { seconds: 0, visits: 0 };
    totals.set(key, { label, seconds: total.seconds + seconds, visits: total.visits + 1 });
    stretches.push({ label, start: toStoredTime(start), seconds });
  }
  const recorded = stretches.reduce((sum, { seconds }) => sum + seconds, 0);
  return {
    totals: [...totals.values()].sort((first, second) => second.seconds - first.seconds),
    stretches,
    unrecorded_seconds: Math.round((to - from) / SECOND) - recorded,
  };
}

/** The days between Resolved and Closed are nobody's work, so the account stops at the resolution. */
function endOfWork({ metadata }: Reader, incident: Row): { until: TimeInState["until"]; to: number } {
  const { state, resolved_at, closed_at } = incident.values;
  const [resolved, closed] = [fromStoredTime(resolved_at), fromStoredTime(closed_at)];
  const isStillOpen = state !== undefined && isOpen(metadata, incident);
  if (resolved && !isStillOpen) return { until: "resolved", to: resolved };
  if (closed && !isStillOpen) return { until: "closed", to: closed };
  return { until: "now", to: Math.floor(metadata.now() / SECOND) * SECOND };
}

/** Metrics are written in the background, so the running row can be one change behind. */
function isBehind(last: Row, incident: Row, field: TimedField): boolean {
  const { field_value, value, end } = last.values;
  return !end && field_value !== incident.values[field] && (value ?? "") !== shown(incident, field);
}

/** The incident must come from `Records`, which holds it to the policy. */
export async function readTimeInState(reader: Reader, incident: Row): Promise<TimeInState> {
  const { lookups, warnings } = reader;
  // A field that the policy or an access rule withholds from the incident is withheld from its past too.
  const fields = TIMED_FIELDS.filter((field) => field in incident.values);
  const withheld = TIMED_FIELDS.filter((field) => !fields.includes(field)).join(", ");
  const hiding = `An access rule or the policy withholds ${withheld}`;
  if (fields.length === 0) throw new Failure("forbidden", `${hiding}.`);
  if (withheld) warnings.add("unreadable", `${hiding}, so time by that is left out.`);

  const query = sorted(allOf(where("id", "=", incident.id)), "start");
  const [page] = await Promise.all([
    readLinkedRows(lookups, "metric_instance", { query, fields: COLUMNS, limit: MAX_ROWS }),
    reader.metadata.schema(),
  ]);
  const measured = fields.map((field) => ({ field, rows: rowsFor(field, page.rows) }));
  const starts = measured.flatMap(({ rows }) => rows.map(startOf));
  if (starts.length === 0)
    throw new Failure(
      "not_found",
      "metric_instance has no rows for it, so the times are unknown. The metric definitions may be inactive, or newer than the incident.",
    );
  if (page.isPartial)
    warnings.add(
      "incomplete",
      `Some metric rows are past the first ${MAX_ROWS} or hidden by access rules; their time counts as not recorded.`,
    );
  const from = fromStoredTime(incident.values.opened_at) || Math.min(...starts);
  const end = endOfWork(reader, incident);
  const to = Math.max(from, end.to);
  const result: TimeInState = {
    from: toStoredTime(from),
    to: toStoredTime(to),
    until: end.until,
    seconds: Math.round((to - from) / SECOND),
  };
  for (const { field, rows } of measured) {
    const last = rows.at(-1);
    result[field] = last ? timeSpent(rows, from, to) : null;
    if (last && end.until === "now" && isBehind(last, incident, field))
      warnings.add(
        "incomplete",
        `The metrics lag behind the latest change of \`${field}\`, so its last stretch is too long.`,
      );
  }
  return result;
}
