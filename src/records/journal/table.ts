import { MINUTE } from "../../core/clock.ts";
import { Failure, orFailure } from "../../core/failure.ts";
import type { JournalEntry } from "../../core/results.ts";
import { unique } from "../../core/words.ts";
import type { Instance } from "../../instance/instance.ts";
import type { JournalField } from "../../instance/stock.ts";
import { unredacted } from "../../policy/redaction.ts";
import { allOf, anyOf, where } from "../../servicenow/query/query.ts";
import { type Row, STORED_TIME, shown } from "../../servicenow/row.ts";
import type { Reader } from "../reader.ts";
import type { TableSpec } from "../spec.ts";
import { journalReader, newestFirst } from "./read.ts";
import { headersIn } from "./split.ts";

const JOURNAL_TABLE: TableSpec = { table: "sys_journal_field", noun: "journal entry", isStrict: true };
const COLUMNS = ["element", "value", "sys_created_on", "sys_created_by"];
const MAX_ROWS = 5000;
const MAX_AUTHORS = 100;
const ASK_AGAIN_AFTER = 10 * MINUTE;

/** For each identity that found the table closed, as a stock `itil` user does, when to try it again. */
const closedUntil = new WeakMap<Instance, number>();

interface StoredEntry {
  field: string;
  userName: string;
  time: string;
  text: string;
}

/** Empty where the table shows nothing usable. */
async function storedEntries(reader: Reader, incident: Row, fields: JournalField[]): Promise<StoredEntry[]> {
  const query = allOf(where("element_id", "=", incident.id), anyOf("element", fields));
  const entries: StoredEntry[] = [];
  for await (const { rows } of reader.recordsOf(JOURNAL_TABLE).scan(query, COLUMNS)) {
    if (rows.length === 0) break;
    for (const row of rows) {
      // The display text gives each entry's time and author too, whichever of the incident's columns are hidden.
      const { element, element_id, value, sys_created_on = "", sys_created_by } = unredacted(row).values;
      const isWhole = element && value !== undefined && sys_created_by && STORED_TIME.test(sys_created_on);
      if (!isWhole || element_id !== incident.id) return [];
      entries.push({ field: element, userName: sys_created_by, time: sys_created_on, text: value.trimEnd() });
    }
    if (entries.length > MAX_ROWS) break;
  }
  return entries;
}

/** The table holds user names, and people know each other by display name. */
async function authorNames(
  { lookups, policy }: Reader,
  userNames: string[],
): Promise<(userName: string) => string> {
  const ask = async () => {
    const query = allOf(anyOf("user_name", userNames.slice(0, MAX_AUTHORS)));
    return lookups.people("sys_user", { query, fields: ["user_name", "name"], limit: MAX_AUTHORS });
  };
  const page = await orFailure(ask());
  const users = page instanceof Failure ? [] : page.rows;
  const names = new Map(users.map((user) => [unredacted(user).values.user_name, shown(user, "name")]));
  const isUserNameHidden = policy.hides("user_name") || policy.hides("sys_created_by");
  return (userName) => names.get(userName) || (isUserNameHidden ? "(hidden)" : userName);
}

/**
 * The journal as it is stored, a row to an entry, so that no note can pass for two. Undefined where the table
 * is closed or does not show all of it. The incident must come from `Records`, which holds it to the policy;
 * a field that is hidden or withheld there has no display text, and is not asked for.
 */
export async function readJournalTable(
  reader: Reader,
  incident: Row,
  wanted: readonly JournalField[],
): Promise<JournalEntry[] | undefined> {
  const { metadata } = reader;
  const fields = wanted.filter((field) => shown(incident, field).trim() !== "");
  if (fields.length === 0 || metadata.now() < (closedUntil.get(metadata.instance) ?? 0)) return undefined;
  const stored = await orFailure(storedEntries(reader, incident, fields));
  if (stored instanceof Failure || stored.length === 0) {
    const mayPass = stored instanceof Failure && stored.details.transient;
    if (!mayPass) closedUntil.set(metadata.instance, metadata.now() + ASK_AGAIN_AFTER);
    return undefined;
  }
  if (stored.length > MAX_ROWS) return undefined;

  const read = await journalReader(metadata, incident);
  const entries: StoredEntry[] = [];
  for (const field of fields) {
    const displayed = shown(incident, field);
    const { headers, toUtc } = read(displayed);
    const own = stored.filter((entry) => entry.field === field);
    // Each displayed header is a row's own or is quoted in one. Any more, and rows have been withheld.
    const quoted = own.flatMap(({ text }) => headersIn(`header\n${text}`, toUtc));
    if (own.length === 0 || headers.length > own.length + quoted.length) return undefined;
    // Only the display text has the order of entries within one second.
    const place = ({ text }: StoredEntry) => displayed.indexOf(`\n${text}\n`);
    entries.push(...own.sort((a, b) => b.time.localeCompare(a.time) || place(a) - place(b)));
  }
  const nameOf = await authorNames(reader, unique(entries.map(({ userName }) => userName)));
  return newestFirst(
    entries.map(({ field, userName, time, text }) => ({ field, author: nameOf(userName), time, text })),
  );
}
