// Where a person's ticket stands: who has it and what it waits for, as values and in plain words.

import { Failure, orFailure } from "../../core/failure.ts";
import type { Standing } from "../../core/results.ts";
import { listed, unique } from "../../core/words.ts";
import { AWAITING_CALLER, STATE } from "../../instance/stock.ts";
import { withIds } from "../../records/local-filter/read.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { isOpen } from "../../records/states.ts";
import type { Task } from "../../records/tasks.ts";
import { allOf, anyOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { shown } from "../../servicenow/row.ts";
import { APPROVALS, AWAITING_DECISION } from "../../tables/task/approvals.ts";
import { ITEM, ordersOrNone, REQUEST, specOf } from "./own-rows.ts";

/** The record whose approval a ticket waits for: itself, or else an item's request. */
const awaitedBy = ({ row }: Task, requests: Task[]) =>
  [row, ...requests.map((request) => request.row).filter(({ id }) => id === row.values.request)].find(
    ({ values }) => values.approval === AWAITING_DECISION,
  );

/** Undefined where approvals cannot be read. */
async function pendingApprovers(
  { recordsOf }: Reader,
  rows: Row[],
): Promise<Map<string, string[]> | undefined> {
  const waiting = unique(rows.map(({ id }) => id));
  if (waiting.length === 0) return new Map();
  const query = allOf(anyOf("sysapproval", waiting), where("state", "=", AWAITING_DECISION));
  const page = await orFailure(recordsOf(APPROVALS).find({ query, fields: ["approver"], limit: 200 }));
  if (page instanceof Failure) return undefined;
  const namesFor = (id: string) =>
    page.rows.filter(({ values }) => values.sysapproval === id).map((row) => shown(row, "approver"));
  return new Map(waiting.map((id) => [id, namesFor(id)]));
}

function standingOf(
  { metadata }: Reader,
  { table, row }: Task,
  awaited?: Row,
  approvers?: string[],
): Standing {
  const { active, hold_reason, state } = row.values;
  const basics = { kind: table, state: shown(row, "state") };
  if (active === "false") return { ...basics, phase: "finished" };
  if (table === INCIDENT.table && !isOpen(metadata, row)) return { ...basics, phase: "fixed" };
  const held = state === STATE.onHold ? hold_reason : "";
  const holders = ["assigned_to", "assignment_group"].map((field) => shown(row, field)).filter(Boolean);
  return {
    ...basics,
    phase: awaited ? "approval" : held === AWAITING_CALLER ? "caller" : "open",
    stage: row.values.stage ? shown(row, "stage") : undefined,
    reason: held && held !== AWAITING_CALLER ? shown(row, "hold_reason") : undefined,
    approvers,
    // The work on a request is done on its items.
    holders: holders.length > 0 || ("assigned_to" in row.values && table !== REQUEST) ? holders : undefined,
  };
}

export async function standingsOf(
  reader: Reader,
  tasks: Task[],
  requests: Task[],
): Promise<(task: Task) => Standing> {
  const approvers = await pendingApprovers(
    reader,
    tasks.flatMap((task) => awaitedBy(task, requests) ?? []),
  );
  return (task) => {
    const awaited = awaitedBy(task, requests);
    return standingOf(reader, task, awaited, awaited && approvers?.get(awaited.id));
  };
}

/** An item is read again for the link to its request, which counts only if it is the person's own too. */
export async function standingOfOne(reader: Reader, task: Task): Promise<Standing> {
  const { table, row } = task;
  const mayWait = table === ITEM && row.values.active !== "false" && !awaitedBy(task, []);
  const [linked, requests] = await Promise.all([
    mayWait
      ? reader.recordsOf(specOf(ITEM)).find({ query: withIds([row.id]), fields: [], limit: 1 })
      : undefined,
    mayWait ? ordersOrNone(reader, REQUEST, true) : [],
  ]);
  const one = { table, row: { ...row, values: { ...row.values, ...linked?.rows[0]?.values } } };
  return (await standingsOf(reader, [one], requests))(one);
}

export function statusOf({ phase, state, stage, reason, approvers, holders }: Standing): string {
  if (phase === "finished") return `Finished (${state}).`;
  if (phase === "fixed") return `Marked as fixed (${state}). You can still reopen it.`;
  const sentences = [
    `${state}${stage ? `, at the stage ${stage}` : ""}.`,
    phase === "approval" &&
      `Waiting for approval${approvers?.length ? ` by ${listed(approvers)}` : ", and who is asked cannot be read"}.`,
    phase === "caller" && "Waiting for the caller's answer.",
    reason && `Reason: ${reason}.`,
    holders && (holders.length > 0 ? `With ${holders.join(", ")}.` : "Nobody has taken it yet."),
  ];
  return sentences.filter(Boolean).join(" ");
}
