// The journal, and the box for a new note.
import type { JournalEntry, TimeZones } from "../../src/core/results.ts";
import { mayCallTools } from "../bridge.ts";
import { numberText, timeText } from "../format.ts";
import { Action, rowsFor } from "../parts/controls.tsx";
import { Empty, Section } from "../parts/frame.tsx";
import { NoticesAt } from "../parts/notices.tsx";
import { draftOf, setDraft } from "../state/drafts.ts";
import type { CardScreen } from "../state/screens.ts";
import { state } from "../state/state.ts";
import { WRITING } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import {
  addNote,
  checkChildren,
  draftKey,
  lacksEntries,
  numberOf,
  reachText,
  showEntries,
  showOlder,
} from "./actions.ts";
import { cardWords } from "./words.ts";

interface Props {
  screen: CardScreen;
  mayAddNote: boolean;
}

/** A draft that can no longer be sent stays, so that it can be copied. */
function Composer({ screen, mayAddNote }: Props) {
  const words = cardWords();
  const key = draftKey(screen);
  const draft = draftOf(key);
  if (!mayAddNote && (!draft || screen.kind === "task")) return null;
  return (
    <div class="composer">
      <label for="note">{words.noteOn(numberOf(screen))}</label>
      <textarea
        id="note"
        rows={rowsFor(draft)}
        value={draft}
        readOnly={!mayAddNote}
        placeholder={words.notePlaceholder}
        aria-describedby="reach"
        onFocus={() => screen.children ?? checkChildren(screen)}
        onInput={({ currentTarget }) => setDraft(key, currentTarget.value)}
      />
      <p id="reach" class="reach" aria-live="polite">
        {mayAddNote && reachText(screen)}
      </p>
      {mayAddNote && (
        <Action id="add-note" waitsFor={WRITING} isDeliberate onPress={() => addNote(screen)}>
          {words.addNote}
        </Action>
      )}
    </div>
  );
}

/** The two kinds differ in words, colour and border, so that no single sense has to tell them apart. */
function Entry({
  entry,
  id,
  zones,
  hasKind,
}: {
  entry: JournalEntry;
  id: string;
  zones: TimeZones;
  hasKind: boolean;
}) {
  const { field, author, time, text } = entry;
  const isInternal = field === "work_notes";
  return (
    <li id={id} tabIndex={-1} class={isInternal ? "entry work-note" : "entry comment"}>
      <div class="byline">
        {hasKind && (
          <span class="kind">{isInternal ? cardWords().workNoteKind : cardWords().commentKind}</span>
        )}
        <strong>{author}</strong>
        {time && <span class="muted">{timeText(time, zones)}</span>}
      </div>
      <p class="prose" dir="auto">
        {text}
      </p>
    </li>
  );
}

export function Activity({ screen, mayAddNote }: Props) {
  const words = cardWords();
  const { _journal: entries = [], _journal_info: info, _unreadable, _time_zone } = screen.answer.value;
  const isUnreadable = _unreadable?.includes("journal");
  const hasNotice = Object.values(state.notices).some((notice) => notice?.place === "note");
  const mayShowEntries = !info && lacksEntries(screen) && mayCallTools();
  if (!info && !isUnreadable && !mayShowEntries && !mayAddNote && !hasNotice) return null;
  const until = info?.older_until;
  const title = (
    <>
      {words.activity}
      {info && entries.length < info.total && (
        <span class="muted"> {words.some(numberText(entries.length), numberText(info.total))}</span>
      )}
    </>
  );
  return (
    <Section id="activity" title={title}>
      <Composer screen={screen} mayAddNote={mayAddNote} />
      <NoticesAt place="note" />
      {isUnreadable && <Empty>{commonWords().unreadable}</Empty>}
      {info && entries.length === 0 && (
        <Empty>{info.total === 0 ? words.noEntries : words.noEntriesInPeriod}</Empty>
      )}
      {entries.length > 0 && (
        <ol class="timeline">
          {entries.map((entry, index) => (
            <Entry
              key={entries.length - index}
              id={`entry-${index}`}
              entry={entry}
              zones={_time_zone}
              hasKind={!screen.answer.meta.isRequester}
            />
          ))}
        </ol>
      )}
      <NoticesAt place="older" />
      {mayShowEntries && (
        <Action id="entries" onPress={() => showEntries(screen)}>
          {words.showEntries}
        </Action>
      )}
      {until && (
        <Action id="older" onPress={() => showOlder(screen, until)}>
          {words.showOlder}
        </Action>
      )}
    </Section>
  );
}
