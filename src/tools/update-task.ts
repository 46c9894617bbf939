import * as z from "zod";
import { updateTask } from "../features/tasks/update-task.ts";
import { INCIDENT } from "./outputs.ts";
import {
  allowDuplicate,
  dryRun,
  fieldValues,
  incident,
  includeClosed,
  longText,
  name,
  replaceLists,
  topLevelFields,
} from "./parameters.ts";
import { writeText } from "./text/write.ts";
import { defineTool } from "./tool.ts";

export const updateTaskTool = defineTool({
  name: "update_task",
  title: "Update a task, or decide an approval",
  effect: "change",
  needs: "TASK_WRITES",
  description:
    "Note, assign, hold or close a catalog task, requested item (RITM), incident task or problem; or approve or reject one, only when the user says so. For incidents use update_incident.",
  input: {
    identifier: incident,
    state: name().optional().describe("Label, value, `closed` or `on hold`"),
    assigned_to: name().optional().describe("Full name, user name, email or `me`"),
    group: topLevelFields.group,
    work_note: longText().optional().describe("Internal"),
    comment: longText()
      .optional()
      .describe("Reaches the requester from a RITM, not from its tasks; a rejection's reason"),
    approval: z
      .enum(["approved", "rejected"])
      .optional()
      .describe("The user's own: `approved` or `rejected`"),
    fields: fieldValues.optional().describe("Other columns, e.g. close_notes, workaround"),
    priority: topLevelFields.priority,
    include_closed: includeClosed,
    replace_lists: replaceLists,
    allow_duplicate: allowDuplicate,
    dry_run: dryRun,
  },
  unlisted: ["priority", "include_closed", "replace_lists", "allow_duplicate"],
  output: INCIDENT,
  run: (given, call) => updateTask(call, given),
  render: (value, view, { approval }) => writeText(value, view, approval ?? "updated"),
});
