// What someone who only raises tickets sees: where each stands, in plain words, and a few things to say about it.
import type { Standing, Values } from "../../src/core/results.ts";
import { Note } from "../board/cells.tsx";
import { identifierOf, storedIn } from "../card/actions.ts";
import { Activity } from "../card/activity.tsx";
import { type CardForm, FormMenu } from "../edit/menu.tsx";
import { editWords } from "../edit/words.ts";
import { opensItsRecord, RecordLink } from "../parts/controls.tsx";
import { Empty, Frame, Title } from "../parts/frame.tsx";
import { WritesRefused } from "../parts/refusal.tsx";
import type { CardScreen, ListScreen } from "../state/screens.ts";
import { ticketWords } from "./words.ts";

function Status({ standing }: { standing?: Standing }) {
  if (!standing) return null;
  const words = ticketWords();
  const { phase, state, stage, reason, approvers, holders } = standing;
  const isOpen = phase !== "finished" && phase !== "fixed";
  const sentences = [
    phase === "approval" ? words.approval(approvers?.join(", ")) : phase !== "open" && words[phase],
    isOpen && holders && (holders.length > 0 ? words.holders(holders.join(", ")) : words.untaken),
  ];
  return (
    <p class={phase === "caller" ? "reach" : undefined}>
      <span class="badge">{[state, stage, reason].filter(Boolean).join(" · ")}</span>{" "}
      {sentences.filter(Boolean).join(" ")}
    </p>
  );
}

export function Tickets({ screen }: { screen: ListScreen }) {
  const words = ticketWords();
  const { records, total, time_zone } = screen.answer.value;
  return (
    <Frame
      screen={screen}
      header={<Title>{words.title}</Title>}
      zones={time_zone}
      footnote={(total ?? 0) > records.length && words.some(records.length, total ?? 0)}
    >
      {records.length === 0 && <Empty>{words.none}</Empty>}
      <div class="lanes tickets">
        <ul>
          {records.map(({ number = "", kind, short_description, last_note, standing }) => (
            <li key={number} {...opensItsRecord}>
              <RecordLink number={number} place="ticket" kind={kind === "incident" ? "incident" : "task"} />
              <p dir="auto">{short_description}</p>
              <Status standing={standing} />
              {last_note && <Note note={last_note} zones={time_zone} />}
            </li>
          ))}
        </ul>
      </div>
    </Frame>
  );
}

function formsOf(screen: CardScreen): CardForm[] {
  const { _standing: standing } = screen.answer.value;
  const form = (name: CardForm["name"], tool: string, given: (words?: string) => object): CardForm => ({
    name,
    needs: "comments",
    isDirect: true,
    inputs: [{ field: "comments", title: editWords().message, isRequired: true }],
    calls: ({ comments }: Values) => [
      { tool, given: { identifier: identifierOf(screen), ...given(comments) } },
    ],
  });
  const reply = form("reply", "add_incident_comment", (text) => ({ text }));
  if (!standing || standing.phase === "finished") return [];
  if (standing.kind !== "incident") return [reply];
  if (standing.phase === "fixed")
    return [reply, form("reopen", "update_incident", (comment) => ({ comment, reopen: true }))];
  return [
    reply,
    form("escalate", "update_incident", (comment) => ({ comment, urgency: "high" })),
    form("fixed", "resolve_incident", (notes) => ({ notes })),
  ];
}

export function Ticket({ screen }: { screen: CardScreen }) {
  const { value } = screen.answer;
  const header = (
    <>
      <strong class="number">{storedIn(value, "number")}</strong>
      <Title>{storedIn(value, "short_description") || storedIn(value, "number")}</Title>
      <Status standing={value._standing} />
    </>
  );
  return (
    <Frame screen={screen} header={header} zones={value._time_zone} url={value._url}>
      {["description", "close_notes"].map(
        (field) =>
          storedIn(value, field) && (
            <p key={field} class="prose" dir="auto">
              {field === "close_notes" && <strong>{ticketWords().fix} </strong>}
              {storedIn(value, field)}
            </p>
          ),
      )}
      <FormMenu screen={screen} forms={formsOf(screen)} />
      <WritesRefused incident={value} />
      <Activity screen={screen} mayAddNote={false} />
    </Frame>
  );
}
