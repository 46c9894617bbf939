import { Failure, isRefusal, orFailure } from "../../../core/failure.ts";
import { NO_RECORD, relatedListPair } from "../../../instance/filter-probes.ts";
import { havingSla } from "../../../records/slas.ts";
import { where } from "../../../servicenow/query/query.ts";
import type { Row } from "../../../servicenow/row.ts";
import { hasCapability } from "./access.ts";
import type { ProbeContext } from "./context.ts";
import { couldNotTell, holdsIf, type Outcome, type Probes } from "./probe.ts";
import { aroundTime, equalOrEmpty, NO_SAMPLE, tellsApart, tryOnColumn } from "./terms.ts";

const COMPATIBILITY_STAGES = ["achieved", "breached"];
const STAGES = ["in_progress", "paused", "completed", "cancelled", ...COMPATIBILITY_STAGES];

const havingSlaRecord = (id: string) => havingSla([[where("sys_id", "=", id)]]);

/** Filters an SLA record by a column of its incident. */
async function tryWalk(context: ProbeContext, prefix: string, column: string): Promise<Outcome> {
  context.reader.policy.assertVisible(column);
  const incidents = await context.incidents();
  for (const sla of await context.slas()) {
    const value = incidents.find(({ id }) => id === sla.values.task)?.values[column];
    if (value) return tellsApart(context, context.reader.slas, sla, equalOrEmpty(prefix + column, value));
  }
  return NO_SAMPLE;
}

/** Holds if every one of the records has such a stage. */
function allInStage(slas: Row[], isExpected: (stage: string) => boolean, otherwise: string): Outcome {
  const stages = slas.flatMap(({ values }) => values.stage || []);
  if (stages.length === 0) return NO_SAMPLE;
  const others = stages.filter((stage) => !isExpected(stage));
  return holdsIf(others.length === 0, `${others.length} of ${stages.length} sampled ${otherwise}`);
}

const isCancelled = ({ values }: Row) => values.stage === "cancelled";

export const SLA_PROBES: Probes = {
  sla_table: { assumption: "The account may read `task_sla`", run: hasCapability("slas") },
  related_list_queries: {
    assumption: "`RLQUERY` works in the Table API",
    async run(context) {
      const { incidents } = context.reader;
      const [rows, slas] = await Promise.all([context.incidents(), orFailure(context.slas())]);
      if (slas instanceof Failure && !isRefusal(slas)) throw slas;
      const [sla] = slas instanceof Failure ? [] : slas;
      const row = rows.find(({ id }) => id === sla?.values.task);
      if (sla && row)
        return tellsApart(context, incidents, row, [havingSlaRecord(sla.id), havingSlaRecord(NO_RECORD)]);
      // With no SLA record to look for, the probe that the tools use can show a fault, but not a match.
      const outcome =
        rows[0] && (await tellsApart(context, incidents, rows[0], relatedListPair(havingSla([]))));
      return outcome?.verdict === "fails" ? outcome : couldNotTell("no SLA record can be read");
    },
  },
  sla_task_walks: {
    assumption: "`task_sla` can be filtered through `task`",
    run: (context) => tryWalk(context, "task.", "priority"),
  },
  sla_incident_walks: {
    assumption: "`task_sla` can be filtered through `task.ref_incident`",
    run: (context) => tryWalk(context, "task.ref_incident.", "caller_id"),
  },
  sla_ranges: {
    assumption: "`<` and `>` are applied to an SLA's breach time",
    run: async (context) =>
      tryOnColumn(context, context.reader.slas, await context.slas(), "planned_end_time", aroundTime),
  },
  sla_stages: {
    assumption:
      "An SLA's stage is `in_progress`, `paused`, `completed`, `cancelled`, `achieved` or `breached`",
    run: async (context) =>
      allInStage(await context.slas(), (stage) => STAGES.includes(stage), "have another stage"),
  },
  sla_completed_stage: {
    assumption: "A finished SLA is `completed`, not `achieved` or `breached`",
    run: async (context) =>
      allInStage(
        (await context.slas()).filter((sla) => sla.values.active === "false" && !isCancelled(sla)),
        (stage) => !COMPATIBILITY_STAGES.includes(stage),
        "are achieved or breached",
      ),
  },
  sla_targets: {
    assumption: "An SLA's definition says whether its `target` is response or resolution",
    async run(context) {
      context.reader.policy.assertVisible("sla.target");
      const targets = (await context.slas()).map(({ values }) => values["sla.target"]);
      if (targets.length === 0) return NO_SAMPLE;
      const others = targets.filter((target) => target !== "response" && target !== "resolution");
      return holdsIf(others.length === 0, `${others.length} of ${targets.length} sampled do not`);
    },
  },
  sla_pauses_on_resolve: {
    assumption: "A resolution SLA pauses while its incident is Resolved",
    async run(context) {
      const resolved = new Set((await context.resolved()).map(({ id }) => id));
      const slas = (await context.slas()).filter(
        (sla) =>
          resolved.has(sla.values.task ?? "") &&
          sla.values["sla.target"] === "resolution" &&
          !isCancelled(sla),
      );
      return allInStage(slas, (stage) => stage === "paused", "are not paused");
    },
  },
};
