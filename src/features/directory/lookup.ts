import { Failure, failedWith, invalid, orFailure } from "../../core/failure.ts";
import { counted, fold, quoted, unique } from "../../core/words.ts";
import { meansMe } from "../../instance/choice-words.ts";
import {
  DIRECTORIES,
  type Directory,
  directoryFields,
  findAlike,
  inactiveHint,
  isInUse,
  MORE_DETAILS,
  wordsOf,
} from "../../instance/references.ts";
import type { Reader } from "../../records/reader.ts";
import { recordUrl } from "../../servicenow/links.ts";
import { allOf, anyOf, sorted, where } from "../../servicenow/query/query.ts";
import { isSysId, type Row, shown, unexpected } from "../../servicenow/row.ts";
import { onCall } from "./on-call.ts";
import { CI_EXTRAS, type RelatedParts, relatedPartsOf } from "./related.ts";

export type Kind = keyof typeof DIRECTORIES;
const GROUP_EXTRAS = ["members", "support_group", "on_call"] as const;
export const EXTRAS = [...GROUP_EXTRAS, ...CI_EXTRAS, "devices", "shifts"] as const;
type Extra = (typeof EXTRAS)[number];

/** What `include` can add to each kind. */
const EXTRAS_OF: Record<Kind, readonly Extra[]> = {
  user: ["members", "devices", "shifts"],
  group: ["members", "on_call"],
  ci: [...GROUP_EXTRAS, ...CI_EXTRAS],
  service: [...GROUP_EXTRAS, ...CI_EXTRAS],
  problem: ["members", "on_call"],
  change: ["members", "on_call"],
};

/** What people know a record by, beside its name or title. */
const ALSO_SEARCHED: Partial<Record<Kind, string[]>> = {
  ci: ["ip_address"],
  problem: ["cmdb_ci"],
  change: ["cmdb_ci"],
};

interface Matches {
  exact: Row[];
  partial: Row[];
  total: number;
  /** The columns, when it was a search for words. */
  searched?: string[];
}

const MAX_RECORDS = 10;
const MAX_EXPANDED = 3;
const MAX_MEMBERS = 100;

export interface Reference extends RelatedParts {
  sys_id: string;
  name: string;
  exact: boolean;
  inactive?: true;
  /** Labels, and times as stored. */
  details: Record<string, string>;
  url: string;
  members?: string[];
  groups?: string[];
  on_call?: string[];
  support_group?: string;
}

async function memberships(
  { lookups, warnings }: Reader,
  by: "user" | "group",
  id: string,
): Promise<string[]> {
  const other = by === "user" ? "group" : "user";
  const query = sorted(allOf(where(by, "=", id)), other);
  const page = await lookups.people("sys_user_grmember", {
    query,
    fields: ["user", "group", "user.user_name", `${other}.active`],
    limit: MAX_MEMBERS,
  });
  if (page.rows.some(({ values }) => values[by] !== id))
    throw unexpected("it ignored the filter on memberships");
  const unseen = (page.total ?? 0) - page.rows.length;
  if (unseen > 0 && page.rows.length === 0)
    throw new Failure("forbidden", "An access rule hides memberships.");
  if (unseen > 0)
    warnings.add(
      "incomplete",
      `${counted(unseen, "more membership")}: past the first ${MAX_MEMBERS}, or hidden by access rules.`,
    );
  if (page.total === null && (page.nextOffset !== null || page.rows.length >= MAX_MEMBERS))
    warnings.add("incomplete", `Only the first ${MAX_MEMBERS} memberships were read; there may be more.`);
  const userName = (row: Row) => (other === "user" && row.values["user.user_name"]) || "";
  return page.rows
    .filter(({ values }) => values[`${other}.active`] !== "false")
    .map((row) => shown(row, other) + (userName(row) && ` (${userName(row)})`));
}

async function supportGroup({ lookups }: Reader, id: string): Promise<string> {
  const group = await lookups.entry(DIRECTORIES.group, id, ["name", "manager", "email"]);
  const manager = shown(group, "manager");
  return [shown(group, "name"), manager && `manager ${manager}`, group.values.email]
    .filter(Boolean)
    .join(", ");
}

