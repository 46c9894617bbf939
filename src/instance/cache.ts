import { LRUCache } from "lru-cache";
import { type Clock, MINUTE } from "../core/clock.ts";

export const TTL = 10 * MINUTE;
const MAX_ENTRIES = 500;

interface LoadOptions<T> {
  /** A shorter TTL for a result that is only a fallback; 0 keeps it for no later call. */
  lifetime?: (value: T) => number | undefined;
  /** Accept only a load begun after `loads` had this value. */
  newerThan?: number;
}

type Loader = () => Promise<{ value: unknown; serial: number; ttl: number }>;

/** Metadata of an instance. Concurrent callers share one load, and a failure is not kept. */
export class Cache {
  readonly #entries: LRUCache<string, Awaited<ReturnType<Loader>>, Loader>;
  loads = 0;

  constructor(clock: Clock) {
    this.#entries = new LRUCache({
      maxSize: MAX_ENTRIES,
      sizeCalculation: () => 1,
      ttl: TTL,
      ttlResolution: 0,
      perf: clock,
      ignoreFetchAbort: true,
      async fetchMethod(_key, _stale, { context, options }) {
        const entry = await context();
        // To LRUCache a TTL of 0 means for ever.
        options.ttl = entry.ttl || -1;
        return entry;
      },
    });
  }

  async get<T>(
    key: string,
    load: () => Promise<T>,
    { lifetime, newerThan = 0 }: LoadOptions<T> = {},
  ): Promise<T> {
    const context = async () => {
      const serial = ++this.loads;
      const value = await load();
      return { value, serial, ttl: lifetime?.(value) ?? TTL };
    };
    const held = await this.#entries.forceFetch(key, { context });
    const entry =
      held.serial > newerThan ? held : await this.#entries.forceFetch(key, { context, forceRefresh: true });
    return entry.value as T;
  }
}
