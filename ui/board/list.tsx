import type { IncidentList } from "../../src/core/results.ts";
import { mayCallTools } from "../bridge.ts";
import { fieldTitle, numberText } from "../format.ts";
import { Action, opensItsRecord } from "../parts/controls.tsx";
import { Empty, Frame, Title } from "../parts/frame.tsx";
import { questionText } from "../parts/question.ts";
import { WritesRefused } from "../parts/refusal.tsx";
import { isPastEnd, pageBefore } from "../state/reads.ts";
import type { ListScreen } from "../state/screens.ts";
import { changed, state } from "../state/state.ts";
import { mayWrite } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { exportList, NOTE_COLUMNS, nextPage, PAGING, previousPage, sortBy } from "./actions.ts";
import { Batch } from "./batch.tsx";
import { Cell } from "./cells.tsx";
import { select, selectedOn } from "./selection.ts";
import { boardWords } from "./words.ts";

/** These need no title beside them on a narrow screen. */
const SELF_EVIDENT = ["number", "kind", "short_description", "priority", "state"];
const LEADING = [...SELF_EVIDENT, "sla"];

interface Props {
  screen: ListScreen;
}

function columnsOf({ records }: IncidentList): string[] {
  const present = new Set(records.flatMap(Object.keys));
  if (present.has("number")) present.delete("sys_id");
  return [...new Set([...LEADING.filter((name) => present.has(name)), ...present])];
}

/** Some orders are made by the server, so only the arguments tell of them. Any other is in the query that was sent. */
function orderOf({ answer: { value, given } }: ListScreen) {
  const [, isDescending, field] =
    /^(-)?(sla|kind)\b/.exec(String(given.sort)) ??
    /(?:^|\^)ORDERBY(DESC)?([\w.]+)/.exec(value.query) ??
    /^(-)?([\w.]+)/.exec(String(given.sort)) ??
    [];
  return { field, direction: isDescending ? "descending" : "ascending" } as const;
}

function ColumnHead({ screen, name }: Props & { name: string }) {
  const order = orderOf(screen);
  const direction = order.field === name ? order.direction : undefined;
  const title = fieldTitle(screen.answer.meta, name);
  const id = `sort-${name}`;
  const sort = direction === "ascending" ? `-${name}` : name;
  return (
    <th scope="col" aria-sort={direction} data-field={name}>
      {NOTE_COLUMNS.includes(name) || screen.answer.given.group_by || !mayCallTools() ? (
        title
      ) : (
        <Action id={id} look="link" waitsFor={PAGING} onPress={() => sortBy(screen, sort, id)}>
          {title}
          {direction && <span aria-hidden="true">{direction === "ascending" ? " ↑" : " ↓"}</span>}
        </Action>
      )}
    </th>
  );
}

const Checkbox = ({ screen, numbers, label }: Props & { numbers: string[]; label: string }) => (
  <label>
    <input
      type="checkbox"
      checked={numbers.every((number) => selectedOn(screen).includes(number))}
      onChange={({ currentTarget }) => select(screen, numbers, currentTarget.checked)}
    />
    <span class="unseen">{label}</span>
  </label>
);

function Rows({ screen, maySelect }: Props & { maySelect: boolean }) {
  const words = boardWords();
  const { answer } = screen;
  const selected = selectedOn(screen);
  const { records } = answer.value;
  const columns = columnsOf(answer.value);
  return (
    <div class="scroller">
      <table class={maySelect ? "board selectable" : "board"}>
        <thead>
          <tr data-title={mayCallTools() && !answer.given.group_by ? words.sortBy : undefined}>
            {maySelect && (
              <th scope="col" class="select">
                <Checkbox
                  screen={screen}
                  numbers={records.flatMap(({ number }) => number ?? [])}
                  label={words.selectPage}
                />
              </th>
            )}
            {columns.map((name) => (
              <ColumnHead key={name} screen={screen} name={name} />
            ))}
          </tr>
        </thead>
        <tbody>
          {records.map((record, index) => {
            const { number = "" } = record;
            return (
              <tr
                key={number || index}
                class={selected.includes(number) ? "selected" : undefined}
                {...opensItsRecord}
              >
                {maySelect && (
                  <td class="select">
                    <Checkbox screen={screen} numbers={[number]} label={words.select(number)} />
                  </td>
                )}
                {columns.map((name) => (
                  <td
                    key={name}
                    data-field={name}
                    data-title={SELF_EVIDENT.includes(name) ? undefined : fieldTitle(answer.meta, name)}
                  >
                    <Cell answer={answer} record={record} name={name} />
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Pages({ screen }: Props) {
  const words = boardWords();
  const { limit, total, records, next_cursor } = screen.answer.value;
  const offset = screen.kind === "tasks" ? screen.earlier.length * limit : screen.answer.value.offset;
  const hasPrevious = pageBefore(screen) !== undefined;
  if (!hasPrevious && next_cursor === null) return null;
  const last = Math.min(offset + limit, total ?? offset + records.length);
  return (
    <nav aria-label={words.pages}>
      <Action id="previous" waitsFor={PAGING} isDisabled={!hasPrevious} onPress={() => previousPage(screen)}>
        {words.previous}
      </Action>
      <span class="muted">
        {last > offset &&
          !screen.hidden &&
          words.place(
            `${numberText(offset + 1)}–${numberText(last)}`,
            total === null ? undefined : numberText(total),
          )}
      </span>
      <Action id="next" waitsFor={PAGING} isDisabled={next_cursor === null} onPress={() => nextPage(screen)}>
        {words.next}
      </Action>
    </nav>
  );
}

function titleOf({
  kind,
  hidden = 0,
  answer: {
    value: { total },
  },
}: ListScreen): string {
  if (kind === "tasks") return boardWords().tasks(total);
  return total === null ? boardWords().incidents : commonWords().incidents(Math.max(0, total - hidden));
}

function emptyText({ kind, answer: { value: list } }: ListScreen): string {
  if (list.total === 0) return kind === "tasks" ? boardWords().noTasks : commonWords().noMatch;
  return isPastEnd(list) ? boardWords().pastEnd : boardWords().noneOnPage;
}

export function List({ screen }: Props) {
  const words = boardWords();
  const { answer } = screen;
  const { value: list, meta } = answer;
  const hasRows = list.records.length > 0;
  const isOfIncidents = screen.kind === "list";
  const maySelect =
    isOfIncidents &&
    (mayWrite(meta, "assigned_to") || mayWrite(meta, "work_notes")) &&
    list.records.every(({ number }) => number);
  const question = screen.caption?.() ?? questionText(answer);
  const header = (
    <>
      <div class="topline">
        <Title>{titleOf(screen)}</Title>
        {maySelect && selectedOn(screen).length > 0 && (
          <button type="button" class="link" onClick={() => changed("form")}>
            {words.toSelection}
          </button>
        )}
        {hasRows && isOfIncidents && (
          <Action id="export" look="apart" isDeliberate onPress={() => exportList(screen, columnsOf(list))}>
            {words.export}
          </Action>
        )}
      </div>
      {question && <p class="muted">{question}</p>}
    </>
  );
  return (
    <Frame
      screen={screen}
      header={header}
      zones={list.time_zone}
      url={list.url}
      footnote={state.refused.has("slas") && words.slasUnreadable}
    >
      {hasRows ? <Rows screen={screen} maySelect={maySelect} /> : <Empty>{emptyText(screen)}</Empty>}
      <Pages screen={screen} />
      {isOfIncidents && <Batch screen={screen} />}
      <WritesRefused />
    </Frame>
  );
}
