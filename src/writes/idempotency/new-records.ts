// How a created record is found again: by the sys_id that we gave it, or failing that by its words.

import { randomUUID } from "node:crypto";
import { DAY } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { redact } from "../../policy/redaction.ts";
import { scanByKey } from "../../records/scan.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, toStoredTime } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import type { Table } from "../../tables/table.ts";
import type { WriteContext } from "../context.ts";
import { wasCreatedWith } from "../verify/altered.ts";
import type { Ledger, NewEntry } from "./ledger.ts";
import { SETTLING_TIME } from "./ledger.ts";

const LONGEST_SEND = 2 * SETTLING_TIME;
const STEM_LENGTH = 24;

/** How long the ledger keeps a key, which matters on an instance that picks its own sys_ids. */
export const KEY_LIFETIME = 30 * DAY;

/** Our sys_ids end in a checksum, so that a record made under another key is never taken for this one. */
const withChecksum = (stem: string) => stem + fingerprint("sys_id", stem).slice(0, 32 - STEM_LENGTH);

const isOurs = (sysId: string) => withChecksum(sysId.slice(0, STEM_LENGTH)) === sysId;

export const freshSysId = () => withChecksum(fingerprint(randomUUID()).slice(0, STEM_LENGTH));

/** The same key gives the same sys_id in every process and release: never change this derivation. */
export async function keyedSysId(
  { metadata, settings }: WriteContext,
  { spec: { table } }: Table,
  key: string,
  isShared = false,
): Promise<string> {
  const user = isShared ? null : ((await metadata.instance.identity())?.id ?? settings.USERNAME ?? "");
  return withChecksum(fingerprint(table, metadata.origin, user, key).slice(0, STEM_LENGTH));
}

/** Marks a record with an id of the instance's choosing as the result of one create, so that no other takes it. */
export const ownershipOf = (ledger: Ledger, storedId: string, sentId: string): NewEntry => ({
  key: ledger.sharedKey("created", storedId),
  details: { sentId },
});

/** Not through `Records`, as the record may since have left the policy's scope and must still not be made twice. */
export async function findById(
  { api, policy }: WriteContext,
  { spec: { table, noun } }: Table,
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

/** An earlier try of a create. Without `sentId`, its ledger entry was damaged, and any id may be its. */
export interface Attempt {
  sentId?: string;
  since: number;
}

async function idByWords(
  { api, metadata, ledger }: WriteContext,
  { spec, identifyingFields, isKept }: Table,
  plan: Planned[],
  { sentId, since }: Attempt,
) {
  const author = (await metadata.instance.identity())?.userName;
  const query = allOf(
    where("sys_created_on", ">=", toStoredTime(since)),
    ...(author ? [where("sys_created_by", "=", author)] : []),
  );
  // A form's script may put the words in any field.
  const fields = isKept ? undefined : [...identifyingFields, "sys_created_on", "sys_created_by"];
  let isInDoubt = false;
  const isAlike = (row: Row) =>
    !(sentId && isOurs(row.id)) &&
    fromStoredTime(row.values.sys_created_on) >= fromStoredTime(toStoredTime(since)) &&
    // With no words to go by, a record that was made much later is another one.
    (identifyingFields.length > 0 ||
      !sentId ||
      fromStoredTime(row.values.sys_created_on) < since + LONGEST_SEND) &&
    (!author || row.values.sys_created_by === author) &&
    plan.every((planned) => !identifyingFields.includes(planned.field.name) || wasCreatedWith(row, planned));
  for await (const { rows } of scanByKey((page) => api.list(spec.table, { ...page, fields }), query)) {
    for (const row of rows.filter(isAlike)) {
      const { id } = row;
      const owner = sentId ? await ledger.recall(ownershipOf(ledger, id, sentId).key) : undefined;
      if ((owner?.sentId ?? sentId) !== sentId) continue;
      if (!isKept || plan.some((planned) => isKept(row, planned))) return id;
      isInDoubt = true;
    }
  }
  if (isInDoubt)
    throw new Failure(
      "outcome_unknown",
      `This account made another ${spec.noun} at about that time, in other words. Look whether it is this one, and if not, word this one differently.`,
    );
  return undefined;
}

/**
 * The record that an unanswered create made, if it has been stored. Some instances ignore our sys_id. Unless
 * this one is known to keep it, a record with the same words that this account made since the send counts too.
 */
export async function findUnanswered(
  context: WriteContext,
  table: Table,
  plan: Planned[],
  attempt: Attempt,
): Promise<Row | undefined> {
  if (attempt.sentId && !table.submit) {
    const byId = await findById(context, table, attempt.sentId);
    if (byId || context.state.clientSysId === "honoured") return byId;
  }
  const id = await idByWords(context, table, plan, attempt);
  if (!id) return undefined;
  context.warnings.add(
    "guessed",
    `This ${table.spec.noun} was recognised by its author, time and text, not by its id. If a second one is really wanted, word it differently.`,
  );
  return findById(context, table, id);
}
