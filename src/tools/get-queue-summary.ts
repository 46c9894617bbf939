import * as z from "zod";
import type { OtherTasks, QueueIncident, QueueSection, QueueSummary } from "../core/results.ts";
import { counted } from "../core/words.ts";
import { summariseQueue } from "../features/reports/queue.ts";
import { readableNote } from "../output/notes.ts";
import type { Output } from "../output/output.ts";
import { inQuotes, label, lines, oneLine, warningLines } from "../output/quoting.ts";
import { localTime, selectionText, type View, windowText, zoneLine } from "../output/values.ts";
import { COUNT, OBJECT, OBJECTS, output, TEXTS } from "./outputs.ts";
import { filters, moment, name } from "./parameters.ts";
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

function tasksText(view: View, title: string, { total, at_least, top, tasks, list }: OtherTasks): string {
  const taskText = (number: string) => {
    const { short_description = "", state, assigned_to, opened_by, sla_breach_time } = tasks[number] ?? {};
    const details = [state, assigned_to, opened_by && `opened by ${opened_by}`].map(
      (text) => text && label(text),
    );
    const due = sla_breach_time && `SLA due ${localTime(view, sla_breach_time)}`;
    return `- ${label(number)} ${[inQuotes(short_description), ...details, due].filter(Boolean).join("; ")}`;
  };
  return lines(
    `${title}: ${total === null ? "unreadable" : `${at_least ? "at least " : ""}${total}`}`,
    ...top.map(taskText),
    list && (total ?? 0) > top.length && `All: list_tasks ${oneLine(JSON.stringify(list))}`,
  );
}

async function withTitlesCut(output: Output, part: OtherTasks): Promise<OtherTasks> {
  const tasks = Object.entries(part.tasks).map(async ([number, task]) => {
    const title = task.short_description;
    return [
      number,
      { ...task, short_description: title && (await output.readable(title, MAX_TITLE)) },
    ] as const;
  });
  return { ...part, tasks: Object.fromEntries(await Promise.all(tasks)) };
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
  return {
    ...summary,
    incidents: Object.fromEntries(await Promise.all(incidents)),
    other_tasks: summary.other_tasks && (await withTitlesCut(output, summary.other_tasks)),
    approvals: summary.approvals && (await withTitlesCut(output, summary.approvals)),
  };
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
    summary.other_tasks && tasksText(view, "Other open tasks", summary.other_tasks),
    summary.approvals && tasksText(view, "Waiting for your approval", summary.approvals),
    `Opened and resolved count ${windowText(summary.window ?? {})}.`,
    summary.open > 0
      ? `${zoneLine(view)} ${summary.url}`
      : (described.size > 0 || Boolean(summary.other_tasks?.total)) && zoneLine(view),
  );
}

export const getQueueSummaryTool = defineTool({
  name: "get_queue_summary",
  title: "Summarise a queue",
  effect: "read",
  hasView: true,
  description:
    "What needs attention, or a shift handover: critical, SLA risk, unassigned, caller waiting, stale, opened, resolved, other tasks, approvals. Mine by default.",
  input: {
    group: filters.group,
    assigned_to: name().optional().describe("Name or `me`"),
    since: moment().describe("For opened and resolved, e.g. 14:00. Default 12h"),
    limit: z.int().min(1).max(20).optional().describe("Per part; default 3"),
  },
  output: output({ open: COUNT, sections: OBJECTS, incidents: OBJECT, warnings: TEXTS }),
  run: (given, call) => summariseQueue(call, given),
  excerpts: withExcerpts,
  render,
});
