import { createIncident } from "../features/incidents/create.ts";
import { INCIDENT } from "./outputs.ts";
import {
  allowDuplicate,
  dryRun,
  fieldValues,
  includeChildren,
  longText,
  name,
  topLevelFields,
} from "./parameters.ts";
import { writeText } from "./text/write.ts";
import { defineTool } from "./tool.ts";

export const createIncidentTool = defineTool({
  name: "create_incident",
  title: "Create an incident",
  effect: "add",
  description: "Log a new incident. To check for a known outage first, use find_similar_incidents.",
  input: {
    short_description: longText().describe("One-line summary"),
    ...topLevelFields,
    fields: fieldValues.optional().describe("Other columns, e.g. impact, urgency; names and labels work"),
    idempotency_key: name().optional().describe("Unique; a repeat returns the same incident"),
    include_children: includeChildren,
    allow_duplicate: allowDuplicate,
    dry_run: dryRun,
  },
  unlisted: ["allow_duplicate", "include_children"],
  output: INCIDENT,
  run: (given, call) => createIncident(call, given),
  render: (value, view) => writeText(value, view, "created"),
});
