import type { Arguments, Incident } from "../../src/core/results.ts";
import { type Answer, asFailure, CallFailure, read, write } from "../bridge.ts";
import { editWords } from "../edit/words.ts";
import { timeText, valueText } from "../format.ts";
import { changeText, isNote } from "../parts/changes.ts";
import { draftOf, dropSent, setDraft } from "../state/drafts.ts";
import { namesIn, readAgain, readChildren, readPanel, readWith } from "../state/reads.ts";
import { type CardScreen, type Panels, TOOLS } from "../state/screens.ts";
import { changed, current, failureNotice, type Notice, reading } from "../state/state.ts";
import { checkLater, writing } from "../state/writes.ts";
import { commonWords } from "../words.ts";
import { cardWords } from "./words.ts";

export const storedIn = (record: Incident, name: string) => {
  const value = record[name];
  return typeof value === "string" ? value : "";
};

export const shownIn = ({ value, meta }: Answer<Incident>, name: string) =>
  valueText(meta, value._time_zone, name, storedIn(value, name), value._labels[name]);

export const identifierOf = ({ answer }: CardScreen) =>
  storedIn(answer.value, "sys_id") || answer.given.identifier;

export const numberOf = ({ answer }: CardScreen) =>
  storedIn(answer.value, "number") || String(answer.given.identifier);

/** The link holds the sys_id, whichever fields were read and however the incident was named. */
export const draftKey = (screen: CardScreen) => screen.answer.value._url ?? numberOf(screen);

function outcomeOf({ value, meta }: Answer<Incident>): Notice {
  const { _changes = [], _children = [], _replayed, _time_zone } = value;
  const applied = _changes.filter(({ status }) => status === "applied");
  const wasAltered = _changes.some(({ requested }) => requested !== undefined);
  // These two are said in words of their own.
  const warnings = meta.warnings.filter(
    ({ code }) => code !== "repeat" && !(code === "reaches_others" && _children.length > 0),
  );
  const text = () => {
    const words = cardWords();
    if (_replayed) return _changes.some(isNote) ? words.noteAlreadySaved : words.alreadySo;
    const lines = applied.map((change) =>
      isNote(change) ? words.noteAdded : `${changeText(meta, _time_zone, change)}.`,
    );
    return [
      lines.join(" ") || (wasAltered ? editWords().sent(0, 1) : words.alreadySo),
      _children.length > 0 ? words.passedOn(_children.length) : "",
    ]
      .join(" ")
      .trim();
  };
  return { tone: warnings.length > 0 ? "warning" : "success", text, warnings };
}

/** A write answers with the record as stored, so the card is true even if it cannot be read again. */
function showStored(screen: CardScreen, { value: stored }: Answer<Incident>) {
  const { value } = screen.answer;
  const names = Object.keys(value).filter((name) => !name.startsWith("_") && name in stored);
  const fields = Object.fromEntries(names.map((name) => [name, stored[name]]));
  const labels = Object.entries(value._labels).filter(([name]) => !names.includes(name));
  // A read that began before the write must not bring back the old values.
  screen.reads++;
  screen.answer = {
    ...screen.answer,
    value: { ...value, ...fields, _labels: { ...Object.fromEntries(labels), ...stored._labels } },
  };
}

function conflictText({ answer }: CardScreen): string {
  const updated = storedIn(answer.value, "sys_updated_on");
  const assignee = shownIn(answer, "assigned_to");
  return [
    assignee && cardWords().nowAssigned(assignee),
    updated && cardWords().lastChanged(timeText(updated, answer.value._time_zone)),
  ]
    .filter(Boolean)
    .join(" ");
}

const foundSaved = (): Notice => ({
  tone: "success",
  text: () => cardWords().foundSaved,
  failure: undefined,
  reasons: [],
});

export function askToTakeOver(screen: CardScreen, isAsking: boolean) {
  screen.takingAt = isAsking ? storedIn(screen.answer.value, "sys_mod_count") : undefined;
  changed(isAsking ? "take-question" : "take-over");
}

/** Refused if the incident has changed since the version that the person saw. */
export const assignToMe = (screen: CardScreen) =>
  writing({
    screen,
    place: "top",
    subject: () => numberOf(screen),
    incident: screen.answer.value,
    async send() {
      const result = await write<Incident>("update_incident", {
        identifier: identifierOf(screen),
        fields: { assigned_to: "me" },
        expected_version: storedIn(screen.answer.value, "sys_mod_count"),
      }).finally(() => {
        screen.takingAt = undefined;
      });
      showStored(screen, result);
      return outcomeOf(result);
    },
    review(failure) {
      if (
        failure.code === "outcome_unknown" &&
        storedIn(screen.answer.value, "assigned_to") === screen.answer.meta.me?.id
      )
        return foundSaved();
      const notice = failureNotice(failure);
      return failure.code === "conflict" && screen === current()
        ? { ...notice, text: () => `${notice.text()} ${conflictText(screen)}` }
        : undefined;
    },
  });

export async function checkChildren(screen: CardScreen) {
  screen.children = await readChildren(screen);
  changed();
}

