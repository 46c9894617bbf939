import * as z from "zod";
import { listIncidents } from "../features/incidents/list.ts";
import { withNotesCut } from "../output/notes.ts";
import { COUNT, COUNT_OR_NULL, OBJECT, OBJECTS, output, TEXT, TEXT_OR_NULL, TEXTS } from "./outputs.ts";
import { filters, name, names, path } from "./parameters.ts";
import { listText } from "./text/list.ts";
import { defineTool } from "./tool.ts";

export const listIncidentsTool = defineTool({
  name: "list_incidents",
  title: "List incidents",
  effect: "read",
  hasView: true,
  description:
    "Find incidents. Filters combine by AND. For totals use count_incidents; for other work, list_tasks.",
  input: {
    ...filters,
    sort: name()
      .optional()
      .describe("Field or `sla`, `-` for descending. With filters, newest first by default"),
    fields: names()
      .optional()
      .describe("Columns, also `sla`, `last_note`, `new_notes` (what changed `since`)"),
    limit: z.int().min(1).max(100).optional().describe("Default 20"),
    cursor: path().optional().describe("next_cursor, with the same filters"),
    offset: z.int().min(0).max(100_000_000).optional().describe("Rows to skip"),
  },
  output: output({
    records: OBJECTS,
    limit: COUNT,
    offset: COUNT,
    total: COUNT_OR_NULL,
    next_offset: COUNT_OR_NULL,
    next_cursor: TEXT_OR_NULL,
    labels: OBJECT,
    query: TEXT,
    url: TEXT,
    warnings: TEXTS,
  }),
  run: (given, call) => listIncidents(call, given),
  excerpts: async (output, list, warnings) => ({
    ...list,
    records: await withNotesCut(output, list.records, warnings),
  }),
  render: listText,
});
