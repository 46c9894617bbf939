/** Small values that expire, and locks. Keys are hex digits and dashes; values are JSON. */
export interface Store {
  /** Undefined for a missing value, and null for a damaged one. */
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, ttlMs: number): Promise<void>;
  delete(key: string): Promise<void>;
  /** Adds to a counter, which lives for `ttlMs` from its first use. */
  increment(key: string, amount: number, ttlMs: number): Promise<Counter>;
  /** Waits until nobody else holds the key. */
  lock(key: string): Promise<Lock>;
}

export interface Counter {
  count: number;
  msLeft: number;
}

/** `increment` for a store that has no such operation of its own. */
export async function incrementUnderLock(
  store: Store,
  now: () => number,
  key: string,
  amount: number,
  ttlMs: number,
): Promise<Counter> {
  const lock = await store.lock(key);
  try {
    const held = ((await store.get(key)) ?? { count: 0, until: now() + ttlMs }) as {
      count: number;
      until: number;
    };
    const counter = { count: held.count + amount, msLeft: held.until - now() };
    await store.set(key, { count: counter.count, until: held.until }, counter.msLeft);
    return counter;
  } finally {
    await lock.release();
  }
}

export interface Lock {
  /** Someone else held it first, so what was read before may be out of date. */
  wasContended: boolean;
  release(): Promise<void>;
}
