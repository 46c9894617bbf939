import { defineMetrics } from "../database/metrics.ts";
import { tableOf } from "../instance.ts";
import { describeColumn, describeTables } from "../schema/dictionary.ts";
import { SURROUNDING_COLUMNS, SURROUNDING_TABLES } from "../schema/related-tables.ts";
import { mapEstate } from "./estate.ts";
import { addForms } from "./forms.ts";
import { addOtherTasks, addPendingApproval } from "./other-tasks.ts";
import type { Stage } from "./story.ts";

/** The records around the seeded incidents. They have a generator of their own, so that they change no other id. */
export function addSurroundings(shared: Stage, outage: string, produced: string) {
  const instance = { ...shared.instance, random: shared.instance.random.fork() };
  const stage = { ...shared, instance };
  describeTables(instance, Object.keys(SURROUNDING_TABLES));
  for (const [table, columns] of Object.entries(SURROUNDING_COLUMNS)) {
    for (const column of columns) {
      tableOf(instance, table).addColumn(column);
      describeColumn(instance, table, column);
    }
  }
  defineMetrics(instance);
  const landmarks = {
    ...addOtherTasks(stage, outage),
    ...mapEstate(stage, outage),
    ...addPendingApproval(stage),
  };
  addForms(stage, landmarks, produced);
  return landmarks;
}
