import { authType, fixedCredentials } from "../auth/credentials.ts";
import type { Configuration } from "../config/settings.ts";
import { Failure } from "../core/failure.ts";
import type { Workspace } from "../incidents/workspace.ts";
import { Approvals } from "../mcp/approvals.ts";
import type { Backend } from "../mcp/caller.ts";
import { viewsFolder } from "./paths.ts";

import { type Site, type Surroundings, siteOf, workspaceFor } from "./site.ts";

/** Gives the workspace of the configured account. */
export async function configuredWorkspace(site: Site): Promise<() => Promise<Workspace>> {
  const type = authType(site.settings);
  if (type === "oauth") return (await import("./oauth-wiring.ts")).oauthWorkspace(site);
  const workspace = Promise.resolve(workspaceFor(site, fixedCredentials(site.settings, type)));
  return () => workspace;
}

/** One instance and one identity. Nothing is checked or fetched until the first call. */
export function createBackend({ surface, settings }: Configuration, around: Surroundings): Backend {
  let source: ReturnType<typeof configuredWorkspace> | undefined;
  return {
    surface,
    log: around.log,
    approvals: new Approvals(),
    viewsFolder: viewsFolder(),
    async workspace() {
      if (settings instanceof Failure) throw settings;
      source ??= configuredWorkspace(siteOf(settings, around));
      return (await source)();
    },
  };
}
