// Approving or rejecting a task. It is only ever the person's own approval, and they are always asked.

import { Failure, invalid, orFailure } from "../../core/failure.ts";
import { listed, quoted } from "../../core/words.ts";
import { refusedByPolicy } from "../../policy/policy.ts";
import type { Reader } from "../../records/reader.ts";
import type { Task } from "../../records/tasks.ts";
import { shown } from "../../servicenow/row.ts";
import { APPROVALS, AWAITING_DECISION, approvalOf } from "../../tables/task/approvals.ts";
import { isAccountShared } from "../../writes/context.ts";
import type { Call } from "../call.ts";
import { answersFor } from "../forms/answers.ts";
import { approvalRowsOf } from "./approvers.ts";

export type Decision = "approved" | "rejected";

/** An approver must not take a form that cannot be read for one that says nothing. */
async function formLines(reader: Reader, task: Task): Promise<string[]> {
  const answers = await orFailure(answersFor(reader, task));
  if (answers instanceof Failure) return [`The form's answers cannot be read. ${answers.message}`];
  const cut = reader.warnings
    .list()
    .filter(({ code }) => code === "incomplete" || code === "hidden_by_policy");
  return [
    ...answers.map(({ question, answer, set, row, is_time }) => {
      const place = set ? `${JSON.stringify(set)}${row ? `, row ${row}` : ""}, ` : "";
      return `On the form, ${place}${JSON.stringify(question)}: ${answer === null ? "cannot be read" : JSON.stringify(answer)}${is_time ? " (UTC)" : ""}`;
    }),
    ...cut.map(({ message }) => message),
  ];
}

/** Values are in quotes, so that none can fake a line of ours. */
function whatIsAsked({ row }: Task): string[] {
  const captions = {
    short_description: "What",
    cat_item: "Item",
    quantity: "Quantity",
    price: "Price",
    requested_for: "For",
    opened_by: "Asked for by",
    start_date: "Planned start",
    description: "Description",
  };
  return Object.entries(captions).flatMap(([field, caption]) =>
    shown(row, field) ? [`${caption}: ${JSON.stringify(shown(row, field))}`] : [],
  );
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
  if (!mine)
    throw new Failure(
      "not_found",
      `${number} does not wait for the approval of ${me.name}, but for ${listed(waiting.map((row) => quoted(shown(row, "approver")))) || "nobody's"}.`,
    );
  const table = approvalOf(number, [...whatIsAsked(task), ...(await formLines(call, task))]);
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
  const others = waiting.filter((row) => row !== mine).map((row) => quoted(shown(row, "approver")));
  if (decision === "approved" && others.length > 0)
    warnings.add("assumed", `Also asked to approve: ${listed(others)}.`);
  return result;
}
