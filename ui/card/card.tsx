// An incident, or another task.

import { FormMenu } from "../edit/menu.tsx";
import { fieldTitle } from "../format.ts";
import { Action, onEscape } from "../parts/controls.tsx";
import { Frame, Priority, Section, Title } from "../parts/frame.tsx";
import { WritesRefused } from "../parts/refusal.tsx";
import type { CardScreen } from "../state/screens.ts";
import { mayWrite, WRITING } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { askToTakeOver, assignToMe, shownIn, storedIn } from "./actions.ts";
import { Activity } from "./activity.tsx";
import { incidentForms, taskForms } from "./forms.ts";
import { Panels } from "./panels.tsx";
import { OptionalParts, Related, Slas, TaskParts } from "./sections.tsx";
import { cardWords } from "./words.ts";

const IN_HEADER = ["state", "priority"];
const PROSE = ["description", "close_notes"];
const FIRST = [
  "caller_id",
  "requested_for",
  "assigned_to",
  "assignment_group",
  "hold_reason",
  "cmdb_ci",
  "start_date",
  "end_date",
  "opened_at",
  "sys_updated_on",
];

interface Props {
  screen: CardScreen;
}

function FieldList({ screen: { answer }, names }: Props & { names: string[] }) {
  const { nobody, empty } = commonWords();
  return names.length === 0 ? null : (
    <dl>
      {names.map((name) => (
        <div key={name}>
          <dt>{fieldTitle(answer.meta, name)}</dt>
          <dd>{shownIn(answer, name) || (name === "assigned_to" ? nobody : empty)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Fields({ screen }: Props) {
  const { value, meta } = screen.answer;
  const stored = (name: string) => storedIn(value, name);
  const form = (meta.form ?? [...FIRST, ...PROSE].filter(stored)).filter((name) => !IN_HEADER.includes(name));
  const isProse = (name: string) =>
    (PROSE.includes(name) && stored(name) !== "") || stored(name).includes("\n");
  const first = FIRST.filter((name) => form.includes(name) || (name === "assigned_to" && name in value));
  const rest = form.filter((name) => !FIRST.includes(name) && !isProse(name));
  return (
    <>
      <FieldList screen={screen} names={first} />
      {rest.length > 0 && (
        <details open={"fields" in screen.answer.given || undefined}>
          <summary>{cardWords().moreFields}</summary>
          <FieldList screen={screen} names={rest} />
        </details>
      )}
      {form.filter(isProse).map((name) => (
        <Section key={name} title={fieldTitle(meta, name)}>
          <p class="prose" dir="auto">
            {stored(name)}
          </p>
        </Section>
      ))}
    </>
  );
}

/** An incident that nobody has takes one click. Taking one from a colleague asks first, in another place. */
const AssignButton = ({ screen }: Props) =>
  storedIn(screen.answer.value, "assigned_to") ? (
    <Action key="take" id="take-over" look="apart" onPress={() => askToTakeOver(screen, true)}>
      {cardWords().takeOver}
    </Action>
  ) : (
    <Action
      key="assign"
      id="assign"
      look="primary apart"
      waitsFor={WRITING}
      isDeliberate
      onPress={() => assignToMe(screen)}
    >
      {commonWords().assignToMe}
    </Action>
  );

function TakeOverQuestion({ screen }: Props) {
  const assignee = shownIn(screen.answer, "assigned_to");
  return (
    <div class="question" {...onEscape(() => askToTakeOver(screen, false))}>
      <p id="take-question" tabIndex={-1}>
        {cardWords().takeQuestion(assignee)}
      </p>
      <div class="buttons">
        <Action id="take" look="primary" waitsFor={WRITING} isDeliberate onPress={() => assignToMe(screen)}>
          {cardWords().takeFrom(assignee)}
        </Action>
        <Action id="keep" waitsFor={WRITING} onPress={() => askToTakeOver(screen, false)}>
          {commonWords().cancel}
        </Action>
      </div>
    </div>
  );
}

export function Card({ screen }: Props) {
  const { answer } = screen;
  const { value, meta, given } = answer;
  const stored = (name: string) => storedIn(value, name);
  const isForStaff = screen.kind === "incident" && !/customer/i.test(String(given.audience));

  const mayAssign =
    isForStaff &&
    mayWrite(meta, "assigned_to", value) &&
    stored("sys_mod_count") !== "" &&
    "assigned_to" in value &&
    stored("assigned_to") !== meta.me?.id &&
    stored("active") !== "false";
  const header = (
    <>
      <div class="topline">
        <strong class="number">{stored("number")}</strong>
        {stored("priority") && <Priority label={shownIn(answer, "priority")} value={stored("priority")} />}
        {stored("state") && <span class="badge">{shownIn(answer, "state")}</span>}
        {mayAssign && <AssignButton screen={screen} />}
      </div>
      <Title>{stored("short_description") || stored("number") || cardWords().incident}</Title>
      {mayAssign && screen.takingAt === stored("sys_mod_count") && <TakeOverQuestion screen={screen} />}
    </>
  );
  const isUnverified = value._journal_info?.authors === "unverified" && value._journal?.length !== 0;
  return (
    <Frame
      screen={screen}
      header={header}
      zones={value._time_zone}
      url={value._url}
      footnote={isUnverified && cardWords().authorsUnverified}
    >
      <Fields screen={screen} />
      <TaskParts answer={answer} />
      <FormMenu
        screen={screen}
        forms={screen.kind === "task" ? taskForms(screen) : isForStaff ? incidentForms(screen) : []}
      />
      <Slas answer={answer} />
      {!screen.panels.related && <Related answer={answer} />}
      <OptionalParts answer={answer} />
      {isForStaff && <Panels screen={screen} />}
      <WritesRefused incident={value} />
      <Activity screen={screen} mayAddNote={isForStaff && mayWrite(meta, "work_notes", value)} />
    </Frame>
  );
}
