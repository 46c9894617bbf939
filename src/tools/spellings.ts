// Other names that models give to arguments. They are accepted but not listed, so they cost no tokens.
import { COLUMN_ALIASES } from "../instance/stock.ts";
import type { Tool } from "./tool.ts";

type Spellings = Record<string, string[]>;

const EVERYWHERE: Spellings = {
  identifier: ["number", "incident", "incident_number", "incident_id", "sys_id", "id", "ticket"],
  identifiers: ["numbers", "incidents", "incident_numbers", "identifier"],
  ci: ["configuration_item"],
  assigned_to: ["assignee"],
  parent: ["parent_incident"],
  state: ["status"],
  short_description: ["title", "summary"],
  work_note: ["work_notes"],
  code: ["close_code", "resolution_code"],
  notes: ["close_notes", "resolution_notes"],
  file_name: ["filename"],
};

const IN_READS: Spellings = {
  text: ["query", "search", "keywords"],
  number: ["identifier", "article"],
  attachment: ["file_name", "filename"],
  kind: ["type"],
  fields: ["columns"],
  sort: ["sort_by", "order_by"],
  limit: ["max_results", "page_size"],
};

const IN_WRITES: Spellings = { text: ["comment", "note", "content"] };

/** The tool's own name for an argument, if it has one. A name that the tool has is never read as another. */
export function argumentMeant({ input, effect }: Tool, typed: string): string | undefined {
  const names = Object.keys(input);
  const name = typed.replace(/(?<=[a-z])(?=[A-Z])|[ -]/g, "_").toLowerCase();
  const spellings = { ...EVERYWHERE, ...(effect === "read" ? IN_READS : IN_WRITES) };
  return names.includes(name)
    ? name
    : names.find((own) => COLUMN_ALIASES.get(own) === name || spellings[own]?.includes(name));
}
