import * as z from "zod";
import { counted } from "../core/words.ts";
import type { Export } from "../features/export/export.ts";
import { lines, oneLine, warningLines } from "../output/quoting.ts";
import { selectionText, zoneLine } from "../output/values.ts";
import { COUNT_OR_NULL, output, TEXT, TEXT_OR_NULL, TEXTS } from "./outputs.ts";
import { filters, name, names } from "./parameters.ts";
import { defineTool } from "./tool.ts";

const LISTED_FILTERS = ["state", "group", "since", "query"];

function linkText({ rows, url }: Export): string {
  return lines(
    "No file was written, as SERVICENOW_EXPORT_DIR is not set or this is a team server.",
    `In a signed-in browser, this downloads the instance's own CSV of ${rows === null ? "the incidents" : `up to ${counted(rows, "incident")}`}: ${url}`,
    "Its encoding, separator and treatment of formulas are the instance's.",
  );
}

export const exportIncidentsTool = defineTool({
  name: "export_incidents",
  title: "Export incidents",
  effect: "read",
  savesFile: true,
  description:
    "Save any number of incidents as CSV for Excel, or give a link. Takes list_incidents' filters and sort.",
  input: {
    ...filters,
    state: filters.state.describe("e.g. open"),
    group: filters.group.describe("Name or `mine`"),
    since: filters.since.describe("Date, or e.g. 7d"),
    query: filters.query.describe("Encoded query or link"),
    fields: names().optional().describe("Column names"),
    file_name: name().optional().describe("Never overwritten"),
    sort: name().optional(),
    separator: z.enum(["comma", "semicolon"]).optional(),
  },
  unlisted: [
    ...Object.keys(filters).filter((filter) => !LISTED_FILTERS.includes(filter)),
    "sort",
    "separator",
  ],
  output: output(
    { rows: COUNT_OR_NULL, path: TEXT_OR_NULL, url: TEXT, warnings: TEXTS },
    { separator: TEXT },
  ),
  run: async (given, call) =>
    (await import("../features/export/in-background.ts")).exportInTime(call, given, call.settings.EXPORT_DIR),
  render: (result, view, given) =>
    lines(
      result.path === null
        ? linkText(result)
        : `Saved ${counted(result.rows ?? 0, "incident")} in ${oneLine(result.path)}`,
      selectionText(result, given.query),
      result.separator &&
        `${zoneLine(view)} Separator: ${result.separator}; if it opens as one column, export with separator ${result.separator === "comma" ? "semicolon" : "comma"}.`,
      warningLines(result.warnings),
    ),
});
