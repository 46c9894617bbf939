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
import { shorten } from "../core/words.ts";
import type { Caller } from "../incidents/call.ts";
import type { Workspace } from "../incidents/workspace.ts";
import type { Approvals } from "./approvals.ts";

/** What a server is given: who it serves, and where their calls go. */
export interface Backend {
  surface: Surface;
  /** Throws `config` while the settings are wrong. */
  workspace(): Promise<Workspace>;
  approvals: Approvals;
  log: Log;
  principal?: string;
}

/** New clients describe themselves in every request, old ones once, when they connect. */
function clientOf({ server }: McpServer, context: ServerContext) {
  const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
  return {
    info: (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion(),
    capabilities:
      (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ??
      server.getClientCapabilities(),
  };
}

export function callerOf(
  server: McpServer,
  { approvals, principal }: Backend,
  context: ServerContext,
  tool: string,
  given: unknown,
): Caller {
  const { info, capabilities } = clientOf(server, context);
  const { signal, notify, _meta } = context.mcpReq;
  const elicitation = capabilities?.elicitation;
  const canAsk =
    elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
  return {
    tool,
    client: info ? shorten(`${info.name} ${info.version}`, 100) : "unknown",
    principal,
    signal,
    progress(progress, total) {
      const progressToken = _meta?.progressToken;
      if (progressToken === undefined) return;
      // A client that has gone away is no reason to fail the work.
      notify({ method: "notifications/progress", params: { progressToken, progress, total } }).catch(
        () => {},
      );
    },
    approve: (summary) => approvals.require(context, { summary, binding: [principal, tool, given], canAsk }),
  };
}
