import type { Metric } from "../../core/results.ts";
import type { Measure, PivotCell } from "./cells.ts";

/** The records that a metric is worked out from. `flow` is the incidents of any age that were open or ended. */
export type Source = "incidents" | "slas" | "flow";

interface Definition {
  source: Source;
  measure: Measure;
  /** The incident fields that it rests on. */
  fields: string[];
  unit: "seconds" | "share" | "count";
  /** For a quantile of the measure, in place of its mean. */
  share?: number;
  definition: string;
}

export const RESOLVE_SECONDS = "calendar_stc";

const resolveTime = {
  source: "incidents",
  measure: "resolveTime",
  fields: ["opened_at", "resolved_at"],
  unit: "seconds",
} satisfies Partial<Definition>;
const slaShare = { source: "slas", fields: [], unit: "share" } satisfies Partial<Definition>;
const flow = {
  source: "flow",
  fields: ["opened_at", "resolved_at", "closed_at"],
  unit: "count",
} satisfies Partial<Definition>;

const DEFINITIONS = {
  mttr: {
    ...resolveTime,
    definition: "mean resolve time (clock time from opened to resolved), over the incidents that have one",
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
    fields: ["resolved_at", "reopen_count", "reassignment_count"],
    unit: "share",
    definition: "incidents resolved with no reassignment and no reopening, of those resolved",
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
      "incidents that ended in the period, whenever they were opened: resolved, or if never resolved, closed or cancelled",
  },
} satisfies Record<string, Definition>;

export type MetricName = keyof typeof DEFINITIONS;
export const METRICS: Record<MetricName, Definition> = DEFINITIONS;

/** The two neighbours in sorted order between which a quantile lies, as Excel's PERCENTILE.INC takes it. */
export function quantilePosition(count: number, share: number) {
  const exact = (count - 1) * share;
  return { index: Math.floor(exact), fraction: exact - Math.floor(exact) };
}

export const between = (low = Number.NaN, high = low, fraction: number) => low + (high - low) * fraction;

export function quantileOf({ times, quantiles }: PivotCell, share: number): number | undefined {
  if (times.length === 0) return quantiles.get(share);
  const { index, fraction } = quantilePosition(times.length, share);
  times.sort((a, b) => a - b);
  return between(times[index], times[index + 1], fraction);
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
