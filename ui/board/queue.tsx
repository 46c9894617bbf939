import type { OtherTasks, QueueSection, QueueSummary } from "../../src/core/results.ts";
import { type Answer, mayCallTools } from "../bridge.ts";
import { numberText } from "../format.ts";
import { Action, opensItsRecord, RecordLink } from "../parts/controls.tsx";
import { Empty, Frame, Priority, Section, Title } from "../parts/frame.tsx";
import { filtersText, questionText } from "../parts/question.ts";
import { countdown } from "../parts/sla.ts";
import { openList } from "../state/navigation.ts";
import type { QueueScreen } from "../state/screens.ts";
import { commonWords } from "../words.ts";
import { Note } from "./cells.tsx";
import { boardWords } from "./words.ts";

const URGENT_LANES = ["critical", "sla_breached"];

/** A lane opens with its most urgent incidents first. */
const LANE_ORDERS: Record<string, string> = {
  sla_breached: "sla",
  sla_breaching: "sla",
  stale: "sys_updated_on",
};

/** As the server reads it: a blank argument is omitted, and with neither the queue is one's own. */
function whoseQueue({ given }: Answer<QueueSummary>) {
  const [group, person] = [given.group, given.assigned_to].map(
    (text) => String(text ?? "").trim() || undefined,
  );
  return { group, assigned_to: person ?? (group ? undefined : "me") };
}

function Item({ queue, lane, number }: { queue: QueueSummary; lane: QueueSection; number: string }) {
  const { short_description, priority, assigned_to, sla_breach_time, last_note } =
    queue.incidents[number] ?? {};
  const lanes = queue.sections.filter(({ top }) => top.includes(number));
  const standing = sla_breach_time ? countdown(sla_breach_time) : undefined;
  // The time is that of its next breach, if it has one to come as well as one that has passed.
  const hasEarlierBreach = standing?.tone !== "breached" && lanes.some(({ name }) => name === "sla_breached");
  return (
    <li {...opensItsRecord}>
      <div class="topline">
        <RecordLink number={number} place={lane.name} />
        {priority && <Priority label={priority} />}
      </div>
      <p dir="auto">{short_description}</p>
      <p class="facts">
        {assigned_to && <span class="muted">{assigned_to}</span>}
        {hasEarlierBreach && <span class="standing breached">{commonWords().breached}</span>}
        {standing && <span class={`standing ${standing.tone}`}>{standing.text}</span>}
      </p>
      {last_note && lanes[0] === lane && <Note note={last_note} zones={queue.time_zone} />}
    </li>
  );
}

type Totals = Pick<QueueSection, "total" | "at_least">;

const LaneTitle = ({ title, totals, isUrgent }: { title: string; totals: Totals; isUrgent?: boolean }) => (
  <>
    {title}{" "}
    <span class={isUrgent && totals.total ? "badge critical" : "badge"}>
      {totals.total === null ? "?" : `${numberText(totals.total)}${totals.at_least ? "+" : ""}`}
    </span>
  </>
);

/** Why a lane may hold more than it shows. Only a lane that is known to be empty says None. */
function gapText({ total, at_least, hidden }: Totals & { hidden?: number }): string | false {
  if (total === null) return commonWords().unreadable;
  if (hidden) return boardWords().hidden(hidden);
  if (total === 0) return at_least ? commonWords().noneReadable : commonWords().none;
  return at_least === true && boardWords().mayBeMore;
}

function Lane({ answer, lane }: { answer: Answer<QueueSummary>; lane: QueueSection }) {
  const words = boardWords();
  const { name, total, top, list } = lane;
  const title = () => boardWords().lanes[name] ?? lane.title;
  const more = (total ?? 0) - top.length;
  const label = more > 0 ? words.more(numberText(more)) : words.showAll;
  const id = `lane-${name}`;
  const caption = () => [title(), ...filtersText({ ...answer, given: whoseQueue(answer) })].join(" · ");
  const gap = gapText(lane);
  return (
    <Section title={<LaneTitle title={title()} totals={lane} isUrgent={URGENT_LANES.includes(name)} />}>
      {top.length > 0 && (
        <ul>
          {top.map((number) => (
            <Item key={number} queue={answer.value} lane={lane} number={number} />
          ))}
        </ul>
      )}
      {gap && <Empty>{gap}</Empty>}
      {list && mayCallTools() ? (
        <Action
          id={id}
          look="link"
          onPress={() => openList(id, { sort: LANE_ORDERS[name] ?? "priority", ...list }, { caption })}
        >
          {label}
          <span class="unseen">: {title()}</span>
        </Action>
      ) : (
        more > 0 && <Empty>{label}</Empty>
      )}
    </Section>
  );
}

function TaskLane({ title, place, tasks }: { title: string; place: string; tasks: OtherTasks }) {
  const more = (tasks.total ?? 0) - tasks.top.length;
  const gap = gapText(tasks);
  const { list } = tasks;
  const id = `lane-${place}`;
  const label = more > 0 ? boardWords().more(numberText(more)) : boardWords().showAll;
  return (
    <Section title={<LaneTitle title={title} totals={tasks} />}>
      {tasks.top.length > 0 && (
        <ul>
          {tasks.top.map((number) => {
            const {
              kind = "",
              short_description,
              state,
              opened_by,
              sla_breach_time,
            } = tasks.tasks[number] ?? {};
            const standing = sla_breach_time && countdown(sla_breach_time);
            return (
              <li key={number} {...opensItsRecord}>
                <div class="topline">
                  <RecordLink number={number} place={place} kind="task" />
                  {state && <span class="badge">{state}</span>}
                </div>
                <p dir="auto">{short_description}</p>
                <p class="facts">
                  <span class="muted">
                    {[boardWords().kinds[kind] ?? kind, opened_by].filter(Boolean).join(" · ")}
                  </span>
                  {standing && <span class={`standing ${standing.tone}`}>{standing.text}</span>}
                </p>
              </li>
            );
          })}
        </ul>
      )}
      {list && mayCallTools() ? (
        <Action id={id} look="link" onPress={() => openList(id, list, {}, "tasks")}>
          {label}
          <span class="unseen">: {title}</span>
        </Action>
      ) : (
        more > 0 && <Empty>{label}</Empty>
      )}
      {gap && <Empty>{gap}</Empty>}
    </Section>
  );
}

export function Queue({ screen }: { screen: QueueScreen }) {
  const words = boardWords();
  const { answer } = screen;
  const { value: queue } = answer;
  const whose = whoseQueue(answer);
  const window = queue.window && { ...queue.window, field: words.laneWindow };
  const header = (
    <>
      <div class="topline">
        <Title>{words.open(queue.open)}</Title>
        {queue.open > 0 && (
          <Action
            id="all"
            look="primary apart"
            onPress={() => openList("all", { ...whose, state: ["open"], sort: "priority" })}
          >
            {words.listAll}
          </Action>
        )}
      </div>
      <p class="muted">{questionText({ ...answer, given: whose, value: { ...queue, window } })}</p>
    </>
  );
  return (
    <Frame screen={screen} header={header} zones={queue.time_zone} url={queue.url}>
      <div class="lanes">
        {queue.sections.map((lane) => (
          <Lane key={lane.name} answer={answer} lane={lane} />
        ))}
        {queue.other_tasks && <TaskLane title={words.otherTasks} place="task" tasks={queue.other_tasks} />}
        {queue.approvals && <TaskLane title={words.approvals} place="approval" tasks={queue.approvals} />}
      </div>
    </Frame>
  );
}
