import * as z from "zod";
import type { SimilarIncidents } from "../core/triage-results.ts";
import { counted } from "../core/words.ts";
import { findSimilar } from "../features/triage/similar.ts";
import type { Output } from "../output/output.ts";
import { blockQuote, inQuotes, label, lines, paragraphs, warningLines } from "../output/quoting.ts";
import { briefText, selectionText, type View, valueText, zoneLine } from "../output/values.ts";
import { OBJECT, OBJECTS, output, TEXTS } from "./outputs.ts";
import { identifier, longText, moment, names, otherWordings } from "./parameters.ts";
import { defineTool } from "./tool.ts";

const MAX_NOTES = 600;

async function withExcerpts(output: Output, found: SimilarIncidents): Promise<SimilarIncidents> {
  const records = found.records.map((record) => output.readableFields(record, MAX_NOTES));
  const weak =
    found.weak && (await Promise.all(found.weak.map((each) => output.readableFields(each, MAX_NOTES))));
  return { ...found, records: await Promise.all(records), weak };
}

function render(found: SimilarIncidents, view: View): string {
  const matchText = ({ _matched, _same_ci, ...record }: SimilarIncidents["records"][number]) => {
    const values: Record<string, string | undefined> = record;
    const shown = (field: string, prefix = "") => {
      const value = values[field];
      return value && prefix + valueText(view, field, value, found.labels[field]?.[value]);
    };
    const details = [
      shown("state"),
      shown("priority"),
      shown("opened_at", "opened "),
      shown("cmdb_ci", "CI "),
      shown("parent_incident", "child of "),
      values.child_incidents !== "0" && shown("child_incidents", "children: "),
      shown("close_code"),
    ];
    return lines(
      `${label(values.number ?? "")} ${inQuotes(values.short_description ?? "")}`,
      `${details.filter(Boolean).join("; ")}. Shares: ${[..._matched.map(label), ...(_same_ci ? ["the CI"] : [])].join(", ")}.`,
      values.close_notes && blockQuote(values.close_notes),
    );
  };
  const { records, alike, compared, weak } = found;
  const none = weak
    ? `No close match among ${counted(compared, "incident")}. These are weak matches, and may be unrelated.`
    : "Nothing similar.";
  const headline =
    alike === 0
      ? `${none} Matching is by words: other wordings in \`also\` may find more.`
      : `${alike > records.length ? `${records.length} of ` : ""}${counted(alike, "similar incident")}, best first.`;
  return paragraphs(
    lines(headline, selectionText(found), warningLines(found.warnings)),
    ...records.map(matchText),
    weak &&
      lines(
        ...weak.map((each) => `- ${briefText(each)}. Shares only: ${each._matched.map(label).join(", ")}.`),
      ),
    alike > 0 && zoneLine(view),
  );
}

export const findSimilarIncidentsTool = defineTool({
  name: "find_similar_incidents",
  title: "Find similar incidents",
  effect: "read",
  description:
    "Is this a known outage? What fixed it last time? Ranks look-alikes, with their resolution notes. For exact filters use list_incidents.",
  input: {
    identifier: identifier().optional().describe("An incident to compare with"),
    text: longText().optional().describe("Or a symptom, error or stack trace; title first"),
    also: otherWordings,
    state: names().optional().describe("E.g. `open` for outages; any by default"),
    since: moment().describe("Opened since, e.g. 90d"),
    limit: z.int().min(1).max(20).optional().describe("Default 5"),
  },
  output: output({ records: OBJECTS, labels: OBJECT, warnings: TEXTS }),
  run: (given, call) => findSimilar(call, given),
  excerpts: withExcerpts,
  render,
});
