import { DateTime } from "luxon";
import { Failure, invalid } from "../../core/failure.ts";
import type { Selected } from "../../core/results.ts";
import { counted } from "../../core/words.ts";
import type { Filters } from "../../records/filters/arguments.ts";
import { describeSelection, fetchSelection, select } from "../../records/filters/selection.ts";
import { inOrder } from "../../records/local-filter/row-order.ts";
import type { Reader } from "../../records/reader.ts";
import { exportUrl } from "../../servicenow/links.ts";
import type { Query, Sort } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { parseSort } from "../incidents/list.ts";
import { isTicking, slaKey, slasByIncident } from "../incidents/list-slas.ts";
import { isSlaSort } from "../incidents/sorted-here.ts";
import { assertStored, chooseColumns, SLA_COLUMN } from "./columns.ts";
import { chooseDialect, type Separator } from "./dialect.ts";
import { csvName, writeNewFile } from "./new-file.ts";
import { Sheet } from "./sheet.ts";

/** Sorting holds every row in memory, so a larger export keeps the order of the scan. */
const MAX_SORTED_ROWS = 5000;
/** Rows of larger pages outlive V8's young generation, and the heap then grows by a third over a long export. */
const PAGE_SIZE = 250;
const SAMPLED_ROWS = 20;
/** The default of glide.csv.export.limit, which `itil` cannot read. */
const USUAL_INSTANCE_LIMIT = 10_000;
const BY_NUMBER = [{ field: "number", descending: false }];

export interface ExportArguments extends Filters {
  query?: string;
  fields?: string[];
  sort?: string;
  file_name?: string;
  separator?: Separator;
}

/** With a file, `url` opens the list. With none, it is the instance's export, and `rows` is the instance's count. */
export interface Export extends Selected {
  rows: number | null;
  path: string | null;
  separator?: Separator;
}

interface SlaUse {
  isColumn: boolean;
  sort?: Sort;
}

/** No column has this name. */
const SLA_ORDER = "sla order";

async function withSlas(reader: Reader, rows: Row[], descending = false): Promise<Row[]> {
  const byIncident = await slasByIncident(
    reader,
    rows.map(({ id }) => id),
  );
  return rows.map((row) => {
    const slas = byIncident.get(row.id) ?? [];
    const due = slas.find(isTicking)?.sla.breach_time ?? "";
    return { ...row, values: { ...row.values, sla: due, [SLA_ORDER]: slaKey(slas, descending) } };
  });
}

/** The rows in batches: one sorted batch if they are few enough, and otherwise as they come. */
async function* batchesOf(
  reader: Reader,
  query: Query,
  fields: string[],
  sla: SlaUse,
): AsyncGenerator<Row[]> {
  const sorts = [...(sla.sort ? [{ ...sla.sort, field: SLA_ORDER }] : []), ...query.sorts, ...BY_NUMBER];
  let held: Row[] | undefined = [];
  let [read, matched] = [0, 0];
  const wanted = [...fields, ...[...query.sorts, ...BY_NUMBER].map(({ field }) => field)];
  for await (const { rows: stored, total } of reader.incidents.scan(query, wanted, PAGE_SIZE)) {
    const rows = sla.sort || sla.isColumn ? await withSlas(reader, stored, sla.sort?.descending) : stored;
    read += rows.length;
    matched = total ?? 0;
    reader.progress(read, Math.max(read, matched));
    if (held && Math.max(read, matched) > MAX_SORTED_ROWS) {
      if (sorts.length > BY_NUMBER.length)
        throw invalid(
          `An export can sort at most ${MAX_SORTED_ROWS} incidents, and more match. Leave out the sort and sort in the spreadsheet, or add filters.`,
        );
      yield held;
      held = undefined;
    }
    if (held) held.push(...rows);
    else yield rows;
  }
  if (held) yield inOrder(await reader.metadata.schema(), held, sorts);
  if (read < matched)
    reader.warnings.noteHiddenRows(
      `The file lacks ${counted(matched - read, "row")} of the ${matched} that the instance counted: hidden by access rules, or changed meanwhile.`,
    );
}

