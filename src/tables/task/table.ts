// Catalog tasks, requested items, problems and any other class that extends `task`.

import type { Reason } from "../../core/codes.ts";
import { Failure, invalid, orFailure } from "../../core/failure.ts";
import { listed } from "../../core/words.ts";
import { kindOf, TASK_KINDS } from "../../records/kinds.ts";
import type { Reader } from "../../records/reader.ts";
import { otherTask, relatedTask } from "../../records/spec.ts";
import { recordUrl } from "../../servicenow/links.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";
import type { Audience } from "../audience.ts";
import { audienceOf } from "../audience.ts";
import { clearedAssignee } from "../incident/implied.ts";
import { withPriorityInputs } from "../incident/priority-inputs.ts";
import { plainEffects, plainTable } from "../plain-table.ts";
import { holds, isNote, namesOf } from "../planned.ts";
import type { Change, Table } from "../table.ts";
import { AWAITING_DECISION } from "./approvals.ts";
import { endsTask } from "./states.ts";

/** A process moves these, and the Table API would answer 200 and leave them as they are. */
const MOVED_BY_PROCESS: Record<string, string[]> = {
  problem: ["state", "problem_state"],
  problem_task: ["state"],
  change_request: ["state"],
  sc_req_item: ["stage"],
  sc_task: ["request"],
};
/** The person whom these are for follows them, and is sent their comments. */
const SEEN_BY_REQUESTER = ["sc_req_item", "sc_request"];

function assertMovable({ metadata }: Reader, table: string, { plan, before }: Change) {
  const link = recordUrl(metadata.origin, table, before.id);
  for (const planned of plan.filter((one) => !holds(before, one))) {
    const { name } = planned.field;
    if (name === "approval")
      throw invalid(
        "`fields.approval` follows from the approvers' decisions. For your own, give `approval` at the top level.",
      );
    if (name === "active") throw invalid("`active` follows from `state`; set that.");
    if (MOVED_BY_PROCESS[table]?.includes(name))
      throw new Failure(
        "invalid_input",
        `The \`${name}\` of ${kindOf(table).noun} cannot be changed through the Table API. A person can do it at ${link}`,
        { reasons: [{ code: "process_only", field: name }] },
      );
  }
}

function taskAudience({ policy }: Reader, table: string, { plan, before }: Change): Audience {
  if (SEEN_BY_REQUESTER.includes(table)) {
    const audience = audienceOf(policy, plan, before);
    return { ...audience, description: audience.description.replaceAll("the caller", "the requester") };
  }
  // Only its notes and lists can reach anyone outside the desk.
  const mailed = plan.filter((planned) => isNote(planned) || planned.field.kind === "list");
  const audience = audienceOf(policy, mailed, before);
  if (!namesOf(plan).includes("comments")) return audience;
  const column = kindOf(table).owner?.column ?? "";
  const owner = ["request_item", "incident"].includes(column) && shown(before, column);
  const notSeen = owner
    ? `staff and its watch list, and not the requester: to reach them, comment on ${owner}`
    : "staff and its watch list";
  return { ...audience, description: audience.description.replace("the caller and the watch list", notSeen) };
}

/** The open tasks of an item, or items of a request, but for `row`. Undefined if they cannot all be read. */
async function openUnder(
  reader: Reader,
  table: string,
  ownerId: string,
  row: Row,
): Promise<string[] | undefined> {
  const column = kindOf(table).owner?.column ?? "";
  const query = allOf(where(column, "=", ownerId), where("active", "=", "true"));
  const page = await orFailure(
    reader.recordsOf(relatedTask(table)).find({ query, fields: ["number"], limit: 50 }),
  );
  if (page instanceof Failure || page.hidden > 0) return undefined;
  return page.rows.flatMap(({ id, values }) => (id === row.id ? [] : [values.number ?? id]));
}

/** The item or request that a stock instance closes with its last task or item. */
export function closableOwner(
  table: string,
  row: Row,
): { table: string; id: string; name: string } | undefined {
  const { owner } = kindOf(table);
  const id = owner && SEEN_BY_REQUESTER.includes(owner.table) && row.values[owner.column];
  return id ? { table: owner.table, id, name: shown(row, owner.column) } : undefined;
}

async function warnOfUnfinished(reader: Reader, table: string, row: Row) {
  const { policy, warnings } = reader;
  if (row.values.approval === AWAITING_DECISION)
    warnings.add(
      "surprising",
      "It still waits for approval, and closing it is not a decision. For your own, give `approval`.",
      [{ code: "awaits_approval" }],
    );
  const under = TASK_KINDS.find(
    (kind) => kind.owner?.table === table && policy.taskTables.includes(kind.table),
  );
  const open = under && (await openUnder(reader, under.table, row.id, row));
  if (open?.length)
    warnings.add("surprising", `Still open under it, and not closed by this call: ${listed(open.sort())}.`, [
      { code: "open_under", text: open.join(", ") },
    ]);
}

async function whatFollows(
  reader: Reader,
  table: string,
  { plan, before }: Change,
): Promise<{ details: string[]; detailReasons?: Reason[] }> {
  const state = plan.find((planned) => planned.field.name === "state" && !holds(before, planned));
  const owner = closableOwner(table, before);
  if (!state || before.values.active === "false") return { details: [] };
  const [ends, others] = await Promise.all([
    endsTask(reader, table, state),
    owner && openUnder(reader, table, owner.id, before),
  ]);
  if (ends) await warnOfUnfinished(reader, table, before);
  if (!ends || !owner) return { details: [] };
  if (others?.length)
    return {
      details: [
        `${owner.name} stays open, as ${listed(others.sort())} ${others.length > 1 ? "are" : "is"} still open.`,
      ],
      detailReasons: [{ code: "owner_stays_open", text: owner.name, stored: others.join(", ") }],
    };
  return {
    details: [
      `${others ? "It is" : "If it is"} the last open one under ${owner.name}, so a stock instance closes that too, and tells the requester.`,
    ],
    detailReasons: [{ code: "owner_may_close", text: owner.name }],
  };
}

export const taskTable = (table: string): Table<undefined> => ({
  ...plainTable({ ...otherTask(table), noun: kindOf(table).noun.replace(/^an? /, "") }, [
    "short_description",
    "description",
  ]),
  tools: { read: "get_task", update: "update_task" },
  async complete(reader, change) {
    assertMovable(reader, table, change);
    const { plan, before } = change;
    const [asked, cleared] = await Promise.all([
      table === "problem" ? withPriorityInputs(reader, plan, before) : plan,
      clearedAssignee(reader, plan, before),
    ]);
    return [...asked, ...cleared];
  },
  async effectsOf(reader, change) {
    const follows = await whatFollows(reader, table, change);
    const audience = taskAudience(reader, table, change);
    const isInternal = audience.isInternal && follows.details.length === 0;
    return { ...plainEffects({ ...audience, isInternal }, change.plan, change.before), ...follows };
  },
});
