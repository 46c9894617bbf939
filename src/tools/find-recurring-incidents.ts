import * as z from "zod";
import type { Recurrence, Recurring } from "../core/triage-results.ts";
import { counted } from "../core/words.ts";
import { findRecurring, type RecurringArguments } from "../features/triage/recurring.ts";
import { inQuotes, label, lines, paragraphs, warningLines } from "../output/quoting.ts";
import { localTime, selectionText, type View, zoneLine } from "../output/values.ts";
import { OBJECTS, output, TEXTS } from "./outputs.ts";
import { filters, identifier, moment, name } from "./parameters.ts";
import { defineTool } from "./tool.ts";

/** The length of the stock column. */
const MAX_TITLE = 160;

function clusterText(cluster: Recurrence, view: View): string {
  const { title, other_titles, count, without_problem, problems, days, trend, incidents } = cluster;
  const details = [
    without_problem !== null && `${without_problem} without a problem`,
    problems && `linked to ${problems.map(label).join(", ")}`,
    `${trend.direction === "unclear" ? "no clear trend" : trend.direction} (${trend.earlier} → ${trend.later})`,
    `on ${counted(days, "day")}, last ${localTime(view, cluster.last_opened)}`,
  ];
  return lines(
    `${count} × ${inQuotes(title)}${other_titles ? `, also ${other_titles.map(inQuotes).join(", ")}` : ""}`,
    `${details.filter(Boolean).join("; ")}.`,
    `${incidents.map(label).join(", ")}${count > incidents.length ? ` and ${count - incidents.length} more` : ""}`,
  );
}

function render(found: Recurring, view: View, given: RecurringArguments): string {
  const { clusters, total_clusters, read } = found;
  const isCut = !given.containing && clusters.some(({ count, incidents }) => count > incidents.length);
  const shown = given.containing ? "the one asked for" : `the ${clusters.length} largest`;
  return paragraphs(
    lines(
      `${counted(total_clusters, "recurring symptom")} among the titles of ${counted(read, "incident")}${clusters.length > 0 && clusters.length !== total_clusters ? `; ${shown}` : ""}.`,
      selectionText(found, given.query),
      warningLines(found.warnings),
    ),
    ...clusters.map((cluster) => clusterText(cluster, view)),
    clusters.length > 0 &&
      lines(
        `A trend compares the period's halves. ${zoneLine(view)}`,
        isCut && "For the rest of a symptom's incidents, give one of its numbers as `containing`.",
      ),
  );
}

export const findRecurringIncidentsTool = defineTool({
  name: "find_recurring_incidents",
  title: "Find recurring incidents",
  effect: "read",
  description: "What keeps coming back? Groups by symptom, with trend and how many lack a problem record.",
  input: {
    since: moment().describe("Default 90d"),
    until: moment().describe("Default now"),
    group: name().optional().describe("Assignment group"),
    query: filters.query.describe("Encoded query"),
    containing: identifier().optional().describe("List this incident's cluster"),
    limit: z.int().min(1).max(100).optional().describe("Default 10"),
  },
  output: output({ clusters: OBJECTS, warnings: TEXTS }),
  run: (given, call) => findRecurring(call, given),
  async excerpts(output, found) {
    const cut = (title: string) => output.readable(title, MAX_TITLE);
    const clusters = found.clusters.map(async (cluster) => ({
      ...cluster,
      title: await cut(cluster.title),
      other_titles: cluster.other_titles && (await Promise.all(cluster.other_titles.map(cut))),
    }));
    return { ...found, clusters: await Promise.all(clusters) } as Recurring;
  },
  render,
});
