import { authType, type Credentials, fixedCredentials } from "../auth/credentials.ts";
import type { Settings } from "../config/schema.ts";
import type { Configuration } from "../config/settings.ts";
import { type Clock, SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import type { Log } from "../core/log.ts";
import { createWorkspace, type Workspace } from "../incidents/workspace.ts";
import { Approvals } from "../mcp/approvals.ts";
import type { Backend } from "../mcp/caller.ts";
import { Connection } from "../servicenow/connection.ts";
import { type Fetch, networkFetch } from "../servicenow/network.ts";

/** The world outside the program. */
export interface Surroundings {
  clock: Clock;
  log: Log;
  /** The real network by default. */
  fetch?: Fetch;
  doubts?: string[];
  unusedProxyNote?: string;
}

export function workspaceFor(
  settings: Settings,
  credentials: Credentials,
  around: Surroundings & { fetch: Fetch },
): Workspace {
  const { clock, log, fetch, doubts = [] } = around;
  const connection = new Connection({
    origin: settings.INSTANCE_URL,
    credentials: {
      ...credentials,
      advice: [...doubts.map((doubt) => `Likely cause: ${doubt}`), credentials.advice].join(" "),
    },
    timeoutMs: settings.TIMEOUT * SECOND,
    retries: settings.RETRIES,
    networkNote: settings.PROXY ? "The request went through SERVICENOW_PROXY." : around.unusedProxyNote,
    fetch,
    clock,
    log,
  });
  return createWorkspace(settings, connection, clock);
}

async function connect(settings: Settings | Failure, around: Surroundings): Promise<Workspace> {
  if (settings instanceof Failure) throw settings;
  const fetch = around.fetch ?? networkFetch(settings);
  const type = authType(settings);
  if (type === "oauth")
    throw new Failure("config", "OAuth is not supported; use Basic sign-in, a bearer token or an API key.");
  return workspaceFor(settings, fixedCredentials(settings, type), { ...around, fetch });
}

/** One instance and one identity. Nothing is checked or fetched until the first call. */
export function createBackend({ surface, settings }: Configuration, around: Surroundings): Backend {
  let workspace: Promise<Workspace> | undefined;
  return {
    surface,
    log: around.log,
    approvals: new Approvals(),
    workspace() {
      workspace ??= connect(settings, around);
      return workspace;
    },
  };
}
