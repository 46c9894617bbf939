import type { Lock, Store } from "./store.ts";

/** Gives a call its store. `onFault` hears why durable state could not be used, as an error code. */
export type OpenStore = (onFault: (cause: string) => void) => Store;

/**
 * Keeps everything in memory as well as in the durable store, so that a full disk costs only what other
 * processes would have known, and never a write.
 */
export function withMemoryFallback(durable: Store, memory: Store): OpenStore {
  /** Keys whose durable value is older than the one in memory. */
  const unsaved = new Set<string>();
  return (onFault) => {
    const report = (error: unknown): undefined => {
      onFault((error as NodeJS.ErrnoException).code ?? "a damaged entry");
    };
    const save = async (key: string, change: (store: Store) => Promise<void>) => {
      await change(memory);
      try {
        await change(durable);
        unsaved.delete(key);
      } catch (error) {
        unsaved.add(key);
        report(error);
      }
    };
    return {
      // Another process may have changed or removed the entry, so memory is used only where the durable store fails.
      async get(key) {
        if (unsaved.has(key)) return memory.get(key);
        return durable.get(key).catch((error: NodeJS.ErrnoException) => {
          report(error);
          // A system error has a code. Any other comes from a value that is there and cannot be parsed.
          return error.code ? memory.get(key) : null;
        });
      },
      set: (key, value, ttlMs) => save(key, (store) => store.set(key, value, ttlMs)),
      delete: (key) => save(key, (store) => store.delete(key)),
      increment: async (key, amount, ttlMs) => {
        const local = await memory.increment(key, amount, ttlMs);
        return (await durable.increment(key, amount, ttlMs).catch(report)) ?? local;
      },
      // The calls of this process queue in order of arrival, and only the first contends for the durable lock.
      async lock(key): Promise<Lock> {
        const local = await memory.lock(key);
        const shared = await durable.lock(key).catch(report);
        return {
          wasContended: local.wasContended || Boolean(shared?.wasContended),
          async release() {
            await shared?.release();
            await local.release();
          },
        };
      },
    };
  };
}
