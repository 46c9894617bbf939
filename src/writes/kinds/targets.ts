import { Failure } from "../../core/failure.ts";
import { FORM_ORDER, isJournalField, USER_LISTS } from "../../instance/stock.ts";
import type { Identifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import type { Row } from "../../servicenow/row.ts";
import type { Children } from "../../tables/incident/family.ts";

/** The incident that an update is for, as last read. */
export interface Target {
  row: Row;
  /** Set where the whole record is too large to read, and only these fields were. */
  fields?: string[];
  /** Fetched where the write can reach them. */
  children?: Children | Failure;
}

const CORE_FIELDS = [
  ...FORM_ORDER,
  ...USER_LISTS,
  ...["number", "active", "parent_incident", "child_incidents", "reopen_count", "reassignment_count"],
  ...["sys_mod_count", "sys_created_on"],
];

export const coreFields = (written: string[]) => [
  ...CORE_FIELDS,
  ...written.filter((name) => !isJournalField(name)),
];

/** The whole record, or where its journals make it too large, the form's fields and those being written. */
export async function readTarget(
  { incidents, warnings }: Reader,
  identifier: Identifier,
  written: string[],
): Promise<Target> {
  try {
    return { row: await incidents.locate(identifier) };
  } catch (error) {
    if (!(error instanceof Failure && error.details.isTooLarge)) throw error;
    const fields = coreFields(written);
    const row = await incidents.locate(identifier, fields);
    warnings.add(
      "unconfirmed",
      "The incident's notes are too large to read, so only its main fields are shown, and changes that the instance makes to others cannot be confirmed.",
    );
    return { row, fields };
  }
}

export async function readAgain(reader: Reader, target: Target, written: string[]): Promise<Target> {
  const identifier: Identifier = { field: "sys_id", value: target.row.id };
  if (target.fields) return { ...target, row: await reader.incidents.locate(identifier, target.fields) };
  return { ...target, ...(await readTarget(reader, identifier, written)) };
}
