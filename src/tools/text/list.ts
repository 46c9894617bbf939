import type { IncidentList } from "../../core/results.ts";
import { counted, unique } from "../../core/words.ts";
import type { ListArguments } from "../../features/incidents/list.ts";
import type { Output } from "../../output/output.ts";
import { lines, paragraphs, table, warningLines } from "../../output/quoting.ts";
import { selectionText, slaText, type View, valueText, zoneLine } from "../../output/values.ts";
import { notesText, tableParts } from "./list-notes.ts";

const MAX_CELL = 300;

function headline({ records, offset, total, next_offset, next_cursor }: IncidentList): string {
  if (total === 0) return "No incidents match.";
  const more = next_cursor
    ? ` ${next_offset === null ? "There may be more" : "More"}: cursor ${next_cursor}`
    : "";
  if (offset === 0 && records.length === total) return `${counted(total, "incident")}.`;
  return `${records.length} of ${total ?? "an unknown number of"} incidents${offset > 0 ? `, from offset ${offset}` : ""}.${more}`;
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const LOCAL_TIME = /^(\d{4})-(\d\d)-(\d\d) (\d\d:\d\d)$/;
const FEWEST_ROWS_TO_SHORTEN = 10;

/**
 * A long table says once what its rows share: the year of its times, and any column that has one value.
 * A priority is given by its rank.
 */
function shortened(header: string[], rows: string[][]) {
  if (rows.length < FEWEST_ROWS_TO_SHORTEN) return { header, rows, shared: [] };
  const [year, otherYear] = unique(rows.flat().flatMap((cell) => LOCAL_TIME.exec(cell)?.[1] ?? []));
  const varies = header.map(
    (_, index) => index === 0 || !rows[0]?.[index] || rows.some((row) => row[index] !== rows[0]?.[index]),
  );
  const varying = (cells: string[]) => cells.filter((_, index) => varies[index]);
  const byRank = (cell: string, index: number) =>
    header[index] === "priority" ? cell.replace(/^(\d) - .*/, "P$1") : cell;
  const withoutYear = (cell: string) =>
    otherYear
      ? cell
      : cell.replace(
          LOCAL_TIME,
          (_all, _year, month, day, time) => `${MONTHS[month - 1]} ${Number(day)} ${time}`,
        );
  return {
    header: varying(header),
    rows: rows.map((row) => varying(row.map(byRank)).map(withoutYear)),
    shared: header.flatMap((name, index) => (varies[index] ? [] : [`${name} ${rows[0]?.[index]}`])),
    year: otherYear ? undefined : year,
  };
}

export async function listText(
  list: IncidentList,
  view: View,
  given: ListArguments,
  output: Output,
): Promise<string> {
  const { labels } = list;
  const { stored, slas } = tableParts(list);
  const records = await Promise.all(stored.map((record) => output.readableFields(record, MAX_CELL)));
  const wantsId = given.fields?.some((field) => field.trim().toLowerCase() === "sys_id");
  const present = unique(records.flatMap(Object.keys)).filter((field) => wantsId || field !== "sys_id");
  const columns = present.filter((field) => records.some((record) => record[field]));
  const empty = present.filter((field) => !columns.includes(field));
  const rows = records.map((record, index) => [
    ...columns.map((field) => {
      const value = record[field];
      if (value === undefined) return "(unreadable)";
      return value && valueText(view, field, value, labels[field]?.[value]);
    }),
    ...(slas ? [(slas[index] ?? []).map((sla) => slaText(view, sla)).join("; ")] : []),
  ]);
  const isCut =
    records.some((record) => Object.values(record).some((value) => value.endsWith("…"))) ||
    list.records.some(({ last_note }) => last_note?.text.endsWith("…"));
  const short = shortened([...columns, ...(slas ? ["sla"] : [])], rows);
  return paragraphs(
    lines(headline(list), selectionText(list, given.query), warningLines(list.warnings)),
    records.length > 0 && table(short.header, short.rows),
    notesText(list, view),
    lines(
      short.shared.length > 0 && `In every row: ${short.shared.join("; ")}.`,
      empty.length > 0 && `Empty in every row: ${empty.join(", ")}.`,
      isCut && "Text ending in … is cut; get_incident has all of it.",
      records.length > 0 && `${zoneLine(view)}${short.year ? ` Year: ${short.year}.` : ""} ${list.url}`,
    ),
  );
}
