const SMALLEST_SWEEP = 64;

/** A map whose entries vanish at a given time. */
export class ExpiringMap<Value> {
  readonly #entries = new Map<string, { value: Value; expiresAt: number }>();
  readonly #now: () => number;
  #sweepAtSize = SMALLEST_SWEEP;

  constructor(now: () => number) {
    this.#now = now;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.expiresAt > this.#now() ? entry.value : undefined;
  }

  set(key: string, value: Value, expiresAt: number): void {
    // Sweeping only once the map has doubled keeps an insertion at constant cost on average.
    if (this.#entries.size >= this.#sweepAtSize) this.#sweep();
    this.#entries.set(key, { value, expiresAt });
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }

  clear(): void {
    this.#entries.clear();
  }

  #sweep(): void {
    const now = this.#now();
    for (const [key, { expiresAt }] of this.#entries) {
      if (expiresAt <= now) this.#entries.delete(key);
    }
    this.#sweepAtSize = Math.max(SMALLEST_SWEEP, 2 * this.#entries.size);
  }
}
