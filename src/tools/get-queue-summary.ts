import * as z from "zod";
import type { QueueIncident, QueueSection, QueueSummary } from "../core/results.ts";
import { counted } from "../core/words.ts";
import { summariseQueue } from "../features/reports/queue.ts";
import { readableNote } from "../output/notes.ts";
import type { Output } from "../output/output.ts";
import { inQuotes, label, lines, oneLine, warningLines } from "../output/quoting.ts";
import { localTime, selectionText, type View, windowText, zoneLine } from "../output/values.ts";
import { COUNT, OBJECT, OBJECTS, output, TEXTS } from "./outputs.ts";
import { filters, moment, name } from "./parameters.ts";
import { otherTasksText } from "./text/related.ts";
import { defineTool } from "./tool.ts";

const MAX_TITLE = 70;
const MAX_NOTE = 90;

function incidentText(
  view: View,
  { short_description = "", priority, assigned_to, sla_breach_time, last_note: note }: QueueIncident,
): string {
  const kind = note?.field === "work_notes" ? "work note" : "comment";
  const metadata = [
    priority && label(priority),
    assigned_to && label(assigned_to),
    sla_breach_time && `SLA due ${localTime(view, sla_breach_time)}`,
    note &&
      `last ${kind}${note.time ? ` ${localTime(view, note.time)} ${label(note.author ?? "")}` : ""}: ${inQuotes(note.text)}`,
  ];
  return [inQuotes(short_description), ...metadata].filter(Boolean).join("; ");
}

async function withExcerpts(output: Output, summary: QueueSummary): Promise<QueueSummary> {
  const incidents = Object.entries(summary.incidents).map(async ([number, incident]) => {
    const { short_description: title, last_note: whole } = incident;
    const note = whole && (await readableNote(output, whole, MAX_NOTE));
    const excerpts = {
      short_description: title && (await output.readable(title, MAX_TITLE)),
      last_note: note && { ...note, text: oneLine(note.text) },
    };
    return [number, { ...incident, ...excerpts }] as const;
  });
  return { ...summary, incidents: Object.fromEntries(await Promise.all(incidents)) };
}

function render(summary: QueueSummary, view: View): string {
  const described = new Set<string>();
  const sectionText = ({ title, total, at_least, hidden, top, list }: QueueSection) =>
    lines(
      `${title}: ${total === null ? "unreadable" : `${at_least ? "at least " : ""}${total}`}${hidden ? ` (access rules hide at least ${hidden})` : ""}`,
      ...top.map((number) => {
        const isNew = !described.has(number) && described.add(number);
        return `- ${label(number)} ${isNew ? incidentText(view, summary.incidents[number] ?? {}) : "(above)"}`;
      }),
      list && (total ?? 0) > top.length && `All: list_incidents ${oneLine(JSON.stringify(list))}`,
    );
  return lines(
    `${counted(summary.open, "open incident")}.${summary.basis === "readable" ? " All totals are of the incidents that this account can open." : ""}`,
    selectionText({ filters: summary.filters }),
    warningLines(summary.warnings),
    ...summary.sections.map(sectionText),
    summary.other_tasks && otherTasksText(summary.other_tasks),
    `Opened and resolved count ${windowText(summary.window ?? {})}.`,
    summary.open > 0 ? `${zoneLine(view)} ${summary.url}` : described.size > 0 && zoneLine(view),
  );
}

export const getQueueSummaryTool = defineTool({
  name: "get_queue_summary",
  title: "Summarise a queue",
  effect: "read",
  hasView: true,
  description:
    "What needs attention, or a shift handover: critical, SLA risk, unassigned, caller waiting, stale, opened and resolved, with last notes. Mine by default. For a full list use list_incidents.",
  input: {
    group: filters.group,
    assigned_to: name().optional().describe("Name, user name, email or `me`"),
    since: moment().describe("Start for opened and resolved: 14:00, ISO time or a span. Default 12h"),
    limit: z.int().min(1).max(20).optional().describe("For each part; default 3"),
  },
  output: output({ open: COUNT, sections: OBJECTS, incidents: OBJECT, warnings: TEXTS }),
  run: (given, call) => summariseQueue(call, given),
  excerpts: withExcerpts,
  render,
});
