import type { Metric } from "../../core/results.ts";
import type { Measure, PivotCell } from "./cells.ts";

/**
 * The records that a metric is worked out from. `flow` is the incidents of any age that were open or ended, and
 * `holders` the groups that have held each incident.
 */
export type Source = "incidents" | "slas" | "flow" | "holders";

interface Definition {
  source: Source;
  measure: Measure;
  /** The incident fields that it rests on. */
  fields: string[];
  unit: "seconds" | "share" | "count";
  /** For a quantile of the measure, in place of its mean. */
  share?: number;
  definition: string;
  /** For a metric that is worked out from `holders` when the question is about a group. */
  byHolder?: string;
}

/** What it takes to tell whether, how and when an incident ended. */
export const ENDING_FIELDS = ["opened_at", "active", "state", "resolved_at", "closed_at", "sys_updated_on"];

const resolveTime = {
  source: "incidents",
  measure: "resolveTime",
  fields: ["opened_at", "resolved_at", "state"],
  unit: "seconds",
} satisfies Partial<Definition>;
const slaShare = { source: "slas", fields: [], unit: "share" } satisfies Partial<Definition>;
const flow = {
  source: "flow",
  fields: ENDING_FIELDS,
  unit: "count",
} satisfies Partial<Definition>;

const DEFINITIONS = {
  mttr: {
    ...resolveTime,
    definition: "mean clock time from opened to resolved, over the resolved incidents",
  },
  median_ttr: {
    ...resolveTime,
    share: 0.5,
    definition: "clock time from opened to resolved within which half of the resolved incidents came",
  },
  p90_ttr: {
    ...resolveTime,
    share: 0.9,
    definition: "clock time from opened to resolved within which nine in ten of the resolved incidents came",
  },
  sla_met: {
    ...slaShare,
    measure: "sla",
    definition:
      "SLAs met, of those met or already breached; one that is paused in time on a resolved incident is met, and an incident can have several",
  },
  response_sla_met: {
    ...slaShare,
    measure: "responseSla",
    definition: "response SLAs met, of those met or already breached",
  },
  resolution_sla_met: {
    ...slaShare,
    measure: "resolutionSla",
    definition:
      "resolution SLAs met, of those met or already breached; one that is paused in time on a resolved incident is met",
  },
  time_to_respond: {
    source: "slas",
    measure: "respondTime",
    fields: [],
    unit: "seconds",
    definition: "mean clock time from start to end of the response SLAs that have finished",
  },
  first_time_fix: {
    source: "incidents",
    measure: "firstFix",
    fields: ["state", "resolved_at", "reopen_count", "reassignment_count"],
    unit: "share",
    definition: "incidents resolved with no reassignment and no reopening, of those resolved",
    byHolder:
      "incidents that the group resolved without passing them on, and that never reopened, of the resolved ones that it held at any time",
  },
  reopen_rate: {
    source: "incidents",
    measure: "reopened",
    fields: ["reopen_count"],
    unit: "share",
    definition: "incidents reopened at least once, of all counted",
  },
  reassignment_rate: {
    source: "incidents",
    measure: "reassigned",
    fields: ["reassignment_count"],
    unit: "share",
    definition: "incidents that changed group at least once, of all counted",
    byHolder: "incidents that the group passed on, of all that it held at any time",
  },
  backlog: {
    ...flow,
    measure: "backlog",
    definition:
      "incidents open at the end, whenever they were opened. A reopened one's earlier resolution is not known, so it counts as open throughout; nor is its group at the time, so it counts where it is now",
  },
  resolved: {
    ...flow,
    measure: "resolved",
    definition:
      "incidents resolved in the period, whenever they were opened, and not cancelled or reopened since",
  },
  cancelled: {
    ...flow,
    measure: "cancelled",
    definition:
      "incidents cancelled in the period, whenever they were opened; with no closing time, the last update dates one",
  },
} satisfies Record<string, Definition>;

export type MetricName = keyof typeof DEFINITIONS;
export const METRICS: Record<MetricName, Definition> = DEFINITIONS;

/** Between its two neighbours in sorted order, as Excel's PERCENTILE.INC takes it. */
export function quantileOf({ times }: PivotCell, share: number): number | undefined {
  const exact = (times.length - 1) * share;
  const index = Math.floor(exact);
  const [low, high = low] = times.sort((a, b) => a - b).slice(index, index + 2);
  return low === undefined || high === undefined ? undefined : low + (high - low) * (exact - index);
}

export function metricOf(name: MetricName, cell: PivotCell): Metric {
  const { measure, unit, share } = METRICS[name];
  const { count: denominator = 0, sum = 0 } = cell.totals.get(measure) ?? {};
  if (unit === "count") return { value: denominator, denominator };
  const value = share ? quantileOf(cell, share) : sum / denominator;
  // A share keeps enough digits for its numerator to be recovered, so that a text rounds only once.
  const digits = unit === "seconds" ? 0 : Math.max(4, String(denominator - 1).length);
  return {
    value: denominator === 0 || value === undefined ? null : Number(value.toFixed(digits)),
    denominator,
  };
}
