// Assigning or noting several incidents at once. Nothing is sent before its preview has been shown.
import type { BulkResult, BulkRun, TimeZones, ViewMeta } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { changeText, isNote } from "../parts/changes.ts";
import { Action } from "../parts/controls.tsx";
import { Section } from "../parts/frame.tsx";
import { Details, NoticesAt, Warnings } from "../parts/notices.tsx";
import type { ListScreen } from "../state/screens.ts";
import { setDraft, state } from "../state/state.ts";
import { permissions, WRITING } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { BATCH_DRAFTS, isDone, MAX_SELECTED, previewBatch, previewOf, select, sendBatch } from "./actions.ts";
import { boardWords } from "./words.ts";

interface Props {
  screen: ListScreen;
}

function resultLines(meta: ViewMeta, zones: TimeZones, result: BulkResult): string[] {
  const words = boardWords();
  const { status, changes = [], children, warnings = [] } = result;
  const isPlanned = status === "planned";
  const effects = changes
    .filter((change) =>
      isPlanned ? change.from !== change.to : change.status === "applied" && !isNote(change),
    )
    .map((change) => (isNote(change) ? words.addsNote : changeText(meta, zones, change)));
  return [
    words.statuses[status] || (effects.length === 0 ? words.noChange : ""),
    ...effects,
    children ? words.alsoReaches(children.map(({ number }) => number).join(", ")) : "",
    // A change that reaches child incidents already has a warning that says so.
    warnings.length > (children ? 1 : 0) ? words.hasCaveats : "",
  ].filter(Boolean);
}

function Results({ screen, run }: Props & { run: Answer<BulkRun> }) {
  const { meta, value } = screen.answer;
  const { results } = run.value;
  const details = results.flatMap(({ number, error, warnings = [] }) =>
    [...(error ? [error] : []), ...warnings].map((line) => `${number}: ${line}`),
  );
  return (
    <>
      <ul class="results">
        {results.map((result) => (
          <li
            key={result.number}
            class={result.status === "planned" || isDone(result) ? undefined : "breached"}
          >
            <strong class="number">{result.number}</strong>
            <span>{resultLines(meta, value.time_zone, result).join(" · ")}</span>
          </li>
        ))}
      </ul>
      <Details lines={details} />
    </>
  );
}

function Preview({ screen, preview }: Props & { preview: Answer<BulkRun> }) {
  const words = boardWords();
  const { _blockers, _needs_approval, results } = preview.value;
  return (
    <Section id="batch-preview" title={words.previewTitle}>
      <Warnings warnings={preview.meta.warnings} />
      <Results screen={screen} run={preview} />
      {_blockers ? (
        <p>{words.wouldBeRefused}</p>
      ) : (
        <div class="buttons">
          <Action
            id="send"
            look="primary"
            waitsFor={WRITING}
            isDeliberate
            onPress={() => sendBatch(screen, preview)}
          >
            {words.send(results.length)}
          </Action>
          {_needs_approval && <span class="muted">{words.needsApproval}</span>}
        </div>
      )}
    </Section>
  );
}

const boundTo = (key: string) => ({
  value: state.drafts.get(key) ?? "",
  onInput: ({ currentTarget }: { currentTarget: { value: string } }) => setDraft(key, currentTarget.value),
});

function Form({ screen }: Props) {
  const words = boardWords();
  const { mayAddNote } = permissions(screen.answer.meta);
  const { selected } = screen;
  const assignToMe = () => {
    setDraft(BATCH_DRAFTS.assigned_to, words.me);
    return previewBatch(screen);
  };
  const isTooMany = selected.size > MAX_SELECTED;
  return (
    <Section id="batch" title={words.selected(selected.size)}>
      <p class="muted">{isTooMany ? words.tooMany(MAX_SELECTED) : [...selected].join(", ")}</p>
      <label>
        {words.assignTo}
        <input
          id="batch-assignee"
          type="text"
          placeholder={words.assignPlaceholder}
          {...boundTo(BATCH_DRAFTS.assigned_to)}
        />
      </label>
      {mayAddNote && (
        <label>
          {commonWords().workNote}
          <textarea id="batch-note" rows={2} {...boundTo(BATCH_DRAFTS.work_notes)} />
        </label>
      )}
      <div class="buttons">
        <Action id="preview" isDisabled={isTooMany} onPress={() => previewBatch(screen)}>
          {words.preview}
        </Action>
        <Action id="batch-mine" waitsFor="preview" isDisabled={isTooMany} onPress={assignToMe}>
          {commonWords().assignToMe}…
        </Action>
        <button type="button" class="link apart" onClick={() => select(screen, [...selected], false)}>
          {words.clear}
        </button>
      </div>
    </Section>
  );
}

export function Batch({ screen, maySelect }: Props & { maySelect: boolean }) {
  const isEditing = maySelect && screen.selected.size > 0;
  const preview = isEditing && previewOf(screen);
  return (
    <div class={isEditing || screen.sent ? "batch" : "contents"}>
      {isEditing && <Form screen={screen} />}
      <NoticesAt place="batch" />
      {preview && <Preview screen={screen} preview={preview} />}
      {screen.sent && <Results screen={screen} run={screen.sent} />}
    </div>
  );
}
