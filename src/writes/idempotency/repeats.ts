// How an update is recognised when it is asked for again.
import { SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { unredacted } from "../../policy/redaction.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import type { WriteContext } from "../context.ts";
import { isNote, type Planned } from "../plan/resolve.ts";
import { holds } from "../verify/compare.ts";
import { findNote } from "../verify/notes.ts";
import { checkEarlierTry, isRepeatOf } from "./exactly-once.ts";
import type { Claim, Ledger } from "./ledger.ts";

type Checking = Pick<WriteContext, "ledger" | "metadata" | "warnings">;

/** Only what the call names counts, as an edited list and an implied field can differ between tries. */
export const planFingerprint = (plan: Planned[]) =>
  fingerprint(
    plan
      .filter(({ isImplied }) => !isImplied)
      .map(({ field, value, edit }) => [field.name, edit ?? value])
      .sort(),
  );

const noteKey = (ledger: Ledger, { id }: Row, { field, value }: Planned) =>
  ledger.key("note", id, field.name, asText(value).trim());
const listKey = (ledger: Ledger, { id }: Row, { field }: Planned) => ledger.sharedKey("list", id, field.name);
const isList = ({ field }: Planned) => field.kind === "list";

export interface FieldClaim extends Claim {
  /** The note or list that it is for; none for the write as a whole. */
  field?: string;
}

/** A note has an entry of its own, so that it is recognised through any tool and beside any fields. */
export async function claimsOf(
  { ledger, metadata }: Checking,
  before: Row,
  plan: Planned[],
  asked: Planned[],
): Promise<FieldClaim[]> {
  const write = planFingerprint(asked);
  const version = unredacted(before).values.sys_mod_count;
  const notes = plan.filter(isNote).map(async (note) => ({
    field: note.field.name,
    key: noteKey(ledger, before, note),
    evidence: { write, version, copies: (await findNote(metadata, before, note))?.copies },
  }));
  const lists = plan.filter(isList).map((list) => ({
    field: list.field.name,
    key: listKey(ledger, before, list),
    evidence: { write, value: fingerprint(asText(list.value)) },
  }));
  const whole = notes.length > 0 ? [] : [{ key: ledger.key("update", before.id, write), evidence: {} }];
  return [...(await Promise.all(notes)), ...lists, ...whole];
}

/** Whether the note is already stored, and if the client missed that answer, the write that carried it. */
async function earlierNote(
  { ledger, metadata }: Checking,
  before: Row,
  note: Planned,
  allowDuplicate: boolean,
) {
  const key = noteKey(ledger, before, note);
  const found = await findNote(metadata, before, note);
  const earlier = await checkEarlierTry(ledger, key, ({ copies = 0 }) => (found?.copies ?? 0) > copies);
  if (earlier.fate === "lost" && !found && !allowDuplicate) {
    const { version } = earlier.entry;
    if (version === undefined || version !== unredacted(before).values.sys_mod_count)
      throw new Failure(
        "outcome_unknown",
        `An earlier try of this note got no clear answer, the incident may have changed since, and \`${note.field.name}\` cannot be read. Check in ServiceNow; \`allow_duplicate\` sends it regardless.`,
      );
  }
  const missed =
    earlier.fate === "stored" && !earlier.isConfirmed && found?.copies !== 0 ? earlier.entry : undefined;
  const isRecent = found?.isRecent || (found?.copies !== 0 && isRepeatOf(ledger, earlier));
  return {
    isStored: missed !== undefined || (!allowDuplicate && Boolean(isRecent)),
    missed: missed && { key, evidence: { write: missed.write, copies: missed.copies } },
  };
}

/** A list is sent whole, so another write to it that is still on its way would undo this one when it lands. */
async function assertListsSettled(ledger: Ledger, before: Row, plan: Planned[], write: string) {
  for (const list of plan.filter(isList)) {
    const entry = await ledger.recall(listKey(ledger, before, list));
    if (!entry || entry.state === "stored" || entry.write === write) continue;
    const waitMs = ledger.msUntilSettled(entry);
    if (waitMs > 0 && entry.value !== fingerprint(before.values[list.field.name] ?? ""))
      throw new Failure(
        "conflict",
        `Another write to \`${list.field.name}\` got no clear answer, and would undo this one if it still arrives. Try again in ${Math.ceil(waitMs / SECOND)} s.`,
      );
  }
}

export interface Remainder {
  /** What is not already stored by an earlier try. Empty for a plain repeat. */
  plan: Planned[];
  /** The entries of earlier tries that this call has found stored, and is about to report. */
  recovered: Claim[];
}

export async function withoutRepeats(
  context: Checking,
  before: Row,
  asked: Planned[],
  allowDuplicate: boolean,
): Promise<Remainder> {
  const { ledger, warnings } = context;
  const write = planFingerprint(asked);
  const recovered: Claim[] = [];
  const rest: Planned[] = [];
  for (const planned of asked) {
    const earlier = isNote(planned) ? await earlierNote(context, before, planned, allowDuplicate) : undefined;
    if (earlier?.missed) recovered.push(earlier.missed);
    if (!earlier?.isStored) rest.push(planned);
    else
      warnings.add(
        "repeat",
        `This account has already added this text to \`${planned.field.name}\`, so it was not added again. add_incident_comment with \`allow_duplicate\` adds it regardless.`,
      );
  }
  const isAllHeld = rest.every((planned) => !isNote(planned) && holds(before, planned));
  if (!rest.some(isNote)) {
    const key = ledger.key("update", before.id, write);
    const earlier = await checkEarlierTry(ledger, key, () => isAllHeld);
    if (earlier.fate === "stored" && !earlier.isConfirmed) recovered.push({ key, evidence: { write } });
  }
  // An unanswered write that landed did so whole, so sending its fields again could only undo a colleague's change.
  const hasLandedWhole = recovered.some(({ evidence }) => evidence.write === write);
  if (hasLandedWhole || (rest.length < asked.length && isAllHeld)) return { plan: [], recovered };
  await assertListsSettled(ledger, before, rest, write);
  return { plan: rest, recovered };
}

/** Whether a record that was read back shows this write. A PATCH is atomic, so one sure sign is enough. */
export async function hasLanded(
  metadata: Metadata,
  plan: Planned[],
  before: Row,
  now: Row,
): Promise<boolean> {
  const note = plan.find(isNote);
  if (note) {
    const [earlier, later] = await Promise.all([
      findNote(metadata, before, note),
      findNote(metadata, now, note),
    ]);
    return (later?.copies ?? 0) > (earlier?.copies ?? 0);
  }
  if (plan.every((planned) => holds(now, planned))) return true;
  const isMine = unredacted(now).values.sys_updated_by === (await metadata.instance.identity())?.userName;
  return isMine && plan.some((planned) => holds(now, planned) && !holds(before, planned));
}
