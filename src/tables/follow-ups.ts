// The records that are made from an incident: a problem, an incident task, and the row that attaches an article.

import { otherTask } from "../records/spec.ts";
import { withPriorityInputs } from "./incident/priority-inputs.ts";
import { plainEffects, plainTable } from "./plain-table.ts";
import type { Table } from "./table.ts";

const TEXTS = ["short_description", "description"];

export const PROBLEMS: Table<undefined> = {
  ...plainTable({ ...otherTask("problem"), noun: "problem" }, TEXTS),
  // A stock instance derives a problem's priority as it does an incident's.
  complete: (reader, { plan, before }) => withPriorityInputs(reader, plan, before),
};

export const INCIDENT_TASKS = plainTable({ ...otherTask("incident_task"), noun: "incident task" }, [
  ...TEXTS,
  "incident",
]);

export const ARTICLE_LINKS: Table<undefined> = {
  ...plainTable({ table: "m2m_kb_task", noun: "article link" }, ["task", "kb_knowledge"]),
  isTask: false,
  // The form's button also posts the article to the caller, and whether an insert does is not known.
  effectsOf: async (_, { plan }) =>
    plainEffects(
      { description: "staff, and perhaps the caller", isInternal: false },
      plan.filter(({ field }) => field.name === "kb_knowledge"),
    ),
};
