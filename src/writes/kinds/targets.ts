// Reads the records that updates are for, in few requests.

import { Failure, orFailure } from "../../core/failure.ts";
import { unique } from "../../core/words.ts";
import { isJournalField } from "../../instance/stock.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import { inChunks } from "../../records/local-filter/read.ts";
import type { Reader } from "../../records/reader.ts";
import type { Records } from "../../records/records.ts";
import { allOf, anyOf } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Table } from "../../tables/table.ts";
import { allProblems } from "../problems.ts";

/** Whole records come with their journals, so a request takes few enough to stay well under the size limit. */
const RECORDS_PER_REQUEST = 25;

/** The record that an update is for, as last read. */
export interface Target {
  row: Row;
  /** Set where the whole record is too large to read, and only these fields were. */
  fields?: string[];
}

export const coreFields = (table: Table, written: string[]) => [
  ...table.coreFields,
  ...written.filter((name) => !isJournalField(name)),
];

/** The whole record, or where its journals make it too large, the form's fields and those being written. */
export async function readTarget(
  reader: Reader,
  table: Table,
  identifier: Identifier,
  written: string[],
): Promise<Target> {
  const records = reader.recordsOf(table.spec);
  try {
    return { row: await records.locate(identifier) };
  } catch (error) {
    if (!(error instanceof Failure && error.details.isTooLarge)) throw error;
    const fields = coreFields(table, written);
    const row = await records.locate(identifier, fields);
    reader.warnings.add(
      "unconfirmed",
      `The ${table.spec.noun}'s notes are too large to read, so only its main fields are shown, and changes that the instance makes to others cannot be confirmed.`,
    );
    return { row, fields };
  }
}

/** The rows that certainly are the only ones of their name; anything doubtful is left to be read by itself. */
async function readChunk(
  records: Records,
  field: Identifier["field"],
  values: string[],
): Promise<[string, Row][]> {
  if (values.length === 1) return [];
  const page = await orFailure(
    records.find({ query: allOf(anyOf(field, values)), expected: allOf(), limit: 2 * values.length }),
  );
  if (page instanceof Failure) {
    if (page.details.isTooLarge || page.code === "timeout") return [];
    throw page;
  }
  if (page.hidden > 0 || page.nextOffset !== null) return [];
  return values.flatMap((value) => {
    const [row, twin] = page.rows.filter(
      (candidate) => candidate.values[field]?.toLowerCase() === value.toLowerCase(),
    );
    return row && !twin ? [[value, row]] : [];
  });
}

/** Gives, in the order asked, each record or why it cannot be had. */
export async function readIdentified(
  reader: Reader,
  table: Table,
  identifiers: (Identifier | Failure)[],
  written: string[],
): Promise<(Target | Failure)[]> {
  const chunks = (["number", "sys_id"] as const).flatMap((field) => {
    const values = identifiers.flatMap((one) =>
      one instanceof Failure || one.field !== field ? [] : [one.value],
    );
    return inChunks(unique(values), RECORDS_PER_REQUEST).map((chunk) =>
      readChunk(reader.recordsOf(table.spec), field, chunk),
    );
  });
  const rows = new Map((await Promise.all(chunks)).flat());
  return Promise.all(
    identifiers.map((identifier) => {
      if (identifier instanceof Failure) return identifier;
      const row = rows.get(identifier.value);
      return row ? { row } : orFailure(readTarget(reader, table, identifier, written));
    }),
  );
}

/** The same for numbers, sys_ids and links as people give them. */
export async function readTargets(reader: Reader, table: Table, typed: string[], written: string[]) {
  const parse = async (text: string) => parseIdentifier(text, reader.metadata.origin);
  return readIdentified(
    reader,
    table,
    await Promise.all(typed.map((text) => orFailure(parse(text)))),
    written,
  );
}

/** Each record that was found, once. */
export const distinctTargets = (read: (Target | Failure)[]): Target[] => [
  ...new Map(
    read.flatMap((target) => (target instanceof Failure ? [] : [[target.row.id, target] as const])),
  ).values(),
];

/** Every record, or one error that names each that cannot be had. */
export async function readAllTargets(reader: Reader, table: Table, typed: string[]): Promise<Target[]> {
  const read = await readTargets(reader, table, typed, []);
  const failures = read.filter((target) => target instanceof Failure);
  if (failures.length > 0) throw allProblems(failures.map((failure) => ({ failure })));
  return distinctTargets(read);
}
