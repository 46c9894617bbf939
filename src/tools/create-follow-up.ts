import * as z from "zod";
import type { FollowUp } from "../core/results.ts";
import { FOLLOW_UP_KINDS, raiseFollowUp } from "../features/tasks/follow-up.ts";
import { label, lines, warningLines } from "../output/quoting.ts";
import type { View } from "../output/values.ts";
import { didNotTake } from "../tables/planned.ts";
import { OBJECTS, output, TEXT, TEXTS } from "./outputs.ts";
import {
  allowDuplicate,
  dryRun,
  fieldValues,
  identifier,
  includeClosed,
  longText,
  name,
} from "./parameters.ts";
import { linkText } from "./text/batch.ts";
import { approvalLine, changeText } from "./text/write.ts";
import { defineTool } from "./tool.ts";

function render(followUp: FollowUp, view: View): string {
  const { kind, number, changes, results, url, warnings, _dry_run, _replayed } = followUp;
  const noun = kind.replace("_", " ");
  let headline = `Created the ${noun} ${label(number ?? "")}${changes.some(didNotTake) ? ", but not as asked" : ""}.`;
  if (_dry_run) headline = `Dry run, nothing was written. A new ${noun} would have:`;
  if (_replayed) headline = `An earlier call created the ${noun} ${label(number ?? "")}.`;
  return lines(
    headline,
    warningLines(warnings),
    ...changes.filter((change) => !didNotTake(change)).map((change) => `- ${changeText(view, change, true)}`),
    results &&
      linkText({ field: "problem_id", target: number ?? "it", results, warnings: [], _dry_run }, view),
    approvalLine(followUp),
    url,
  );
}

export const createFollowUpTool = defineTool({
  name: "create_follow_up",
  title: "Raise a problem or incident task",
  effect: "add",
  needs: "FOLLOW_UPS",
  description:
    "Raise a problem from incidents and link them to it, or add a task to one incident. Repeating finishes a partial run.",
  input: {
    kind: z.enum(FOLLOW_UP_KINDS).describe("`problem` or `incident_task`"),
    identifiers: z
      .array(identifier())
      .min(1)
      .max(50)
      .describe("Incident numbers; a problem copies the first one's details"),
    short_description: longText().optional().describe("One-line summary"),
    fields: fieldValues
      .optional()
      .describe("Column to value, e.g. group, assigned_to (full name), description"),
    idempotency_key: name().optional().describe("A unique string; repeating it returns the same record"),
    include_closed: includeClosed,
    allow_duplicate: allowDuplicate,
    dry_run: dryRun,
  },
  unlisted: ["include_closed", "allow_duplicate"],
  output: output({ kind: TEXT, changes: OBJECTS, warnings: TEXTS }, { number: TEXT, results: OBJECTS }),
  run: (given, call) => raiseFollowUp(call, given),
  render,
});
