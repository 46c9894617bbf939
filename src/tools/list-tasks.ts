import * as z from "zod";
import { listTasks } from "../features/tasks/list-tasks.ts";
import { TASK_DATE_FIELDS } from "../features/tasks/select-tasks.ts";
import { COUNT_OR_NULL, OBJECTS, output, TEXT, TEXT_OR_NULL, TEXTS } from "./outputs.ts";
import { filters, moment, name, names, path } from "./parameters.ts";
import { taskListText } from "./text/task-list.ts";
import { defineTool } from "./tool.ts";

export const listTasksTool = defineTool({
  name: "list_tasks",
  title: "List work of any kind",
  effect: "read",
  hasView: true,
  description:
    "Find or count any work: all of mine, requests, catalog tasks, problems, changes. Arguments as in list_incidents.",
  input: {
    kind: names()
      .optional()
      .describe("e.g. catalog task, change; `approval` for what awaits me. Default all"),
    state: names().optional().describe("Labels, `open`, `closed` or `fulfilled`"),
    assigned_to: name().optional().describe("Name, `me` or `nobody`"),
    group: name().optional().describe("Name or `mine`"),
    requested_for: name().optional().describe("Whose order"),
    text: name().optional().describe("Words"),
    since: moment().describe("Also `last_month`; for changes, `tonight`"),
    until: moment().describe("As since"),
    date_field: z
      .enum(TASK_DATE_FIELDS)
      .optional()
      .describe("`opened` (default), `updated`, `closed`, `due`; changes `planned`"),
    query: filters.query.describe("Encoded query"),
    sort: name().optional().describe("Field or `sla`"),
    fields: names().optional().describe("Columns"),
    group_by: z.array(name()).max(2).optional().describe("Count by columns"),
    limit: z.int().min(1).max(100).optional().describe("Default 20"),
    cursor: path().optional().describe("next_cursor"),
    period: filters.period,
    priority: filters.priority,
  },
  unlisted: ["period", "priority"],
  output: output(
    { records: OBJECTS, total: COUNT_OR_NULL, next_cursor: TEXT_OR_NULL, warnings: TEXTS },
    { groups: OBJECTS, query: TEXT, url: TEXT },
  ),
  run: (given, call) => listTasks(call, given),
  render: taskListText,
});