async function expand(reader: Reader, kind: Kind, row: Row, extras: Extra[]): Promise<Partial<Reference>> {
  const attempt = async <T>(what: string, read: Promise<T>, causeOf400?: string) => {
    const found = await orFailure(read);
    if (!(found instanceof Failure)) return found;
    const cause = (found.details.status === 400 && causeOf400) || (found.details.reason ?? found.message);
    reader.warnings.addFirst("unreadable", `Cannot read ${what}, which does not mean nobody: ${cause}.`);
    return undefined;
  };
  if (kind === "user")
    return extras.includes("members")
      ? { groups: await attempt("memberships", memberships(reader, "user", row.id)) }
      : {};
  const groupId = kind === "group" ? row.id : (row.values.support_group ?? row.values.assignment_group);
  if (!groupId) {
    if (GROUP_EXTRAS.some((extra) => extras.includes(extra)))
      reader.warnings.add(
        "unreadable",
        `${shown(row, DIRECTORIES[kind].keys[0])} has no support or assignment group that can be read.`,
      );
    return {};
  }
  const [members, on_call, support_group] = await Promise.all([
    extras.includes("members") ? attempt("memberships", memberships(reader, "group", groupId)) : undefined,
    extras.includes("on_call")
      ? attempt("who is on call", onCall(reader, groupId), "the On-Call Scheduling plugin seems absent")
      : undefined,
    extras.includes("support_group")
      ? attempt("the support group", supportGroup(reader, groupId))
      : undefined,
  ]);
  return { members, on_call, support_group };
}

async function myGroups({ metadata, lookups }: Reader, fields: string[]): Promise<Matches> {
  const ids = (await metadata.instance.myGroups())?.map(({ id }) => id);
  if (!ids) throw new Failure("forbidden", "This account cannot read its memberships. Give a group's name.");
  const query = sorted(allOf(anyOf("sys_id", ids)), "name");
  const page =
    ids.length > 0 ? await lookups.people("sys_user_group", { query, fields, limit: ids.length }) : undefined;
  return { exact: page?.rows.filter(({ id }) => ids.includes(id)) ?? [], partial: [], total: ids.length };
}

async function bySysId(
  { lookups }: Reader,
  directory: Directory,
  id: string,
  fields: string[],
): Promise<Matches> {
  const row = await lookups.entry(directory, id, fields).catch((error) => {
    if (!failedWith(error, "not_found")) throw error;
    throw new Failure("not_found", error.message + inactiveHint(directory), error.details);
  });
  return { exact: [row], partial: [], total: 1 };
}

/** An instance may refuse a whole query for one column, and the names alone are still worth searching. */
function partialMatches({ lookups, warnings }: Reader, kind: Kind, text: string, fields: string[]) {
  const others = ALSO_SEARCHED[kind];
  return lookups.partialMatches(DIRECTORIES[kind], text, fields, others).catch((error) => {
    if (!others || !failedWith(error, "forbidden")) throw error;
    warnings.add(
      "unreadable",
      `\`${others.join("`, `")}\` could not be searched, so there may be other matches.`,
    );
    return lookups.partialMatches(DIRECTORIES[kind], text, fields);
  });
}

async function search(reader: Reader, kind: Kind, text: string, fields: string[]): Promise<Matches> {
  const directory: Directory = DIRECTORIES[kind];
  const id =
    directory === DIRECTORIES.user && meansMe(text)
      ? (await reader.metadata.instance.me()).id
      : text.toLowerCase();
  if (isSysId(id)) return bySysId(reader, directory, id, fields);
  if (directory === DIRECTORIES.group && fold(text) === "mine") return myGroups(reader, fields);
  if (reader.policy.hasScope && !reader.policy.coversTable(directory.table))
    reader.warnings.add("hidden_by_policy", `A ${directory.noun} outside SERVICENOW_GROUPS is left out.`);
  if (wordsOf(text).length === 0) throw invalid("`text` holds no word to look for.");
  if (directory.details.includes("short_description") && reader.policy.hides("short_description"))
    reader.warnings.add(
      "hidden_by_policy",
      "`short_description` is hidden by the server's policy, so titles were not searched.",
    );
  const [exact, partial] = await Promise.all([
    reader.lookups.exactMatches(directory, text, fields),
    partialMatches(reader, kind, text, fields),
  ]);
  if (partial.total === null)
    reader.warnings.add(
      "unchecked",
      "The instance did not apply or count this search, so there may be other matches.",
    );
  if (exact.rows.length === 0 && partial.total === 0 && directory.keys[0] !== "number") {
    const { rows } = await findAlike(directory, text, (part) =>
      reader.lookups.partialMatches(directory, part, fields),
    );
    if (rows.length > 0)
      reader.warnings.add("remark", `No name holds ${quoted(text)}; these are spelt much like it.`);
    return { exact: [], partial: rows, total: rows.length, searched: partial.searched };
  }
  return {
    exact: exact.rows,
    partial: partial.rows.filter((row) => !exact.rows.some(({ id }) => id === row.id)),
    // The search for parts leaves out the inactive records that the exact one finds.
    total: (partial.total ?? 0) + exact.rows.filter((row) => !isInUse(directory, row)).length,
    searched: partial.searched,
  };
}

