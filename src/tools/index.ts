import type { Surface } from "../config/settings.ts";
import { servesRequester } from "../policy/tools.ts";
import { addAttachmentTool } from "./add-attachment.ts";
import { addIncidentCommentTool } from "./add-incident-comment.ts";
import { countIncidentsTool } from "./count-incidents.ts";
import { createFollowUpTool } from "./create-follow-up.ts";
import { createIncidentTool } from "./create-incident.ts";
import { describeInstanceTool } from "./describe-instance.ts";
import { exportIncidentsTool } from "./export-incidents.ts";
import { findRecurringIncidentsTool } from "./find-recurring-incidents.ts";
import { findSimilarIncidentsTool } from "./find-similar-incidents.ts";
import { getIncidentTool } from "./get-incident.ts";
import { getQueueSummaryTool } from "./get-queue-summary.ts";
import { getTaskTool } from "./get-task.ts";
import { linkIncidentsTool } from "./link-incidents.ts";
import { listIncidentsTool } from "./list-incidents.ts";
import { listTasksTool } from "./list-tasks.ts";
import { lookupReferencesTool } from "./lookup-references.ts";
import { readAttachmentTool } from "./read-attachment.ts";
import { reportAlertTool } from "./report-alert.ts";
import { REQUESTER_TOOLS } from "./requester/index.ts";
import { resolveIncidentTool } from "./resolve-incident.ts";
import { searchKnowledgeTool } from "./search-knowledge.ts";
import { suggestRoutingTool } from "./suggest-routing.ts";
import { updateIncidentTool } from "./update-incident.ts";
import { updateIncidentsTool } from "./update-incidents.ts";
import { updateTaskTool } from "./update-task.ts";
import { watchIncidentsTool } from "./watch-incidents.ts";

export const toolsFor = (surface: Surface) => (servesRequester(surface) ? REQUESTER_TOOLS : TOOLS);

/** In the order in which clients list them. */
export const TOOLS = [
  listIncidentsTool,
  getIncidentTool,
  listTasksTool,
  getTaskTool,
  createIncidentTool,
  updateIncidentTool,
  addIncidentCommentTool,
  resolveIncidentTool,
  updateIncidentsTool,
  linkIncidentsTool,
  createFollowUpTool,
  updateTaskTool,
  reportAlertTool,
  findSimilarIncidentsTool,
  suggestRoutingTool,
  findRecurringIncidentsTool,
  countIncidentsTool,
  getQueueSummaryTool,
  watchIncidentsTool,
  exportIncidentsTool,
  lookupReferencesTool,
  describeInstanceTool,
  searchKnowledgeTool,
  readAttachmentTool,
  addAttachmentTool,
];
