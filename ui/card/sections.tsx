// The parts of a card that list SLAs and other records.
import type { ComponentChildren } from "preact";
import type { Brief, Impact, Incident, Sla, TimeZones, ViewMeta } from "../../src/core/results.ts";
import type { Answer } from "../bridge.ts";
import { fieldTitle, numberText, timeText } from "../format.ts";
import { type Parent, RecordLink } from "../parts/controls.tsx";
import { Empty, Section } from "../parts/frame.tsx";
import { standingOf } from "../parts/sla.ts";
import { commonWords } from "../words.ts";
import { cardWords } from "./words.ts";

interface Props {
  answer: Answer<Incident>;
}

const WITHHOLDING = ["hidden_rows", "hidden_by_policy", "unreadable", "incomplete"];

/** An empty part means that there is none only if nothing was withheld from the read. */
const None = ({ meta }: { meta: ViewMeta }) => {
  const mayBeSome = meta.warnings.some(({ code }) => !code || WITHHOLDING.includes(code));
  return <Empty>{mayBeSome ? commonWords().noneReadable : commonWords().none}</Empty>;
};

interface PartProps<Item> extends Props {
  /** Its name in `include`. */
  part: string;
  title: string;
  items: Item[] | undefined;
  look?: string;
  line(item: Item): ComponentChildren;
}

