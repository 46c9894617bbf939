import * as z from "zod";
import { updateIncidents } from "../features/incidents/update-many.ts";
import { OBJECTS, output, TEXTS } from "./outputs.ts";
import {
  allowDuplicate,
  dryRun,
  fieldValues,
  identifier,
  includeChildren,
  includeClosed,
  replaceLists,
} from "./parameters.ts";
import { bulkText } from "./text/batch.ts";
import { defineTool } from "./tool.ts";

const MAX_INCIDENTS = 100;
const TOO_MANY = `takes at most ${MAX_INCIDENTS} incidents; spread them over several calls`;

export const updateIncidentsTool = defineTool({
  name: "update_incidents",
  title: "Update many incidents",
  effect: "change",
  description:
    "Change, note or resolve up to 100 incidents at once. All are checked first.  People need full names. A note is saved even if a field is dropped. Repeating finishes a partial run.",
  input: {
    identifiers: z.array(identifier()).min(1).max(MAX_INCIDENTS, TOO_MANY).describe("Incident numbers"),
    fields: fieldValues
      .optional()
      .describe(
        "For all, e.g. group, assigned_to, priority, work_notes, comments; to resolve: state, close_code, close_notes",
      ),
    each: z
      .record(identifier(), fieldValues, 'must map numbers to fields, as in {"INC0010001": {"urgency": "1"}}')
      .refine((each) => Object.keys(each).length <= MAX_INCIDENTS, TOO_MANY)
      .optional()
      .describe("Number to fields for that one alone"),
    include_children: includeChildren,
    allow_duplicate: allowDuplicate,
    include_closed: includeClosed,
    replace_lists: replaceLists,
    dry_run: dryRun,
  },
  unlisted: ["include_closed", "replace_lists", "allow_duplicate"],
  output: output({ results: OBJECTS, warnings: TEXTS }),
  run: (given, call) => updateIncidents(call, given),
  render: bulkText,
});
