// Whether a cursor's page follows on from the one before, with no incident lost between them.

import { SECOND } from "../../core/clock.ts";
import { Failure, failedWith } from "../../core/failure.ts";
import { counted, listed } from "../../core/words.ts";
import type { Reader } from "../../records/reader.ts";
import { INCIDENT } from "../../records/spec.ts";
import { narrowed, type Query, type Sort, where } from "../../servicenow/query/query.ts";
import { toStoredTime } from "../../servicenow/row.ts";
import type { Position } from "./cursor.ts";

/** An incident keeps its place in an order by these, and none of them is empty. */
const FIXED_FIELDS = ["sys_id", "number", "opened_at", "sys_created_on"];
/** A page is timed when it has come, and so a change made while it was on its way is a little older. */
const MARGIN_SECONDS = 10;
const MAX_NAMED = 20;

export const movingSort = (sorts: Sort[]) => sorts.find(({ field }) => !FIXED_FIELDS.includes(field));

export const cannotGoOn = (cause: string) =>
  new Failure(
    "conflict",
    `This cursor cannot go on without losing or repeating rows: ${cause}. Start again with no cursor.`,
  );

/** The incidents of the list that have changed since the page before. Undefined where that cannot be known. */
export async function changedSince({ subject }: Reader, query: Query, { readAt }: Position) {
  if (readAt === undefined) return undefined;
  const since = where("sys_updated_on", ">=", toStoredTime((readAt - MARGIN_SECONDS) * SECOND));
  try {
    const { rows, total } = await subject.find({
      query: narrowed({ ...query, sorts: [] }, since),
      fields: ["number"],
      limit: MAX_NAMED,
    });
    return { count: total ?? rows.length, numbers: rows.flatMap(({ values }) => values.number ?? []).sort() };
  } catch (error) {
    if (failedWith(error, "policy", "forbidden")) return undefined;
    throw error;
  }
}

/**
 * `skipped` is how many more incidents stand before the cursor than earlier pages spanned. Each must be one that has
 * since entered the list or moved in it. Otherwise the instance compares keys in another order than it sorts them.
 */
export function accountFor(
  { subject, warnings }: Reader,
  skipped: number,
  sorts: Sort[],
  changed: Awaited<ReturnType<typeof changedSince>>,
) {
  const moving = movingSort(sorts);
  if (changed && skipped > changed.count)
    throw cannotGoOn(
      `it would end ${counted(skipped - changed.count, subject.spec.noun)} short of the total, and no edit explains that. If it happens again, sort by \`number\`${subject.spec === INCIDENT ? " or page by `offset`" : ""}`,
    );
  if (moving && changed?.count !== 0) {
    const more = changed && changed.count > changed.numbers.length ? " and others" : "";
    warnings.add(
      "moving_order",
      changed
        ? `Edited since the page before, and so missed or given twice if \`${moving.field}\` changed: ${listed(changed.numbers, MAX_NAMED)}${more}.`
        : `A row whose \`${moving.field}\` has changed since the first page has moved, and may be missed or come twice.`,
    );
  } else if (skipped > 0)
    warnings.add(
      changed ? "assumed" : "moving_order",
      `The total includes ${counted(skipped, subject.spec.noun)} that earlier pages did not have, and that now sort among them.`,
    );
}

/** A cursor that counts rows is right only while the row before its page is still the last one given. */
export async function checkCount({ subject, warnings }: Reader, query: Query, skip: number, lastId?: string) {
  const [row] = lastId ? (await subject.find({ query, fields: [], limit: 1, offset: skip - 1 })).rows : [];
  if (!row || !lastId)
    warnings.add(
      "unchecked",
      "The cursor counted rows, as an offset does. If rows have entered or left the earlier pages, some are skipped or repeated.",
    );
  else if (!row.id.startsWith(lastId))
    throw cannotGoOn(
      "this sort gives no key that the instance can compare, and rows have entered or left the earlier pages",
    );
}
