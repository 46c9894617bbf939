// The columns of a list that are no fields of an incident.
import { invalid, isRefusal } from "../../core/failure.ts";
import type { ListColumns } from "../../core/results.ts";
import { JOURNALS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import { readWindow, type Window } from "../../records/input/window.ts";
import type { Reader } from "../../records/reader.ts";
import { lastNotes, NOTE_FIELDS, newNotes } from "./list-notes.ts";
import { slasByIncident } from "./list-slas.ts";
import type { SlaPage } from "./sorted-here.ts";

export const LIST_COLUMNS = ["sla", "last_note", "new_notes"] as const;

export interface Columns {
  names: (keyof ListColumns)[];
  /** The stored fields that were named; undefined if none was. */
  fields?: string[];
  /** The fields that the columns are worked out from. */
  sources: string[];
}

export function readColumns({ policy }: Context, typed: string[] = [], isAboutSlas: boolean): Columns {
  const columnOf = (name: string) => LIST_COLUMNS.find((column) => column === name.trim().toLowerCase());
  const asked = typed.map(columnOf);
  const fields = typed.filter((name) => !columnOf(name));
  const names = LIST_COLUMNS.filter(
    (name) => asked.includes(name) || (name === "sla" && isAboutSlas && fields.length === 0),
  );
  const hasNotes = names.some((name) => name !== "sla");
  if (hasNotes && JOURNALS.every((field) => policy.hides(field))) policy.assertVisible(...JOURNALS);
  return { names, fields: fields.length > 0 ? fields : undefined, sources: hasNotes ? NOTE_FIELDS : [] };
}

/**
 * The window of `new_notes`, and the filters that find their incidents. Unless `date_field` says otherwise, those
 * are all that were updated since it began: one with a note yesterday may have been updated again today.
 */
export async function notesWindow<T extends Filters>(
  { metadata, warnings }: Context,
  given: T,
): Promise<{ window: Window; filters: T }> {
  const window = await readWindow(metadata, given);
  if (!window.from)
    throw invalid("`new_notes` needs `since` or `period`. For the latest note, use `last_note`.");
  if (given.date_field === "updated" && window.to && window.to.toMillis() < metadata.now())
    warnings.add(
      "surprising",
      "Incidents that were updated again after the period are not listed. Leave out `date_field` to get their notes too.",
    );
  if (given.date_field) return { window, filters: given };
  const since = window.from.toUTC().toISO() ?? undefined;
  return { window, filters: { ...given, date_field: "updated", since, until: undefined, period: undefined } };
}

async function slaColumn(reader: Reader, { rows, slasOf }: SlaPage): Promise<ListColumns[]> {
  if (slasOf === null) return [];
  try {
    const ids = rows.map(({ id }) => id);
    const byIncident = slasOf ?? (await slasByIncident(reader, ids));
    return ids.map((id) => ({ sla: byIncident.get(id)?.map(({ sla }) => sla) }));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    reader.warnings.addFirst("unreadable", "This account cannot read SLAs (task_sla), so `sla` is left out.");
    return [];
  }
}

/** For each row of the page. A column that cannot be read is absent, never empty. */
export async function fillColumns(
  reader: Reader,
  { names }: Columns,
  page: SlaPage,
  window: Window = {},
): Promise<ListColumns[]> {
  const fill = {
    sla: () => slaColumn(reader, page),
    last_note: () => lastNotes(reader, page.rows),
    new_notes: () => newNotes(reader, page.rows, window),
  };
  const columns = await Promise.all(names.map((name) => fill[name]()));
  return page.rows.map((_, index) => Object.assign({}, ...columns.map((cells) => cells[index])));
}
