import type { Arguments, BulkResult, BulkRun } from "../../src/core/results.ts";
import { type Answer, read, write } from "../bridge.ts";
import { namesIn, pageBefore, readWith } from "../state/reads.ts";
import type { ListScreen } from "../state/screens.ts";
import { changed, current, type Notice, reading, state, tell } from "../state/state.ts";
import { writing } from "../state/writes.ts";
import { boardWords } from "./words.ts";

/** The columns that are worked out for a list, and are no fields of an incident. */
export const NOTE_COLUMNS = ["last_note", "new_notes"];
const COMPUTED_COLUMNS = ["sla", ...NOTE_COLUMNS];

/** The name under which a sort or a change of page is pending. */
export const PAGING = "paging";
export const MAX_SELECTED = 100;
export const BATCH_DRAFTS = { assigned_to: "batch assignee", work_notes: "batch note" };

const turnTo = (screen: ListScreen, given: Arguments, earlier: Arguments[], reveal: string) =>
  reading(PAGING, async () => {
    await readWith(screen, given, { earlier });
    if (screen === current()) changed(reveal, "title");
  });

/** The instance sorts, so that an order holds across all of the pages. */
export const sortBy = (screen: ListScreen, sort: string, controlId: string) =>
  turnTo(screen, { ...screen.answer.given, sort, cursor: undefined, offset: undefined }, [], controlId);

export function nextPage(screen: ListScreen) {
  const { given, value } = screen.answer;
  const next = { ...given, cursor: value.next_cursor, offset: undefined };
  return turnTo(screen, next, [...screen.earlier, given], "title");
}

export function previousPage(screen: ListScreen) {
  const before = pageBefore(screen);
  return before && turnTo(screen, before, screen.earlier.slice(0, -1), "title");
}

interface Exported {
  rows: number | null;
  path: string | null;
  url: string;
}

/** Exports every page of the list. */
export const exportList = (screen: ListScreen) =>
  reading("export", async () => {
    const { limit, offset, cursor, fields, sort, ...filters } = screen.answer.given;
    const columns = namesIn(fields).filter((name) => !COMPUTED_COLUMNS.includes(name));
    // A list of new notes is by the time of the last update, although its arguments do not say so.
    const { notes_window } = screen.answer.value;
    const updated = notes_window &&
      !filters.date_field && {
        date_field: "updated",
        since: notes_window.from,
        until: undefined,
        period: undefined,
      };
    const { value, meta } = await read<Exported>("export_incidents", {
      ...filters,
      ...updated,
      fields: columns.length > 0 ? [...new Set(["number", ...columns])] : undefined,
      sort: /\bsla\b/.test(String(sort)) ? undefined : sort,
    });
    const { rows, path, url } = value;
    tell("read", {
      screen,
      place: "top",
      tone: meta.warnings.length > 0 ? "warning" : "success",
      text: () => (path === null ? boardWords().exportByLink : boardWords().exported(rows ?? 0, path)),
      warnings: meta.warnings,
      link: path === null ? { url, label: () => boardWords().download } : undefined,
    });
  });

export function select(screen: ListScreen, numbers: string[], isSelected: boolean) {
  for (const number of numbers) screen.selected[isSelected ? "add" : "delete"](number);
  screen.sent = undefined;
  changed();
}

/** The arguments of `update_incidents` for the form as it stands; undefined if there is nothing to send. */
function batchOf({ selected }: ListScreen): Arguments | undefined {
  const fields = Object.entries(BATCH_DRAFTS)
    .map(([field, key]) => [field, state.drafts.get(key)?.trim()])
    .filter(([, text]) => text)
    .map(([field, text]) => [field, field === "assigned_to" && text === boardWords().me ? "me" : text]);
  if (fields.length === 0 || selected.size === 0 || selected.size > MAX_SELECTED) return undefined;
  return { identifiers: [...selected], fields: Object.fromEntries(fields) };
}

/** A preview holds only while the selection and the form are as they were. */
export const previewOf = (screen: ListScreen) =>
  JSON.stringify(screen.preview?.given) === JSON.stringify(batchOf(screen)) ? screen.preview : undefined;

async function dryRun(batch: Arguments): Promise<Answer<BulkRun>> {
  return { ...(await read<BulkRun>("update_incidents", { ...batch, dry_run: true })), given: batch };
}

export function previewBatch(screen: ListScreen) {
  const batch = batchOf(screen);
  if (!batch) return changed("batch-assignee", "batch-note");
  const work = async () => {
    state.notices.write = undefined;
    screen.preview = await dryRun(batch);
    screen.sent = undefined;
    if (screen === current()) changed("batch-preview");
  };
  return reading("preview", work, "batch");
}

export const isDone = ({ status }: BulkResult) => ["updated", "unchanged", "already_done"].includes(status);

const effectsOf = ({ results }: BulkRun) =>
  JSON.stringify(
    results.map(({ number, changes, children }) => [number, changes, children?.map((child) => child.number)]),
  );

async function send(screen: ListScreen, seen: Answer<BulkRun>): Promise<Notice> {
  // A batch has no version check. Without this, it could reassign an incident that a colleague has just taken.
  const fresh = await dryRun(seen.given);
  if (effectsOf(fresh.value) !== effectsOf(seen.value)) {
    screen.preview = fresh;
    return { tone: "warning", text: () => boardWords().previewChanged };
  }
  const sent = await write<BulkRun>("update_incidents", seen.given);
  const { results } = sent.value;
  const done = results.filter(isDone);
  const isAllDone = done.length === results.length;
  // What failed stays selected, with the form, so that it can be sent again.
  if (isAllDone && previewOf(screen)) for (const key of Object.values(BATCH_DRAFTS)) state.drafts.delete(key);
  for (const { number } of done) screen.selected.delete(number);
  Object.assign(screen, { preview: undefined, sent });
  return {
    tone: isAllDone && sent.meta.warnings.length === 0 ? "success" : "warning",
    text: () => boardWords().sent(done.length, results.length),
    warnings: sent.meta.warnings,
  };
}

export const sendBatch = (screen: ListScreen, seen: Answer<BulkRun>) =>
  writing({
    screen,
    place: "batch",
    subject: () => boardWords().selected(seen.value.results.length),
    send: () => send(screen, seen),
  });
