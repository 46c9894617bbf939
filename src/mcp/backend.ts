import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Surface } from "../config/settings.ts";
import type { Log } from "../core/log.ts";
import type { Account } from "../features/account.ts";
import type { Approvals } from "./approvals.ts";

/** What a server is given: who it serves, and where their calls go. */
export interface Backend {
  surface: Surface;
  /** Throws `config` while the settings are wrong. */
  account(): Promise<Account>;
  approvals(): Promise<Approvals>;
  log: Log;
  viewsFolder: string;
  /** False for a token that may only read. */
  mayWrite?: boolean;
  principal?: string;
  /** Names an older client over HTTP, which says who it is only once. */
  userAgent?: string;
}

/**
 * Given both forms of a result, these hosts show the model only the structured one. That takes several times the
 * tokens, and Codex drops any image beside it.
 */
const SHOWS_ONLY_STRUCTURED = /^(claude-code|codex-mcp-client)$/;

/** The backend with `RESULTS=auto` settled for this client. */
export function forClient(backend: Backend, client: Implementation | undefined): Backend {
  if (backend.surface.RESULTS !== "auto") return backend;
  const RESULTS = SHOWS_ONLY_STRUCTURED.test(client?.name ?? "") ? "text" : "both";
  return { ...backend, surface: { ...backend.surface, RESULTS } };
}

/** New clients describe themselves in every request, old ones once, when they connect. */
export function clientOf({ server }: McpServer, context: ServerContext) {
  const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
  return {
    info: (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion(),
    capabilities:
      (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ??
      server.getClientCapabilities(),
  };
}
