import { canReadField, canWrite } from "../access.ts";
import { createIncident, updateIncident } from "../database/incidents.ts";
import {
  createTask,
  INSERTABLE_TABLES,
  READ_ONLY_COLUMNS,
  UPDATABLE_TABLES,
  updateTask,
} from "../database/tasks.ts";
import { employeeInsert, employeeUpdate, isEmployee } from "../employees.ts";
import { requireRow } from "../instance.ts";
import { isActiveState } from "../profiles.ts";
import { operationFailed, Refusal, writeDenied } from "../refusal.ts";
import { type Column, isJournal, isNumeric, isTemporal } from "../schema/column.ts";
import type { Row, Table } from "../table.ts";
import { fromStored, parseLocal, toStored } from "../time.ts";
import { type Answer, type Call, result } from "./call.ts";
import { presenter } from "./present.ts";
import { readableRow } from "./table-read.ts";

/** A longer `max_length` makes a column of 16 MB, and is not enforced. */
const LONGEST_BOUNDED_COLUMN = 255;

export function bodyOf({ headers, body }: Call): Record<string, unknown> {
  if (!headers["content-type"]) throw new Refusal(400, "Missing Content-Type header");
  if (!headers.accept) throw new Refusal(400, "Missing Accept header");
  if (!headers["content-type"].includes("application/json")) throw new Refusal(415, "Invalid content-type");
  if (typeof body !== "object" || body === null || Array.isArray(body) || body instanceof Uint8Array) {
    throw new Refusal(400, "Exception while reading request", "The payload is not valid JSON.");
  }
  return { ...body };
}

function fromDisplayValue({ instance, account }: Call, column: Column, text: string): string {
  if (column.choices) return column.choices.find((option) => option.label === text)?.value ?? text;
  if (column.type === "glide_date_time") {
    const ms = parseLocal(text, account.timeZone, account.dateFormat);
    return Number.isNaN(ms) ? text : toStored(ms);
  }
  const target = column.type === "reference" ? instance.tables.get(column.reference ?? "") : undefined;
  return target?.where(target.displayField, text)[0]?.sys_id ?? text;
}

/** What a sent value is stored as, or nothing when it is ignored. */
function storedValue(call: Call, column: Column, sent: unknown): string | undefined {
  const { nullWrite, evaluatesJavascriptValues } = call.instance.behaviours;
  if (sent === null) return nullWrite === "clears" ? "" : undefined;
  const raw = typeof sent === "object" ? JSON.stringify(sent) : String(sent);
  if (raw === "NULL" || (evaluatesJavascriptValues && raw.startsWith("javascript:"))) return "";
  if (raw === "") return column.choices ? undefined : "";
  if (isJournal(column)) return raw;
  const text = call.params.sysparm_input_display_value === "true" ? fromDisplayValue(call, column, raw) : raw;
  if (column.type === "boolean") return String(text === "true" || text === "1");
  if (isNumeric(column)) return Number.isFinite(Number(text)) ? String(Number(text)) : undefined;
  if (isTemporal(column)) return Number.isNaN(fromStored(text)) ? undefined : toStored(fromStored(text));
  return column.maxLength > LONGEST_BOUNDED_COLUMN ? text : text.slice(0, column.maxLength);
}

function acceptedFields(call: Call, table: Table, body: Record<string, unknown>): Row {
  const fields: Row = {};
  for (const [name, sent] of Object.entries(body)) {
    const column = table.columns.get(name);
    if (!column || name.startsWith("sys_") || (isJournal(column) && column.type !== "journal_input"))
      continue;
    if (
      call.instance.behaviours.writeProtectedFields.includes(name) ||
      READ_ONLY_COLUMNS[table.name]?.includes(name)
    )
      continue;
    const value = canReadField(call, table.name, name) ? storedValue(call, column, sent) : undefined;
    if (value !== undefined) fields[name] = value;
  }
  return fields;
}

export function writer(call: Call): Row {
  return requireRow(call.instance, "sys_user", call.account.credentials.sysId);
}

function written(call: Call, table: Table, row: Row, status: number, headers = {}): Answer {
  if (call.headers["x-no-response-body"] === "true")
    return { status: status === 200 ? 204 : status, headers };
  return result(presenter(call, table)(row), status, headers);
}

const mayWrite = (call: Call, { name }: Table, tables: string[]) =>
  (name === "incident" || tables.includes(name)) && canWrite(call);

function insert(call: Call, table: Table, fields: Row): Row {
  if (isEmployee(call)) {
    const kept = { ...employeeInsert(call, table.name, fields), sys_id: fields.sys_id ?? "" };
    return createIncident(call.instance, kept, writer(call));
  }
  if (table.name === "incident") return createIncident(call.instance, fields, writer(call));
  return createTask(call.instance, table, fields, writer(call));
}

function update(call: Call, table: Table, row: Row, sent: Row): void {
  const fields = isEmployee(call) ? employeeUpdate(call, table.snapshot(row), sent) : sent;
  if (table.name === "incident") updateIncident(call.instance, row, fields, writer(call));
  else updateTask(call.instance, table, row, fields, writer(call));
}

export function checkMayUpdate(call: Call, table: Table, row: Row): void {
  const isFrozen = call.instance.behaviours.closedIncidents === "forbidden" && !isActiveState(row.state);
  const isAnothersApproval =
    table.name === "sysapproval_approver" && row.approver !== call.account.credentials.sysId;
  if (
    !mayWrite(call, table, UPDATABLE_TABLES) ||
    isAnothersApproval ||
    (isFrozen && table.name === "incident")
  )
    throw writeDenied("Update");
}

export function createRecord(call: Call, table: Table): Answer {
  const { instance } = call;
  const { clientSysId, sysIdCollision } = instance.behaviours;
  const body = bodyOf(call);
  const chosenId =
    typeof body.sys_id === "string" && clientSysId !== "ignored" ? body.sys_id.slice(0, 32) : "";
  if (!mayWrite(call, table, INSERTABLE_TABLES) || (chosenId && clientSysId === "refused")) {
    throw writeDenied("Insert");
  }
  const fields = acceptedFields(call, table, body);
  const existing = table.get(chosenId);
  if (existing && sysIdCollision === "refused") {
    const name = table.numberPrefix ? fields.number || table.takeNumber() : chosenId;
    throw operationFailed(`Error during insert of ${table.name} (${name})`);
  }
  if (existing) update(call, table, existing, fields);
  const row = existing ?? insert(call, table, { ...fields, sys_id: chosenId });
  return written(call, table, row, 201, {
    Location: `${call.url.origin}/api/now/table/${table.name}/${row.sys_id}`,
  });
}

export function updateRecord(call: Call, table: Table, sysId: string): Answer {
  const body = bodyOf(call);
  const row = readableRow(call, table, sysId);
  checkMayUpdate(call, table, row);
  update(call, table, row, acceptedFields(call, table, body));
  return written(call, table, row, 200);
}
