import type { Risks } from "../policy/leaks.ts";
import { NO_RISKS, risksOf } from "../policy/leaks.ts";
import { unredacted } from "../policy/redaction.ts";
import type { Row } from "../servicenow/row.ts";
import { shown } from "../servicenow/row.ts";
import type { WriteContext } from "./context.ts";
import { noteKey } from "./idempotency/repeats.ts";
import { findNote } from "./verify/notes.ts";
import type { PreparedWrite } from "./write.ts";

/** The work notes on the record that this person wrote. On a shared account, only the ledger knows whose they are. */
async function ownNotes({ ledger, metadata, requester, settings }: WriteContext, before: Row) {
  const field = { name: "work_notes", label: "", kind: "journal" } as const;
  const entries = (await findNote(metadata, before, { field, value: "" }))?.ownEntries ?? [];
  const certain = entries.filter(({ isMine }) => isMine);
  if (requester.principal === undefined || settings.OIDC_ISSUER) return certain;
  const written = await Promise.all(
    certain.map(({ text }) => ledger.recall(noteKey(ledger, before, { field, value: text }))),
  );
  return certain.filter((_, index) => written[index]);
}

/** Asks the leak guard about one write. */
export async function assessRisks(
  context: WriteContext,
  { audience, before }: PreparedWrite,
): Promise<Risks> {
  const { texts = [], outsiders = [], callers = [unredacted(before).values.caller_id ?? ""] } = audience;
  if (!context.policy.guardsAgainstLeaks || texts.length + outsiders.length === 0) return NO_RISKS;
  const memory = await context.recall();
  const mayRepeat = before.id !== "" && memory.sources.length > 0;
  // The other fields are this record's caller's, and a child's caller cannot see them.
  const fields = callers.length > 1 ? [] : ["short_description", "description", "close_notes"];
  const isSameCaller = callers[0] === (unredacted(before).values.caller_id ?? "");
  return risksOf(
    {
      texts,
      outsiders,
      callers: callers.map((caller) => caller.toLowerCase()),
      record: [before.values.number ?? "", before.id],
      alreadyVisible: isSameCaller ? ["comments", ...fields].map((field) => shown(before, field)) : [],
      ownNotes: mayRepeat ? await ownNotes(context, before) : [],
    },
    memory,
  );
}
