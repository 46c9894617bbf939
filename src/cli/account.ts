import { authType, fixedCredentials } from "../auth/credentials.ts";
import type { Workspace } from "../incidents/workspace.ts";
import { type Site, workspaceFor } from "./site.ts";

/** Gives the workspace of the configured account. */
export async function configuredWorkspace(site: Site): Promise<() => Promise<Workspace>> {
  const type = authType(site.settings);
  if (type === "oauth") return (await import("./oauth-wiring.ts")).oauthWorkspace(site);
  const workspace = Promise.resolve(workspaceFor(site, fixedCredentials(site.settings, type)));
  return () => workspace;
}
