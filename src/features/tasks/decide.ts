// Approving or rejecting a task. It is only ever the person's own approval, and they are always asked.

import { Failure, invalid, orFailure } from "../../core/failure.ts";
import { listed, quoted } from "../../core/words.ts";
import { refusedByPolicy } from "../../policy/policy.ts";
import type { Reader } from "../../records/reader.ts";
import type { Task } from "../../records/tasks.ts";
import { findTasks } from "../../records/tasks.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { shown } from "../../servicenow/row.ts";
import { APPROVALS, AWAITING_DECISION, approvalOf } from "../../tables/task/approvals.ts";
import { isAccountShared } from "../../writes/context.ts";
import type { Call } from "../call.ts";
import { answersFor } from "../forms/answers.ts";
import { approvalRowsOf } from "./approvers.ts";
import { orderedFor, REQUESTED_FOR } from "./ordered-for.ts";

export type Decision = "approved" | "rejected";

const MAX_ITEMS = 20;
const CAPTIONS = {
  short_description: "What",
  cat_item: "Item",
  quantity: "Quantity",
  price: "Price",
  [REQUESTED_FOR]: "For",
  opened_by: "Asked for by",
  start_date: "Planned start",
  description: "Description",
};

/** An approver must not take a form that cannot be read for one that says nothing. */
async function formLines(reader: Reader, task: Task): Promise<string[]> {
  const answers = await orFailure(answersFor(reader, task));
  if (answers instanceof Failure) return [`The form's answers cannot be read. ${answers.message}`];
  return answers.map(({ question, answer, set, row, is_time }) => {
    const place = set ? `${JSON.stringify(set)}${row ? `, row ${row}` : ""}, ` : "";
    return `On the form, ${place}${JSON.stringify(question)}: ${answer === null ? "cannot be read" : JSON.stringify(answer)}${is_time ? " (UTC)" : ""}`;
  });
}

/** Values are in quotes, so that none can fake a line of ours. */
async function taskLines(reader: Reader, task: Task): Promise<string[]> {
  const { table, row } = task;
  const isUnnamed = table === "sc_req_item" && row.values[REQUESTED_FOR] === "";
  const [people, form] = await Promise.all([
    orderedFor(reader, isUnnamed ? [row.id] : []),
    formLines(reader, task),
  ]);
  const fields = Object.entries(CAPTIONS).flatMap(([field, caption]) => {
    const value = (field === REQUESTED_FOR && people.get(row.id)?.name) || shown(row, field);
    return value ? [`${caption}: ${JSON.stringify(value)}`] : [];
  });
  return [...fields, ...form];
}

/** A request is only a wrapper: what is ordered, and the forms, are on its items. */
async function itemLines(reader: Reader, request: Task): Promise<string[]> {
  const found = await orFailure(
    findTasks(reader, "sc_req_item", {
      query: sorted(allOf(where("request", "=", request.row.id)), "number"),
      fields: reader.policy.visible([
        "number",
        "short_description",
        "cat_item",
        "quantity",
        "price",
        REQUESTED_FOR,
      ]),
      limit: MAX_ITEMS,
    }),
  );
  if (found instanceof Failure) return [`Its items cannot be read. ${found.message}`];
  const items = found.tasks.map(async (item) => [
    `Its item ${JSON.stringify(item.row.values.number ?? item.row.id)}:`,
    ...(await taskLines(reader, item)),
  ]);
  return [
    ...(await Promise.all(items)).flat(),
    ...(found.isPartial
      ? [`It has more items: past the first ${MAX_ITEMS}, or hidden by access rules.`]
      : []),
  ];
}

async function whatIsAsked(reader: Reader, task: Task): Promise<string[]> {
  const parts = await Promise.all([
    taskLines(reader, task),
    task.table === "sc_request" ? itemLines(reader, task) : [],
  ]);
  const cut = reader.warnings
    .list()
    .filter(({ code }) => code === "incomplete" || code === "hidden_by_policy");
  return [...parts.flat(), ...cut.map(({ message }) => message)];
}

function notMine({ row }: Task, name: string, waitsFor: string[]): Failure {
  const owner = shown(row, "request_item") || shown(row, "request");
  const sentences = [
    `${row.values.number ?? row.id} does not wait for the approval of ${name}${waitsFor.length > 0 ? `, but for ${listed(waitsFor)}` : ""}.`,
    owner && `It belongs to ${owner}, which can have approvals of its own.`,
    "list_tasks with `kind: approval` shows what waits for you.",
  ];
  return new Failure("not_found", sentences.filter(Boolean).join(" "));
}

export async function decide(
  call: Call,
  task: Task,
  decision: Decision,
  { comment, dry_run }: { comment?: string; dry_run?: boolean },
) {
  const { metadata, policy, warnings, writer } = call;
  const number = task.row.values.number ?? task.row.id;
  policy.assertMayUpdate(APPROVALS.table);
  if (isAccountShared(call))
    throw refusedByPolicy("This server acts through a shared account, whose approvals are nobody's own.");
  if (decision === "rejected" && !comment)
    throw invalid("A rejection needs a reason, in `comment`. The requester is told it.");
  const [me, approvals] = await Promise.all([metadata.me(), approvalRowsOf(call, task.row)]);
  const waiting = approvals.filter(({ values }) => values.state === AWAITING_DECISION);
  const mine = [...waiting, ...approvals].find(({ values }) => values.approver === me.id);
  const others = waiting.filter((row) => row !== mine).map((row) => quoted(shown(row, "approver")));
  if (!mine) throw notMine(task, me.name, others);
  const table = approvalOf(number, await whatIsAsked(call, task));
  const fields = { state: decision, ...(comment && { comments: comment }) };
  if (mine.values.state === decision)
    return {
      status: "replayed" as const,
      row: mine,
      warnings,
      dryRun: dry_run ? { blockers: [], needsApproval: false } : undefined,
    };
  const result = await writer.runOne(
    await writer.update(table, { field: "sys_id", value: mine.id }, fields, {}),
    dry_run,
  );
  if (decision === "approved" && others.length > 0)
    warnings.add("assumed", `Also asked to approve: ${listed(others)}.`, [
      { code: "other_approvers", text: others.join(", ") },
    ]);
  return result;
}
