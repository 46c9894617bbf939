import { DAY, MINUTE } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import type { Shift } from "../../core/results.ts";
import { readLinkedRows } from "../../records/linked-rows.ts";
import type { Reader } from "../../records/reader.ts";
import { allOf, where } from "../../servicenow/query/query.ts";
import type { Row } from "../../servicenow/row.ts";
import { asText, fromStoredTime, isObject, shown, toStoredTime, unexpected } from "../../servicenow/row.ts";

export const SHIFT_DAYS = 30;
const MAX_GROUPS = 30;
export const SPANS = "/api/now/on_call_rota/spans";

/** The endpoint takes dates. A day more on each side covers whichever zone it reads them in. */
export const spanParams = (groupIds: string, now: number) => ({
  group_ids: groupIds,
  from: toStoredTime(now - DAY).slice(0, 10),
  to: toStoredTime(now + (SHIFT_DAYS + 1) * DAY).slice(0, 10),
  target_tz: "UTC",
});

const timeIn = (value: unknown) => fromStoredTime(asText(value).replace(/^(.{10})T(.{8})Z?$/, "$1 $2"));

/** The spans that name a person, earliest first. It throws on an answer of any other shape, which must not pass for no shifts. */
export function spansIn(result: unknown): { user: string; start: number; end: number }[] {
  if (!isObject(result) || !Array.isArray(result.spans)) throw unexpected("no list of shifts came back");
  const spans = result.spans
    .filter(isObject)
    .map(({ user_id, start, end }) => ({ user: asText(user_id), start: timeIn(start), end: timeIn(end) }))
    .filter(({ user }) => user);
  if (
    spans.some(({ start, end }) => Number.isNaN(start + end)) ||
    (spans.length === 0 && result.spans.length > 0)
  )
    throw unexpected("its shifts lack people or times");
  // A span ends on its last second, such as 23:59:59.
  return spans
    .map((span) => ({ ...span, end: Math.ceil(span.end / MINUTE) * MINUTE }))
    .sort((first, second) => first.start - second.start);
}

/** One request for each group, because the group that a span names cannot be trusted. */
async function shiftsIn({ lookups, metadata }: Reader, membership: Row, userId: string): Promise<Shift[]> {
  const now = metadata.now();
  const horizon = now + SHIFT_DAYS * DAY;
  const result = await lookups
    .endpoint(SPANS, spanParams(membership.values.group ?? "", now))
    .catch((error) => {
      throw error instanceof Failure && error.details.status === 400
        ? new Failure("not_found", "The On-Call Scheduling plugin seems absent.")
        : error;
    });
  const joined: { start: number; end: number }[] = [];
  for (const span of spansIn(result).filter(({ user }) => user === userId)) {
    const last = joined.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else joined.push(span);
  }
  return joined
    .filter(({ start, end }) => end > now && start < horizon)
    .map(({ start, end }) => ({
      group: shown(membership, "group"),
      // A shift that is under way may have begun before the days that were read.
      start: toStoredTime(Math.max(start, now)),
      end: end <= horizon ? toStoredTime(end) : undefined,
    }));
}

/** A person's on-call shifts in the groups that they belong to, soonest first. One that is under way starts now. */
export async function shiftsOf(reader: Reader, userId: string): Promise<Shift[]> {
  const request = { query: allOf(where("user", "=", userId)), fields: ["user", "group"], limit: MAX_GROUPS };
  const { rows, isPartial } = await readLinkedRows(reader.lookups, "sys_user_grmember", request);
  if (rows.some(({ values }) => values.user !== userId || !values.group))
    throw new Failure("forbidden", "Their groups are hidden or unreadable.");
  if (isPartial)
    reader.warnings.add(
      "incomplete",
      `Shifts may be missing: some of their groups are past the first ${MAX_GROUPS}, or hidden by access rules.`,
    );
  reader.warnings.add(
    "remark",
    "Shifts are from the rotas of the person's own groups, and may not show time off.",
  );
  const shifts = await Promise.all(rows.map((membership) => shiftsIn(reader, membership, userId)));
  return shifts.flat().sort((first, second) => first.start.localeCompare(second.start));
}
