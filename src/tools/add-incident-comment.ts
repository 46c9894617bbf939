import * as z from "zod";
import { updateIncident } from "../features/incidents/update.ts";
import { JOURNALS } from "../instance/stock.ts";
import { INCIDENT } from "./outputs.ts";
import { dryRun, incident, includeClosed, longText } from "./parameters.ts";
import { writeText } from "./text/write.ts";
import { defineTool } from "./tool.ts";

export const addIncidentCommentTool = defineTool({
  name: "add_incident_comment",
  title: "Add a comment or work note",
  effect: "note",
  description:
    "Add an internal work note, or a comment to the caller. It cannot be edited later.  To change fields too, use update_incident.",
  input: {
    identifier: incident,
    text: longText().describe("Plain text"),
    field: z
      .enum(JOURNALS)
      .describe(
        "`work_notes` is internal; `comments` is sent to the caller, so use it only when asked to tell them",
      ),
    allow_duplicate: z.boolean().optional().describe("Even if you just added the same text"),
    include_closed: includeClosed,
    dry_run: dryRun,
  },
  unlisted: ["include_closed"],
  output: INCIDENT,
  run: ({ field, text, ...given }, call) => updateIncident(call, { ...given, fields: { [field]: text } }),
  render: (value, view) => writeText(value, view, "updated"),
});
