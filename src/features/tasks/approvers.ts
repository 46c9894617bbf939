import { Failure } from "../../core/failure.ts";
import type { Approval } from "../../core/results.ts";
import type { Reader } from "../../records/reader.ts";
import { describeTableRefusal } from "../../records/table-refusals.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";
import { APPROVALS } from "../../tables/task/approvals.ts";

const MAX_APPROVERS = 200;

/** Newest first. The task must come from `Records`, which holds it to the policy. */
export async function approvalRowsOf({ recordsOf, warnings }: Reader, task: Row): Promise<Row[]> {
  const query = sorted(allOf(where("sysapproval", "=", task.id)), "-sys_created_on");
  const { rows, hidden, nextOffset } = await recordsOf(APPROVALS)
    .find({ query, fields: ["approver", "state"], limit: MAX_APPROVERS })
    .catch((error) => {
      throw describeTableRefusal(APPROVALS.table, error);
    });
  if (hidden > 0 || nextOffset !== null)
    warnings.add(
      "incomplete",
      `It has more approvers: past the first ${MAX_APPROVERS}, or hidden by access rules.`,
    );
  return rows;
}

/** A task's own approvals, and those of the item or request that it waits on. */
export async function approvalsOf(reader: Reader, task: Row, owner?: Row): Promise<Approval[]> {
  reader.policy.assertVisible("approval", "approver", "state");
  // A catalog task seldom has approvals of its own, so without its item's it would seem to need none.
  if (task.values.request_item && !owner)
    throw new Failure("forbidden", "They are on its item, which cannot be read.");
  const read = async (row: Row, of?: string) =>
    (await approvalRowsOf(reader, row)).toReversed().map((approval) => ({
      approver: shown(approval, "approver"),
      state: approval.values.state ?? "",
      state_label: shown(approval, "state"),
      of,
    }));
  return (await Promise.all([read(task), owner ? read(owner, owner.values.number ?? owner.id) : []])).flat();
}
