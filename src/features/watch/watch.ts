import { MINUTE, SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/failure.ts";
import { listed, unique } from "../../core/words.ts";
import { parseIdentifier } from "../../records/input/identifier.ts";
import type { Call } from "../call.ts";
import type { WatchEvent } from "./changes.ts";
import { DUE_WITHIN } from "./deadlines.ts";
import { firstSnapshot, poll, type WatchFilters } from "./poll.ts";
import { RENEW_AFTER, type Snapshot, Snapshots } from "./snapshot.ts";

export interface WatchRequest extends WatchFilters {
  identifiers?: string[];
  cursor?: string;
  wait?: number;
}

export interface Watched {
  events: WatchEvent[];
  next_cursor: string;
  /** More has happened than one result holds. */
  has_more: boolean;
  /** How many incidents are followed. */
  watching: number;
  filters?: string[];
  warnings: string[];
}

/** A poll costs the instance in proportion to the incidents that it lists, so a wide watch polls less often. */
export const pollInterval = (watching: number) => 5 * SECOND + watching * 20;

async function start(call: Call, filters: WatchFilters, identifiers?: string[]): Promise<Snapshot> {
  const { incidents, metadata, warnings } = call;
  if (filters.until || (filters.period && !/^(today|this_)/.test(filters.period)))
    throw invalid("A watch looks ahead, so it takes no `until` and no past `period`. Use list_incidents.");
  const rows = await Promise.all(
    (identifiers ?? []).map((typed) => incidents.locate(parseIdentifier(typed, metadata.origin), [])),
  );
  const named = identifiers && unique(rows.map(({ id }) => id));
  const { snapshot, alreadyDue } = await firstSnapshot(call, filters, named);
  if (alreadyDue.length > 0)
    warnings.add(
      "remark",
      `Already within ${DUE_WITHIN / MINUTE} minutes of a breach: ${listed(alreadyDue)}.`,
    );
  return snapshot;
}

export async function watchIncidents(call: Call, request: WatchRequest): Promise<Watched> {
  const { clock, metadata, warnings } = call;
  const { cursor: typed, wait = 0, ...chosen } = request;
  const { identifiers, ...filters } = chosen;
  const cursor = typed?.trim() || undefined;
  const endsAt = clock.now() + wait * SECOND;
  const snapshots = new Snapshots(call.store, call.identity, chosen);
  const first = cursor ? await snapshots.load(cursor) : await start(call, filters, identifiers);
  for (let snapshot = first; ; ) {
    const began = clock.now();
    const { events, hasMore, selection, ...polled } = await poll(call, filters, snapshot);
    snapshot = polled.snapshot;
    const watching = Object.keys(snapshot.incidents).length;
    // The last poll too must be over before the assistant stops waiting.
    const msLeft = Math.min(endsAt - clock.now(), call.msLeft() - 3 * (clock.now() - began) - SECOND);
    if (events.length === 0 && msLeft > 0) {
      await clock.sleep(Math.min(msLeft, hasMore ? SECOND : pollInterval(watching)), call.signal);
      continue;
    }
    const isStale = metadata.now() - snapshot.at > RENEW_AFTER && !hasMore;
    const kept = isStale ? { ...snapshot, at: metadata.now() } : snapshot;
    return {
      events,
      next_cursor: cursor && kept === first ? cursor : await snapshots.save(kept, cursor),
      has_more: hasMore,
      watching,
      filters: selection.descriptions.length > 0 ? selection.descriptions : undefined,
      warnings: warnings.messages,
    };
  }
}
