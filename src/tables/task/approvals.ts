import { Failure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { unredacted } from "../../policy/redaction.ts";
import type { TableSpec } from "../../records/spec.ts";
import { asText, shown } from "../../servicenow/row.ts";
import { plainEffects, plainTable } from "../plain-table.ts";
import { isNote } from "../planned.ts";
import type { Table } from "../table.ts";

export const APPROVALS: TableSpec = { table: "sysapproval_approver", noun: "approval", isStrict: true };
export const AWAITING_DECISION = "requested";

/** One's own approval of a task. `subject` names the task, and `details` say what is asked for and by whom. */
export const approvalOf = (subject: string, details: string[]): Table<undefined> => ({
  ...plainTable(APPROVALS, ["approver", "sysapproval", "state"]),
  isTask: false,
  isOpen: (_, row) => unredacted(row).values.state === AWAITING_DECISION,
  isClosed: () => false,
  async effectsOf(_, { plan, before }) {
    const decision = plan.find(({ field }) => field.name === "state");
    if (unredacted(before).values.state !== AWAITING_DECISION)
      throw new Failure(
        "conflict",
        `Your approval of ${subject} no longer waits for you: it is ${quoted(shown(before, "state"))}.`,
      );
    const texts = plan.filter(isNote).map(({ value }) => asText(value));
    return {
      ...plainEffects(
        {
          description: "the requester and the other approvers",
          readers: [{ code: "seen_by_approvers" }],
          isInternal: false,
          texts,
        },
        plan,
        before,
      ),
      title: `${decision?.value === "rejected" ? "Reject" : "Approve"} ${subject}, in your name?`,
      details,
      isDecision: true,
    };
  },
});
