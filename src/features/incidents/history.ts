import { Failure, orFailure } from "../../core/failure.ts";
import type { HistoryEntry } from "../../core/results.ts";
import { unique } from "../../core/words.ts";
import { choiceLabel } from "../../instance/choices.ts";
import { directoryOf } from "../../instance/references.ts";
import { type Field, fieldOf, lacksField } from "../../instance/schema.ts";
import { PLUMBING } from "../../instance/stock.ts";
import { type Window, windowConditions } from "../../records/input/window.ts";
import type { Lookups } from "../../records/lookups.ts";
import type { Reader } from "../../records/reader.ts";
import { hiddenOn } from "../../servicenow/page.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { isSysId, type Row } from "../../servicenow/row.ts";

const MAX_ENTRIES = 100;

/** The audit table stores references as bare sys_ids. One that cannot be named stays as it is. */
async function namesOf(
  lookups: Lookups,
  changes: { field: Field; from: string; to: string }[],
): Promise<Map<string, string>> {
  const references = changes.filter(({ field }) => field.kind === "reference" && field.target);
  const byTable = unique(references.map(({ field }) => field.target ?? "")).map(async (table) => {
    const onTable = references.filter(({ field }) => field.target === table);
    const ids = unique(onTable.flatMap(({ from, to }) => [from, to]))
      .filter(isSysId)
      .slice(0, MAX_ENTRIES);
    if (ids.length === 0) return [];
    const names = await orFailure(lookups.names(directoryOf(table, onTable[0]?.field.targetName), ids));
    return names instanceof Failure ? [] : names;
  });
  return new Map((await Promise.all(byTable)).flat());
}

export async function readHistory(
  { metadata, lookups, policy, warnings }: Reader,
  row: Row,
  window: Window,
): Promise<HistoryEntry[]> {
  const query = sorted(
    allOf(
      where("documentkey", "=", row.id),
      where("tablename", "=", "incident"),
      ...windowConditions("sys_created_on", window),
    ),
    "-sys_created_on",
  );
  const fields = ["documentkey", "fieldname", "oldvalue", "newvalue", "user", "sys_created_on"];
  const [page, schema] = await Promise.all([
    lookups.list("sys_audit", { query, fields, limit: MAX_ENTRIES }),
    metadata.schema(),
  ]);
  if (hiddenOn(page, MAX_ENTRIES) > 0 || page.rows.some(({ values }) => values.documentkey !== row.id)) {
    throw new Failure("forbidden", "An access rule hides rows of sys_audit; the role audit_viewer opens it.");
  }
  if (page.nextOffset !== null)
    warnings.add(
      "incomplete",
      `History shows the newest ${MAX_ENTRIES} changes; pass \`until\` for older ones.`,
    );
  if (page.rows.length === 0 && !window.from && !window.to && row.values.sys_mod_count !== "0") {
    warnings.add(
      "unreadable",
      "The incident has been updated, yet no history came back: it is not audited, or is withheld.",
    );
  }
  const changes = page.rows
    .map(({ values: { fieldname = "", oldvalue = "", newvalue = "", user = "", sys_created_on = "" } }) => ({
      time: sys_created_on,
      user,
      field: fieldOf(schema, fieldname),
      from: oldvalue,
      to: newvalue,
    }))
    .filter(
      ({ field: { name, kind } }) =>
        kind !== "journal" && !PLUMBING.has(name) && !policy.hides(name) && !lacksField(schema, name),
    );
  const names = await namesOf(lookups, changes);
  // People who have left are hidden in their own table, but the incident still names those that it refers to.
  for (const [column, id = ""] of Object.entries(row.values)) {
    const name = row.labels[column];
    if (name && isSysId(id) && !names.has(id)) names.set(id, name);
  }
  return changes.map(({ field, from, to, ...when }) => {
    const label = (value: string) => names.get(value) ?? choiceLabel(field, value);
    return { ...when, field: field.name, from: label(from), to: label(to) };
  });
}
