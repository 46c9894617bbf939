// Writes that would lose something which the call does not mention. They hold for every class of record.

import { Failure, invalid } from "../core/failure.ts";
import { listed, quoted } from "../core/words.ts";
import { unredacted } from "../policy/redaction.ts";
import type { Reader } from "../records/reader.ts";
import type { Row } from "../servicenow/row.ts";
import { asText } from "../servicenow/row.ts";
import type { Planned } from "./planned.ts";
import { holds, isNote, itemsOf, listEntries, namesOf, plannedValue } from "./planned.ts";
import type { Change, Consents, Table } from "./table.ts";

/** For any write that concerns this record, be it only a file or a row that points to it. */
export function closedBlockers(
  reader: Reader,
  table: Table,
  row: Row,
  { includesClosed }: Consents,
  effect = "Its history is final, and nobody may look at what is added.",
): Failure[] {
  if (includesClosed || !table.isClosed(reader, row)) return [];
  const state = row.labels.state ? quoted(row.labels.state) : "closed or cancelled";
  return [
    new Failure(
      "invalid_input",
      `The ${table.spec.noun} is ${state}. ${effect} Call again with include_closed: true if that is meant.`,
      { reasons: [{ code: "closed" }] },
    ),
  ];
}

function effectOnClosed(reader: Reader, table: Table, { plan, before }: Change): string | undefined {
  const state = plannedValue(plan, "state");
  const values = { ...unredacted(before).values, active: "true", state: state ?? "" };
  if (state !== undefined && !table.isClosed(reader, { id: before.id, values, labels: {} }))
    return "This would reopen it, which wipes its resolution.";
  const fields = namesOf(plan.filter((planned) => !isNote(planned) && !holds(before, planned)));
  return fields.length > 0 ? `This would rewrite ${listed(fields)} in its final record.` : undefined;
}

/** Why a list that is given whole, and not as "" or with signs, may not replace what the record holds. */
function listBlocker(before: Row, { field, value, edit, given = "" }: Planned): Failure | undefined {
  const isCleared = asText(value) === "" && !/[,;]/.test(given);
  if (field.kind !== "list" || edit || isCleared) return undefined;
  const consent = "Call again with replace_lists: true to replace it whole.";
  if (!(field.name in before.values))
    return invalid(`\`${field.name}\` cannot be read, so this could drop anyone who is on it. ${consent}`);

  const kept = itemsOf(asText(value).toLowerCase());
  const dropped = listEntries(before, field.name).filter(({ id }) => !kept.includes(id.toLowerCase()));
  if (dropped.length === 0) return undefined;
  const names = dropped.map(({ name }) => quoted(name));
  const added = itemsOf(given.replaceAll(";", ",")).map((item) => `+${item}`);
  const edits =
    field.target && added.length > 0
      ? ` To add and drop nobody, send ${JSON.stringify({ [field.name]: added.join(", ") })}; "-name" removes one.`
      : "";
  return invalid(`This would drop ${listed(names, 50)} from \`${field.name}\`.${edits} ${consent}`);
}

/** What an update would lose without the call's consent. One that changes nothing loses nothing. */
export function lossBlockers(reader: Reader, table: Table, change: Change, consents: Consents): Failure[] {
  const { plan, before } = change;
  if (plan.every((planned) => !isNote(planned) && holds(before, planned))) return [];
  return [
    ...closedBlockers(reader, table, before, consents, effectOnClosed(reader, table, change)),
    ...(consents.replacesLists ? [] : plan.flatMap((planned) => listBlocker(before, planned) ?? [])),
  ];
}
