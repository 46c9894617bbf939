// What a reader must know in order not to be misled by a count.
import { Duration } from "luxon";
import { DAY, SECOND } from "../../core/clock.ts";
import type { Warnings } from "../../core/warnings.ts";
import type { Context } from "../../records/context.ts";
import type { Found } from "../../records/records.ts";
import { testedFields } from "../../servicenow/query/match.ts";
import type { Figures } from "./figures.ts";
import { METRICS, metricOf, quantileOf } from "./metrics.ts";
import type { Period } from "./periods.ts";
import { type CountRequest, wholeSpan } from "./request.ts";

/** A mean this many times the median, or as many times less, describes no typical incident. */
const SKEW = 1.5;

interface Asked {
  bucket?: string;
  date_field?: string;
}

const isByStateNow = ({ query }: CountRequest) =>
  testedFields(query).some((field) => field === "active" || field.endsWith("state"));

export async function warnOfRequest(
  { metadata, warnings }: Context,
  { bucket, date_field }: Asked,
  request: CountRequest,
  period: Period,
  before?: Period,
) {
  const { from, to } = wholeSpan(request);
  const { groupBy, metrics, now } = request;
  if (bucket && isByStateNow(request))
    warnings.addFirst(
      "state_now",
      `These are the incidents that are in that state now, by the ${bucket} in which they were ${date_field ?? "opened"}. For how many were open at each time, leave out the state and use the metric \`backlog\`.`,
    );
  else if (groupBy.includes("age") && !isByStateNow(request))
    warnings.addFirst(
      "finished_ages",
      'The age of a finished incident is how long it was open. For the ageing of open work, add state: ["open"].',
    );
  if (period.cut.length > 0)
    warnings.add(
      "partial_bucket",
      `The ${period.cut.join(" and the ")} ${bucket} ${period.cut.length > 1 ? "are" : "is"} incomplete.`,
    );
  const isByWallClock = groupBy.includes("hour") || groupBy.includes("weekday");
  if (date_field === "updated" && !isByWallClock && !Number.isFinite(from) && !Number.isFinite(to))
    warnings.add("surprising", "`date_field` has no effect without `period`, `since`, `until` or `bucket`.");
  if (!bucket && isByStateNow(request) && metrics.some((name) => METRICS[name].source === "flow"))
    warnings.add(
      "surprising",
      "`state` is the state now, so `backlog` and `resolved` cover only incidents that are still in it. Leave it out.",
    );
  // Hours are read off every incident in the window, so any season that it reaches can matter. The backlog
  // holds incidents of any age.
  const earliest = metrics.includes("backlog") ? Number.NEGATIVE_INFINITY : from;
  const seasons = isByWallClock
    ? [0, 90, 180, 270].map((days) => Math.max(earliest, Math.min(to, now) - days * DAY))
    : [];
  const starts = [...(period.starts ?? []), ...(before?.starts ?? [before?.window.from ?? []].flat())];
  await metadata.checkZoneAt([...starts.map((start) => start.toMillis()), ...seasons]);
}

const inHours = (seconds: number) =>
  `${Duration.fromMillis(seconds * SECOND)
    .as("hours")
    .toFixed(1)} h`;

export function warnOfCaveats(
  warnings: Warnings,
  answer: { figures: Figures; earlier?: Figures; sample: Found; total: number },
) {
  const { figures, earlier, sample, total } = answer;
  for (const { code, message } of figures.caveats)
    warnings[code === "hidden_rows" ? "add" : "addFirst"](code, message);
  for (const { code, message } of earlier?.caveats ?? [])
    if (!warnings.messages.includes(message)) warnings.add(code, `In the period before: ${message}`);
  if (!figures.scanned && sample.total !== null && sample.total !== total)
    warnings.addFirst(
      "ignored_by_instance",
      `A list with the same filter totals ${sample.total}: incidents changed meanwhile, or the two APIs read the filter differently.`,
    );
  if (!figures.scanned && sample.hidden > 0)
    warnings.add("hidden_rows", "Access rules hide some of the incidents that are counted.");
  const mean = figures.metrics.includes("mttr") ? metricOf("mttr", figures.overall).value : null;
  const median = mean === null ? undefined : quantileOf(figures.overall, 0.5);
  if (mean !== null && median !== undefined && (mean > median * SKEW || median > mean * SKEW))
    warnings.add(
      "skewed_mean",
      `The mean (mttr, ${inHours(mean)}) is far from the median (${inHours(median)}), so it is not a typical time. Report median_ttr and p90_ttr with it.`,
    );
}
