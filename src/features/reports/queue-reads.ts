// Reads the incidents of each part of a queue summary.

import { unique } from "../../core/words.ts";
import { JOURNALS } from "../../instance/stock.ts";
import type { Context } from "../../records/context.ts";
import { slasNear } from "../../records/filters/sla-query.ts";
import { callerCommentedLast } from "../../records/filters/waiting.ts";
import { CLOCK_FIELDS } from "../../records/journal/read.ts";
import { withIds } from "../../records/local-filter/read.ts";
import type { Reader } from "../../records/reader.ts";
import type { Records } from "../../records/records.ts";
import { SCAN, scanRows } from "../../records/scan-rows.ts";
import { breachedBy, breachingBetween, findSlas, NOT_ENDED, SLA_FIELDS, toSla } from "../../records/slas.ts";
import { narrowed, type Query, sorted } from "../../servicenow/query/query.ts";
import { fromStoredTime, type Row } from "../../servicenow/row.ts";
import { BREACHING_WITHIN } from "./queue-parts.ts";

const FIELDS = [
  "number",
  "short_description",
  "priority",
  "assigned_to",
  "caller_id",
  ...JOURNALS,
  ...CLOCK_FIELDS,
];
const SLAS_READ = 1000;

export interface Part {
  total: number;
  isLowerBound?: boolean;
  hidden?: number;
  rows: Row[];
  /** Set where the total could only be had from the rows, and so leaves out hidden incidents. */
  needsRows?: boolean;
  /** What the instance counted. */
  query?: Query;
}

/** The part with a total of the incidents that the account can open. */
export async function recounted({ incidents }: Reader, part: Part): Promise<Part> {
  const { query, rows } = part;
  if (!query) return part;
  let total = 0;
  if (part.isLowerBound || part.total > rows.length)
    await scanRows(
      () => {},
      { records: incidents, query, limit: SCAN.maxRows },
      [],
      () => total++,
    );
  else total = rows.length;
  return { rows, total };
}

export async function listPart(
  { incidents, policy }: Reader,
  query: Query,
  sorts: string[],
  limit: number,
): Promise<Part & { sent: Query }> {
  const order = policy.visible(sorts);
  const page = await incidents.find({ query: sorted(query, ...order), fields: FIELDS, limit });
  const { rows, total, sent } = page;
  return {
    rows,
    sent,
    total: total ?? rows.length,
    isLowerBound: total === null,
    hidden: page.hidden,
    needsRows: page.isFilteredLocally || total === null,
    query: page.isFilteredLocally ? undefined : query,
  };
}

export async function callerRepliedPart(context: Context, open: Part): Promise<Part> {
  context.policy.assertVisible("comments", "caller_id");
  const rows: Row[] = [];
  let judged = 0;
  for (const row of open.rows) {
    const verdict = await callerCommentedLast(context, row);
    if (verdict !== undefined) judged++;
    if (verdict) rows.push(row);
  }
  return { rows, total: rows.length, isLowerBound: open.isLowerBound || judged < open.total };
}

/** Soonest first. One page is nearly always all of them; if not, they are all read, so that neither total is short. */
async function slasAtRisk(
  records: Records,
  query: Query,
): Promise<{ rows: Row[]; isLowerBound: boolean; needsRows?: boolean }> {
  const page = await findSlas(records, query, SLAS_READ);
  if (page.nextOffset === null && page.rows.length < SLAS_READ)
    return { rows: page.rows, isLowerBound: page.hidden > 0, needsRows: page.isFilteredLocally };
  const rows: Row[] = [];
  const scan = { records, query, limit: SCAN.maxRows };
  const hidden = await scanRows(
    () => {},
    scan,
    SLA_FIELDS,
    (row) => rows.push(row),
  );
  const dueAt = ({ values }: Row) => fromStoredTime(values.planned_end_time) || 0;
  return {
    rows: rows.sort((a, b) => dueAt(a) - dueAt(b)),
    isLowerBound: hidden > 0,
    needsRows: page.isFilteredLocally,
  };
}

/** Read from the SLA records, and counted by incident. */
export async function slaParts(reader: Reader, open: Query, known: Promise<Part>, limit: number) {
  const now = reader.metadata.now();
  // The queue's terms are all on columns of `task`, so these are exactly its SLAs.
  const active = narrowed(slasNear(open), NOT_ENDED);
  const page = await slasAtRisk(reader.slas, narrowed(active, ...breachedBy(now + BREACHING_WITHIN)));
  const soon = () =>
    slasAtRisk(reader.slas, narrowed(active, ...breachingBetween(now, now + BREACHING_WITHIN)));
  // Where breached SLAs alone pass the limit, the few that are about to breach get a read of their own.
  const due = page.isLowerBound ? await soon() : page;
  const slas = [
    ...page.rows.filter((row) => toSla(row, now).breached),
    ...due.rows.filter((row) => !toSla(row, now).breached),
  ].map((row) => ({ task: row.values.task ?? "", ...toSla(row, now) }));
  const breached = unique(slas.filter((sla) => sla.breached).map(({ task }) => task)).reverse();
  const breaching = unique(slas.filter((sla) => !sla.breached).map(({ task }) => task));
  const rows = [...(await known).rows];
  const missing = [...breached.slice(0, limit), ...breaching.slice(0, limit)].filter(
    (id) => !rows.some((row) => row.id === id),
  );
  if (missing.length > 0) rows.push(...(await listPart(reader, withIds(missing), [], missing.length)).rows);
  const part = (ids: string[], isLowerBound: boolean): Part => ({
    total: ids.length,
    needsRows: page.needsRows,
    isLowerBound,
    rows: ids.slice(0, limit).flatMap((id) => rows.filter((row) => row.id === id).slice(0, 1)),
  });
  // The next breach matters more than one that has passed.
  const dueTimes = new Map(
    [...slas.filter((sla) => sla.breached), ...slas.filter((sla) => !sla.breached).reverse()].map((sla) => [
      sla.task,
      sla.breach_time,
    ]),
  );
  return {
    breached: part(breached, page.isLowerBound),
    breaching: part(breaching, due.isLowerBound),
    dueTimes,
  };
}
