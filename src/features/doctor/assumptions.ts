import { MINUTE } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import type { Call } from "../call.ts";
import type { Answers } from "./answers.ts";
import { ProbeContext } from "./probes/context.ts";
import { INCIDENT_PROBES } from "./probes/incidents.ts";
import { KNOWLEDGE_PROBES } from "./probes/knowledge.ts";
import { PEOPLE_PROBES } from "./probes/people.ts";
import { couldNotTell, type Outcome, type Probes } from "./probes/probe.ts";
import { QUERY_PROBES } from "./probes/queries.ts";
import { RELATED_TABLE_PROBES } from "./probes/related-tables.ts";
import { SLA_PROBES } from "./probes/slas.ts";

/** Each has a row in docs/assumptions.md, under the same id. */
export const PROBES: Probes = {
  ...QUERY_PROBES,
  ...INCIDENT_PROBES,
  ...SLA_PROBES,
  ...PEOPLE_PROBES,
  ...KNOWLEDGE_PROBES,
  ...RELATED_TABLE_PROBES,
};

/** For all probes together, so that a slow instance does not cost a timeout for each. */
const TIME_ALLOWED = 2 * MINUTE;

export interface TriedAssumption extends Outcome {
  id: string;
  assumption: string;
}

/** A failure's message can quote the instance, so only its code and status are kept. */
function whyUntried(error: unknown): Outcome {
  if (error instanceof DOMException && error.name === "TimeoutError") return couldNotTell("time ran out");
  if (!(error instanceof Failure)) throw error;
  if (error.code === "policy")
    return couldNotTell("SERVICENOW_GROUPS or SERVICENOW_HIDDEN_FIELDS forbids it");
  const { status } = error.details;
  return couldNotTell(`a read failed: ${error.code}${status ? ` (HTTP ${status})` : ""}`);
}

/** Tries what the product assumes of an instance, as far as reads can. */
export function tryAssumptions(call: Pick<Call, "sideReader">, answers: Answers): Promise<TriedAssumption[]> {
  const context = new ProbeContext(call.sideReader(TIME_ALLOWED), answers);
  return Promise.all(
    Object.entries(PROBES).map(async ([id, { assumption, run }]) => ({
      id,
      assumption,
      ...(await run(context).catch(whyUntried)),
    })),
  );
}
