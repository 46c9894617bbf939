// How an update is recognised when it is asked for again.

import { SECOND } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Metadata } from "../../instance/metadata.ts";
import { unredacted } from "../../policy/redaction.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import type { Planned } from "../../tables/planned.ts";
import { holds, isNote } from "../../tables/planned.ts";
import type { WriteContext } from "../context.ts";
import { holdsOrAltered } from "../verify/altered.ts";
import { findNote } from "../verify/notes.ts";
import { checkEarlierTry, isRepeatOf } from "./exactly-once.ts";
import type { Ledger, NewEntry } from "./ledger.ts";
import { REPEAT_TIME } from "./ledger.ts";

type Checking = Pick<WriteContext, "ledger" | "metadata" | "warnings" | "requester">;

/** Only what the call names counts, as an edited list and an implied field can differ between tries. */
export const planFingerprint = (plan: Planned[]) =>
  fingerprint(
    plan
      .filter(({ isImplied }) => !isImplied)
      .map(({ field, value, edit, relative }) => [field.name, edit ?? relative ?? value])
      .sort(),
  );

export const noteKey = (ledger: Ledger, { id }: Row, { field, value }: Planned) =>
  ledger.personalKey("note", id, field.name, asText(value).trim());
const listKey = (ledger: Ledger, { id }: Row, { field }: Planned) => ledger.sharedKey("list", id, field.name);
const updateKey = (ledger: Ledger, { id }: Row, write: string) => ledger.personalKey("update", id, write);
const isList = ({ field }: Planned) => field.kind === "list";

interface FieldEntry extends NewEntry {
  /** The note or list that it is for; none for the write as a whole. */
  field?: string;
}

/** A note has an entry of its own, so that it is recognised through any tool and beside any fields. */
export async function entriesOf(
  { ledger, metadata }: Checking,
  before: Row,
  plan: Planned[],
  asked: Planned[],
): Promise<FieldEntry[]> {
  const write = planFingerprint(asked);
  const version = unredacted(before).values.sys_mod_count;
  const notes = plan.filter(isNote).map(async (note) => ({
    field: note.field.name,
    key: noteKey(ledger, before, note),
    details: { write, version, copies: (await findNote(metadata, before, note))?.copies },
  }));
  const lists = plan.filter(isList).map((list) => ({
    field: list.field.name,
    key: listKey(ledger, before, list),
    details: { write, value: fingerprint(asText(list.value)) },
  }));
  const whole =
    notes.length > 0
      ? []
      : [{ key: updateKey(ledger, before, write), details: { request: ledger.requestKey } }];
  return [...(await Promise.all(notes)), ...lists, ...whole];
}

/** Whether the note is already stored, and if the client missed that answer, the write that carried it. */
async function earlierNote(
  { ledger, metadata, requester }: Checking,
  before: Row,
  note: Planned,
  allowDuplicate: boolean,
) {
  const key = noteKey(ledger, before, note);
  const found = await findNote(metadata, before, note);
  // A damaged entry has lost its count of older copies, so only a copy as young as an entry can be is taken for it.
  const earlier = await checkEarlierTry(
    ledger,
    key,
    ({ copies = 0, wasDamaged }) =>
      (found?.copies ?? 0) > copies &&
      !(wasDamaged && Number(found?.latestAt) < metadata.now() - REPEAT_TIME),
  );
  if (earlier.status === "lost" && !found && !allowDuplicate) {
    const { version } = earlier.entry;
    if (version === undefined || version !== unredacted(before).values.sys_mod_count)
      throw new Failure(
        "outcome_unknown",
        `An earlier try of this note got no clear answer, the record may have changed since, and \`${note.field.name}\` cannot be read. Check in ServiceNow; \`allow_duplicate\` sends it regardless.`,
      );
  }
  const mayBeThere = found?.copies !== 0 || earlier.entry?.isAltered === true;
  const missed =
    earlier.status === "stored" && !earlier.isConfirmed && mayBeThere ? earlier.entry : undefined;
  // On a team server the journal shows the account, and only the ledger knows which person wrote.
  const isRecent =
    (found?.isRecent && requester.principal === undefined) || (mayBeThere && isRepeatOf(ledger, earlier));
  return {
    isStored: missed !== undefined || (!allowDuplicate && isRecent),
    missed: missed && {
      key,
      details: { write: missed.write, copies: missed.copies, isAltered: missed.isAltered },
    },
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
        { isPending: true },
      );
  }
}

interface Remainder {
  /** What is not already stored by an earlier try. Empty for a plain repeat. */
  plan: Planned[];
  /** The entries of earlier tries that this call has found stored, and is about to report. */
  recovered: NewEntry[];
}

/** `passedOn` holds the notes that have reached the record from another write of the same call. */
export async function withoutRepeats(
  context: Checking,
  before: Row,
  asked: Planned[],
  { allowDuplicate = false, passedOn }: { allowDuplicate?: boolean; passedOn: Planned[] },
): Promise<Remainder> {
  const { ledger, warnings } = context;
  const write = planFingerprint(asked);
  const recovered: NewEntry[] = [];
  const rest: Planned[] = [];
  for (const planned of asked.filter((planned) => !passedOn.includes(planned))) {
    const earlier = isNote(planned) ? await earlierNote(context, before, planned, allowDuplicate) : undefined;
    if (earlier?.missed) recovered.push(earlier.missed);
    if (!earlier?.isStored) rest.push(planned);
    else
      warnings.add(
        "repeat",
        `This account has already added this text to \`${planned.field.name}\`, so it was not added again. \`allow_duplicate\` adds it regardless.`,
      );
  }
  const isAllHeld = rest.every((planned) => !isNote(planned) && holds(before, planned));
  if (!rest.some(isNote)) {
    const key = updateKey(ledger, before, write);
    const hasLanded = () => rest.every((planned) => holdsOrAltered(before, planned));
    const earlier = await checkEarlierTry(ledger, key, hasLanded);
    if (earlier.status === "stored" && !earlier.isConfirmed)
      recovered.push({ key, details: { write, request: ledger.requestKey } });
  }
  // An unanswered write that landed did so whole, so sending its fields again could only undo a colleague's change.
  const hasLandedWhole = recovered.some(({ details }) => details.write === write);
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
  if (plan.every((planned) => holdsOrAltered(now, planned))) return true;
  const isMine = unredacted(now).values.sys_updated_by === (await metadata.instance.identity())?.userName;
  return isMine && plan.some((planned) => holds(now, planned) && !holds(before, planned));
}
