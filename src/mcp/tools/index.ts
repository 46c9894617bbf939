import { addIncidentCommentTool } from "./add-incident-comment.ts";
import { createIncidentTool } from "./create-incident.ts";
import { describeInstanceTool } from "./describe-instance.ts";
import { getIncidentTool } from "./get-incident.ts";
import { linkIncidentsTool } from "./link-incidents.ts";
import { listIncidentsTool } from "./list-incidents.ts";
import { resolveIncidentTool } from "./resolve-incident.ts";
import { updateIncidentTool } from "./update-incident.ts";

/** In the order in which clients list them. */
export const TOOLS = [
  listIncidentsTool,
  getIncidentTool,
  createIncidentTool,
  updateIncidentTool,
  addIncidentCommentTool,
  resolveIncidentTool,
  linkIncidentsTool,
  describeInstanceTool,
];
