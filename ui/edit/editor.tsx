// A form, its preview, and what came of it. Nothing is sent before the preview has shown all of it.
import type { FieldChange, ReasonCode, TimeZones } from "../../src/core/results.ts";
import { changeText, isNote } from "../parts/changes.ts";
import { Action, onEscape, type Parent } from "../parts/controls.tsx";
import { Section } from "../parts/frame.tsx";
import { Details, NoticesAt, Reasons, Warnings } from "../parts/notices.tsx";
import { reasonsIn, reasonText } from "../reasons/text.ts";
import type { Screen } from "../state/screens.ts";
import { areWritesRefused, WRITING } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { checkAgain, preview, send } from "./actions.ts";
import { type Form, inputsOf, previewOf, valuesOf } from "./form.ts";
import { FormInput } from "./inputs.tsx";
import { isBlocker, isDone, type Row, type Run } from "./run.ts";
import { editWords } from "./words.ts";

/** The refusals that a person may overrule, and the argument that does it. */
const CONSENTS: Partial<Record<ReasonCode, string>> = {
  closed: "include_closed",
  resolves_others: "include_children",
};

/** Of what the instance changes by itself, the rest is bookkeeping. */
const WORTH_TELLING = ["state", "priority", "assigned_to", "assignment_group", "hold_reason"];

interface Props {
  screen: Screen;
  zones: TimeZones;
}

function rowText({ screen, zones }: Props, { status, changes = [], children }: Row): string {
  const words = editWords();
  const isPlanned = status === "planned";
  const isShown = (change: FieldChange) =>
    (!change.automatic || WORTH_TELLING.includes(change.field)) &&
    (isPlanned ? change.from !== change.to : change.status === "applied");
  const effects = changes
    .filter(isShown)
    .map((change) =>
      isNote(change)
        ? words.notes[isPlanned ? "planned" : "added"][change.field]
        : changeText(screen.answer.meta, zones, change),
    );
  return [
    words.statuses[status] || (effects.length === 0 && words.noChange),
    ...effects,
    children && words.alsoReaches(children.map(({ number }) => number).join(", ")),
  ]
    .filter(Boolean)
    .join(" · ");
}

const Rows = ({ run: { rows }, ...props }: Props & { run: Run }) => (
  <>
    <ul class="results">
      {rows.map((row) => (
        <li key={row.number} class={row.status === "planned" || isDone(row) ? undefined : "breached"}>
          <strong class="number">{row.number}</strong>
          <div>
            {rowText(props, row)}
            <Reasons reasons={reasonsIn(row.warnings)} />
          </div>
        </li>
      ))}
    </ul>
    <Details
      lines={rows.flatMap(({ number, warnings }) => warnings.map(({ message }) => `${number}: ${message}`))}
    />
  </>
);

function Preview({ form, run, ...props }: Props & { form: Form; run: Run }) {
  const words = editWords();
  const { work_notes, comments } = valuesOf(form);
  const blockers = reasonsIn(run.warnings.filter(isBlocker));
  const consents = Object.fromEntries(blockers.map(({ code }) => [CONSENTS[code], true]));
  const readers = new Set(run.rows.flatMap(({ readers }) => readers.map((reader) => reasonText(reader))));
  return (
    <Section id="preview-title" title={words.previewTitle}>
      <Warnings warnings={run.warnings} />
      <Rows {...props} run={run} />
      {Object.entries({ "work-note": work_notes, comment: comments }).map(
        ([look, text]) =>
          text && (
            <div key={look} class={`entry ${look}`}>
              <span class="kind">{look === "comment" ? commonWords().comment : commonWords().workNote}</span>
              <p class="prose" dir="auto">
                {text}
              </p>
            </div>
          ),
      )}
      {readers.size > 0 && <p class="reach">{[...readers].join(" ")}</p>}
      {blockers.length === 0 ? (
        <div class="buttons">
          <Action
            key="send"
            id="send"
            look="primary"
            waitsFor={WRITING}
            isDeliberate
            onPress={() => send(form, run)}
          >
            {form.sendLabel}
          </Action>
          {run.needsApproval && <span class="muted">{words.needsApproval}</span>}
        </div>
      ) : blockers.every(({ code }) => CONSENTS[code]) ? (
        <Action
          key="consent"
          id="consent"
          waitsFor="preview"
          isDeliberate
          onPress={() => preview(form, { ...run.consents, ...consents })}
        >
          {words.consent}
        </Action>
      ) : (
        <p>{words.wouldBeRefused}</p>
      )}
    </Section>
  );
}

function Inputs({ form, children }: Parent & { form: Form }) {
  const words = editWords();
  const isRefused = areWritesRefused(form.incident);
  const isUnconfirmed = form.screen.editing.unconfirmed !== undefined;
  // The focus leaves the input first, so that it can go on to the preview.
  const onEnter = () => {
    document.getElementById("preview")?.focus();
    document.getElementById("preview")?.click();
  };
  return (
    <Section id="form" title={form.title}>
      {children}
      {inputsOf(form).map((input) => (
        <FormInput
          key={`${form.key} ${input.field}`}
          form={form}
          input={input}
          isReadOnly={isRefused}
          onEnter={onEnter}
        />
      ))}
      <div class="buttons">
        {isUnconfirmed ? (
          <Action key="check" id="check" waitsFor={WRITING} onPress={() => checkAgain(form)}>
            {words.checkAgain}
          </Action>
        ) : isRefused ? null : form.isDirect ? (
          <Action
            key="send"
            id="send"
            look="primary"
            waitsFor={WRITING}
            isDeliberate
            onPress={() => send(form)}
          >
            {form.sendLabel}
          </Action>
        ) : (
          <Action key="preview" id="preview" onPress={() => preview(form)}>
            {words.preview}
          </Action>
        )}
        <button type="button" class="link apart" onClick={form.close}>
          {form.incident ? words.close : words.clear}
        </button>
      </div>
    </Section>
  );
}

/** With no form open, it shows only what the last one did. `children` stand above the inputs. */
export function Editor({ form, children, ...props }: Props & Parent & { form?: Form }) {
  const { sent } = props.screen.editing;
  const run = form && !areWritesRefused(form.incident) && previewOf(form);
  // Closing a card's form keeps its draft, and clearing a selection does not, so only the first has a key.
  return (
    <div class={form || sent ? "editor" : "contents"} {...(form?.incident && onEscape(form.close))}>
      {form && <Inputs form={form}>{children}</Inputs>}
      <NoticesAt place="form" />
      {run && <Preview {...props} form={form} run={run} />}
      {sent && <Rows {...props} run={sent} />}
    </div>
  );
}
