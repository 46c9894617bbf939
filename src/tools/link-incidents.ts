import * as z from "zod";
import { linkIncidents } from "../features/incidents/link.ts";
import { OBJECTS, output, TEXT, TEXTS } from "./outputs.ts";
import { dryRun, identifier, includeChildren, includeClosed, name } from "./parameters.ts";
import { linkText } from "./text/batch.ts";
import { defineTool } from "./tool.ts";

export const linkIncidentsTool = defineTool({
  name: "link_incidents",
  title: "Link incidents",
  effect: "change",
  description:
    "Put incidents under one parent incident, problem or change. Children take the parent's state and later comments. Repeating finishes a partial run. To unlink, use update_incident.",
  input: {
    identifiers: z.array(identifier()).min(1).max(50).describe("Up to 50 incident numbers"),
    parent: identifier().optional().describe("Parent incident number"),
    problem: name().optional().describe("Problem number"),
    change: name().optional().describe("The change that fixes them"),
    caused_by: name().optional().describe("The change that caused them"),
    article: name().optional().describe("Article number"),
    include_children: includeChildren,
    include_closed: includeClosed,
    dry_run: dryRun,
  },
  unlisted: ["include_closed", "include_children"],
  output: output({ field: TEXT, target: TEXT, results: OBJECTS, warnings: TEXTS }),
  run: (given, call) => linkIncidents(call, given),
  render: linkText,
});
