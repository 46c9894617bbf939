// A form is a few inputs and the tool calls that they make. The card, the board and the requester's view share it.
import type { Arguments, Incident, Reason, Values } from "../../src/core/results.ts";
import { draftOf, setDraft } from "../state/drafts.ts";
import type { Screen } from "../state/screens.ts";
import type { Call, Run } from "./run.ts";
import { editWords } from "./words.ts";

export interface Input {
  field: string;
  title?: string;
  isRequired?: boolean;
  /** Labels by stored value, where they are not all of the field's own. */
  choices?: Record<string, string>;
}

export interface Form {
  screen: Screen;
  /** Names its records and its job. Its drafts are kept under this. */
  key: string;
  title: string;
  /** What is being changed, for a notice that shows on another screen. */
  subject: string;
  sendLabel: string;
  incident?: Incident;
  inputs: Input[];
  /** It has something to send with every input empty. */
  mayBeEmpty?: boolean;
  /** It sends only the person's own words, so a preview would add nothing. */
  isDirect?: boolean;
  calls(values: Values): Call[];
  /** These records are as asked. */
  onSaved(numbers: string[], isAll: boolean): void;
  close(): void;
}

/** How far the form on a screen has got. */
export interface Editing {
  preview?: Run;
  /** What the last write did. */
  sent?: Run;
  /** A write that got no answer, and when it was sent. */
  unconfirmed?: { calls: Call[]; consents: Arguments; values: Values; at: number };
  /** What was wrong with single fields. */
  problems?: Reason[];
}

export const draftKeyOf = ({ key }: Pick<Form, "key">, field: string) => `${key} ${field}`;

/** The fields that the instance has asked for beyond the form's own. They are kept like a draft, as theirs are. */
const ADDED = "added fields";

export function inputsOf(form: Form): Input[] {
  const added: Input[] = JSON.parse(draftOf(draftKeyOf(form, ADDED)) || "[]");
  return [...form.inputs, ...added.filter(({ field }) => !form.inputs.some((own) => own.field === field))];
}

export function addInputs(form: Form, inputs: Input[]) {
  const all = new Map(
    [...inputsOf(form).slice(form.inputs.length), ...inputs].map((one) => [one.field, one]),
  );
  setDraft(draftKeyOf(form, ADDED), JSON.stringify([...all.values()]));
}

export function discard(form: Form) {
  for (const field of [...inputsOf(form).map((input) => input.field), ADDED])
    setDraft(draftKeyOf(form, field), "");
}

/** Only what is on the screen is sent. */
export function valuesOf(form: Form): Values {
  const typed = inputsOf(form).map(({ field }) => [field, draftOf(draftKeyOf(form, field)).trim()]);
  return Object.fromEntries(typed.filter(([, text]) => text));
}

export function callsOf(form: Form): Call[] {
  const values = valuesOf(form);
  return form.calls(values.assigned_to === editWords().me ? { ...values, assigned_to: "me" } : values);
}

/** A preview holds only while its records and the form are as they were. */
export function previewOf(form: Form): Run | undefined {
  const { preview } = form.screen.editing;
  return preview && JSON.stringify(preview.calls) === JSON.stringify(callsOf(form)) ? preview : undefined;
}
