import { Failure } from "../../core/failure.ts";
import { asText, type Row } from "../../servicenow/row.ts";
import type { Call } from "../call.ts";
import { holds } from "./compare.ts";
import { type Attempt, fingerprint } from "./memory.ts";
import { findNote } from "./notes.ts";
import { isNote, type Planned, payloadOf } from "./plan.ts";

const noteKey = (incident: string, { field, value }: Planned) =>
  fingerprint(incident, field.name, asText(value).trim());

const fieldsKey = (incident: string, plan: Planned[]) =>
  fingerprint(incident, Object.entries(payloadOf(plan)).sort());

async function isRepeatedNote(
  call: Call,
  before: Row,
  note: Planned,
  allowDuplicate: boolean,
): Promise<boolean> {
  const { writes } = call.workspace;
  const key = noteKey(before.id, note);
  const attempt = writes.attempts.get(key);
  const found = await findNote(call, before, note);
  if (attempt && !attempt.isConfirmed) {
    const copies = (await findNote(call, before, note, true))?.copies;
    if (copies !== undefined && copies > (attempt.copies ?? 0)) {
      writes.attempts.set(key, { at: call.workspace.clock.now(), isConfirmed: true });
      return true;
    }
    if (writes.isSettling(attempt)) throw writes.stillUnknown(attempt);
    if (!found && before.values.sys_mod_count !== attempt.version && !allowDuplicate) {
      throw new Failure(
        "outcome_unknown",
        `An earlier try of this note got no clear answer, the incident has changed since, and \`${note.field.name}\` cannot be read. Check in ServiceNow; \`allow_duplicate\` sends it regardless.`,
      );
    }
  }
  return (
    !allowDuplicate &&
    (found?.isRecent === true || (attempt?.isConfirmed === true && writes.isSettling(attempt)))
  );
}

/** The part of a plan that is not already stored by an earlier try. Empty for a plain repeat. */
export async function withoutRepeats(
  call: Call,
  before: Row,
  plan: Planned[],
  allowDuplicate: boolean,
): Promise<Planned[]> {
  const { writes } = call.workspace;
  if (!plan.some(isNote)) {
    const key = fieldsKey(before.id, plan);
    const attempt = writes.attempts.get(key);
    if (!attempt) return plan;
    const hasLanded = plan.every((planned) => holds(before, planned));
    if (!hasLanded && writes.isSettling(attempt)) throw writes.stillUnknown(attempt);
    writes.attempts.delete(key);
    return hasLanded ? [] : plan;
  }
  const rest: Planned[] = [];
  for (const planned of plan) {
    if (!isNote(planned) || !(await isRepeatedNote(call, before, planned, allowDuplicate)))
      rest.push(planned);
    else
      call.warn(
        `This account has just added the same text to \`${planned.field.name}\`, so it was not added again. add_incident_comment with \`allow_duplicate\` adds it regardless.`,
      );
  }
  const isWholeRepeat =
    rest.length < plan.length && rest.every((planned) => !isNote(planned) && holds(before, planned));
  return isWholeRepeat ? [] : rest;
}

/** Keeps a write whose answer was lost, so that its repeat checks before it sends. */
export async function rememberUnknown(call: Call, before: Row, plan: Planned[]): Promise<Attempt> {
  const { writes, clock } = call.workspace;
  const attempt = { at: clock.now(), version: before.values.sys_mod_count };
  if (!plan.some(isNote)) writes.attempts.set(fieldsKey(before.id, plan), attempt);
  for (const note of plan.filter(isNote)) {
    writes.attempts.set(noteKey(before.id, note), {
      ...attempt,
      copies: (await findNote(call, before, note, true))?.copies,
    });
  }
  return attempt;
}

export function rememberAnswered(call: Call, before: Row, plan: Planned[], storedNotes: string[]) {
  const { writes, clock } = call.workspace;
  if (!plan.some(isNote)) writes.attempts.delete(fieldsKey(before.id, plan));
  for (const note of plan.filter(isNote)) {
    const key = noteKey(before.id, note);
    if (storedNotes.includes(note.field.name))
      writes.attempts.set(key, { at: clock.now(), isConfirmed: true });
    else writes.attempts.delete(key);
  }
}

/** Whether a record that was read back shows this write. A PATCH is atomic, so one sure sign is enough. */
export async function hasLanded(call: Call, plan: Planned[], before: Row, now: Row): Promise<boolean> {
  const note = plan.find(isNote);
  if (note) {
    const [earlier, later] = await Promise.all([findNote(call, before, note), findNote(call, now, note)]);
    return (later?.copies ?? 0) > (earlier?.copies ?? 0);
  }
  if (plan.every((planned) => holds(now, planned))) return true;
  const isMine = now.values.sys_updated_by === (await call.instance.identity())?.userName;
  return isMine && plan.some((planned) => holds(now, planned) && !holds(before, planned));
}
