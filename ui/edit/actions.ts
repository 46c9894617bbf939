// A form's steps: preview, send, and after a lost answer, check.
import type { Arguments, Reason, Values } from "../../src/core/results.ts";
import { asFailure, type CallFailure } from "../bridge.ts";
import { reasonsIn } from "../reasons/text.ts";
import { dropSent } from "../state/drafts.ts";
import { readAgain } from "../state/reads.ts";
import { changed, current, failureNotice, type Notice, state, tell, whilePending } from "../state/state.ts";
import { checkLater, writing } from "../state/writes.ts";
import { addInputs, callsOf, draftKeyOf, type Form, inputsOf, valuesOf } from "./form.ts";
import { isDone, perform, type Row, type Run } from "./run.ts";
import { editWords } from "./words.ts";

/** The server knows a note that it has answered for as a repeat only for about two minutes. */
const REPEAT_KNOWN_MS = 100_000;

/** Puts the reasons that concern a field beside it, with an input for any that the instance demands. */
function placeAtFields(form: Form, reasons: Reason[]): Reason[] {
  const demanded = reasons.flatMap(({ code, field, text }) =>
    code === "required" && field ? [{ field, title: text }] : [],
  );
  if (demanded.length > 0) addInputs(form, demanded);
  const fields = inputsOf(form).map(({ field }) => field);
  const problems = reasons.filter(({ field = "" }) => fields.includes(field));
  form.screen.editing.problems = problems;
  return reasons.filter((reason) => !problems.includes(reason));
}

function noticeOf(form: Form, failure: CallFailure): Notice {
  const notice = failureNotice(failure);
  // Once the person has left the form, the notice is all that they see of it.
  return form.screen === current()
    ? { ...notice, reasons: placeAtFields(form, notice.reasons ?? []) }
    : notice;
}

/** If a colleague has got there first, it is tried again on the record as it now is, and so shows both values. */
async function dryRun(form: Form, consents: Arguments): Promise<Run> {
  try {
    return await perform(callsOf(form), consents, true);
  } catch (error) {
    const { code, message, meta } = asFailure(error);
    if (code !== "conflict") throw error;
    await readAgain(form.screen);
    const run = await perform(callsOf(form), consents, true);
    return { ...run, warnings: [{ message, reasons: meta.reasons }, ...run.warnings] };
  }
}

/** Takes the focus to an input that must be filled in first, if there is one. */
function lacksInput(form: Form): boolean {
  const values = valuesOf(form);
  const isEmpty = Object.keys(values).length === 0 && !form.mayBeEmpty;
  const inputs = inputsOf(form);
  const missing = inputs.filter(({ field, isRequired }) => isRequired && !values[field]);
  form.screen.editing.problems = missing.map(({ field, title }) => ({
    code: "required",
    field,
    text: title,
  }));
  const first = missing[0] ?? (isEmpty ? inputs[0] : undefined);
  if (first) changed(`input-${first.field}`);
  return first !== undefined;
}

export function preview(form: Form, consents: Arguments = {}) {
  const { screen } = form;
  if (lacksInput(form)) return;
  return whilePending("preview", async () => {
    state.notices = {};
    try {
      const run = await dryRun(form, consents);
      Object.assign(screen.editing, { preview: run, sent: undefined });
      if (screen === current()) changed("preview-title");
    } catch (error) {
      screen.editing.preview = undefined;
      if (screen === current()) tell("read", { ...noticeOf(form, asFailure(error)), screen, place: "form" });
    }
  });
}

/** Clears what was saved. The rest stays, with the form, so that it can be sent again. */
function settle(form: Form, run: Run, values: Values): Notice {
  const done = run.rows.filter(isDone);
  const isAll = done.length === run.rows.length;
  const wasStored = (field: string) =>
    run.rows.every(({ changes = [] }) =>
      changes.some((change) => change.field === field && change.status !== "ignored"),
    );
  for (const [field, text] of Object.entries(values))
    if (isAll || wasStored(field)) dropSent(draftKeyOf(form, field), text);
  form.onSaved(
    done.map(({ number }) => number),
    isAll,
  );
  Object.assign(form.screen.editing, { preview: undefined, unconfirmed: undefined, sent: run });
  const hasWarnings = [run, ...run.rows].some(({ warnings }) => warnings.length > 0);
  return {
    tone: isAll && !hasWarnings ? "success" : "warning",
    text: () => editWords().sent(done.length, run.rows.length),
    warnings: run.warnings,
  };
}

