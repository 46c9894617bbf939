import * as z from "zod";
import type { Settings } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import { ERROR_CODES } from "../core/codes.ts";
import type { Log } from "../core/log.ts";
import type { SharedPause } from "../servicenow/pause.ts";
import { authorities } from "../servicenow/tls.ts";
import { type OpenStore, withMemoryFallback } from "../store/fallback-store.ts";
import { FileStore } from "../store/file-store.ts";
import { MemoryStore } from "../store/memory-store.ts";
import { RedisStore } from "../store/redis-store.ts";
import type { Store } from "../store/store.ts";
import { unlessSlow } from "../store/unless-slow.ts";

export interface Stores {
  /** For the ledger and its locks. */
  openStore: OpenStore;
  /** For caps and used approvals: shared if there is a shared store, and otherwise this process's own. */
  counters: Store;
  /** Set only where replicas share one. */
  sharedStore?: Store;
}

export function storesFor(
  settings: Settings,
  platform: { clock: Clock; log: Log; stateFolder?: string; isDemo?: boolean },
): Stores {
  const { STORE_URL, STATE_DIR } = settings;
  const { clock, log, stateFolder, isDemo } = platform;
  if (STORE_URL && !isDemo) {
    const shared = new RedisStore({
      url: STORE_URL,
      ca: authorities(settings),
      onFault: (cause) => log("warn", "store_unavailable", { cause }),
    });
    return { openStore: () => shared, counters: shared, sharedStore: shared };
  }
  const memory = new MemoryStore(clock);
  const folder = isDemo ? undefined : (STATE_DIR ?? stateFolder);
  const localStore = folder ? new FileStore(folder, clock) : undefined;
  return {
    openStore: localStore ? withMemoryFallback(localStore, memory) : () => memory,
    counters: memory,
  };
}

const Paused = z.object({ until: z.number(), code: z.enum(ERROR_CODES) });

/** A store that is down must not stop reads, so each replica then keeps only to the pauses that it has seen. */
export const pauseIn = (store: Store, key: string): SharedPause => ({
  load: async () => Paused.safeParse(await unlessSlow(store, store.get(key))).data,
  save: (pause, ttlMs) => unlessSlow(store, store.set(key, pause, ttlMs)),
});
