// The parts of a card that are read on request.

import type { Incident, TimeSpent } from "../../src/core/results.ts";
import type { Routing, SimilarIncidents } from "../../src/core/triage-results.ts";
import { type Answer, mayCallTools } from "../bridge.ts";
import { fieldTitle, percentText, spanText, timeText } from "../format.ts";
import { Action, type Parent, RecordLink } from "../parts/controls.tsx";
import { Empty, Section } from "../parts/frame.tsx";
import { NoticesAt, Warnings } from "../parts/notices.tsx";
import type { CardScreen } from "../state/screens.ts";
import { commonWords } from "../words.ts";
import { showPanel } from "./actions.ts";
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

function Similar({ answer: { value, meta } }: { answer: Answer<SimilarIncidents> }) {
  const { records, labels, time_zone } = value;
  return (
    <Section id="panel-similar" title={cardWords().panels.similar.title}>
      <Warnings warnings={meta.warnings} />
      {records.length === 0 && <Empty>{cardWords().nothingSimilar}</Empty>}
      <ul class="matches">
        {records.map(({ number = "", short_description, state = "", opened_at, close_notes }) => (
          <li key={number}>
            <BriefLine
              brief={{ number, short_description, state: labels.state?.[state] ?? state }}
              table="incident"
              meta={meta}
              place="similar"
            />{" "}
            {opened_at && <span class="muted">{timeText(opened_at, time_zone)}</span>}
            {close_notes && (
              <blockquote class="prose" dir="auto">
                {close_notes}
              </blockquote>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function SuggestedRouting({ answer: { value, meta } }: { answer: Answer<Routing> }) {
  const words = cardWords();
  const fields = Object.entries(value.suggestions).filter(([, ranked]) => ranked.length > 0);
  const { voters, support_group, outage, problem } = value;
  const belongings = [
    { brief: outage, table: "incident" },
    { brief: problem, table: "problem" },
  ];
  return (
    <Section id="panel-routing" title={words.panels.routing.title}>
      {/* That nothing is sure, or that nothing matched, is said below. */}
      <Warnings warnings={meta.warnings.filter(({ code }) => code !== "no_match")} />
      <Empty>{fields.length > 0 ? words.voters(voters) : words.noSuggestion}</Empty>
      {fields.length > 0 && (
        <dl class="suggestions">
          {fields.map(([field, ranked]) => (
            <div key={field}>
              <dt>{fieldTitle(meta, field)}</dt>
              {ranked.map(({ value: stored, label, share, confident, examples: [example] }) => (
                <dd key={stored}>
                  <strong>{label}</strong>{" "}
                  <span class="muted">
                    {percentText(share, 0)}, {confident ? words.confident : words.unsure}
                    {example && `, ${words.like} `}
                  </span>
                  {example && <RecordLink number={example} place={`routing-${field}`} />}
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
      {panels.similar && <Similar answer={panels.similar} />}
      {panels.routing && <SuggestedRouting answer={panels.routing} />}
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
