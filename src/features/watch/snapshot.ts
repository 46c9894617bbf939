// What a watch last saw. It is kept in the store under the cursor, and holds ids, counts and marks, never text.

import * as z from "zod";
import { DAY, HOUR } from "../../core/clock.ts";
import { Failure, invalid } from "../../core/failure.ts";
import { fingerprint } from "../../core/fingerprint.ts";
import type { Store } from "../../store/store.ts";

export const LIFETIME = 8 * DAY;
/** An idle watch saves a new snapshot this often, so a cursor lasts at least a week from its last use. */
export const RENEW_AFTER = DAY;
const CURSOR = /^w1\.([\da-f]{6})\.([\da-f]{16})$/;

const Seen = z.object({
  number: z.string(),
  /** `sys_mod_count`. */
  version: z.number(),
  isActive: z.boolean(),
  marks: z.record(z.string(), z.string()),
  /** By journal, its entries; or minus its length, where it cannot be split into entries. */
  notes: z.record(z.string(), z.number()),
});
export type Seen = z.infer<typeof Seen>;

/** Format 1. */
const Snapshot = z.object({
  version: z.literal(1),
  at: z.number(),
  incidents: z.record(z.string(), Seen),
  /** The sys_ids of `identifiers`. */
  named: z.array(z.string()).optional(),
  /** The deadlines that have been reported, when SLAs were last read, and when to read them next. */
  slas: z.object({ told: z.array(z.string()), readAt: z.number(), readAgainAt: z.number() }),
  previous: z.string().optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;

/** A snapshot never changes, so a call whose answer was lost can be repeated with the same cursor. */
export class Snapshots {
  readonly #seal: string;

  /** `identity` is the instance, the account and the person: nobody else's cursor finds a snapshot. */
  constructor(
    private readonly store: Store,
    private readonly identity: unknown[],
    filters: object,
  ) {
    const given = Object.entries(filters).filter(([, value]) => value !== undefined);
    this.#seal = fingerprint(given.sort(([first], [second]) => (first < second ? -1 : 1))).slice(0, 6);
  }

  async load(cursor: string): Promise<Snapshot> {
    const [, seal] = CURSOR.exec(cursor) ?? [];
    if (!seal)
      throw invalid("`cursor` is not a `next_cursor` of watch_incidents. Leave it out to start from now.");
    if (seal !== this.#seal)
      throw invalid("`cursor` belongs to other filters. Send it with those of the call that gave it.");
    const { data } = Snapshot.safeParse(await this.store.get(this.#keyOf(cursor)));
    if (data) return data;
    throw new Failure(
      "not_found",
      'This cursor has expired, or was made where another store is used, so what happened since is unknown. Leave it out to start from now, and catch up with list_incidents, `since` and `date_field: "updated"`.',
    );
  }

  /** `from` is the cursor that the call brought. That it came proves that the one before it has served. */
  async save(snapshot: Snapshot, from?: string): Promise<string> {
    const cursor = `w1.${this.#seal}.${fingerprint(snapshot, from).slice(0, 16)}`;
    await this.store.set(this.#keyOf(cursor), { ...snapshot, previous: from }, LIFETIME);
    const served = snapshot.previous && this.#keyOf(snapshot.previous);
    const held = served && (await this.store.get(served));
    if (served && held) await this.store.set(served, held, HOUR);
    return cursor;
  }

  #keyOf(cursor: string) {
    return `watch-${fingerprint(this.identity, cursor)}`;
  }
}