/** The extras that mean something for this kind. Any other is said to have no effect. */
function applicable({ warnings }: Reader, kind: Kind, asked: Extra[] = []): Extra[] {
  const offered = EXTRAS_OF[kind];
  for (const extra of asked.filter((name) => !offered.includes(name))) {
    const instead = EXTRAS_OF.user.includes(extra)
      ? "the user"
      : extra === "on_call"
        ? "the group"
        : "the CI or service";
    warnings.add(
      "surprising",
      `\`${extra}\` does not apply to a ${DIRECTORIES[kind].noun}; look up ${instead}.`,
    );
  }
  return asked.filter((name) => offered.includes(name));
}

export async function lookUpReferences(
  reader: Reader,
  given: { kind: Kind; text: string; include?: Extra[] },
) {
  const { kind } = given;
  const include = applicable(reader, kind, given.include);
  const directory: Directory = DIRECTORIES[kind];
  const [nameField] = directory.keys;
  reader.metadata.prefetch();
  const fields = unique([...directoryFields(directory), ...MORE_DETAILS[kind]]);
  const { exact, partial, total, searched } = await search(reader, kind, given.text.trim(), fields);
  const rows = [...exact, ...partial].slice(0, MAX_RECORDS);
  const closest = exact.length > 0 ? exact : partial;
  const expanded = closest.slice(0, MAX_EXPANDED);
  if (total > rows.length)
    reader.warnings.add(
      searched ? "remark" : "incomplete",
      searched
        ? `${total} match, and ${rows.length} are shown; the rest are past the limit or hidden by access rules. Add words.`
        : `This account is in ${counted(total, "group")}, and ${counted(rows.length, "is", "are")} shown; the rest are past the limit, inactive or hidden. describe_instance names them.`,
    );
  if (include.length > 0 && expanded.length < closest.length)
    reader.warnings.add(
      "incomplete",
      `\`include\` was read only for the first ${MAX_EXPANDED}; look up any other by itself.`,
    );
  const records = rows.map(async (row): Promise<Reference> => {
    const details = fields.filter((field) => field !== nameField && field !== "active" && row.values[field]);
    const asked = expanded.includes(row) ? include : [];
    const [people, related] = await Promise.all([
      expand(reader, kind, row, asked),
      relatedPartsOf(reader, row, asked, kind === "service"),
    ]);
    return {
      sys_id: row.id,
      name: shown(row, nameField),
      exact: exact.includes(row),
      inactive: !isInUse(directory, row) || undefined,
      details: Object.fromEntries(
        details.map((field) => [
          field,
          field.endsWith("_date") ? (row.values[field] ?? "") : shown(row, field),
        ]),
      ),
      url: recordUrl(reader.metadata.origin, directory.table, row.id),
      ...people,
      ...related,
    };
  });
  const hasTimes =
    kind === "change" || include.some((extra) => ["changes", "outages", "shifts"].includes(extra));
  return {
    kind,
    records: await Promise.all(records),
    searched: rows.length === 0 ? searched : undefined,
    time_zone: hasTimes ? await reader.metadata.timeZones() : undefined,
    warnings: reader.warnings.messages,
  };
}
