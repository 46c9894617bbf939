import type { Settings } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import { Instance } from "../instance/instance.ts";
import { Api } from "../servicenow/api.ts";
import type { Connection } from "../servicenow/connection.ts";
import { hiddenFields, Policy } from "./policy.ts";
import type { WriteMemory } from "./write/memory.ts";

/** All that outlives a call, for one identity on the instance. Nothing in it is shared with another. */
export interface Workspace {
  settings: Settings;
  clock: Clock;
  api: Api;
  instance: Instance;
  policy: Policy;
  writes: WriteMemory;
}

export function createWorkspace(
  settings: Settings,
  connection: Connection,
  clock: Clock,
  writes: WriteMemory,
): Workspace {
  const api = new Api(connection);
  const instance = new Instance(api, clock, {
    timeZone: settings.TIME_ZONE,
    hiddenFields: hiddenFields(settings),
  });
  return { settings, clock, api, instance, policy: new Policy(settings, instance), writes };
}
