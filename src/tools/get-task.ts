import { getTask } from "../features/tasks/get-task.ts";
import { INCIDENT } from "./outputs.ts";
import { incident, moment } from "./parameters.ts";
import { withAnswersCleaned } from "./text/form.ts";
import { incidentText } from "./text/incident.ts";
import { defineTool } from "./tool.ts";

export const getTaskTool = defineTool({
  name: "get_task",
  title: "Read a request, problem, change or task",
  effect: "read",
  hasView: true,
  description:
    "Read a request, requested item (RITM), problem, change or task, with its notes, form answers and approvers.",
  input: { identifier: incident, until: moment().describe("For older notes") },
  output: INCIDENT,
  run: (given, call) => getTask(call, given),
  excerpts: async (output, task) => withAnswersCleaned(output, task),
  render: (value, view, _given, output) => incidentText(value, view, output),
});