function Part<Item>({ answer: { value, meta }, part, title, items, look = "lines", line }: PartProps<Item>) {
  const isUnreadable = value._unreadable?.includes(part);
  if (!items && !isUnreadable) return null;
  return (
    <Section title={title}>
      {!items && <Empty>{commonWords().unreadable}</Empty>}
      {items?.length === 0 && <None meta={meta} />}
      {items && items.length > 0 && (
        <ul class={look}>
          {items.map((item, index) => (
            <li key={index}>{line(item)}</li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function SlaBar({ sla, zones }: { sla: Sla; zones: TimeZones }) {
  const { tone, text, used } = standingOf(sla);
  const hasDeadline = sla.breach_time !== "" && tone !== "idle";
  return (
    <div class={`sla ${tone}`}>
      <span>
        {sla.name}{" "}
        {hasDeadline && <span class="muted">{cardWords().due(timeText(sla.breach_time, zones))}</span>}
      </span>
      <strong>{text}</strong>
      {tone !== "idle" && (
        <span class="meter" aria-hidden="true">
          <span style={{ width: `${used * 100}%` }} />
        </span>
      )}
    </div>
  );
}

export const Slas = ({ answer }: Props) => (
  <Part
    answer={answer}
    part="slas"
    title={cardWords().slas}
    items={answer.value._slas}
    look="slas"
    line={(sla) => <SlaBar sla={sla} zones={answer.value._time_zone} />}
  />
);

/** What was asked for on a catalog form, and who must approve it. */
export function TaskParts({ answer }: Props) {
  const words = cardWords();
  const { _answers, _approvals, _time_zone } = answer.value;
  return (
    <>
      <Part
        answer={answer}
        part="answers"
        title={words.answers}
        items={_answers?.length ? _answers : undefined}
        line={({ question, answer: text, is_time, set, row }) => (
          <>
            <span class="muted">{[set, row, question].filter(Boolean).join(" · ")}:</span>{" "}
            {text === null ? (
              <em class="muted">{words.unreadableAnswer}</em>
            ) : (
              <span class="prose" dir="auto">
                {is_time ? timeText(text, _time_zone) : text || commonWords().empty}
              </span>
            )}
          </>
        )}
      />
      <Part
        answer={answer}
        part="approvals"
        title={words.approvals}
        items={_approvals?.length ? _approvals : undefined}
        line={({ approver, state, state_label, of }) => (
          <>
            {approver} <span class={state === "requested" ? "badge high" : "badge"}>{state_label}</span>{" "}
            {of && <span class="muted">{of}</span>}
          </>
        )}
      />
    </>
  );
}

interface BriefProps {
  brief: Brief;
  /** Undefined for a task of unknown class. */
  table?: string;
  meta: ViewMeta;
  place: string;
}

/** Of a record that cannot be read, the server gives at most the number. */
export function BriefLine({ brief: { number, short_description, state }, table, meta, place }: BriefProps) {
  const isReadable = short_description !== undefined || state !== undefined;
  const opensAsTask = table === undefined || meta.taskTables.includes(table);
  const kind = table === "incident" ? "incident" : opensAsTask ? "task" : null;
  return (
    <>
      {number && <RecordLink number={number} place={place} kind={isReadable ? kind : null} />}{" "}
      {isReadable ? short_description : <span class="muted">{cardWords().unreadableRecord}</span>}{" "}
      {state && <span class="badge">{state}</span>}
    </>
  );
}

const LINK_TABLES = {
  parent: "incident",
  problem: "problem",
  change: "change_request",
  caused_by: "change_request",
} as const;

function relationsOf({ _related: related = {}, _tasks = [], _parent, sys_class_name }: Incident) {
  const { relations } = cardWords();
  const links = (Object.keys(LINK_TABLES) as (keyof typeof LINK_TABLES)[]).flatMap((name) => {
    const brief = related[name];
    return brief ? [{ title: relations[name], brief, table: LINK_TABLES[name] }] : [];
  });
  const ownerTable = sys_class_name === "incident_task" ? "incident" : undefined;
  return [
    ...(_parent ? [{ title: relations.parent, brief: _parent, table: ownerTable }] : []),
    ...links,
    ...(related.children ?? []).map((brief) => ({ title: relations.child, brief, table: "incident" })),
    ..._tasks.map((brief) => ({ title: relations.task, brief, table: undefined })),
  ];
}

export function Related({ answer: { value, meta }, children }: Props & Parent) {
  const words = cardWords();
  const { _related: related, _unreadable = [] } = value;
  const relations = relationsOf(value);
  if (
    !related &&
    !value._tasks &&
    relations.length === 0 &&
    !_unreadable.some((part) => part === "related" || part === "tasks")
  )
    return null;
  const unseen = (related?.children_total ?? 0) - (related?.children?.length ?? 0);
  const gaps = [
    _unreadable.includes("related") && commonWords().unreadable,
    unseen > 0 && words.moreChildren(unseen),
    _unreadable.includes("tasks") && words.tasksUnreadable,
  ].filter(Boolean);
  return (
    <Section id="panel-related" title={words.panels.related.title}>
      {children}
      {relations.length > 0 && (
        <ul class="lines">
          {relations.map(({ title, brief, table }, index) => (
            <li key={title + brief.number}>
              <span class="muted">{title}</span>{" "}
              <BriefLine brief={brief} table={table} meta={meta} place={`related-${index}`} />
            </li>
          ))}
        </ul>
      )}
      {gaps.length > 0 && <Empty>{gaps.join(" ")}</Empty>}
      {relations.length + gaps.length === 0 && <None meta={meta} />}
    </Section>
  );
}

function impactLines({ cis, services, outages }: Impact, zones: TimeZones): string[] {
  const { impactParts } = cardWords();
  const { between, since } = commonWords();
  const spans = outages?.map(({ ci, type, begin, end }) =>
    [ci, type, end ? between(timeText(begin, zones), timeText(end, zones)) : since(timeText(begin, zones))]
      .filter(Boolean)
      .join(", "),
  );
  const line = (title: string, items?: string[] | null) =>
    `${title}: ${items ? items.join("; ") || commonWords().none : commonWords().unreadable}`;
  return [line(impactParts.cis, cis), line(impactParts.services, services), line(impactParts.outages, spans)];
}

/** The parts that show only where the model asked for them. */
export function OptionalParts({ answer }: Props) {
  const words = cardWords();
  const { value, meta } = answer;
  const time = (stored: string) => timeText(stored, value._time_zone);
  const side = (text: string) => text || commonWords().empty;
  return (
    <>
      <Part
        answer={answer}
        part="impact"
        title={words.impact}
        items={value._impact && impactLines(value._impact, value._time_zone)}
        line={String}
      />
      <Part
        answer={answer}
        part="changes"
        title={words.ciChanges}
        items={value._ci_changes}
        line={(change) => (
          <>
            <BriefLine brief={change} table="change_request" meta={meta} place="ci-change" />{" "}
            <span class="muted">{[change.start, change.end].filter(Boolean).map(time).join(" – ")}</span>
          </>
        )}
      />
      <Part
        answer={answer}
        part="attachments"
        title={words.attachments}
        items={value._attachments}
        line={({ file_name, size_bytes, created_on, quarantined }) => (
          <>
            {file_name}{" "}
            <span class="muted">
              {numberText(Math.ceil(size_bytes / 1000))} kB · {time(created_on)}
              {quarantined && ` · ${words.quarantined}`}
            </span>
          </>
        )}
      />
      <Part
        answer={answer}
        part="history"
        title={words.history}
        items={value._history}
        line={(entry) => (
          <>
            <span class="muted">
              {time(entry.time)} {entry.user}
            </span>{" "}
            {fieldTitle(meta, entry.field)}: {side(entry.from)} → {side(entry.to)}
          </>
        )}
      />
    </>
  );
}