/** What the note box says about children: from the check, or until that has answered, from the card. */
export function reachText({ answer: { value }, children }: CardScreen): string {
  const words = cardWords();
  if (!children)
    return Number(value.child_incidents) > 0 || value._related?.children_total ? words.mayReach : "";
  const { total, numbers } = children;
  if (total === null) return numbers.length > 0 ? words.mayReach : words.reachUnknown;
  const named = numbers.length > 0 ? `: ${numbers.join(", ")}${numbers.length < total ? ", …" : "."}` : ".";
  return total > 0 ? words.reaches(total) + named : "";
}

function withNewestEntries(given: Arguments): Arguments {
  const parts = given.include || given.fields ? namesIn(given.include) : ["slas"];
  const include = [...new Set(["journal", ...parts])];
  return { ...given, include, until: undefined };
}

export const lacksEntries = ({ kind, answer: { given } }: CardScreen) =>
  kind === "incident" &&
  Boolean(given.include || given.fields) &&
  !namesIn(given.include).includes("journal");

export const showEntries = (screen: CardScreen) =>
  reading(
    "entries",
    async () => {
      await readWith(screen, withNewestEntries(screen.answer.given));
      if (screen === current()) changed("entry-0", "activity");
    },
    "older",
  );

/** Holds a note that may or may not have been saved. */
const unconfirmedKey = (screen: CardScreen) => `${draftKey(screen)} unconfirmed`;

const copiesOf = ({ answer }: CardScreen, text: string) =>
  answer.value._journal?.filter((entry) => entry.field === "work_notes" && entry.text.trim() === text).length;

function noteSaved(screen: CardScreen, text: string) {
  setDraft(unconfirmedKey(screen), "");
  dropSent(draftKey(screen), text);
}

async function sendNote(screen: CardScreen, text: string): Promise<Notice> {
  const wasTold = reachText(screen) !== "";
  await checkChildren(screen);
  if (!wasTold && screen.children?.total) return { tone: "warning", text: () => cardWords().notSentYet };

  // A card that was opened without its journal, or with only a part of it, must still show the new note.
  screen.answer = { ...screen.answer, given: withNewestEntries(screen.answer.given) };
  const result = await write<Incident>("add_incident_comment", {
    identifier: identifierOf(screen),
    field: "work_notes",
    text,
    // Only if the person saw it closed. One that was closed behind their back is refused.
    include_closed: storedIn(screen.answer.value, "active") === "false" || undefined,
    // Typing the same words again is deliberate. Sending again a note whose answer was lost is a retry.
    allow_duplicate: draftOf(unconfirmedKey(screen)) !== text,
  }).catch((error) => {
    if (!asFailure(error).meta.isUntouched) setDraft(unconfirmedKey(screen), text);
    throw error;
  });
  noteSaved(screen, text);
  showStored(screen, result);
  return outcomeOf(result);
}

export function addNote(screen: CardScreen) {
  const text = draftOf(draftKey(screen)).trim();
  if (!text) return changed("note");
  const before = copiesOf(screen, text);
  const isThere = () => before !== undefined && (copiesOf(screen, text) ?? 0) > before;
  const placement = {
    screen,
    place: "note",
    subject: () => `${commonWords().workNote}, ${numberOf(screen)}`,
  };
  const confirmed = () => {
    noteSaved(screen, text);
    return foundSaved();
  };
  const lookAgain = () =>
    draftOf(unconfirmedKey(screen)) === text &&
    writing({
      ...placement,
      async send() {
        await readAgain(screen);
        return isThere() ? confirmed() : { tone: "warning", text: () => cardWords().notFound };
      },
    });
  return writing({
    ...placement,
    incident: screen.answer.value,
    send: () => sendNote(screen, text),
    review({ code, meta }) {
      if (code !== "outcome_unknown") return undefined;
      if (isThere()) return confirmed();
      checkLater(meta.reasons, lookAgain);
      return undefined;
    },
  });
}

export const showOlder = (screen: CardScreen, until: string) =>
  reading(
    "older",
    async () => {
      const { given } = screen.answer;
      const journalOnly = screen.kind === "incident" && { include: ["journal"] };
      const older = await read<Incident>(TOOLS[screen.kind], { ...given, ...journalOnly, until });
      const { _journal: entries, _journal_info, _warnings } = older.value;
      if (!entries) throw new CallFailure("forbidden", _warnings.join(" "));
      const { value, meta } = screen.answer;
      // A refresh has meanwhile moved the end of what is shown.
      if (value._journal_info?.older_until !== until) return;
      const shown = value._journal ?? [];
      const isNew = ({ message }: { message: string }) =>
        !meta.warnings.some((own) => own.message === message);
      screen.answer = {
        given,
        meta: { ...meta, warnings: [...meta.warnings, ...older.meta.warnings.filter(isNew)] },
        value: { ...value, _journal: [...shown, ...entries], _journal_info },
      };
      if (screen === current()) changed(`entry-${shown.length}`);
    },
    "older",
  );

export const showPanel = (screen: CardScreen, name: keyof Panels) =>
  reading(
    `show-${name}`,
    async () => {
      const answer = await readPanel(screen, name);
      screen.panels = { ...screen.panels, [name]: answer };
      if (screen === current()) changed(`panel-${name}`);
    },
    "panels",
  );
