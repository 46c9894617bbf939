import { resolveIncident } from "../features/incidents/update.ts";
import { INCIDENT } from "./outputs.ts";
import {
  allowDuplicate,
  dryRun,
  fieldValues,
  incident,
  includeChildren,
  includeClosed,
  longText,
  name,
  replaceLists,
} from "./parameters.ts";
import { writeText } from "./text/write.ts";
import { defineTool } from "./tool.ts";

export const resolveIncidentTool = defineTool({
  name: "resolve_incident",
  title: "Resolve an incident",
  effect: "change",
  description: "Resolve an incident; the caller is told.",
  input: {
    identifier: incident,
    code: name().describe("Resolution code; a wrong one lists them"),
    notes: longText().describe("What fixed it; the caller may see this"),
    fields: fieldValues.optional().describe("Further fields, as in update_incident"),
    include_children: includeChildren,
    allow_duplicate: allowDuplicate,
    include_closed: includeClosed,
    replace_lists: replaceLists,
    dry_run: dryRun,
  },
  unlisted: ["include_closed", "replace_lists", "allow_duplicate"],
  output: INCIDENT,
  run: (given, call) => resolveIncident(call, given),
  render: (value, view) => writeText(value, view, "resolved"),
});
