import * as z from "zod";
import type { QueueIncident, QueueSection, QueueSummary } from "../core/results.ts";
import { counted } from "../core/words.ts";
import { summariseQueue } from "../features/reports/queue.ts";
import { JOURNALS } from "../instance/stock.ts";
import { readableText, readableValues } from "../output/html/readable.ts";
import { inQuotes, label, lines, oneLine, warningLines } from "../output/quoting.ts";
import { localTime, selectionText, type View, windowText, zoneLine } from "../output/values.ts";
import { CLOCK_FIELDS, readJournal } from "../records/journal/read.ts";
import type { Reader } from "../records/reader.ts";
import { COUNT, OBJECT, OBJECTS, output, TEXTS } from "./outputs.ts";
import { filters, moment, name } from "./parameters.ts";
import { rowsOfCutMarkup } from "./text/previews.ts";
import { otherTasksText } from "./text/related.ts";
import { defineTool } from "./tool.ts";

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

async function withReadableNotes(reader: Reader, incidents: QueueSummary["incidents"]) {
  const rows = await rowsOfCutMarkup(
    reader.incidents,
    Object.entries(incidents).map(([number, { last_note }]) => [number, last_note?.text]),
    [...JOURNALS, ...CLOCK_FIELDS],
  );
  const readable = Object.entries(incidents).map(async ([number, incident]) => {
    const [note, row] = [incident.last_note, rows.get(number)];
    const entries = row ? await readJournal(reader, row, JOURNALS) : [];
    const whole = entries.find(({ field, time }) => field === note?.field && time === note.time);
    const last_note = note && { ...note, text: await readableText((whole ?? note).text, MAX_NOTE) };
    return [number, { ...(await readableValues(incident)), last_note }] as const;
  });
  return new Map(await Promise.all(readable));
}

async function render(summary: QueueSummary, view: View, _given: unknown, reader: Reader): Promise<string> {
  const incidents = await withReadableNotes(reader, summary.incidents);
  const described = new Set<string>();
  const sectionText = ({ title, total, at_least, hidden, top, list }: QueueSection) =>
    lines(
      `${title}: ${total === null ? "unreadable" : `${at_least ? "at least " : ""}${total}`}${hidden ? ` (access rules hide at least ${hidden})` : ""}`,
      ...top.map((number) => {
        const isNew = !described.has(number) && described.add(number);
        return `- ${label(number)} ${isNew ? incidentText(view, incidents.get(number) ?? {}) : "(above)"}`;
      }),
      list && (total ?? 0) > top.length && `All: list_incidents ${oneLine(JSON.stringify(list))}`,
    );
  return lines(
    `${counted(summary.open, "open incident")}.`,
    selectionText({ filters: summary.filters }),
    warningLines(summary.warnings),
    ...summary.sections.map(sectionText),
    summary.other_tasks && otherTasksText(summary.other_tasks),
    `Opened and resolved count ${windowText(summary.window ?? {})}. Notes are cut.`,
    `${zoneLine(view)} ${summary.url}`,
  );
}

export const getQueueSummaryTool = defineTool({
  name: "get_queue_summary",
  title: "Summarise a queue",
  effect: "read",
  page: "incidents",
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
  render,
});
