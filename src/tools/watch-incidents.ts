import * as z from "zod";
import { counted } from "../core/words.ts";
import type { WatchEvent } from "../features/watch/changes.ts";
import { watchIncidents } from "../features/watch/watch.ts";
import { inQuotes, label, lines, oneLine, warningLines } from "../output/quoting.ts";
import { slaText, type View } from "../output/values.ts";
import { FLAG, OBJECTS, output, TEXT, TEXTS } from "./outputs.ts";
import { filters, identifier, path } from "./parameters.ts";
import { defineTool } from "./tool.ts";

const LISTED_FILTERS = ["priority", "group"];

function whatHappened(event: WatchEvent, view: View): string {
  const { kind, fields = [], author, sla } = event;
  const changes = fields.map((field) =>
    field === "assigned_to" || field === "assignment_group"
      ? `${field} to ${label(event[field] || "nobody")}`
      : field,
  );
  if (kind === "entered") return "entered the filter";
  if (kind === "left") return `left the filter${changes.length > 0 ? `, changed ${changes.join(", ")}` : ""}`;
  if (kind === "changed") return `changed ${changes.join(", ") || "another field"}`;
  if (sla) return `has an SLA due (${slaText(view, sla)})`;
  if (event.from_caller) return `got a reply from the caller, ${label(author ?? "")}`;
  return `got a ${event.journal === "comments" ? "comment" : "work note"}${author ? ` from ${label(author)}` : ""}`;
}

export function eventLine(event: WatchEvent, view: View): string {
  const { number, short_description, state, priority } = event;
  const standing = [priority, state].flatMap((text) => (text ? [label(text)] : [])).join(", ");
  const now = [short_description && inQuotes(short_description), standing && `(${standing})`].filter(Boolean);
  return `${label(number)} ${whatHappened(event, view)}: ${now.join(" ") || "it can no longer be read"}`;
}

export const watchIncidentsTool = defineTool({
  name: "watch_incidents",
  title: "Watch incidents",
  effect: "read",
  description:
    "Be told when incidents enter or leave a filter, change, get a note or near a breach. Takes list_incidents' filters.",
  input: {
    ...filters,
    priority: filters.priority.describe("e.g. P1"),
    identifiers: z.array(identifier()).min(1).max(100).optional().describe("Or these incidents"),
    cursor: path().optional().describe("next_cursor; without it, from now"),
    wait: z.number().min(0).max(50).optional().describe("Seconds"),
  },
  unlisted: Object.keys(filters).filter((filter) => !LISTED_FILTERS.includes(filter)),
  output: output({ events: OBJECTS, next_cursor: TEXT, has_more: FLAG, warnings: TEXTS }),
  run: (given, call) => watchIncidents(call, given),
  render: ({ events, watching, filters: understood, has_more, next_cursor, warnings }, view, { cursor }) =>
    lines(
      ...events.map((event) => eventLine(event, view)),
      !cursor &&
        `Watching ${counted(watching, "incident")} from now${understood ? ` (${oneLine(understood.join("; "))})` : ""}.`,
      cursor && events.length === 0 && !has_more && "Nothing has happened.",
      warningLines(warnings),
      `${has_more ? "More has happened. Call" : "To hear more, call"} again with the same filters and cursor: ${next_cursor}`,
    ),
});
