// Assigning or noting several incidents at once.
import { preview } from "../edit/actions.ts";
import { Editor } from "../edit/editor.tsx";
import { draftKeyOf } from "../edit/form.ts";
import { editWords } from "../edit/words.ts";
import { Action } from "../parts/controls.tsx";
import { setDraft } from "../state/drafts.ts";
import type { ListScreen } from "../state/screens.ts";
import { mayWrite } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { batchForm, MAX_SELECTED, selectedOn } from "./selection.ts";
import { boardWords } from "./words.ts";

export function Batch({ screen }: { screen: ListScreen }) {
  const { value, meta } = screen.answer;
  const selected = selectedOn(screen);
  if (selected.length > MAX_SELECTED)
    return (
      <p id="form" tabIndex={-1} class="notice warning">
        {boardWords().tooMany(MAX_SELECTED)}
      </p>
    );
  const form = batchForm(screen);
  const assignToMe = () => {
    setDraft(draftKeyOf(form, "assigned_to"), editWords().me);
    return preview(form);
  };
  return (
    <Editor screen={screen} zones={value.time_zone} form={selected.length > 0 ? form : undefined}>
      <p class="muted">{selected.join(", ")}</p>
      {mayWrite(meta, "assigned_to") && !screen.editing.unconfirmed && (
        <Action id="batch-mine" waitsFor="preview" onPress={assignToMe}>
          {commonWords().assignToMe}…
        </Action>
      )}
    </Editor>
  );
}
