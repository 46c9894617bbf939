import { ROUTED_FIELDS, type Routing, type Suggestion } from "../core/triage-results.ts";
import { counted } from "../core/words.ts";
import { suggestRouting } from "../features/triage/routing.ts";
import { label, lines, warningLines } from "../output/quoting.ts";
import { briefText } from "../output/values.ts";
import { OBJECT, output, TEXTS } from "./outputs.ts";
import { identifier, longText, otherWordings } from "./parameters.ts";
import { defineTool } from "./tool.ts";

const MAX_TITLE = 60;

const suggestionText = ({ label: name, share, confident, examples }: Suggestion) =>
  `${label(name)} ${Math.round(share * 100)}%, ${confident ? "confident" : "unsure"} (${examples.map(label).join(", ")})`;

function render({ suggestions, voters, outage, problem, support_group, warnings }: Routing): string {
  const fieldLines = ROUTED_FIELDS.map((field) => {
    const ranked = suggestions[field] ?? [];
    return ranked.length > 0 && `${field}: ${ranked.map(suggestionText).join("; ")}`;
  });
  return lines(
    voters > 0
      ? `Where the ${counted(voters, "closest solved incident")} ended up, weighted by likeness:`
      : "No suggestion.",
    warningLines(warnings),
    ...fieldLines,
    support_group && `${label(support_group.ci)} is supported by ${label(support_group.label)}.`,
    outage && `May belong to the open outage ${briefText(outage)}.`,
    problem && `May belong to the open problem ${briefText(problem)}.`,
  );
}

export const suggestRoutingTool = defineTool({
  name: "suggest_routing",
  title: "Suggest routing",
  effect: "read",
  description: "Who should get this? Group, category and CI, from similar solved incidents.",
  input: {
    identifier: identifier().optional().describe("An incident"),
    text: longText().optional().describe("Or its text"),
    also: otherWordings,
  },
  output: output({ suggestions: OBJECT, warnings: TEXTS }),
  run: (given, call) => suggestRouting(call, given),
  async excerpts(output, { outage, problem, ...routing }) {
    return {
      ...routing,
      outage: outage && (await output.readableFields(outage, MAX_TITLE)),
      problem: problem && (await output.readableFields(problem, MAX_TITLE)),
    } as Routing;
  },
  render,
});
