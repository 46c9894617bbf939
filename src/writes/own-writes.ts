// Which versions of a record one person wrote through this server, so that their watch can leave those out.
// `sys_updated_by` names only the last writer, and on a shared account it names everyone.

import * as z from "zod";
import { DAY } from "../core/clock.ts";
import { orFailure } from "../core/failure.ts";
import { fingerprint } from "../core/fingerprint.ts";
import type { WriteContext } from "./context.ts";
import { versionOf } from "./idempotency/locks.ts";
import type { PreparedWrite, Sent } from "./write.ts";

const LIFETIME = 7 * DAY;

/** Format 1: by field, the mark of the value that the write stored. */
const OwnWrite = z.object({ version: z.literal(1), fields: z.record(z.string(), z.string()) });

/** Tells two values of a field apart, and is too short to hold either. */
export const markOf = (recordId: string, value = "") => fingerprint(recordId, value).slice(0, 8);

const keyOf = ({ ledger, requester }: WriteContext, recordId: string, version: number) =>
  ledger.key("own", requester.principal, recordId, version);

export async function noteOwnWrite(context: WriteContext, { before, table }: PreparedWrite, sent: Sent) {
  const { row, changes } = sent;
  const updates = versionOf(row) - (before.id ? versionOf(before) : -1);
  if (!table.isPrimary || sent.outcome === "replayed" || !(updates > 0)) return;
  // Where others wrote at the same moment, a change that was not asked for may be theirs.
  const ours = changes.filter(({ automatic, from, to }) => from !== to && (!automatic || updates === 1));
  const fields = Object.fromEntries(ours.map(({ field }) => [field, markOf(row.id, row.values[field])]));
  // Without the entry the write is only reported as someone else's.
  await orFailure(
    context.store.set(keyOf(context, row.id, versionOf(row)), { version: 1, fields }, LIFETIME),
  );
}

/** The marks of what this person's write stored as that version; undefined if it is not known to be theirs. */
export async function ownWrite(context: WriteContext, recordId: string, version: number) {
  return OwnWrite.safeParse(await context.store.get(keyOf(context, recordId, version))).data?.fields;
}
