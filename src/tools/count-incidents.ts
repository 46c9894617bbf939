import * as z from "zod";
import { countIncidents } from "../features/reports/count.ts";
import { METRICS, type MetricName } from "../features/reports/metrics.ts";
import { BUCKETS } from "../features/reports/periods.ts";
import { COUNT, OBJECT, OBJECTS, output, TEXT, TEXTS } from "./outputs.ts";
import { filters, names } from "./parameters.ts";
import { countText } from "./text/count.ts";
import { defineTool } from "./tool.ts";

export const countIncidentsTool = defineTool({
  name: "count_incidents",
  title: "Count incidents",
  effect: "read",
  hasView: true,
  description:
    "Exact totals, breakdowns, trends and rates, with list_incidents' filters. Use it instead of tallying lists.",
  input: {
    ...filters,
    state: filters.state.describe("Labels or `open`"),
    assigned_to: filters.assigned_to.describe("Name, `me` or `nobody`"),
    since: filters.since.describe("ISO date or time, or 7d back"),
    parent: filters.parent.describe("Its number"),

    problem: filters.problem.describe("Its number"),
    priority: filters.priority.describe("e.g. P1"),
    text: filters.text.describe("Words"),
    waiting_on: filters.waiting_on.describe("`us` or `caller`"),
    sla_within: filters.sla_within.describe("e.g. 2h"),
    query: filters.query.describe("Encoded query"),
    group_by: names().max(2).optional().describe("Up to two columns, or `age`, `hour`, `weekday`"),
    bucket: z
      .enum(BUCKETS)
      .optional()
      .describe("Trend by `day`, `week` (from Monday) or `month` of date_field"),
    metrics: z
      .array(z.enum(Object.keys(METRICS) as MetricName[]))
      .optional()
      .describe(
        "Of `resolved`, `cancelled` (in the period), `backlog` (open at its end), `mttr`, `median_ttr`, `p90_ttr` (these three suit date_field `resolved`), `sla_met`, `response_sla_met`, `resolution_sla_met`, `time_to_respond`, `reopen_rate`, `first_time_fix`, `reassignment_rate` (with `group`: what it solved, passed on)",
      ),
    top: z.int().min(1).max(100).optional().describe("Largest groups, and Others"),
    compare: z.boolean().optional().describe("With the period before"),
  },
  unlisted: ["was_with", "touched_by"],
  output: output({ total: COUNT, groups: OBJECTS, query: TEXT, warnings: TEXTS }, { metrics: OBJECT }),
  run: (given, call) => countIncidents(call, given),
  render: countText,
});
