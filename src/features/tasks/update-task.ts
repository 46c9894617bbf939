import { Failure, invalid, orFailure } from "../../core/failure.ts";
import type { Incident } from "../../core/results.ts";
import { quoted } from "../../core/words.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { relatedTask } from "../../records/spec.ts";
import type { Task } from "../../records/tasks.ts";
import { locateTask, readFrom } from "../../records/tasks.ts";
import { shown } from "../../servicenow/row.ts";
import { stateMeant } from "../../tables/task/states.ts";
import { closableOwner, taskTable } from "../../tables/task/table.ts";
import type { Write } from "../../writes/write.ts";
import type { Call } from "../call.ts";
import { presentWrite } from "../incidents/present-write.ts";
import type { ConsentArguments, FieldArguments } from "../incidents/top-level.ts";
import { consentsOf, gatherFields } from "../incidents/top-level.ts";
import type { Decision } from "./decide.ts";
import { decide } from "./decide.ts";

interface UpdateTaskArguments extends FieldArguments, ConsentArguments {
  identifier: string;
  comment?: string;
  approval?: Decision;
  allow_duplicate?: boolean;
  dry_run?: boolean;
}

/** A preview says what a stock instance does. After the write, the item or request is read to see what this one did. */
async function reportOwner(call: Call, { table, row }: Task) {
  const owner = closableOwner(table, row);
  const read =
    owner &&
    (await orFailure(
      call
        .recordsOf(relatedTask(owner.table))
        .locate({ field: "sys_id", value: owner.id }, ["state", "active"]),
    ));
  if (!owner || !read || read instanceof Failure || read.values.active !== "false") return false;
  call.warnings.add("assumed", `That closed ${owner.name} too: it is ${quoted(shown(read, "state"))}.`, [
    { code: "owner_closed", text: owner.name, stored: shown(read, "state") },
  ]);
  return true;
}

const present = (call: Call, { table, row }: Task, result: Parameters<typeof presentWrite>[1]) =>
  presentWrite(call, { ...result, row }, table);

export async function updateTask(call: Call, given: UpdateTaskArguments): Promise<Incident> {
  const { metadata, policy, warnings, writer } = call;
  const { approval, comment, dry_run } = given;
  const fields = gatherFields(given);
  policy.assertMayUpdate();
  if (approval && Object.keys(fields).length > 0)
    throw invalid("With `approval`, give only a `comment`. Change anything else in a call of its own.");
  const identifier = parseIdentifier(given.identifier, metadata.origin, "task");
  metadata.prefetch();
  const task = await locateTask(call, identifier, "Change it with update_incident.");
  if (approval) {
    const result = await decide(call, task, approval, given);
    const now =
      result.status === "written"
        ? await orFailure(readFrom(call, task.table, { field: "sys_id", value: task.row.id }))
        : task;
    const latest = now instanceof Failure ? task : now;
    if (result.status === "written" && latest.row.values.approval && latest !== task)
      warnings.add("assumed", `Its overall approval is now ${quoted(shown(latest.row, "approval"))}.`, [
        { code: "approval_now", stored: shown(latest.row, "approval") },
      ]);
    // The changes are those of the approval's own record, whose `state` is not the task's.
    const renamed = ("changes" in result ? result.changes : undefined)?.map((change) =>
      change.field === "state" ? { ...change, field: "my_approval" } : change,
    );
    return { ...(await present(call, latest, result)), _changes: renamed };
  }

  policy.assertMayUpdate(task.table);
  if (comment !== undefined) fields.comment = comment;
  if (Object.keys(fields).length === 0)
    throw invalid(
      "There is nothing to change. Give `state`, `assigned_to`, `group`, a note, `approval` or `fields`.",
    );
  if (typeof fields.state === "string") fields.state = await stateMeant(call, task.table, fields.state);
  const options = { ...consentsOf(given), allowDuplicate: given.allow_duplicate };
  const [write] = await writer.updates(
    taskTable(task.table),
    [{ target: { row: task.row }, fields }],
    options,
  );
  const result = await writer.runOne(write as Write, dry_run);
  const hasEnded =
    result.status === "written" && task.row.values.active !== "false" && result.row.values.active === "false";
  if (!(hasEnded && (await reportOwner(call, task))) && (hasEnded || result.status === "previewed"))
    for (const detail of result.write?.details ?? [])
      warnings.add("assumed", detail, result.write?.detailReasons);
  return present(call, { table: task.table, row: result.row }, result);
}
