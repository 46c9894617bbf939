// A cursor holds a place in a list, and nothing of it is kept in the process.

import { SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import { fromStoredTime, STORED_TIME, toStoredTime } from "../../servicenow/row.ts";

/** Version 1 has no time and no `lastId`, and is still read. */
const VERSION = "2";
const COUNTS = /^([sh]?)(\d{1,9})(?:-(\d{1,9})-(\d{1,9})(?:-([\da-z]+))?)?$/;
const ID_LENGTH = 8;
const SEAL_LENGTH = 8;

export interface Position {
  /** The sort keys of a row that has been given, its sys_id last. Empty for the start of the list. */
  after: string[];
  /** Rows given since that one, whose keys could not serve. */
  skip: number;
  /** Rows beyond those, which access rules hid. */
  hidden: number;
  /** All the rows that earlier pages spanned. */
  passed: number;
  /** How the sys_id of the last row given begins, where that row's keys could not serve. */
  lastId?: string;
  /** When the page before was read, in seconds by the instance's clock. */
  readAt?: number;
  /** The order is this server's, as the instance ignored the sort. */
  isSortedHere?: boolean;
  /** Only in a list begun by version 1: the order is by priority and age, in place of SLAs that could not be read. */
  isStandIn?: boolean;
}

function encode(key: string): string {
  const seconds = STORED_TIME.test(key) ? fromStoredTime(key) / SECOND : Number.NaN;
  if (seconds >= 0 && toStoredTime(seconds * SECOND) === key) return `~${seconds.toString(36)}`;
  return /^[a-z\d-]*$/i.test(key) ? key : `_${Buffer.from(key).toString("base64url")}`;
}

function decode(part: string): string {
  if (/^~[\da-z]{1,7}$/.test(part)) return toStoredTime(Number.parseInt(part.slice(1), 36) * SECOND);
  return part.startsWith("_") ? Buffer.from(part.slice(1), "base64url").toString() : part;
}

/** A checksum, and no secret: a cursor can only narrow what its arguments select. */
function seal(listArguments: object, body: string[]): string {
  const given = Object.entries(listArguments).filter(([, value]) => value !== undefined);
  return fingerprint(
    given.sort(([first], [second]) => (first < second ? -1 : 1)),
    body,
  ).slice(0, SEAL_LENGTH);
}

/**
 * `listArguments` is the arguments that choose and order the rows. After 20 rows by priority, a cursor is
 * `2.5f0c21ab.tgs4ko.20.3.9d38…`: version, seal, time, rows passed, priority and sys_id.
 */
export function writeCursor(
  listArguments: object,
  { after, skip, hidden, passed, lastId, readAt = 0, isSortedHere, isStandIn }: Position,
): string {
  const counts =
    skip || hidden ? [passed, skip, hidden, ...(lastId ? [lastId.slice(0, ID_LENGTH)] : [])] : [passed];
  const order = isSortedHere ? "h" : isStandIn ? "s" : "";
  const body = [readAt.toString(36), order + counts.join("-"), ...after.map(encode)];
  return [VERSION, seal(listArguments, body), ...body].join(".");
}

export function readCursor(listArguments: object, cursor: string): Position {
  const [version, sealed, ...body] = cursor.trim().split(".");
  const [time = "", counts = "", ...keys] = version === "1" ? ["", ...body] : body;
  const [, order, passed, skip = 0, hidden = 0, lastId] = COUNTS.exec(counts) ?? [];
  if ((version !== "1" && version !== VERSION) || passed === undefined)
    throw invalid("`cursor` is not a `next_cursor` that this version gave. Leave it out for the first page.");
  if (sealed !== seal(listArguments, body))
    throw invalid(
      "`cursor` belongs to other filters or another sort, or was miscopied. Send it with the arguments of the call that gave it; only `limit` and `fields` may differ.",
    );
  return {
    after: keys.map(decode),
    skip: Number(skip),
    hidden: Number(hidden),
    passed: Number(passed),
    lastId,
    readAt: Number.parseInt(time, 36) || undefined,
    isSortedHere: order === "h",
    isStandIn: order === "s",
  };
}
