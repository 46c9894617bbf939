// How a created record is found again: by the sys_id that we gave it, or failing that by its words.
import { randomUUID } from "node:crypto";
import { DAY } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { redact } from "../../policy/redaction.ts";
import { scanByKey } from "../../records/scan.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, toStoredTime } from "../../servicenow/row.ts";
import type { WriteContext } from "../context.ts";
import type { Planned } from "../plan/resolve.ts";
import { holds } from "../verify/compare.ts";
import type { Claim, Ledger } from "./ledger.ts";

const STEM_LENGTH = 24;
const SHORTEST_CUT = 80;

export interface NewRecord {
  table: string;
  noun: string;
  /** The fields that say which record it is. */
  tellingFields: string[];
  /** SERVICENOW_GROUPS applies to it. */
  hasGroup: boolean;
}

const task = (table: string, noun: string, ...more: string[]): NewRecord => ({
  table,
  noun,
  tellingFields: ["short_description", "description", ...more],
  hasGroup: true,
});

/** Every table in which a record is ever made. */
export const NEW_RECORDS = {
  incident: task("incident", "incident", "caller_id"),
  problem: task("problem", "problem"),
  incident_task: task("incident_task", "incident task", "incident"),
  m2m_kb_task: {
    table: "m2m_kb_task",
    noun: "article link",
    tellingFields: ["task", "kb_knowledge"],
    hasGroup: false,
  },
};

/** How long the ledger keeps a key, which matters on an instance that picks its own sys_ids. */
export const KEY_LIFETIME = 30 * DAY;

/** Our sys_ids end in a checksum, so that a record made under another key is never taken for this one. */
const withChecksum = (stem: string) => stem + fingerprint("sys_id", stem).slice(0, 32 - STEM_LENGTH);

const isOurs = (sysId: string) => withChecksum(sysId.slice(0, STEM_LENGTH)) === sysId;

export const freshSysId = () => withChecksum(fingerprint(randomUUID()).slice(0, STEM_LENGTH));

/** The same key gives the same sys_id in every process and release: never change this derivation. */
export async function keyedSysId(
  { metadata, settings }: WriteContext,
  { table }: NewRecord,
  key: string,
): Promise<string> {
  const user = (await metadata.instance.identity())?.id ?? settings.USERNAME ?? "";
  return withChecksum(fingerprint(table, metadata.origin, user, key).slice(0, STEM_LENGTH));
}

/** Marks an incident with an id of the instance's choosing as the result of one create, so that no other takes it. */
export const ownershipOf = (ledger: Ledger, storedId: string, sentId: string): Claim => ({
  key: ledger.sharedKey("created", storedId),
  evidence: { sentId },
});

/** Whether the record holds the value, allowing for a column that cuts long text. */
export function holdsOrCut(row: Row, planned: Planned): boolean {
  const stored = row.values[planned.field.name] ?? "";
  const isFull =
    stored.length >= SHORTEST_CUT && stored.length === (planned.field.maxLength ?? stored.length);
  return holds(row, planned) || (isFull && String(planned.value).startsWith(stored));
}

/** Not through `Records`, as the incident may since have left the policy's scope and must still not be made twice. */
export async function findById(
  { api, policy }: WriteContext,
  { table, noun }: NewRecord,
  sysId: string,
): Promise<Row | undefined> {
  // Unlike a GET by id, a list tells a hidden record from a missing one.
  const { rows, total } = await api.list(table, { query: allOf(where("sys_id", "=", sysId)), limit: 1 });
  if (rows.length === 0 && total === 1) {
    throw new Failure(
      "conflict",
      `This ${noun} was already created (sys_id ${sysId}), but this account may not read it. Do not create it again.`,
      { wasStored: true },
    );
  }
  const row = rows.find(({ id }) => id === sysId);
  return row && redact(row, policy);
}

async function idByWords(
  { api, metadata, ledger }: WriteContext,
  { table, tellingFields }: NewRecord,
  plan: Planned[],
  sentId: string,
  since: number,
) {
  const author = (await metadata.instance.identity())?.userName;
  const query = allOf(
    where("sys_created_on", ">=", toStoredTime(since)),
    ...(author ? [where("sys_created_by", "=", author)] : []),
  );
  const fields = [...tellingFields, "sys_created_on", "sys_created_by"];
  const isAlike = (row: Row) =>
    !isOurs(row.id) &&
    fromStoredTime(row.values.sys_created_on) >= fromStoredTime(toStoredTime(since)) &&
    (!author || row.values.sys_created_by === author) &&
    plan.every((planned) => !tellingFields.includes(planned.field.name) || holdsOrCut(row, planned));
  for await (const { rows } of scanByKey((page) => api.list(table, { ...page, fields }), query)) {
    for (const { id } of rows.filter(isAlike)) {
      const owner = await ledger.recall(ownershipOf(ledger, id, sentId).key);
      if ((owner?.sentId ?? sentId) === sentId) return id;
    }
  }
  return undefined;
}

/**
 * The incident that an unanswered create made, if it has been stored. Some instances ignore our sys_id. Unless
 * this one is known to keep it, an incident with the same words that this account made since the send counts too.
 */
export async function findUnanswered(
  context: WriteContext,
  kind: NewRecord,
  plan: Planned[],
  sentId: string,
  since: number,
): Promise<Row | undefined> {
  const byId = await findById(context, kind, sentId);
  if (byId || context.state.clientSysId === "honoured") return byId;
  const id = await idByWords(context, kind, plan, sentId, since);
  if (!id) return undefined;
  context.warnings.add(
    "assumed",
    `This ${kind.noun} was recognised by its author, time and text, not by its id. If a second one is really wanted, word it differently.`,
  );
  return findById(context, kind, id);
}
