// A cursor holds a place in a list, and nothing of it is kept in the process.
import { invalid } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";

const VERSION = "1";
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
  /** The order is the one that stands in for SLAs which cannot be read. */
  isStandIn?: boolean;
}

const encode = (key: string) =>
  /^[a-z\d-]*$/i.test(key) ? key : `_${Buffer.from(key).toString("base64url")}`;
const decode = (part: string) =>
  part.startsWith("_") ? Buffer.from(part.slice(1), "base64url").toString() : part;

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
 * `1.5f0c21ab.20.3.9d38…`: version, seal, rows passed, priority and sys_id.
 */
export function writeCursor(
  listArguments: object,
  { after, skip, hidden, passed, isStandIn }: Position,
): string {
  const counts = skip || hidden ? `${passed}-${skip}-${hidden}` : `${passed}`;
  const body = [isStandIn ? `s${counts}` : counts, ...after.map(encode)];
  return [VERSION, seal(listArguments, body), ...body].join(".");
}

export function readCursor(listArguments: object, cursor: string): Position {
  const [version, sealed, ...body] = cursor.trim().split(".");
  const [counts = "", ...keys] = body;
  if (version !== VERSION || !/^s?\d{1,9}(-\d{1,9}-\d{1,9})?$/.test(counts))
    throw invalid("`cursor` is not a `next_cursor` that this version gave. Leave it out for the first page.");
  if (sealed !== seal(listArguments, body))
    throw invalid(
      "`cursor` belongs to other filters or another sort, or was miscopied. Send it with the arguments of the call that gave it; only `limit` and `fields` may differ.",
    );
  const [passed = 0, skip = 0, hidden = 0] = counts.replace("s", "").split("-").map(Number);
  return { after: keys.map(decode), skip, hidden, passed, isStandIn: counts.startsWith("s") };
}
