import { FixedOffsetZone, IANAZone, type Zone } from "luxon";
import { DAY } from "../core/clock.ts";
import { Failure, orFailure } from "../core/failure.ts";
import type { Api } from "../servicenow/api.ts";
import type { Query } from "../servicenow/query/query.ts";
import { allOf, sorted, where } from "../servicenow/query/query.ts";
import { toStoredTime } from "../servicenow/row.ts";
import { fitsAll, offsetZone, zonesFitting } from "./clock-changes.ts";
import { type ClockSample, readDisplayFormat } from "./display-time.ts";
import type { Role } from "./role.ts";

export interface UserZone {
  zone: Zone;
  /** Set where no setting or profile names the zone: the times that it was learned from. */
  samples?: ClockSample[];
  /** Other zones that those times fit as well. */
  rivals?: Zone[];
  /** No zone could be learned, so this one only serves to show times in. */
  isUnknown?: boolean;
}

const TIME_COLUMNS = ["sys_updated_on", "sys_created_on", "opened_at", "resolved_at", "closed_at"];
const ROWS_SAMPLED = 200;

/** The named zone, if it exists and gives the offsets that the instance was seen to use. */
export function zoneFitting(name: string | undefined, samples: ClockSample[]): Zone | undefined {
  const zone = name ? IANAZone.create(name) : undefined;
  return zone?.isValid && fitsAll(zone, samples) ? zone : undefined;
}

/** The offset at which the instance shows its latest change to this user. Only a timestamp is fetched. */
export async function loadClockSamples(api: Api, role: Role): Promise<ClockSample[]> {
  const [fields, limit] = [["sys_updated_on"], 10];
  const latest = (query: Query) =>
    api.list("incident", { query: sorted(query, "-sys_updated_on"), fields, limit });
  const page = await latest(allOf());
  role.notice(page, limit);
  // An account with no role is shown none of them, but may have some of its own.
  const own = page.rows.length === 0 && page.total ? await orFailure(role.ownIncidents().then(latest)) : page;
  const { rows } = own instanceof Failure ? page : own;
  return (rows[0] && readDisplayFormat(rows[0], fields)[0]?.samples) ?? [];
}

async function samplesOf(api: Api, query: Query): Promise<ClockSample[]> {
  const { rows } = await api.list("incident", { query, fields: TIME_COLUMNS, limit: ROWS_SAMPLED });
  return rows.flatMap((row) => readDisplayFormat(row, TIME_COLUMNS)[0]?.samples ?? []);
}

/** The order of their ids spreads incidents over the seasons. */
export const loadSeasonSamples = (api: Api) => samplesOf(api, sorted(allOf()));

/** From the incidents that have a time among these. A day's margin allows for how the instance reads the bounds. */
export function loadSamplesAround(api: Api, times: number[]): Promise<ClockSample[]> {
  const [from, to] = [Math.min(...times) - DAY, Math.max(...times) + DAY].map(toStoredTime);
  const branches = TIME_COLUMNS.flatMap(
    (column) => allOf(where(column, ">", from), where(column, "<", to)).branches,
  );
  return samplesOf(api, sorted({ branches, sorts: [] }));
}

/** The instance shows each stored time in the user's zone, which is how a zone that has no name here is learned. */
export function inferZone(samples: ClockSample[]): UserZone {
  const [latest] = samples;
  if (!latest) return { zone: FixedOffsetZone.utcInstance, samples, isUnknown: true };
  const [zone, ...rivals] = zonesFitting(samples);
  return zone ? { zone, samples, rivals } : { zone: offsetZone(latest), samples, isUnknown: true };
}

/** The times at which a rival zone has another offset. */
export const disputedAmong = ({ zone, rivals = [] }: UserZone, times: number[]) =>
  times.filter((time) => rivals.some((rival) => rival.offset(time) !== zone.offset(time)));