/** Where the instance gives no total, a page past the limit tells. */
async function passesInstanceLimit({ incidents }: Reader, query: Query, total: number | null) {
  if (total !== null) return total > USUAL_INSTANCE_LIMIT;
  const beyond = await incidents.find({
    query,
    fields: [],
    limit: SAMPLED_ROWS,
    offset: USUAL_INSTANCE_LIMIT,
  });
  return beyond.rows.length > 0 || beyond.nextOffset !== null;
}

/** Writes a CSV file in `folder`. With no folder, gives the instance's own export link. */
export async function exportIncidents(
  reader: Reader,
  given: ExportArguments,
  folder: string | undefined,
): Promise<Export> {
  const { metadata, warnings } = reader;
  const chosenName = given.file_name && csvName(given.file_name);
  metadata.prefetch();
  const asked = await parseSort(metadata, given.sort);
  assertStored([...(given.fields ?? []), ...asked.map(({ field }) => field)]);
  const isSla = (name: string) => name.trim().toLowerCase() === SLA_COLUMN.name;
  const named = given.fields?.filter((name) => !isSla(name));
  const sla = { isColumn: given.fields?.some(isSla) ?? false, sort: asked.find(isSlaSort) };
  if (sla.sort && sla.sort !== asked[0]) throw invalid("`sla` must come first in `sort`.");
  const [columns, selection] = await Promise.all([
    chooseColumns(reader, sla.isColumn && named?.length === 0 ? undefined : named),
    select(
      reader,
      given,
      asked.filter((sort) => !isSlaSort(sort)),
    ),
  ]);
  const fields = columns.map(({ name }) => name);
  // One short page brings a list's checks, and tells whether the text index has an answer.
  const sample = await fetchSelection(reader, selection, {
    order: (query) => query,
    fields: [],
    limit: SAMPLED_ROWS,
  });

  const selected = await describeSelection(reader, selection, sample.sent);

  const query = sample.usedIndex ? selection.query : (selection.unindexed ?? selection.query);
  if (folder === undefined) {
    if (sample.isFilteredLocally)
      throw new Failure(
        "rejected",
        "The instance ignores a part of this filter, so its own export would hold other incidents too. Use other filters, or the `export` command, which filters the rows itself.",
      );
    if (await passesInstanceLimit(reader, query, sample.total))
      throw invalid(
        `More than ${USUAL_INSTANCE_LIMIT} incidents match, and the instance's own export usually stops there without saying so. Export shorter periods with \`since\` and \`until\`, or use the \`export\` command, which has no limit.`,
      );
    if (sla.sort || sla.isColumn)
      warnings.add(
        "ignored_by_instance",
        "The instance's own export has no SLA column, and is not sorted by SLA.",
        [{ code: "export_lacks_sla" }],
      );
    return {
      ...selected,
      rows: sample.total,
      path: null,
      url: exportUrl(metadata.origin, selected.query, fields),
    };
  }

  const [dialect, zone] = await Promise.all([chooseDialect(reader, given.separator), metadata.zone()]);
  const sheet = new Sheet(sla.isColumn ? [...columns, SLA_COLUMN] : columns, dialect, zone);

  async function* content() {
    yield sheet.header();
    for await (const rows of batchesOf(reader, query, fields, sla)) yield sheet.lines(rows);
  }
  const name = chosenName || `incidents-${DateTime.fromMillis(metadata.now(), { zone }).toISODate()}.csv`;
  const path = await writeNewFile({ folder, name, mayRenumber: !chosenName }, content());
  sheet.reportLosses(warnings);
  return { ...selected, rows: sheet.rowCount, path, separator: dialect.separator };
}
