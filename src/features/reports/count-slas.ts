// The SLAs of the selected incidents, counted under their incidents' buckets and groups.

import { SECOND } from "../../core/clock.ts";
import { Failure, isRefusal, orFailure } from "../../core/failure.ts";
import type { Values } from "../../core/results.ts";
import type { Warning } from "../../core/warnings.ts";
import { counted, listed, quoted } from "../../core/words.ts";
import { SLA_STAGE, STATE } from "../../instance/stock.ts";
import { slasNear, slasOfIncidents } from "../../records/filters/sla-query.ts";
import { inChunks } from "../../records/local-filter/read.ts";
import type { Progress } from "../../records/reader.ts";
import { ROWS_PER_PAGE, scanRows } from "../../records/scan-rows.ts";
import { hasFinished, stoppedOrBreachedBy, wasMet } from "../../records/slas.ts";
import { SLA, viaTask } from "../../records/spec.ts";
import type { Query } from "../../servicenow/query/query.ts";
import { allOf, anyOf, narrowed } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { type Measure, type PivotCell, Tally } from "./cells.ts";
import type { IncidentRows } from "./count-incidents.ts";
import {
  asks,
  type CountContext,
  type CountRequest,
  metricsOf,
  only,
  type SourceCount,
  wholeSpan,
  within,
} from "./request.ts";

const TARGET = "sla.target";
const SLAS_READ_PER_INCIDENT = 20;
const BY_TARGET = { response: "responseSla", resolution: "resolutionSla" } as const;

const needingTargets = (request: CountRequest) =>
  metricsOf(request, "slas").filter((name) => name !== "sla_met");
const needsTargets = (request: CountRequest) => needingTargets(request).length > 0;

const slaFields = (request: CountRequest) => [
  "has_breached",
  "stage",
  ...(needsTargets(request) ? ["sla", TARGET] : []),
];

/** Adds up verdicts, and remembers the SLAs whose definition says neither response nor resolution. */
class Verdicts {
  readonly tally = new Tally();
  readonly #untargeted = new Map<string, number>();
  readonly #unknownStages = new Set<string>();
  #isTargetWithheld = false;

  constructor(
    private readonly request: CountRequest,
    private readonly resolvedStates: string[],
  ) {}

  add(
    cell: PivotCell,
    { values, labels }: Pick<Row, "values" | "labels">,
    { state = "", number }: { state?: string; number?: string },
    count = 1,
  ) {
    const isMet = wasMet(values, [...this.resolvedStates, STATE.closed].includes(state));
    if (isMet === undefined) {
      if (values.stage !== SLA_STAGE.paused) this.#unknownStages.add(labels.stage || values.stage || "");
      return;
    }
    const target = values[TARGET];
    const name = labels.sla || "unnamed";
    if (target === undefined && needsTargets(this.request)) this.#isTargetWithheld = true;
    const addTo = (measure: Measure) => {
      cell.add(measure, isMet ? count : 0, count);
      cell.addNumber(measure, number);
    };
    addTo("sla");
    if (target === "response" || target === "resolution") addTo(BY_TARGET[target]);
    else if (needsTargets(this.request))
      this.#untargeted.set(name, (this.#untargeted.get(name) ?? 0) + count);
  }

