import { DateTime } from "luxon";
import { DAY } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import { unreadPart } from "../../core/reasons.ts";
import type { Brief, CiChange, RelatedRecords } from "../../core/results.ts";
import { counted } from "../../core/words.ts";
import { fieldOf } from "../../instance/schema.ts";
import { BRIEF_FIELDS, briefOf } from "../../records/brief.ts";
import type { Window } from "../../records/input/window.ts";
import type { Reader } from "../../records/reader.ts";
import { relatedTask } from "../../records/spec.ts";
import { allOf, sorted, where } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row, shown, toStoredTime } from "../../servicenow/row.ts";
import { changeReader } from "../directory/changes.ts";

const LINKS = {
  parent: "parent_incident",
  problem: "problem_id",
  change: "rfc",
  caused_by: "caused_by",
} as const;
export const RELATED_FIELDS = Object.values(LINKS);

const MAX_CHILDREN = 50;

const DAYS_BEFORE_OPENING = 7;

async function linkedRecord(
  { metadata, recordsOf, warnings }: Reader,
  row: Row,
  field: string,
): Promise<Brief | undefined> {
  const id = row.values[field];
  const table = fieldOf(await metadata.schema(), field).target;
  if (!id || !table) return undefined;
  const linked = await orFailure(
    recordsOf(relatedTask(table)).locate({ field: "sys_id", value: id }, BRIEF_FIELDS),
  );
  if (!(linked instanceof Failure)) return briefOf(linked);
  warnings.add(
    "unreadable",
    `The record in \`${field}\` cannot be read (${linked.code}).`,
    unreadPart(linked, "related"),
  );
  return { number: shown(row, field) };
}

async function children({ incidents, policy, warnings }: Reader, row: Row): Promise<RelatedRecords> {
  if (policy.hides("parent_incident")) {
    warnings.add("hidden_by_policy", "Children are left out, as `parent_incident` is hidden.");
    return {};
  }
  const query = sorted(allOf(where("parent_incident", "=", row.id)), "number");
  const page = await incidents.find({ query, fields: BRIEF_FIELDS, limit: MAX_CHILDREN });
  const { hidden } = page;
  if (hidden > 0) warnings.add("hidden_rows", `Access rules hide ${counted(hidden, "child", "children")}.`);
  if (page.nextOffset !== null)
    warnings.add(
      "incomplete",
      `Only the first ${MAX_CHILDREN} children are shown; list_incidents with \`parent\` pages through all.`,
    );
  if (policy.hasScope) warnings.add("hidden_by_policy", "Children outside SERVICENOW_GROUPS are left out.");
  return { children: page.rows.map(briefOf), children_total: page.total ?? page.rows.length };
}

export async function readRelated(reader: Reader, row: Row): Promise<RelatedRecords> {
  const linked = Object.entries(LINKS).map(async ([name, field]) => [
    name,
    await linkedRecord(reader, row, field),
  ]);
  const [own, links] = await Promise.all([children(reader, row), Promise.all(linked)]);
  const absent = RELATED_FIELDS.filter((field) => !(field in row.values));
  if (absent.length > 0)
    reader.warnings.add("unreadable", `Absent or unreadable on this instance: ${absent.join(", ")}.`);
  return { ...Object.fromEntries(links.filter(([, brief]) => brief)), ...own };
}

/** Changes to the incident's CI that ran or were touched in the window. */
export async function readCiChanges(reader: Reader, row: Row, window: Window): Promise<CiChange[]> {
  const { metadata, warnings } = reader;
  const ci = row.values.cmdb_ci;
  if (ci === undefined) throw new Failure("forbidden", "The incident's CI is hidden or unreadable.");
  if (ci === "") {
    warnings.add("no_match", "The incident has no CI, so no changes were looked for.", [{ code: "no_ci" }]);
    return [];
  }
  const opened = fromStoredTime(row.values.opened_at) || metadata.now();
  const from = toStoredTime(
    window.from?.toMillis() ?? Math.min(opened, window.to?.toMillis() ?? opened) - DAYS_BEFORE_OPENING * DAY,
  );
  const to = toStoredTime(window.to?.toMillis() ?? metadata.now());
  const ended = ["work_end", "end_date", "sys_updated_on"].map((field) => where(field, ">=", from));
  const began = [where("work_start", "<", to), where("start_date", "<", to), where("start_date", "ISEMPTY")];
  const read = await changeReader(reader, ci, from);
  const changes = await read("recent", "-start_date", ended, began);
  const zone = await metadata.zone();
  const local = (time: string) =>
    DateTime.fromMillis(fromStoredTime(time), { zone }).toFormat("yyyy-MM-dd HH:mm");
  warnings.add("assumed", `Changes cover ${local(from)} to ${local(to)} (${zone.name}).`);
  return changes;
}
