// Chooses, for each source of a count, between counting on the instance and reading the rows.
import { Failure, failedWith, isRefusal, orFailure } from "../../core/failure.ts";
import { once } from "../../core/once.ts";
import { listed } from "../../core/words.ts";
import { Tally } from "./cells.ts";
import { flowFromRows, flowOnInstance, flowRequestsPerBucket } from "./count-flow.ts";
import { incidentRequestsPerBucket, incidentsFromRows, incidentsOnInstance } from "./count-incidents.ts";
import { slasFromRows, slasNeedRows, slasOnInstance } from "./count-slas.ts";
import { METRICS, type MetricName, type Source } from "./metrics.ts";
import type { Counted, Counting, Question } from "./question.ts";
import { ROWS_PER_PAGE, SCAN } from "./scan-rows.ts";

/** About as many rows are sent in the time that one more request adds. */
const ROWS_PER_REQUEST = 250;
const SLAS_PER_INCIDENT = 2;
const GROUPS_PER_FIELD = 10;

/** `rows` is the cheaper way, and `rows only` the one way. */
export type Way = "instance" | "rows" | "rows only";

const metricsOf = ({ metrics }: Question, source: Source) =>
  metrics.filter((name) => METRICS[name].source === source);
const uses = (question: Question, source: Source) => metricsOf(question, source).length > 0;

export function requestsOnInstance(question: Question): number {
  const quantiles =
    question.metrics.filter((name) => METRICS[name].share).length *
    GROUPS_PER_FIELD ** question.groupBy.length;
  const perBucket =
    incidentRequestsPerBucket(question) +
    flowRequestsPerBucket(question) +
    Number(uses(question, "slas")) +
    quantiles;
  return question.spans.length * perBucket;
}

/** A year by week with two metrics is 159 counts on the instance, or two pages of 5,000 incidents' rows. */
export function cheaperWay(question: Question, incidents: number): Way {
  const rows =
    incidents * (1 + Number(uses(question, "flow")) + SLAS_PER_INCIDENT * Number(uses(question, "slas")));
  const cost = Math.ceil(rows / ROWS_PER_PAGE) + rows / ROWS_PER_REQUEST;
  return incidents <= SCAN.maxRows && cost < requestsOnInstance(question) ? "rows" : "instance";
}

/** Each strategy is the fallback for the other. */
async function countBy(
  way: Way,
  onInstance: () => Promise<Counted>,
  fromRows: () => Promise<Counted>,
): Promise<Counted> {
  if (way === "rows only") return fromRows();
  const [first, second] = way === "rows" ? [fromRows, onInstance] : [onInstance, fromRows];
  return first().catch((error) => {
    if (!isRefusal(error) && !failedWith(error, "unexpected_response")) throw error;
    return second();
  });
}

export interface Tallied extends Counted {
  /** Those that were asked for, without any whose source is closed. */
  metrics: MetricName[];
}

export async function tallyAll(counting: Counting, question: Question, way: Way): Promise<Tallied> {
  const rows = once(() => incidentsFromRows(counting, question));
  const [incidents, flow, slas] = await Promise.all([
    countBy(way, () => incidentsOnInstance(counting, question), rows),
    uses(question, "flow")
      ? countBy(
          way,
          () => flowOnInstance(counting, question),
          () => flowFromRows(counting, question),
        )
      : undefined,
    uses(question, "slas")
      ? orFailure(
          countBy(
            slasNeedRows(question) ? "rows only" : way,
            () => slasOnInstance(counting, question),
            async () => slasFromRows(counting, question, await rows()),
          ),
        )
      : undefined,
  ]);
  const parts = [incidents, flow ?? [], slas instanceof Failure ? [] : (slas ?? [])].flat();
  const tally = new Tally();
  for (const cell of parts.flatMap((part) => part.tally.cells)) tally.at(cell.place).absorb(cell);
  const caveats = parts.flatMap((part) => part.caveats);
  const lost = slas instanceof Failure ? metricsOf(question, "slas") : [];
  if (slas instanceof Failure) {
    counting.pace.assertRunning();
    const message = `${listed(lost)} cannot be worked out, and made_sla is no substitute. ${slas.message}`;
    if (lost.length === question.metrics.length) throw new Failure(slas.code, message, slas.details);
    caveats.push({ code: "unreadable", message });
  }
  return {
    tally,
    caveats,
    scanned: incidents.scanned,
    metrics: question.metrics.filter((name) => !lost.includes(name)),
  };
}