  get result(): SourceCount {
    if (!this.#isTargetWithheld) return { tally: this.tally, caveats: this.#caveats };
    const failure = new Failure(
      "forbidden",
      "The SLAs have no readable target, as contract_sla is closed to this account. sla_met needs none.",
    );
    return { tally: this.tally, caveats: [], withheld: { metrics: needingTargets(this.request), failure } };
  }

  get #caveats(): Warning[] {
    const total = [...this.#untargeted.values()].reduce((sum, count) => sum + count, 0);
    const names = [...this.#untargeted].sort().map(([name, count]) => `${quoted(name)} (${count})`);
    const message = `${counted(total, "SLA has", "SLAs have")} neither response nor resolution as target, and so only sla_met has them: ${listed(names, 10)}.`;
    const stages = [...this.#unknownStages].sort().map((stage) => quoted(stage));
    const undecided = `SLAs in this instance's own stages (${listed(stages, 5)}) are neither met nor breached, and are in no figure.`;
    return [...(total > 0 ? [message] : []), ...(stages.length > 0 ? [undecided] : [])].map((text) => ({
      code: "incomplete",
      message: text,
    }));
  }
}

/** The Aggregate API cannot take the mean of the time between two fields, nor follow a text search to SLAs. */
export const slasNeedRows = (request: CountRequest) =>
  asks(request, "respondTime") || !slasOfIncidents(request.query);

export async function slasOnInstance(
  { slas, lookups, metadata, budget }: CountContext,
  request: CountRequest,
): Promise<SourceCount> {
  const { groupBy, spans, dateField, now } = request;
  const verdicts = new Verdicts(request, metadata.knownResolvedStates);
  const query = narrowed(slasOfIncidents(request.query) ?? request.query, ...stoppedOrBreachedBy(now));
  const whole = within(query, viaTask(dateField), wholeSpan(request));
  const counting = budget.each(spans, async (span, bucket) => {
    const found = await slas.aggregate(
      {
        query: within(query, viaTask(dateField), span),
        groupBy: [...groupBy.map(viaTask), viaTask("state"), ...slaFields(request)],
      },
      whole,
    );
    for (const group of found) {
      const place = {
        bucket,
        values: only(group.values, groupBy, viaTask),
        labels: only(group.labels, groupBy, viaTask),
      };
      verdicts.add(verdicts.tally.at(place), group, { state: group.values[viaTask("state")] }, group.count);
    }
  });
  // A closed table can count its rows and show none, so one page is read beside the count.
  await Promise.all([counting, lookups.probeTable(SLA.table)]);
  return verdicts.result;
}

function secondsToRespond(sla: Values): number {
  const hasEnded = sla[TARGET] === "response" && hasFinished(sla);
  return hasEnded ? (fromStoredTime(sla.end_time) - fromStoredTime(sla.start_time)) / SECOND : Number.NaN;
}

/**
 * Reads the SLAs apart from their incidents and joins them here, which needs no walk into the incident table.
 * One query finds them among those of similar incidents. If that finds far too many, or some that are hidden and
 * so could be anyone's, they are asked for by incident.
 */
export async function slasFromRows(
  { slas, metadata, budget }: CountContext,
  request: CountRequest,
  { placed }: IncidentRows,
): Promise<SourceCount> {
  const fields = [
    "task",
    ...slaFields(request),
    ...(asks(request, "respondTime") ? ["start_time", "end_time"] : []),
  ];
  const limit = ROWS_PER_PAGE + SLAS_READ_PER_INCIDENT * placed.size;
  const read = (verdicts: Verdicts, among: Query, progress: Progress) =>
    scanRows(
      progress,
      { records: slas, query: narrowed(among, ...stoppedOrBreachedBy(request.now)), limit },
      fields,
      (sla) => {
        const incident = placed.get(sla.values.task ?? "");
        if (!incident) return;
        const cell = verdicts.tally.at(incident.place);
        verdicts.add(cell, sla, incident);
        cell.addOne("respondTime", secondsToRespond(sla.values), incident.number);
      },
    );
  const near = new Verdicts(request, metadata.knownResolvedStates);
  const selected = within(request.query, request.dateField, wholeSpan(request));
  const outcome = await orFailure(read(near, slasNear(selected), budget.track()));
  if (outcome === 0) return near.result;
  if (outcome instanceof Failure && !isRefusal(outcome)) throw outcome;

  const exact = new Verdicts(request, metadata.knownResolvedStates);
  const hidden = await budget.each(inChunks([...placed.keys()]), (ids) =>
    read(exact, allOf(anyOf("task", ids)), () => {}),
  );
  if (hidden.some(Boolean))
    throw new Failure("forbidden", "An access rule hides the rows of task_sla, or some of them.");
  return exact.result;
}
