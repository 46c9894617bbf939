import { randomUUID } from "node:crypto";
import { access, constants, open, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { Failure, orFailure } from "../core/failure.ts";
import { refusedByPolicy } from "../policy/policy.ts";
import type { WriteContext } from "./context.ts";
import type { PreparedWrite } from "./write.ts";

const FORMAT_VERSION = 1;
const NEWLINE = 0x0a;

type AuditedWrite = Pick<PreparedWrite, "record" | "fields"> & { table?: string };

interface AuditedOutcome {
  /** `stored`, `partly_stored`, `ignored`, `replayed`, or an error code. */
  outcome: string;
  record?: AuditedWrite["record"];
  transactionId?: string;
}

const causeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

const unwritable = (cause: string | undefined) =>
  refusedByPolicy(`SERVICENOW_AUDIT_LOG cannot be written (${cause}), and no write goes unrecorded.`);

/** Why the log would refuse a write, as far as that shows without writing to it. */
export async function auditBlocker(path: string | undefined): Promise<Failure | undefined> {
  if (!path) return undefined;
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) return unwritable("EISDIR");
  return access(found ? path : `${dirname(path)}/.`, constants.W_OK).then(
    () => undefined,
    (error) => unwritable(causeOf(error)),
  );
}

/** A full disk can leave half a line. A log that can only be appended to, such as a pipe, counts as whole. */
async function endsMidLine(path: string, size: number): Promise<boolean> {
  const file = size > 0 ? await open(path, "r").catch(() => undefined) : undefined;
  if (!file) return false;
  const { buffer } = await file.read(Buffer.alloc(1), 0, 1, size - 1).finally(() => file.close());
  return buffer[0] !== NEWLINE;
}

async function appendLine(path: string, line: string) {
  const file = await open(path, "a", 0o600);
  try {
    const isBroken = await endsMidLine(path, (await file.stat()).size);
    await file.appendFile(`${isBroken ? "\n" : ""}${line}\n`);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Writes the line that must precede a write, and returns the function that writes the one after it. */
export async function beginAudit(
  { settings, metadata, requester, clock, warnings }: WriteContext,
  write: AuditedWrite,
): Promise<(outcome: AuditedOutcome) => Promise<void>> {
  const path = settings.AUDIT_LOG;
  if (!path) return () => Promise.resolve();
  const me = await orFailure(metadata.instance.identity());
  const { tool, client, principal = null } = requester;
  const user = (me instanceof Failure ? undefined : me?.userName) ?? settings.USERNAME ?? null;
  const id = randomUUID();
  const append = (phase: string, more: object) => {
    const time = new Date(clock.now()).toISOString();
    const who = { instance: metadata.origin, user, principal, client, tool };
    return appendLine(
      path,
      JSON.stringify({ version: FORMAT_VERSION, time, id, phase, ...who, ...write, ...more }),
    );
  };
  await append("before", {}).catch((error) => {
    throw unwritable(causeOf(error));
  });
  return ({ outcome, record = write.record, transactionId }) =>
    append("after", { record, outcome, transaction_id: transactionId ?? null }).catch((error) => {
      warnings.add("storage", `The outcome could not be added to the audit log (${causeOf(error)}).`);
    });
}
