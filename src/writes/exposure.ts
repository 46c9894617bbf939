import { HOUR } from "../core/clock.ts";
import type { Exposure, Risks } from "../policy/leaks.ts";
import { NO_RISKS, risksOf } from "../policy/leaks.ts";
import { unredacted } from "../policy/redaction.ts";
import type { Row } from "../servicenow/row.ts";
import { fromStoredTime, shown } from "../servicenow/row.ts";
import { callerOf } from "../tables/audience.ts";
import type { WriteContext } from "./context.ts";
import { isAccountShared } from "./context.ts";
import { noteKey } from "./idempotency/repeats.ts";
import { findNote } from "./verify/notes.ts";
import type { PreparedWrite } from "./write.ts";

const JUST_LOGGED = HOUR;

/** The users whom a write lets in to its record. The person themselves is never one. */
async function newcomers(
  { metadata }: WriteContext,
  { audience: { subscribers = [] }, before }: PreparedWrite,
  newCaller: string | undefined,
): Promise<Pick<Exposure, "subscribers" | "handover">> {
  if (subscribers.length === 0 && newCaller === undefined) return { subscribers };
  const me = await metadata.instance.identity();
  const from = callerOf(before);
  const { sys_created_by, sys_created_on } = unredacted(before).values;
  const isJustLogged =
    sys_created_by === me?.userName && metadata.now() - fromStoredTime(sys_created_on) < JUST_LOGGED;
  return {
    subscribers: subscribers.filter(({ id }) => id !== me?.id),
    handover: newCaller !== undefined && newCaller !== me?.id ? { from, isJustLogged } : undefined,
  };
}

/** The work notes on the record that this person wrote. On a shared account, only the ledger knows whose they are. */
async function ownNotes({ ledger, metadata, requester, settings }: WriteContext, before: Row) {
  const field = { name: "work_notes", label: "", kind: "journal" } as const;
  const entries = (await findNote(metadata, before, { field, value: "" }))?.ownEntries ?? [];
  const certain = entries.filter(({ isMine }) => isMine);
  if (!isAccountShared({ requester, settings })) return certain;
  const written = await Promise.all(
    certain.map(({ text }) => ledger.recall(noteKey(ledger, before, { field, value: text }))),
  );
  return certain.filter((_, index) => written[index]);
}

/** Asks the leak guard about one write. */
export async function assessRisks(context: WriteContext, write: PreparedWrite): Promise<Risks> {
  const { audience, before } = write;
  const held = callerOf(before);
  const { texts = [], outsiders = [], subscribers = [] } = audience;
  const callers = (audience.callers ?? [held]).map((caller) => caller.toLowerCase());
  const newCaller = held && callers[0] !== held ? callers[0] : undefined;
  const isContained = texts.length + outsiders.length + subscribers.length === 0 && newCaller === undefined;
  if (!context.policy.guardsAgainstLeaks || isContained) return NO_RISKS;
  const memory = await context.recall();
  const mayRepeat = before.id !== "" && texts.length > 0 && memory.sources.length > 0;
  // What the record holds is its own caller's, and a child's caller has not seen it.
  const visible = callers.every((caller) => caller === held)
    ? ["comments", "short_description", "description", "close_notes"]
    : [];
  return risksOf(
    {
      texts,
      outsiders,
      callers,
      ...(await newcomers(context, write, newCaller)),
      record: [before.values.number ?? "", before.id],
      alreadyVisible: visible.map((field) => shown(before, field)),
      ownNotes: mayRepeat ? await ownNotes(context, before) : [],
    },
    memory,
  );
}
