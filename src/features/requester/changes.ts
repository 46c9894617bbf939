// What a person does to their own ticket. An instance may ignore or refuse any of it but a comment, so their words
// always go as one.

import { Failure, failedWith, invalid, orFailure } from "../../core/failure.ts";
import type { Incident } from "../../core/results.ts";
import { Warnings } from "../../core/warnings.ts";
import { fold, quoted } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import { STATE } from "../../instance/stock.ts";
import { INCIDENT } from "../../records/spec.ts";
import { isOpen } from "../../records/states.ts";
import type { Task } from "../../records/tasks.ts";
import { shown } from "../../servicenow/row.ts";
import { producedIncidents } from "../../tables/incident/producer.ts";
import { INCIDENTS } from "../../tables/incident/table.ts";
import type { Fields } from "../../tables/planned.ts";
import { didNotTake } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";
import { taskTable } from "../../tables/task/table.ts";
import type { Write } from "../../writes/write.ts";
import type { UploadArguments } from "../attachments/upload.ts";
import { addAttachment } from "../attachments/upload.ts";
import type { Call } from "../call.ts";
import { createIncident } from "../incidents/create.ts";
import { presentWrite } from "../incidents/present-write.ts";
import { locateTicket } from "./tickets.ts";

const URGENCIES = { high: "1", medium: "2", low: "3" };
export type Urgency = keyof typeof URGENCIES;
/** Any other code would claim something that the desk did. Older instances say "Closed/Resolved by Caller". */
const BY_CALLER =
  /^(closed ?\/ ?)?(resolv|resuelt|solved|solucionad)\S* (by|pel[oa]|por) (the |el )?(propri[oa] )?(caller|user|requester|customer|solicitante|usuari[oa]|cliente)$/;

const STOCK_CODE = "Resolved by caller";

interface TicketArguments {
  identifier: string;
  dry_run?: boolean;
}

function assertNotFinished({ table, row }: Task) {
  if (row.values.active === "false")
    throw new Failure(
      "invalid_input",
      `${row.values.number} is finished (${quoted(shown(row, "state"))}), and nobody looks at it any more. ${table === INCIDENT.table ? "If the trouble is back, report it with create_incident, and mention this number." : "Order it again, or report a problem with create_incident."}`,
      { reasons: [{ code: "finished" }] },
    );
}

function remarkIfFixed({ metadata, warnings }: Call, { table, row }: Task) {
  if (table === INCIDENT.table && !isOpen(metadata, row))
    warnings.add(
      "remark",
      "It was marked as fixed, and this does not reopen it. If the trouble is back, use update_incident with `reopen`.",
      [{ code: "not_reopened" }],
    );
}

const rulesOf = (table: string): Table => (table === INCIDENT.table ? INCIDENTS : taskTable(table));

async function write(
  call: Call,
  { table, row }: Task,
  fields: Fields,
  isDryRun?: boolean,
): Promise<Incident> {
  call.policy.assertMayUpdate(table);
  const [update] = await call.writer.updates(rulesOf(table), [{ target: { row }, fields }], {
    // Whoever reopens a ticket knows that it was resolved, though they may last have been shown it open.
    expectedVersion: fields.state === STATE.inProgress ? row.values.sys_mod_count : undefined,
  });
  return presentWrite(call, await call.writer.runOne(update as Write, isDryRun), table);
}

export async function comment(call: Call, given: TicketArguments & { text: string }): Promise<Incident> {
  const [task] = await Promise.all([locateTicket(call, given.identifier), call.metadata.schema()]);
  assertNotFinished(task);
  remarkIfFixed(call, task);
  return write(call, task, { comments: given.text }, given.dry_run);
}

export const attach = (call: Call, given: UploadArguments) =>
  addAttachment(call, given, async (_, typed) => {
    const task = await locateTicket(call, typed);
    assertNotFinished(task);
    return { table: rulesOf(task.table), row: task.row };
  });

