import type { Arguments } from "../../src/core/results.ts";
import { read } from "../bridge.ts";
import { pageBefore, readWith } from "../state/reads.ts";
import type { ListScreen } from "../state/screens.ts";
import { changed, current, reading, tell } from "../state/state.ts";

import { boardWords } from "./words.ts";

/** The columns that are worked out for a list, and are no fields of an incident. */
export const NOTE_COLUMNS = ["last_note", "new_notes"];

/** The name under which a sort or a change of page is pending. */
export const PAGING = "paging";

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

/** Exports every page of the list, in the order and with the columns that are shown. */
export const exportList = (screen: ListScreen, shown: string[]) =>
  reading("export", async () => {
    const { limit, offset, cursor, fields, ...filters } = screen.answer.given;
    const columns = shown.filter((name) => !NOTE_COLUMNS.includes(name));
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
      fields: columns,
    });
    const { rows, path, url } = value;
    tell("read", {
      screen,
      place: "top",
      tone: meta.warnings.length > 0 ? "warning" : "success",
      text: () =>
        [
          path === null ? boardWords().exportByLink : boardWords().exported(rows ?? 0, path),
          columns.length < shown.length && boardWords().exportLacksNotes,
        ]
          .filter(Boolean)
          .join(" "),
      warnings: meta.warnings,
      link: path === null ? { url, label: () => boardWords().download } : undefined,
    });
  });
