// People leave and groups are disbanded, but their incidents stay, and still display their names.

import { Failure, failedWith, isRefusal, orFailure } from "../../core/failure.ts";
import { fold, isSameName, quoted } from "../../core/words.ts";
import { meansMe } from "../../instance/choice-words.ts";
import { type Directory, type Named, NoneInUse } from "../../instance/references.ts";
import type { Condition } from "../../servicenow/query/query.ts";
import { allOf, type Clause, where } from "../../servicenow/query/query.ts";
import { isSysId, type Row, shown } from "../../servicenow/row.ts";
import type { Reader } from "../reader.ts";
import type { Records } from "../records.ts";

const PAGE_SIZE = 50;
const MAX_PAGES = 4;

/** One way to ask for the incidents that name someone. */
interface Search {
  clause: Clause;
  also?: Condition[];
  /** False of a row shows that the instance dropped the clause. */
  fits(row: Row): boolean;
}

interface Referents {
  /** One incident for each record that is referred to. */
  rows: Row[];
  isComplete: boolean;
}

/** Each page leaves out the records seen so far, so one person's many incidents cannot bury a namesake's. */
async function referents(
  incidents: Records,
  field: string,
  { clause, also = [], fits }: Search,
): Promise<Referents> {
  const seen = new Map<string, Row>();
  const result = (isComplete: boolean) => ({ rows: [...seen.values()], isComplete });
  for (let page = 0; page < MAX_PAGES; page++) {
    const unseen = seen.size > 0 ? [where(field, "NOT IN", [...seen.keys()].join(","))] : [];
    const query = allOf(clause, ...also, ...unseen);
    // `expected` is empty so that a dropped term gives no warning: `fits` tests the rows below.
    const { rows, total, nextOffset } = await incidents.find({
      query,
      expected: allOf(),
      fields: [field],
      limit: PAGE_SIZE,
    });
    if (!rows.every((row) => isSysId(row.values[field] ?? "") && fits(row))) break;
    for (const row of rows) seen.set(row.values[field] ?? "", row);
    if (rows.length === (total ?? 0) && nextOffset === null) return result(true);
    if (rows.length === 0) break;
  }
  return result(false);
}

/** Who in `field` of the incidents has exactly this name, user name or email. */
async function namedOnIncidents(
  incidents: Records,
  field: string,
  keys: string[],
  text: string,
  also?: Condition[],
) {
  const paths = keys.map((key) => `${field}.${key}`);
  const isNamed = (row: Row) => [field, ...paths].some((path) => isSameName(shown(row, path), text));
  const searches: Search[] = [
    { clause: paths.map((path) => where(path, "=", text)), fits: isNamed },
    // On a reference, LIKE tests the display value, which needs no right to the record behind it.
    { clause: [where(field, "LIKE", text)], fits: (row) => fold(shown(row, field)).includes(fold(text)) },
  ];
  for (const search of searches) {
    const found = await referents(incidents, field, { ...search, also }).catch((error) => {
      if (!isRefusal(error)) throw error;
    });
    const named = found?.rows
      .filter(isNamed)
      .map((row) => ({ id: row.values[field] ?? "", name: shown(row, field) }));
    if (named?.length) return { named, isComplete: found?.isComplete };
  }
  return { named: [] };
}

const withIds = (records: Named[]) =>
  records.map(({ id, name }) => `${quoted(name)} (sys_id ${id})`).join("; ");

/**
 * Whether no incident names an inactive record by this name. A dot-walk reaches those that the directory hides. It
 * needs no sys_id, and so goes out beside the search of the directory. A term that is dropped gives false.
 */
async function namesNoInactive(incidents: Records, field: string, name: string): Promise<boolean> {
  const query = allOf(where(`${field}.name`, "=", name), where(`${field}.active`, "=", "false"));
  const page = await orFailure(
    incidents.find({ query, expected: allOf(), fields: [field], limit: PAGE_SIZE }),
  );
  return !(page instanceof Failure) && page.rows.length === 0 && !page.total;
}

