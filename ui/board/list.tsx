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
import { permissions } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { exportList, NOTE_COLUMNS, nextPage, PAGING, previousPage, select, sortBy } from "./actions.ts";
import { Batch } from "./batch.tsx";
import { Cell } from "./cells.tsx";
import { boardWords } from "./words.ts";

/** These need no title beside them on a narrow screen. */
const SELF_EVIDENT = ["number", "short_description", "priority", "state"];
const LEADING = [...SELF_EVIDENT, "sla"];

interface Props {
  screen: ListScreen;
}

function columnsOf({ records }: IncidentList): string[] {
  const present = new Set(records.flatMap(Object.keys));
  if (present.has("number")) present.delete("sys_id");
  return [...new Set([...LEADING.filter((name) => present.has(name)), ...present])];
}

/** The order by SLA is made by the server, so only the arguments tell of it. Any other is in the query that was sent. */
function orderOf({ answer: { value, given } }: ListScreen) {
  const [, isDescending, field] =
    /^(-)?(sla)\b/.exec(String(given.sort)) ?? /(?:^|\^)ORDERBY(DESC)?([\w.]+)/.exec(value.query) ?? [];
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
      {NOTE_COLUMNS.includes(name) || !mayCallTools() ? (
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
      checked={numbers.every((number) => screen.selected.has(number))}
      onChange={({ currentTarget }) => select(screen, numbers, currentTarget.checked)}
    />
    <span class="unseen">{label}</span>
  </label>
);

function Rows({ screen, maySelect }: Props & { maySelect: boolean }) {
  const words = boardWords();
  const { answer, selected } = screen;
  const { records } = answer.value;
  const columns = columnsOf(answer.value);
  return (
    <div class="scroller">
      <table class={maySelect ? "board selectable" : "board"}>
        <thead>
          <tr data-title={mayCallTools() ? words.sortBy : undefined}>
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
                class={selected.has(number) ? "selected" : undefined}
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
  const { offset, limit, total, records, next_cursor } = screen.answer.value;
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

function emptyText(list: IncidentList): string {
  if (list.total === 0) return commonWords().noMatch;
  return isPastEnd(list) ? boardWords().pastEnd : boardWords().noneOnPage;
}

export function List({ screen }: Props) {
  const words = boardWords();
  const { answer, selected } = screen;
  const { value: list, meta } = answer;
  const hasRows = list.records.length > 0;
  // A batch needs the full mode, which is also what assigning needs.
  const maySelect = permissions(meta).mayAssign && list.records.every(({ number }) => number);
  const question = screen.caption?.() ?? questionText(answer);
  const header = (
    <>
      <div class="topline">
        <Title>{list.total === null ? words.incidents : commonWords().incidents(list.total)}</Title>
        {maySelect && selected.size > 0 && (
          <button type="button" class="link" onClick={() => changed("batch")}>
            {words.toSelection}
          </button>
        )}
        {hasRows && (
          <Action id="export" look="apart" isDeliberate onPress={() => exportList(screen)}>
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
      {hasRows ? <Rows screen={screen} maySelect={maySelect} /> : <Empty>{emptyText(list)}</Empty>}
      <Pages screen={screen} />
      <Batch screen={screen} maySelect={maySelect} />
      <WritesRefused />
    </Frame>
  );
}
