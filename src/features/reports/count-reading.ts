// How to read a count's figures. This is part of the answer: none of it calls for action or doubt.

import { HOUR, SECOND } from "../../core/clock.ts";
import type { IncidentCount } from "../../core/results.ts";
import { counted } from "../../core/words.ts";
import { isByStateNow } from "./count-question.ts";
import type { Counted, Figures } from "./figures.ts";
import { metricOf, quantileOf } from "./metrics.ts";
import type { Period } from "./periods.ts";
import type { CountArguments, CountRequest } from "./request.ts";
import { sourceOf } from "./request.ts";

/** A mean this many times the median, or as many times less, describes no typical incident. */
const SKEW = 1.5;

const inHours = (seconds: number) => `${((seconds * SECOND) / HOUR).toFixed(1)} h`;

function skewOf({ metrics, overall }: Figures): string | undefined {
  const mean = metrics.includes("mttr") ? metricOf("mttr", overall).value : null;
  const median = quantileOf(overall, 0.5);
  return mean !== null && median !== undefined && (mean > median * SKEW || median > mean * SKEW)
    ? `The mean (mttr, ${inHours(mean)}) is far from the median (${inHours(median)}), so it is not a typical time.`
    : undefined;
}

export function readingOf(
  { bucket, date_field = "opened" }: CountArguments,
  request: CountRequest,
  period: Period,
  { strategy, current, earlier }: Counted,
): IncidentCount["reading"] {
  const more = current.hidden > 0 ? `; access rules hide ${counted(current.hidden, "more", "more")}` : "";
  const reading = {
    readable_only:
      (current.hasHidden || earlier?.hasHidden) &&
      `All figures are of the incidents that this account can open${more}.`,
    includes_hidden:
      strategy === "instance" &&
      "Counted on the instance, so all figures include any incidents that this account cannot open.",
    by_holder:
      current.metrics.some((name) => sourceOf(request, name) === "holders") &&
      "Hand-offs go by each group that held an incident. The other figures go by the group that has it now.",
    state_now:
      bucket &&
      isByStateNow(request) &&
      `These are the incidents that are in that state now, by the ${bucket} in which they were ${date_field}. For how many were open at each time, leave out the state and use the metric \`backlog\`.`,
    finished_ages:
      request.groupBy.includes("age") &&
      !isByStateNow(request) &&
      'The age of a finished incident is how long it was open. For the ageing of open work, add state: ["open"].',
    partial_bucket: period.cut.length > 0 && `A row that shows its times is only part of a ${bucket}.`,
    skewed_mean: skewOf(current),
  };
  const given = Object.entries(reading).filter(([, text]) => text);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
