// The forms of a card, of which one is open at a time.
import type { Values } from "../../src/core/results.ts";
import { draftKey, numberOf } from "../card/actions.ts";
import { draftOf, setDraft } from "../state/drafts.ts";
import type { CardScreen } from "../state/screens.ts";
import { changed, state } from "../state/state.ts";
import { mayWrite } from "../state/writes.ts";
import { preview } from "./actions.ts";
import { Editor } from "./editor.tsx";
import { addInputs, draftKeyOf, type Form, inputsOf } from "./form.ts";
import { editWords } from "./words.ts";

export interface CardForm extends Pick<Form, "inputs" | "calls" | "mayBeEmpty" | "isDirect"> {
  name: keyof ReturnType<typeof editWords>["forms"];
  /** The field that must be writable for it to be offered. */
  needs: string;
}

const openKey = (screen: CardScreen) => `${draftKey(screen)} open form`;

function formOf(screen: CardScreen, { name, needs, inputs, ...rest }: CardForm): Form {
  const [title, sendLabel] = editWords().forms[name];
  const { value, meta } = screen.answer;
  return {
    ...rest,
    screen,
    key: `${draftKey(screen)} ${name}`,
    title,
    sendLabel,
    subject: numberOf(screen),
    incident: value,
    inputs: inputs.filter(({ field }) => needs === "approval" || meta.writable.includes(field)),
    onSaved: (_, isAll) => isAll && draftOf(openKey(screen)) === name && setDraft(openKey(screen), ""),
    close() {
      screen.editing = {};
      setDraft(openKey(screen), "");
      changed(`open-${name}`, "title");
    },
  };
}

/** With `values`, it opens filled in and previewed. */
export function openForm(screen: CardScreen, cardForm: CardForm, values?: Values) {
  const form = formOf(screen, cardForm);
  screen.editing = {};
  state.notices = {};
  setDraft(openKey(screen), cardForm.name);
  if (!values) return changed(...inputsOf(form).map(({ field }) => `input-${field}`), "form");
  addInputs(
    form,
    Object.keys(values).map((field) => ({ field })),
  );
  for (const [field, text] of Object.entries(values)) setDraft(draftKeyOf(form, field), text);
  return preview(form);
}

export function FormMenu({ screen, forms }: { screen: CardScreen; forms: CardForm[] }) {
  const words = editWords();
  const { value, meta } = screen.answer;
  const offered = forms.filter(({ needs }) => mayWrite(meta, needs, value));
  // A form that can no longer be sent stays, so that its draft can be copied.
  const open = forms.find(({ name }) => name === draftOf(openKey(screen)));
  return (
    <>
      {offered.length > 0 && (
        <fieldset class="choices" aria-label={words.actions}>
          {offered.map((form) => (
            <button
              key={form.name}
              id={`open-${form.name}`}
              type="button"
              aria-pressed={form === open}
              onClick={() => openForm(screen, form)}
            >
              {words.forms[form.name][0]}…
            </button>
          ))}
        </fieldset>
      )}
      <Editor screen={screen} zones={value._time_zone} form={open && formOf(screen, open)} />
    </>
  );
}