const changesNothing = ({ status, changes = [] }: Row) =>
  status === "planned" && changes.every(({ from, to }) => from === to);

/** A dry run of the same call tells what is left of it to do. */
async function check(form: Form): Promise<Notice | undefined> {
  const { screen } = form;
  if (!screen.editing.unconfirmed) return undefined;
  const { calls, consents, values, at } = screen.editing.unconfirmed;
  const again = () => screen.editing.unconfirmed?.at === at && checkAgain(form);
  // If the write was stored, it has itself changed the version.
  const unversioned = calls.map(({ tool, given: { expected_version, ...given } }) => ({ tool, given }));
  const found = await perform(unversioned, consents, true).catch(asFailure);
  const unknown = found instanceof Error ? [] : found.rows.filter(({ status }) => status === "unknown");
  if (found instanceof Error || unknown.length > 0) {
    const reasons =
      found instanceof Error
        ? (found.meta.reasons ?? [{ code: found.code }])
        : unknown.flatMap(({ number, warnings }) =>
            reasonsIn(warnings).map((reason) => ({ ...reason, number })),
          );
    checkLater(reasons, again);
    return { tone: "error", text: () => editWords().unconfirmed, reasons };
  }
  const rows = found.rows.map((row): Row => {
    const isSaved = row.status === "already_done" || changesNothing(row);
    return {
      number: row.number,
      readers: [],
      ...(isSaved
        ? { status: "updated", warnings: [] }
        : { status: "failed", warnings: row.status === "planned" ? [] : row.warnings }),
    };
  });
  const notice = settle(form, { ...found, rows, warnings: [] }, values);
  const isSure = rows.every(isDone) || Date.now() - at < REPEAT_KNOWN_MS;
  return {
    ...notice,
    text: () => `${editWords().checked} ${notice.text()} ${isSure ? "" : editWords().lookFirst}`.trim(),
  };
}

const effectsOf = ({ rows }: Run) =>
  JSON.stringify(
    rows.map(({ number, changes, children }) => [number, changes, children?.map((child) => child.number)]),
  );

async function sendSeen(
  form: Form,
  seen: Pick<Run, "calls" | "consents"> | Run,
): Promise<Notice | undefined> {
  const { screen } = form;
  const { calls, consents } = seen;
  const values = valuesOf(form);
  const previewAgain = (run: Run): Notice => {
    screen.editing.preview = run;
    return { tone: "warning", text: () => editWords().previewChanged };
  };
  // A batch has no version check. Without this, it could reassign an incident that a colleague has just taken.
  if ("rows" in seen && calls.some(({ given }) => "identifiers" in given)) {
    const fresh = await dryRun(form, consents);
    if (effectsOf(fresh) !== effectsOf(seen)) return previewAgain(fresh);
  }
  const at = Date.now();
  const sent = await perform(calls, consents, false).catch(asFailure);
  screen.editing.preview = undefined;
  const isUnknown =
    sent instanceof Error
      ? sent.code === "outcome_unknown"
      : sent.rows.some(({ status }) => status === "unknown");
  if (isUnknown) {
    screen.editing.unconfirmed = { calls, consents, values, at };
    if (!(sent instanceof Error)) screen.editing.sent = sent;
    changed();
    return check(form);
  }
  if (!(sent instanceof Error)) return settle(form, sent, values);
  return sent.code === "conflict" && !form.isDirect
    ? previewAgain(await dryRun(form, consents))
    : noticeOf(form, sent);
}

const writingFrom = ({ screen, subject, incident }: Form, send: () => Promise<Notice | undefined>) =>
  writing({ screen, place: "form", subject: () => subject, incident, send });

export const send = (form: Form, seen?: Run) =>
  (seen || !lacksInput(form)) &&
  writingFrom(form, () => sendSeen(form, seen ?? { calls: callsOf(form), consents: {} }));

export const checkAgain = (form: Form) => writingFrom(form, () => check(form));
