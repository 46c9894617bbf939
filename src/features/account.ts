import type { Settings } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import { fingerprint } from "../core/fingerprint.ts";
import { Instance } from "../instance/instance.ts";
import { Policy } from "../policy/policy.ts";
import { ShownMemory } from "../policy/shown/memory.ts";
import { Api } from "../servicenow/api.ts";
import type { Connection } from "../servicenow/connection.ts";
import type { OpenStore } from "../store/fallback-store.ts";
import type { Store } from "../store/store.ts";
import { WriteCap } from "../writes/cap.ts";
import type { WriteState } from "../writes/context.ts";

interface AccountParts {
  settings: Settings;
  clock: Clock;
  openStore: OpenStore;
  counters: Store;
  /** Tells this account's ledger entries from those of others in the same store. */
  name: string;
  writes?: WriteState;
}

/** All that outlives a call, for one identity on the instance. Only the store is shared with others. */
export interface Account extends AccountParts {
  writes: WriteState;
  api: Api;
  instance: Instance;
  policy: Policy;
  /** Each person on a shared account has a memory of their own. */
  shownTo(principal: string | undefined): ShownMemory;
}

export function createAccount(connection: Connection, parts: AccountParts): Account {
  const { settings, clock } = parts;
  const api = new Api(connection);
  const instance = new Instance(api, clock, {
    timeZone: settings.TIME_ZONE,
    visibleColumns: (directory) => policy.candidateColumns(directory),
  });
  const policy: Policy = new Policy(settings, instance);
  const writes = parts.writes ?? {
    cap: new WriteCap(
      parts.counters,
      `cap-${fingerprint(api.origin, parts.name)}`,
      clock,
      settings.MAX_WRITES_PER_HOUR,
    ),
    clientSysId: "unknown",
  };
  const memories = new Map<string | undefined, ShownMemory>();
  const shownTo = (principal: string | undefined) => {
    const memory =
      memories.get(principal) ??
      new ShownMemory({
        // A folder that cannot be written is reported by the first write, which needs it too.
        store: parts.openStore(() => {}),
        now: () => api.now(),
        identity: [api.origin, parts.name, principal],
        secret: settings.APPROVAL_KEY,
      });
    memories.set(principal, memory);
    return memory;
  };
  return { ...parts, writes, api, instance, policy, shownTo };
}
