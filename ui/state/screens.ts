// What each screen holds, so that Back finds it as it was left.

import type {
  Arguments,
  BulkRun,
  Incident,
  IncidentCount,
  IncidentList,
  QueueSummary,
} from "../../src/core/results.ts";
import type { Routing, SimilarIncidents } from "../../src/core/triage-results.ts";
import type { Answer } from "../bridge.ts";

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

export interface ListScreen extends Shown<"list", IncidentList> {
  /** Says what the list is, in place of its filters. */
  caption?: () => string;
  /** The arguments of the pages before this one. */
  earlier: Arguments[];
  /** Incident numbers, from any page. */
  selected: Set<string>;
  preview?: Answer<BulkRun>;
  /** What the last batch did. */
  sent?: Answer<BulkRun>;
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
  queue: "get_queue_summary",
  count: "count_incidents",
};

let made = 0;

/** `answer` is from the tool of that kind. */
export function newScreen(kind: Screen["kind"], answer: Answer<object>, caption?: () => string): Screen {
  const ofList = kind === "list" && { caption, earlier: [], selected: new Set() };
  const ofCard = (kind === "incident" || kind === "task") && { panels: {} };
  return { kind, answer, serial: ++made, reads: 0, ...ofList, ...ofCard } as Screen;
}

/** The result that opens a view does not name its tool. */
export function kindOf({ value }: Answer<object>): Screen["kind"] {
  if ("_labels" in value) return "incident";
  if ("sections" in value) return "queue";
  return "groups" in value ? "count" : "list";
}
