// What each screen holds, so that Back finds it as it was left.

import type {
  Arguments,
  Incident,
  IncidentCount,
  IncidentList,
  QueueSummary,
} from "../../src/core/results.ts";
import type { Routing, SimilarIncidents } from "../../src/core/triage-results.ts";
import type { Answer } from "../bridge.ts";
import type { Editing } from "../edit/form.ts";

interface Shown<Kind, Value> {
  kind: Kind;
  /** The latest result, with its arguments and the time at which it was read. */
  answer: Answer<Value>;
  /** Tells this screen's elements from those of another of its kind. */
  serial: number;
  /** The id of the control that opened the next screen. Back returns to it. */
  leftBy?: string;
  /** How many reads it has started. Only the latest one is shown. */
  reads: number;
  /** The last try to read it again failed. */
  isOutdated?: boolean;
  editing: Editing;
}

/** The parts of a card that are read on request. */
export interface Panels {
  related: Incident;
  time: Incident;
  similar: SimilarIncidents;
  routing: Routing;
}

export interface CardScreen extends Shown<"incident" | "task", Incident> {
  panels: { [Name in keyof Panels]?: Answer<Panels[Name]> };
  /** The version at which the person asked to take the incident from its assignee. */
  takingAt?: string;
  /** The active children, which a note reaches. The total is null where that could not be checked. */
  children?: { total: number | null; numbers: string[] };
}

/** What a view knows of a list that it opens itself. */
export interface ListOrigin {
  /** Says what the list is, in place of its filters. */
  caption?: () => string;
  /** The figure that it stands behind, if that leaves out the hidden incidents which a list's total counts. */
  readableSize?: number;
}

export interface ListScreen extends Shown<"list" | "tasks", IncidentList>, Pick<ListOrigin, "caption"> {
  /** The arguments of the pages before this one. */
  earlier: Arguments[];
  /** How many of its total the figure that opened it left out. */
  hidden?: number;
}

export type QueueScreen = Shown<"queue", QueueSummary>;

export interface CountScreen extends Shown<"count", IncidentCount> {
  /** The name of the plot that was chosen. */
  plot?: string;
}

export type Screen = CardScreen | ListScreen | QueueScreen | CountScreen;

export const TOOLS: Record<Screen["kind"], string> = {
  incident: "get_incident",
  task: "get_task",
  list: "list_incidents",
  tasks: "list_tasks",
  queue: "get_queue_summary",
  count: "count_incidents",
};

let made = 0;

export const isList = (screen: Screen): screen is ListScreen =>
  screen.kind === "list" || screen.kind === "tasks";

/** `answer` is from the tool of that kind. */
export function newScreen(kind: Screen["kind"], answer: Answer<object>, origin: ListOrigin = {}): Screen {
  const { caption, readableSize } = origin;
  const { total } = answer.value as Partial<IncidentList>;
  const hidden = total && readableSize ? Math.max(0, total - readableSize) : 0;
  const ofList = (kind === "list" || kind === "tasks") && { caption, hidden, earlier: [] };
  const ofCard = (kind === "incident" || kind === "task") && { panels: {} };
  return { kind, answer, serial: ++made, reads: 0, editing: {}, ...ofList, ...ofCard } as Screen;
}

/** In a host that does not pass on `_meta`, only its shape tells which tool a result is from. */
export function kindOf({ value, meta }: Answer<object>): Screen["kind"] {
  const named = (Object.keys(TOOLS) as Screen["kind"][]).find((kind) => TOOLS[kind] === meta.tool);
  if (named) return named;
  if ("_labels" in value)
    return "sys_class_name" in value && value.sys_class_name !== "incident" ? "task" : "incident";
  if ("sections" in value) return "queue";
  if (!("records" in value)) return "count";
  return "offset" in value ? "list" : "tasks";
}
