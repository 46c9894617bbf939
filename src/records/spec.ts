import { TASK_COLUMNS } from "../instance/stock.ts";

/** How `Records` reads one table. */
export interface TableSpec {
  table: string;
  /** What one record is called in a message. */
  noun: string;
  /** For records that one in scope links to: one outside the scope is not refused, but shows only its number. */
  isLinked?: true;
  /** Rows that are all withheld, or not the ones asked for, fail the read where they would only warn. */
  isStrict?: true;
  /** A reference that lists hold even where the policy hides it, so that it can be followed. It must not be shown. */
  followed?: string;
}

export const isTaskColumn = (path: string) => TASK_COLUMNS.has(path.split(".")[0] ?? "");

/** From an SLA record to a field of its incident. The longer form is less well attested, so it is a last resort. */
export const viaTask = (path: string) => (isTaskColumn(path) ? `task.${path}` : `task.ref_incident.${path}`);

export const INCIDENT: TableSpec = { table: "incident", noun: "incident" };

export const SLA: TableSpec = {
  table: "task_sla",
  noun: "SLA",

  isStrict: true,
};

export const otherTask = (table: string): TableSpec =>
  table === INCIDENT.table ? INCIDENT : { table, noun: `${table} record` };

/** A task that an incident links to, such as its problem. Another group often owns it. */
export const relatedTask = (table: string): TableSpec =>
  table === INCIDENT.table ? INCIDENT : { ...otherTask(table), isLinked: true };
