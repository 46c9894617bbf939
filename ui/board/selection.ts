// The rows that are selected in a list. The selection and its form's drafts belong to that list, and end together.
import { discard, type Form } from "../edit/form.ts";
import { draftOf, setDraft } from "../state/drafts.ts";
import type { ListScreen } from "../state/screens.ts";
import { boardWords } from "./words.ts";

export const MAX_SELECTED = 100;

/** The same on every page of a list, and in every order. */
function keyOf({ answer: { given, value } }: ListScreen): string {
  const { sort, cursor, offset, limit, fields, ...filters } = given;
  return `${value.url.split("/")[2]} ${JSON.stringify(filters)}`;
}

export const selectedOn = (screen: ListScreen): string[] => JSON.parse(draftOf(keyOf(screen)) || "[]");

function keep(screen: ListScreen, numbers: string[]) {
  if (numbers.length === 0) discard(batchForm(screen));
  setDraft(keyOf(screen), numbers.length > 0 ? JSON.stringify(numbers) : "");
}

export function select(screen: ListScreen, numbers: string[], isSelected: boolean) {
  const others = selectedOn(screen).filter((number) => !numbers.includes(number));
  screen.editing = {};
  keep(screen, isSelected ? [...others, ...numbers] : others);
}

export function batchForm(screen: ListScreen): Form {
  const { writable } = screen.answer.meta;
  const identifiers = selectedOn(screen);
  const title = boardWords().selected(identifiers.length);
  return {
    screen,
    key: keyOf(screen),
    title,
    subject: title,
    sendLabel: boardWords().send(identifiers.length),
    inputs: ["assigned_to", "work_notes"]
      .filter((field) => writable.includes(field))
      .map((field) => ({ field })),
    // A connection that may only add notes has no tool for a batch.
    calls: (fields) =>
      writable.some((field) => field !== "work_notes")
        ? [{ tool: "update_incidents", given: { identifiers, fields } }]
        : identifiers.map((identifier) => ({
            tool: "add_incident_comment",
            given: { identifier, field: "work_notes", text: fields.work_notes },
          })),
    onSaved: (saved) =>
      keep(
        screen,
        selectedOn(screen).filter((number) => !saved.includes(number)),
      ),
    close: () => select(screen, identifiers, false),
  };
}