/** Asks for the change together with the words. If the change is refused, the words go alone. */
async function changeOrComment(
  call: Call,
  task: Task,
  change: Fields,
  words: string,
  isDryRun?: boolean,
): Promise<Incident> {
  const { id } = await call.metadata.me();
  const { caller_id, opened_by } = task.row.values;
  // A watcher may only comment, whatever the account could do.
  const mayChange = task.table === INCIDENT.table && [caller_id, opened_by].includes(id);
  const attempt = async (fields: Fields) => {
    const outcome = mayChange ? await orFailure(write(call, task, fields, isDryRun)) : undefined;
    if (!(outcome instanceof Failure)) return outcome?._blockers ? undefined : outcome;
    if (!failedWith(outcome, "forbidden", "rejected", "invalid_input")) throw outcome;
    return undefined;
  };
  const took = ({ _changes }: Incident, field: string) =>
    _changes?.some((one) => one.field === field && !didNotTake(one));
  const missedBy = (stored: Incident) =>
    ["state", "urgency"].filter(
      (field) => field in change && !(isDryRun ? took(stored, field) : stored[field] === change[field]),
    );
  // The desk's advice on a refusal is of no use to a requester, so the second try starts with no warnings.
  const afresh = { ...call, warnings: new Warnings() };
  const result =
    (await attempt({ ...change, comments: words })) ??
    (await write(afresh, task, { comments: words }, isDryRun));
  // Words that were sent a moment ago make the whole write a repeat, although the change may be new.
  const alone = result._replayed && missedBy(result).length > 0 ? await attempt(change) : undefined;
  if (alone && missedBy(alone).length === 0) return { ...alone, _outcome: "changed", _warnings: [] };
  const missed = missedBy(result);
  if (missed.length === 0) return { ...result, _outcome: "changed" };
  const reached = took(result, "comments")
    ? `Your words ${isDryRun ? "would reach" : "reached"} the desk as a comment.`
    : "Your comment was not stored either. Contact the desk another way.";
  const what = missed.map(
    (field) =>
      `${field} ${isDryRun ? "would stay" : "is still"} ${quoted(result._labels[field] ?? shown(task.row, field))}`,
  );
  const warnings = new Warnings();
  warnings.add(
    "not_applied",
    `Its ${what.join(", and its ")}: only the desk can change that here. ${reached}`,
  );
  return { ...result, _outcome: "commented", _warnings: warnings.messages };
}

export async function escalateOrReopen(
  call: Call,
  given: TicketArguments & { comment: string; urgency?: Urgency; reopen?: boolean },
): Promise<Incident> {
  if (!given.urgency && !given.reopen)
    throw invalid("Give `urgency` or `reopen`. For words alone, use add_incident_comment.");
  const [task] = await Promise.all([locateTicket(call, given.identifier), call.metadata.schema()]);
  assertNotFinished(task);
  const reopens = given.reopen && !isOpen(call.metadata, task.row);
  if (given.reopen && !reopens)
    call.warnings.add("remark", "It is still open, so there was nothing to reopen.", [
      { code: "already_so" },
    ]);
  if (!given.reopen) remarkIfFixed(call, task);
  const change = {
    ...(reopens && { state: STATE.inProgress }),
    ...(given.urgency && { urgency: URGENCIES[given.urgency] }),
  };
  return changeOrComment(call, task, change, given.comment, given.dry_run);
}

export async function markFixed(call: Call, given: TicketArguments & { notes: string }): Promise<Incident> {
  const { metadata } = call;
  const [task, schema] = await Promise.all([locateTicket(call, given.identifier), metadata.schema()]);
  assertNotFinished(task);
  const { choices, choicesPartial } = fieldOf(schema, "close_code");
  const offered = choices?.find(({ value, label }) =>
    [value, label].some((text) => BY_CALLER.test(fold(text))),
  );
  const code = offered?.value ?? ((!choices || choicesPartial) && STOCK_CODE);
  const resolution = {
    state: metadata.resolvedStates[0] ?? "",
    close_notes: given.notes,
    ...(code && { close_code: code }),
  };
  // The desk's own resolution is not written over.
  const isResolved = task.table === INCIDENT.table && !isOpen(metadata, task.row);
  if (isResolved) call.warnings.add("remark", "It was already marked as fixed.", [{ code: "already_so" }]);
  return changeOrComment(call, task, isResolved ? {} : resolution, given.notes, given.dry_run);
}

interface ReportArguments {
  short_description: string;
  description?: string;
  urgency?: Urgency;
  idempotency_key?: string;
  allow_duplicate?: boolean;
  dry_run?: boolean;
}

export async function report(call: Call, { urgency, ...given }: ReportArguments): Promise<Incident> {
  const producer = call.settings.REPORT_PRODUCER;
  const fields = urgency && { urgency: URGENCIES[urgency] };
  return createIncident(
    call,
    { ...given, caller: "me", fields },
    producer ? await producedIncidents(call, producer) : INCIDENTS,
  ).catch((error) => {
    if (producer || !failedWith(error, "forbidden") || error.details.wasStored) throw error;
    throw new Failure(
      error.code,
      `${error.message} Use the portal for now. If the instance takes reports only through a form, whoever runs this server can set SERVICENOW_REPORT_PRODUCER.`,
      error.details,
    );
  });
}
