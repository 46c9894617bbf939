import { updateIncident } from "../features/incidents/update.ts";
import { INCIDENT } from "./outputs.ts";
import {
  allowDuplicate,
  dryRun,
  fieldValues,
  incident,
  includeChildren,
  includeClosed,
  name,
  replaceLists,
  topLevelFields,
} from "./parameters.ts";
import { writeText } from "./text/write.ts";
import { defineTool } from "./tool.ts";

export const updateIncidentTool = defineTool({
  name: "update_incident",
  title: "Update an incident",
  effect: "change",
  description:
    "Change fields: assign, reroute, hold, reopen. `group` clears an assignee not in it. For a note alone use add_incident_comment; to resolve, resolve_incident.",
  input: {
    identifier: incident,
    ...topLevelFields,
    fields: fieldValues
      .optional()
      .describe(
        'Other columns, e.g. hold_reason, comments; "" clears; in watch_list, "+name" adds and "-name" removes',
      ),
    expected_version: name().optional().describe("The sys_mod_count you read; refuses if changed"),
    include_children: includeChildren,
    allow_duplicate: allowDuplicate,
    include_closed: includeClosed,
    replace_lists: replaceLists,
    dry_run: dryRun,
  },
  unlisted: ["include_closed", "replace_lists", "allow_duplicate"],
  output: INCIDENT,
  run: (given, call) => updateIncident(call, given),
  render: (value, view) => writeText(value, view, "updated"),
});
