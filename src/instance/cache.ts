import { LRUCache } from "lru-cache";
import { type Clock, MINUTE } from "../core/clock.ts";

const LIFETIME = 10 * MINUTE;
const MAX_ENTRIES = 500;

interface Entry {
  value: Promise<unknown>;
  expires: number;
  serial: number;
}

interface LoadOptions<T> {
  /** A shorter life for a result that is only a stopgap. */
  lifetime?: (value: T) => number | undefined;
  /** Accept only a load begun after `loads` had this value. */
  newerThan?: number;
}

/** Facts about an instance. Concurrent callers share one load, and a failure is not kept. */
export class Cache {
  readonly #entries = new LRUCache<string, Entry>({ maxSize: MAX_ENTRIES, sizeCalculation: () => 1 });
  loads = 0;

  constructor(private readonly clock: Clock) {}

  get<T>(key: string, load: () => Promise<T>, { lifetime, newerThan = 0 }: LoadOptions<T> = {}): Promise<T> {
    const held = this.#entries.get(key);
    if (held && held.expires > this.clock.now() && held.serial > newerThan) return held.value as Promise<T>;
    const value = load();
    const entry: Entry = { value, expires: Number.POSITIVE_INFINITY, serial: ++this.loads };
    this.#entries.set(key, entry);
    value.then(
      (loaded) => {
        entry.expires = this.clock.now() + (lifetime?.(loaded) ?? LIFETIME);
      },
      () => {
        entry.expires = 0;
      },
    );
    return value;
  }
}
