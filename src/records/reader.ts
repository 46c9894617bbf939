import type { Api } from "../servicenow/api.ts";
import type { Context } from "./context.ts";
import { Lookups } from "./lookups.ts";
import { Records } from "./records.ts";
import { INCIDENT, SLA, type TableSpec } from "./spec.ts";

/** What lists, filters and cursors read: one table, or tasks of several classes. */
export type RecordSet = Pick<Records, "spec" | "find" | "scan">;

/** Everything that one call may read. The connection itself stays behind it. */
export interface Reader extends Context {
  incidents: Records;
  /** What a selection or a page is of: the incidents, unless a feature puts other records here. */
  subject: RecordSet;
  slas: Records;
  recordsOf(spec: TableSpec): Records;
  lookups: Lookups;
  progress: Progress;
}

export type Progress = (done: number, total: number) => void;

export function createReader(api: Api, context: Context, progress: Progress): Reader {
  const recordsOf = (spec: TableSpec) => new Records(api, spec, context);
  const incidents = recordsOf(INCIDENT);
  return {
    ...context,
    incidents,
    subject: incidents,
    slas: recordsOf(SLA),
    recordsOf,
    lookups: new Lookups(api, context),
    progress,
  };
}

/** The schema of the reader's subject. */
export const schemaOf = ({ metadata, subject }: Reader) => metadata.schema(subject.spec.table);
