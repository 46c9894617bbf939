// Which groups have held an incident, from the instance's "Assignment Group" metric.
import { Failure } from "../core/failure.ts";
import { counted, listed, unique } from "../core/words.ts";
import { allOf, anyOf, type Clause, where } from "../servicenow/query/query.ts";
import { type Row, shown } from "../servicenow/row.ts";
import { readLinkedRows } from "./linked-rows.ts";
import { inChunks } from "./local-filter/read.ts";
import type { Reader } from "./reader.ts";

/** What `groupHistories` needs of each incident. */
export const HISTORY_FIELDS = ["number", "assignment_group", "reassignment_count"];

const MAX_REASSIGNED = 10_000;
/** For 100 incidents, so each may have had 50 groups. */
const MAX_METRIC_ROWS = 5000;

export interface Holder {
  id: string;
  name: string;
  /** The incident left this group at least once, even if it came back. */
  passedOn: boolean;
}

/** The incidents that one of these groups may have held: its own, and any that has changed group. */
export const mayHaveBeenWith = (groupIds: string[]): Clause => [
  ...anyOf("assignment_group", groupIds),
  where("reassignment_count", ">", "0"),
];

const movesOf = ({ values }: Row) => Number(values.reassignment_count) || 0;

/** Undefined unless the rows account for every reassignment, and end at the present group. */
function holdersFrom(incident: Row, stretches: Row[]): Holder[] | undefined {
  const present = incident.values.assignment_group;
  const orderOf = ({ values }: Row) => `${values.start} ${values.end || "~"}`;
  const ids = stretches
    .toSorted((a, b) => Number(orderOf(a) > orderOf(b)) - Number(orderOf(a) < orderOf(b)))
    .map(({ values }) => values.field_value ?? "");
  // Stretches that began and ended within one second have no order, so the last need only be among the latest.
  const latest = stretches.map(orderOf).sort().at(-1);
  const isCurrent = stretches.some((row) => orderOf(row) === latest && row.values.field_value === present);
  if ((present && !isCurrent) || ids.length < movesOf(incident) + Number(Boolean(present))) return undefined;
  return unique(ids).map((id) => ({
    id,
    name: stretches.find(({ values }) => values.field_value === id)?.values.value ?? "",
    passedOn: id !== present || ids.indexOf(id) !== ids.lastIndexOf(id),
  }));
}

/** Two definitions on the field would each record every move, so each is tried alone. */
const holdersOf = (incident: Row, rows: Row[]) =>
  unique(rows.map(({ values }) => values.definition))
    .map((definition) =>
      holdersFrom(
        incident,
        rows.filter(({ values }) => values.definition === definition),
      ),
    )
    .find(Boolean);

async function metricRows({ lookups }: Reader, incidents: Row[]): Promise<Row[]> {
  const { rows } = await readLinkedRows(lookups, "metric_instance", {
    query: allOf(
      anyOf(
        "id",
        incidents.map(({ id }) => id),
      ),
      where("field", "=", "assignment_group"),
    ),
    fields: ["id", "field", "definition", "field_value", "value", "start", "end"],
    limit: MAX_METRIC_ROWS,
  });
  return rows.filter(({ values }) => values.field_value && values.start);
}

/**
 * By sys_id, the groups that have held each incident. One that was never reassigned needs no history. For the
 * others the history is checked against the incident, as an inactive or lagging metric looks like no moves at all.
 */
export async function groupHistories(reader: Reader, incidents: Row[]): Promise<Map<string, Holder[]>> {
  const unreadable = HISTORY_FIELDS.find((field) => incidents.some(({ values }) => !(field in values)));
  if (unreadable)
    throw new Failure("forbidden", `Who held an incident is unknown, as \`${unreadable}\` is not readable.`);
  const moved = incidents.filter(movesOf);
  if (moved.length > MAX_REASSIGNED)
    throw new Failure(
      "forbidden",
      `The history of at most ${MAX_REASSIGNED} reassigned incidents is read, and ${moved.length} match. Shorten the period.`,
    );
  const histories = new Map<string, Holder[] | undefined>();
  await Promise.all(
    inChunks(moved).map(async (chunk) => {
      const rows = await metricRows(reader, chunk);
      for (const incident of chunk)
        histories.set(
          incident.id,
          holdersOf(
            incident,
            rows.filter(({ values }) => values.id === incident.id),
          ),
        );
    }),
  );
  const unknown = moved.filter(({ id }) => !histories.get(id)).map(({ values }) => values.number ?? "");
  if (unknown.length > 0)
    throw new Failure(
      "forbidden",
      `metric_instance lacks the full history of groups for ${counted(unknown.length, "reassigned incident")} (${listed(unknown.sort(), 3)}). Its "Assignment Group" metric may be inactive, newer than they are, or a moment behind: try a later period.`,
    );
  const onlyHolder = (row: Row): Holder[] =>
    row.values.assignment_group
      ? [{ id: row.values.assignment_group, name: shown(row, "assignment_group"), passedOn: false }]
      : [];
  return new Map(incidents.map((row) => [row.id, histories.get(row.id) ?? onlyHolder(row)]));
}
