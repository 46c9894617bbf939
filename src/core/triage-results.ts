// The values that find_similar_incidents, suggest_routing and find_recurring_incidents give.
import type { Brief, LabelMap, Selected } from "./results.ts";

/** Its stored fields, with why it matched. */
type SimilarIncident = Partial<
  Record<
    "sys_id" | "parent_incident" | "number" | "short_description" | "state" | "opened_at" | "close_notes",
    string
  >
> & {
  _matched: string[];
  _same_ci?: true;
};

export interface SimilarIncidents extends Omit<Selected, "query" | "url"> {
  /** Best first. */
  records: SimilarIncident[];
  /** Only where none is alike: the closest of those that share a word. */
  weak?: (Brief & { _matched: string[] })[];
  /** How many are alike, of those that were compared. */
  alike: number;
  compared: number;
  labels: LabelMap;
}

export const ROUTED_FIELDS = ["assignment_group", "category", "subcategory", "cmdb_ci"] as const;
export type RoutedField = (typeof ROUTED_FIELDS)[number];

export interface Suggestion {
  /** As stored, so that it can be written back. */
  value: string;
  label: string;
  /** Of the weighted vote, from 0 to 1. */
  share: number;
  confident: boolean;
  /** The numbers of the closest incidents that ended up there. */
  examples: string[];
}

export interface Routing {
  /** Best first. A field is absent where it is hidden or unreadable. */
  suggestions: Partial<Record<RoutedField, Suggestion[]>>;
  /** How many solved incidents voted. */
  voters: number;
  /** An open outage and an open problem that this may belong to. */
  outage?: Brief;
  problem?: Brief;
  /** Who supports the incident's own CI, or else the CI that is confidently suggested. */
  support_group?: { ci: string; label: string };
  warnings: string[];
}

/** How many were opened in each half of the period. `unclear` is a difference that chance could explain. */
export interface Trend {
  direction: "rising" | "falling" | "unclear";
  earlier: number;
  later: number;
}

/** The incidents that have one symptom. */
export interface Recurrence {
  /** The commonest wording, with `*` for a host, place or number that varies. */
  title: string;
  /** The next commonest wordings that were counted with it. */
  other_titles?: string[];
  count: number;
  /** Null where the field is hidden or unreadable. */
  without_problem: number | null;
  /** Up to three problems that some are linked to. */
  problems?: string[];
  /** On how many different days they were opened, which tells one outage from a fault that returns. */
  days: number;
  /** As stored, in UTC. */
  last_opened: string;
  trend: Trend;
  /** Some of the numbers: those without a problem first, and then the newest. */
  incidents: string[];
}

export interface Recurring extends Selected {
  /** Largest first. */
  clusters: Recurrence[];
  /** How many symptoms occur more than once. */
  total_clusters: number;
  read: number;
  /** It stopped at its limit, so the counts are too low. */
  is_partial: boolean;
}