/** The record in use that has this name, unless incidents name another that had it too. */
async function soleBearer(
  { metadata, incidents, policy }: Reader,
  field: string,
  directory: Directory,
  text: string,
): Promise<Named> {
  const name = text.replace(/\s+/g, " ").trim();
  const { soleNames } = metadata.instance;
  const key = `${field}:${name.toLowerCase()}`;
  const resolving = metadata.resolve(directory, text);
  const isNoName = isSysId(name) || meansMe(name) || name.includes("@");
  if (!directory.activeOnly || isNoName || policy.hides(field) || soleNames.has(key)) return resolving;
  const [found, isAlone] = await Promise.all([resolving, namesNoInactive(incidents, field, name)]);
  if (!isAlone && isSameName(found.name, name)) {
    const { named } = await namedOnIncidents(incidents, field, ["name"], name, [
      where(field, "!=", found.id),
    ]);
    const former = named.filter(({ id }) => id !== found.id);
    if (former.length > 0)
      throw new Failure(
        "ambiguous",
        `${quoted(text)} matches more than one ${directory.noun}: ${withIds([found])}, which is active, and on incidents also ${withIds(former)}. Give the sys_id of the right one; ask the user if unsure.`,
      );
  }
  soleNames.set(key, true);
  return found;
}

/** Where the directory is closed, the incidents still display its names. Undefined unless just one record has this. */
async function onlyOneDisplayed(
  { incidents, policy }: Reader,
  fields: string[],
  directory: Directory,
  text: string,
): Promise<Named | undefined> {
  const { keys } = policy.visibleColumns(directory);
  const name = text.replace(/\s+/g, " ").trim();
  const searches = await Promise.all(
    policy.visible(fields).map((field) => namedOnIncidents(incidents, field, keys, name)),
  );
  const named = searches.flatMap((search) => search.named);
  const isSure =
    searches.every(({ isComplete }) => isComplete !== false) && named.every(({ id }) => id === named[0]?.id);
  return isSure ? named[0] : undefined;
}

/**
 * The one record that a filter on `field` means. Unlike in a write, it may be inactive, hidden, or named in part.
 * `otherFields` are any more that the filter tests.
 */
export async function resolveForFilter(
  reader: Reader,
  field: string,
  directory: Directory,
  text: string,
  otherFields: string[] = [],
): Promise<Named> {
  const { incidents, policy, warnings } = reader;
  try {
    return await soleBearer(reader, field, directory, text);
  } catch (miss) {
    if (failedWith(miss, "forbidden")) {
      const displayed = await onlyOneDisplayed(reader, [field, ...otherFields], directory, text);
      if (displayed) return displayed;
    }
    if (!(miss instanceof NoneInUse) || policy.hides(field)) throw miss;
    const assumeLikely = (): Named => {
      if (!miss.likely) throw miss;
      const which = `the only ${directory.activeOnly ? "active " : ""}${directory.noun} that it fits`;
      warnings.add("assumed", `${quoted(text)} was taken as ${quoted(miss.likely.name)}, ${which}.`);
      return miss.likely;
    };
    if (!directory.activeOnly) return assumeLikely();
    const { noun, keys } = policy.visibleColumns(directory);
    const [inactive, namesake] = miss.inactive;
    if (namesake) throw miss;
    if (inactive) {
      warnings.add("assumed", `The ${noun} ${quoted(inactive.name)} is inactive.`);
      return inactive;
    }
    const { named, isComplete } = await namedOnIncidents(
      incidents,
      field,
      keys,
      text.replace(/\s+/g, " ").trim(),
    );
    const [only, other] = named;
    if (!only) return assumeLikely();
    const isHidden = `is hidden from this account, as inactive ${noun}s usually are`;
    if (other || !isComplete) {
      throw new Failure(
        "ambiguous",
        `${quoted(text)} ${isHidden}. Incidents name ${withIds(named)}${isComplete ? "" : ", and another namesake could not be ruled out"}. Give the sys_id of the right one; ask the user if unsure.`,
      );
    }
    warnings.add(
      "assumed",
      `The ${noun} ${quoted(only.name)} ${isHidden}, and was identified from \`${field}\` on incidents.`,
    );
    return only;
  }
}
