import type { Configuration } from "../config/settings.ts";
import { Failure } from "../core/failure.ts";
import { once } from "../core/once.ts";
import { Approvals } from "../mcp/approvals.ts";
import type { Backend } from "../mcp/backend.ts";
import { MemoryStore } from "../store/memory-store.ts";
import { configuredAccount } from "./account.ts";
import { deploymentOf, type Platform } from "./deployment.ts";
import { viewsFolder } from "./paths.ts";

/** One instance and one identity. Nothing is checked or fetched until the first call. */
export function createBackend({ surface, settings }: Configuration, platform: Platform): Backend {
  const loadAccount = once(async () => {
    if (settings instanceof Failure) throw settings;
    return configuredAccount(deploymentOf(settings, platform));
  });
  return {
    surface,
    log: platform.log,
    viewsFolder: viewsFolder(),
    approvals: once(async () => new Approvals(new MemoryStore(platform.clock))),
    account: async () => (await loadAccount())(),
  };
}
