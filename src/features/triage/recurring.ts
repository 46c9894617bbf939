import type { Zone } from "luxon";
import { DAY, MINUTE } from "../../core/clock.ts";
import { Failure, invalid } from "../../core/failure.ts";
import { masked } from "../../core/secrets/mask.ts";
import type { Recurrence, Recurring, Trend } from "../../core/triage-results.ts";
import { counted, unique } from "../../core/words.ts";
import { offsetAt } from "../../instance/zone-offset.ts";
import { describeSelection, select } from "../../records/filters/selection.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Reader } from "../../records/reader.ts";
import type { Query } from "../../servicenow/query/query.ts";
import { fromStoredTime, shown, toStoredTime } from "../../servicenow/row.ts";
import type { Cluster } from "./clusters.ts";

const MAX_READ = 20_000;
const ROWS_PER_PAGE = 2500;
const DEFAULT_PERIOD = "90d";
const NUMBERS = { inAll: 50, leastEach: 3, ofOneCluster: 500 };
const FIELDS = [
  "number",
  "short_description",
  "opened_at",
  "problem_id",
  "location",
  "location.city",
  "caller_id",
];

export interface RecurringArguments {
  since?: string;
  until?: string;
  group?: string;
  query?: string;
  containing?: string;
  limit?: number;
}

/** What is kept of an incident while the rest are read. */
interface Occurrence {
  id: string;
  number: string;
  openedAt: number;
  /** Empty for none, and undefined where the field is unreadable. */
  problem?: string;
}

async function readPeriod({ incidents, progress, warnings }: Reader, query: Query) {
  const byTitle = new Map<string, Occurrence[]>();
  const names = new Set<string>();
  let [read, isPartial] = [0, false];
  let total: number | null = null;
  for await (const page of incidents.scan(query, FIELDS, ROWS_PER_PAGE)) {
    const rows = page.rows.slice(0, MAX_READ - read);
    for (const row of rows) {
      const { number = row.id, short_description = "", opened_at, problem_id } = row.values;
      // A cluster's title gets wildcards, which could leave too little of a secret to recognise it by.
      const title = masked(short_description);
      const alike = byTitle.get(title) ?? [];
      const problem = problem_id && shown(row, "problem_id");
      alike.push({ id: row.id, number, openedAt: fromStoredTime(opened_at), problem });
      byTitle.set(title, alike);
      names.add(shown(row, "location")).add(shown(row, "location.city"));
      // A caller with a one-word name is usually a system, which a title names when it is what broke.
      if (row.labels.caller_id?.includes(" ")) names.add(row.labels.caller_id);
    }
    if (rows.length > 0 && read === 0 && rows.every(({ values }) => values.short_description === undefined))
      throw new Failure(
        "forbidden",
        "This account cannot read short_description, by which incidents are grouped.",
      );
    read += rows.length;
    total = page.total;
    const hasMore = !page.isLast && (total === null ? read > MAX_READ : read >= MAX_READ);
    isPartial = rows.length < page.rows.length || hasMore;
    if (isPartial) break;
    if (!page.isLast) progress(read, Math.min(total ?? read + ROWS_PER_PAGE, MAX_READ));
  }
  if (isPartial)
    warnings.addFirst(
      "incomplete",
      `Stopped short: ${read} of ${total ?? "more"} incidents were read, from all over the period, so every count is too low. Shorten the period, or give \`group\`.`,
    );
  else if (total !== null && total > read)
    warnings.add(
      "hidden_rows",
      `Access rules hide ${total - read} of the ${total} incidents, which are not counted.`,
    );
  return { byTitle, names, read, isPartial };
}

/** A change counts where it is over twice the standard deviation that chance would give (the sign test). */
function trendOf(times: number[], middle: number): Trend {
  const later = times.filter((time) => time >= middle).length;
  const earlier = times.length - later;
  const isChange = Math.abs(later - earlier) > 2 * Math.sqrt(times.length);
  return { direction: isChange ? (later > earlier ? "rising" : "falling") : "unclear", earlier, later };
}

function describe(cluster: Cluster<Occurrence>, listed: number, middle: number, zone: Zone): Recurrence {
  const { items } = cluster;
  const [title = "", ...other_titles] = cluster.titles(3);
  const times = items.map(({ openedAt }) => openedAt).filter(Number.isFinite);
  const problems = unique(items.flatMap(({ problem }) => problem || []));
  const hasProblem = ({ problem }: Occurrence) => Number(Boolean(problem));
  return {
    title,
    other_titles: other_titles.length > 0 ? other_titles : undefined,
    count: items.length,
    without_problem: items.some(({ problem }) => problem === undefined)
      ? null
      : items.filter(({ problem }) => !problem).length,
    problems: problems.length > 0 ? problems.slice(0, 3) : undefined,
    days: new Set(times.map((time) => Math.floor((time + offsetAt(zone, time) * MINUTE) / DAY))).size,
    last_opened: toStoredTime(times.reduce((latest, time) => Math.max(latest, time), 0)),
    trend: trendOf(times, middle),
    incidents: items
      .toSorted((a, b) => hasProblem(a) - hasProblem(b) || b.openedAt - a.openedAt)
      .slice(0, listed)
      .map(({ number }) => number),
  };
}

export async function findRecurring(reader: Reader, given: RecurringArguments): Promise<Recurring> {
  const { metadata, incidents, policy, warnings } = reader;
  const { since = DEFAULT_PERIOD, until, group, query, containing, limit = 10 } = given;
  if (until && !given.since) throw invalid("Give `since` with `until`.");
  policy.assertVisible("short_description", "opened_at");
  const [selection, member, zone, now] = await Promise.all([
    select(reader, { since, until, group, query }),
    containing ? incidents.locate(parseIdentifier(containing, metadata.origin), []) : undefined,
    metadata.zone(),
    metadata.currentTime(),
  ]);
  // The stemmers and the list of cities load on first use, to keep start-up short.
  const [{ byTitle, names, read, isPartial }, { clusterByTitle }] = await Promise.all([
    readPeriod(reader, selection.query),
    import("./clusters.ts"),
  ]);
  const all = clusterByTitle(byTitle, names).sort((a, b) => b.items.length - a.items.length);
  const recurring = all.filter(({ items }) => items.length > 1);
  const chosen = member
    ? all.filter(({ items }) => items.some(({ id }) => id === member.id))
    : recurring.slice(0, limit);
  if (member && chosen.length === 0)
    warnings.add("no_match", `${member.values.number} is not among the incidents that were grouped.`);
  const ungrouped = read - all.reduce((sum, { items }) => sum + items.length, 0);
  if (ungrouped > 0)
    warnings.add("remark", `Left out: ${counted(ungrouped, "incident")} with no symptom in the title.`);

  const { from, to } = selection.window;
  const middle = ((from?.toMillis() ?? 0) + Math.min(to?.toMillis() ?? now, now)) / 2;
  const listed = member
    ? NUMBERS.ofOneCluster
    : Math.max(NUMBERS.leastEach, Math.floor(NUMBERS.inAll / chosen.length));
  const clusters = chosen.map((cluster) => describe(cluster, listed, middle, zone));
  if (clusters.some(({ without_problem }) => without_problem === null))
    warnings.add(
      "unreadable",
      "problem_id is hidden, unreadable or absent here, so it is unknown which have a problem record.",
    );
  return {
    clusters,
    total_clusters: recurring.length,
    read,
    is_partial: isPartial,
    ...(await describeSelection(reader, selection, selection.query)),
  };
}
