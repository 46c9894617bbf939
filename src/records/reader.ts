import type { Api } from "../servicenow/api.ts";
import type { Context } from "./context.ts";
import { Lookups } from "./lookups.ts";
import { Records } from "./records.ts";
import { INCIDENT, SLA, type TableSpec } from "./spec.ts";

/** Everything that one call may read. The connection itself stays behind it. */
export interface Reader extends Context {
  incidents: Records;
  slas: Records;
  recordsOf(spec: TableSpec): Records;
  lookups: Lookups;
  progress: Progress;
}

export type Progress = (done: number, total: number) => void;

export function createReader(api: Api, context: Context, progress: Progress): Reader {
  const recordsOf = (spec: TableSpec) => new Records(api, spec, context);
  return {
    ...context,
    incidents: recordsOf(INCIDENT),
    slas: recordsOf(SLA),
    recordsOf,
    lookups: new Lookups(api, context),
    progress,
  };
}
