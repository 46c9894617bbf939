import * as z from "zod";
import type { Incident } from "../core/results.ts";
import { getIncident, PARTS } from "../features/incidents/get.ts";
import type { Metadata } from "../instance/metadata.ts";
import type { Output } from "../output/output.ts";
import { isBookmark, partAt } from "../output/parts.ts";
import { lines } from "../output/quoting.ts";
import { INCIDENT } from "./outputs.ts";
import { incident, moment, names } from "./parameters.ts";
import { withAnswersCleaned } from "./text/form.ts";
import { incidentText, storedText } from "./text/incident.ts";
import { defineTool } from "./tool.ts";

/** Some hosts fill in every optional argument, so an empty list cannot be told from an omitted one. */
const DEFAULT_PARTS = "No or empty `include` means journal, slas and answers; `fields` alone omits them.";

/** The rest of any tool's result is read here, as every mode has this tool and a new one would lengthen the list. */
export const readRest = async (metadata: Metadata, bookmark: string): Promise<Incident> => ({
  _text: partAt(bookmark, metadata),
  _labels: {},
  _time_zone: await metadata.timeZones(),
  _warnings: [],
});

const MAX_HISTORY_VALUE = 300;

async function withHistoryCut(output: Output, incident: Incident): Promise<Incident> {
  const changes = incident._history?.map(async (change) => ({
    ...change,
    from: await output.readable(change.from, MAX_HISTORY_VALUE),
    to: await output.readable(change.to, MAX_HISTORY_VALUE),
  }));
  return changes ? { ...incident, _history: await Promise.all(changes) } : incident;
}

export const getIncidentTool = defineTool({
  name: "get_incident",
  title: "Read an incident",
  effect: "read",
  hasView: true,
  description: "Read one incident with its comments, work notes and SLAs: to catch up, or for a timeline.",
  input: {
    identifier: incident,
    fields: names().optional().describe("Column names; all by default"),
    include: z
      .array(z.enum(PARTS))
      .optional()
      .describe(
        "Of `journal`, `slas`, `answers`, `related` (parent, children, problem), `changes` (on its CI), `history` (of fields), `attachments`, `tasks`, `impact` (CIs, services, outages), `time_in_state` (and with each group). Default: the first three, none with `fields`",
      ),
    since: moment().describe("Start for journal, history and changes: ISO time, `today` or 7d"),
    until: moment().describe("Their end; pages back through a long journal"),
    audience: z
      .enum(["internal", "customer"])
      .optional()
      .describe("`customer` leaves out all that is internal: use it to draft for the caller"),
  },
  output: INCIDENT,
  run: (given, call) =>
    isBookmark(given.identifier) ? readRest(call.metadata, given.identifier) : getIncident(call, given),
  excerpts: (output, value) => withHistoryCut(output, withAnswersCleaned(output, value)),
  render: async (value, view, { fields, include, audience }, output) =>
    storedText(value, "_text") ||
    lines(
      await incidentText(value, view, output, fields !== undefined),
      !include && !fields && audience !== "customer" && DEFAULT_PARTS,
    ),
});
