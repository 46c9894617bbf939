// One input of a form: a text, one of the instance's choices, or a name with the records that it may mean.
import { useEffect, useState } from "preact/hooks";

import type { Candidate } from "../../src/core/results.ts";
import { read } from "../bridge.ts";
import { fieldTitle } from "../format.ts";
import { rowsFor } from "../parts/controls.tsx";
import { Reasons } from "../parts/notices.tsx";
import { draftOf, setDraft } from "../state/drafts.ts";
import { changed, state } from "../state/state.ts";
import { draftKeyOf, type Form, type Input } from "./form.ts";
import { editWords } from "./words.ts";

const LOOKUPS: Record<string, string> = { assigned_to: "user", assignment_group: "group", cmdb_ci: "ci" };
const PROSE = ["comments", "work_notes", "close_notes"];
const FEWEST_LETTERS = 2;
const TYPING_PAUSE_MS = 300;

/** The records that what is being typed may mean. If they cannot be read, the preview still resolves the name. */
function useCandidates(kind: string | undefined, typed: string): Candidate[] {
  const [found, setFound] = useState({ typed: "", candidates: [] as Candidate[] });
  useEffect(() => {
    if (!kind || typed.length < FEWEST_LETTERS || typed === editWords().me) return undefined;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const answer = await read("lookup_references", { kind, text: typed }).catch(() => undefined);
      if (isCurrent) setFound({ typed, candidates: answer?.meta.candidates ?? [] });
    }, TYPING_PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [kind, typed]);
  return found.typed === typed ? found.candidates : [];
}

interface Props {
  form: Form;
  input: Input;
  isReadOnly: boolean;
  onEnter(): void;
}

export function FormInput({ form, input, isReadOnly, onEnter }: Props) {
  const { field, isRequired } = input;
  const { editing, answer } = form.screen;
  const { choices = {}, hasMoreChoices } = {
    ...answer.meta.fields[field],
    ...(input.choices && { choices: input.choices }),
  };
  const [id, key] = [`input-${field}`, draftKeyOf(form, field)];
  const value = draftOf(key);
  const problems =
    editing.problems?.filter((problem) => problem.field === field).map(({ number, ...rest }) => rest) ?? [];
  // Only what the person types is looked up, and not what they have picked.
  const [typed, setTyped] = useState("");
  const found = useCandidates(LOOKUPS[field], typed === value ? typed.trim() : "");
  const known = hasMoreChoices && !value ? Object.values(choices).map((name) => ({ value: name, name })) : [];
  const candidates: Candidate[] = problems.find((problem) => problem.candidates?.length)?.candidates ?? [
    ...found,
    ...known,
  ];
  const set = (text: string, wasTyped: boolean) => {
    editing.problems = editing.problems?.filter((problem) => problem.field !== field);
    // A preview that failed only for its inputs has nothing more to say once they are mended.
    if (problems.length > 0 && !editing.problems?.length && !state.notices.read?.reasons?.length)
      state.notices.read = undefined;
    setTyped(wasTyped ? text : "");
    setDraft(key, text);
  };
  const shared = {
    id,
    value,
    "aria-required": isRequired,
    "aria-invalid": problems.length > 0 || undefined,
    "aria-describedby": problems.length > 0 ? `${id}-problems` : undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => set(currentTarget.value, true),
  };
  const onKeyDown = ({ key, isComposing }: KeyboardEvent) => key === "Enter" && !isComposing && onEnter();
  const pick = (candidate: Candidate) => {
    set(candidate.value, false);
    changed(id);
  };
  return (
    <div class="input">
      <label for={id}>{input.title ?? editWords().inputs[field] ?? fieldTitle(answer.meta, field)}</label>
      {PROSE.includes(field) ? (
        <textarea {...shared} readOnly={isReadOnly} rows={rowsFor(value)} />
      ) : Object.keys(choices).length > 0 && !hasMoreChoices ? (
        <select {...shared} disabled={isReadOnly}>
          <option value="">{isRequired ? editWords().choose : editWords().asItIs}</option>
          {Object.entries(choices).map(
            ([stored, label]) =>
              stored && (
                <option key={stored} value={stored}>
                  {label}
                </option>
              ),
          )}
        </select>
      ) : (
        <input
          {...shared}
          type="text"
          autocomplete="off"
          readOnly={isReadOnly}
          placeholder={isRequired ? undefined : editWords().asItIs}
          onKeyDown={onKeyDown}
        />
      )}
      <Reasons id={`${id}-problems`} reasons={problems} />
      <div aria-live="polite" class="candidates">
        {candidates.map((candidate) => (
          <button key={candidate.value} type="button" onClick={() => pick(candidate)}>
            {candidate.name} {candidate.detail && <span class="muted">{candidate.detail}</span>}
          </button>
        ))}
      </div>
    </div>
  );
}
