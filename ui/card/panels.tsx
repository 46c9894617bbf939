// The parts of a card that are read on request.

import type { Incident, TimeSpent } from "../../src/core/results.ts";
import type { Routing, SimilarIncidents, Suggestion } from "../../src/core/triage-results.ts";
import { type Answer, mayCallTools } from "../bridge.ts";
import { openForm } from "../edit/menu.tsx";
import { fieldTitle, percentText, spanText, timeText } from "../format.ts";
import { Action, type Parent, RecordLink } from "../parts/controls.tsx";
import { Empty, Section } from "../parts/frame.tsx";
import { NoticesAt, Warnings } from "../parts/notices.tsx";
import type { CardScreen } from "../state/screens.ts";
import { mayWrite } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { showPanel } from "./actions.ts";
import { incidentForms, reassignForm } from "./forms.ts";
import { BriefLine, Related } from "./sections.tsx";
import { cardWords } from "./words.ts";

const SERIES_COLOURS = 6;

function TimeBar({ title, spent }: { title: string; spent: TimeSpent | null }) {
  const parts = [
    ...(spent?.totals ?? []).map(({ label, seconds }, index) => ({
      label: label || commonWords().nobody,
      seconds,
      colour: `var(--series-${index % SERIES_COLOURS})`,
    })),
    ...(spent?.unrecorded_seconds
      ? [{ label: cardWords().unrecorded, seconds: spent.unrecorded_seconds, colour: "var(--line)" }]
      : []),
  ];
  return (
    <div class="time-spent">
      <h3>{title}</h3>
      {parts.length === 0 ? (
        <Empty>{cardWords().unrecorded}</Empty>
      ) : (
        <>
          <div class="stack" aria-hidden="true">
            {parts.map(({ seconds, colour }, index) => (
              <span key={index} style={{ flexGrow: seconds, background: colour }} />
            ))}
          </div>
          <ul class="legend">
            {parts.map(({ label, seconds, colour }, index) => (
              <li key={index} style={{ "--series": colour }}>
                {label} <strong>{spanText(seconds)}</strong>
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}

function TimeInStates({ answer: { value, meta }, children }: Parent & { answer: Answer<Incident> }) {
  const words = cardWords();
  const time = value._time_in_state;
  return (
    <Section id="panel-time" title={words.panels.time.title}>
      {children}
      <Empty>{time ? words.timeUntil[time.until](spanText(time.seconds)) : commonWords().unreadable}</Empty>
      {(["state", "assignment_group", "assigned_to"] as const).map((field) => {
        const spent = time?.[field];
        return spent !== undefined && <TimeBar key={field} title={fieldTitle(meta, field)} spent={spent} />;
      })}
    </Section>
  );
}

function Similar({ answer: { value, meta }, own }: { answer: Answer<SimilarIncidents>; own: Incident }) {
  const { records, labels, time_zone } = value;
  return (
    <Section id="panel-similar" title={cardWords().panels.similar.title}>
      <Warnings warnings={meta.warnings} />
      {records.length === 0 && <Empty>{cardWords().nothingSimilar}</Empty>}
      <ul class="matches">
        {records.map(
          ({
            sys_id,
            parent_incident,
            number = "",
            short_description,
            state = "",
            opened_at,
            close_notes,
          }) => (
            <li key={number}>
              <BriefLine
                brief={{ number, short_description, state: labels.state?.[state] ?? state }}
                table="incident"
                meta={meta}
                place="similar"
              />{" "}
              {parent_incident && parent_incident === own.sys_id && (
                <span class="badge high">{cardWords().kin.child}</span>
              )}
              {sys_id && sys_id === own.parent_incident && (
                <span class="badge high">{cardWords().kin.parent}</span>
              )}{" "}
              {opened_at && <span class="muted">{timeText(opened_at, time_zone)}</span>}
              {close_notes && (
                <blockquote class="prose" dir="auto">
                  {close_notes}
                </blockquote>
              )}
            </li>
          ),
        )}
      </ul>
    </Section>
  );
}

function SuggestedRouting({
  answer: { value, meta },
  screen,
}: {
  answer: Answer<Routing>;
  screen: CardScreen;
}) {
  const card = screen.answer;
  const mayUse = (field: string, stored: string) =>
    mayWrite(card.meta, field, card.value) &&
    card.value[field] !== stored &&
    incidentForms(screen).some(({ name }) => name === "reassign");
  const use = (field: string, { value: stored, label }: Pick<Suggestion, "value" | "label">) =>
    openForm(screen, reassignForm(screen), {
      [field]: card.meta.fields[field]?.choices?.[stored] ? stored : label,
    });
  const words = cardWords();
  const fields = Object.entries(value.suggestions).filter(([, ranked]) => ranked.length > 0);
  const { voters, support_group, outage, problem } = value;
  const belongings = [
    { brief: outage, table: "incident" },
    { brief: problem, table: "problem" },
  ];
  return (
    <Section id="panel-routing" title={words.panels.routing.title}>
      <Warnings warnings={meta.warnings} />
      <Empty>{fields.length > 0 ? words.voters(voters) : words.noSuggestion}</Empty>
      {fields.length > 0 && !fields.some(([, ranked]) => ranked.some(({ confident }) => confident)) && (
        <p class="reach">{words.nothingSure}</p>
      )}
      {fields.length > 0 && (
        <dl class="suggestions">
          {fields.map(([field, ranked]) => (
            <div key={field}>
              <dt>{fieldTitle(card.meta, field)}</dt>
              {ranked.map(({ value: stored, label, share, confident, examples: [example] }) => (
                <dd key={stored}>
                  <strong>{label}</strong>{" "}
                  <span class="muted">
                    {percentText(share, 0)}, {confident ? words.confident : words.unsure}
                    {example && `, ${words.like} `}
                  </span>
                  {example && <RecordLink number={example} place={`routing-${field}`} />}{" "}
                  {mayUse(field, stored) && (
                    <Action
                      id={`use-${field}-${stored}`}
                      look="link"
                      waitsFor="preview"
                      onPress={() => use(field, { value: stored, label })}
                    >
                      {words.use}
                      <span class="unseen"> {label}</span>…
                    </Action>
                  )}
                </dd>
              ))}
            </div>
          ))}
        </dl>
      )}
      {support_group && <p>{words.supportedBy(support_group.ci, support_group.label)}</p>}
      {belongings.map(
        ({ brief, table }) =>
          brief && (
            <p key={table}>
              {words.mayBelongTo} <BriefLine brief={brief} table={table} meta={meta} place="belongs" />
            </p>
          ),
      )}
    </Section>
  );
}

export function Panels({ screen }: { screen: CardScreen }) {
  const words = cardWords();
  const { answer, panels } = screen;
  const hasTime = answer.value._time_in_state || answer.value._unreadable?.includes("time_in_state");
  const time = panels.time ?? (hasTime ? answer : undefined);
  const isShown = { ...panels, time, related: panels.related ?? answer.value._related };
  const offered = (["related", "time", "similar", "routing"] as const).filter((name) => !isShown[name]);
  return (
    <>
      {panels.related && (
        <Related answer={panels.related}>
          <Warnings warnings={panels.related.meta.warnings} />
        </Related>
      )}
      {time && (
        <TimeInStates answer={time}>
          <Warnings warnings={panels.time?.meta.warnings ?? []} />
        </TimeInStates>
      )}
      {panels.similar && <Similar answer={panels.similar} own={answer.value} />}
      {panels.routing && <SuggestedRouting answer={panels.routing} screen={screen} />}
      {offered.length > 0 && mayCallTools() && (
        <fieldset class="choices" aria-label={words.more}>
          {offered.map((name) => (
            <Action key={name} id={`show-${name}`} onPress={() => showPanel(screen, name)}>
              {words.panels[name].show}
            </Action>
          ))}
        </fieldset>
      )}
      <NoticesAt place="panels" />
    </>
  );
}
