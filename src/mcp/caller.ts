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
import { Call, type Caller } from "../incidents/call.ts";
import type { Workspace } from "../incidents/workspace.ts";
import type { Approvals } from "./approvals.ts";

/** What a server is given: who it serves, and where their calls go. */
export interface Backend {
  surface: Surface;
  /** Throws `config` while the settings are wrong. */
  workspace(): Promise<Workspace>;
  approvals: Approvals;
  log: Log;
  viewsFolder: string;
  /** False for a token that may only read. */
  mayWrite?: boolean;
  principal?: string;
  /** Names an older client over HTTP, which says who it is only once. */
  userAgent?: string;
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

export function callerOf(
  server: McpServer,
  { approvals, principal, userAgent = "unknown" }: Backend,
  context: ServerContext,
  tool: string,
  given: unknown,
): Caller {
  const { info, capabilities } = clientOf(server, context);
  const { signal, notify, _meta } = context.mcpReq;
  const elicitation = capabilities?.elicitation;
  const canAsk =
    elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
  let reported = 0;
  return {
    tool,
    client: shorten(info ? `${info.name} ${info.version}` : userAgent, 100),
    principal,
    signal,
    progress(progress, total) {
      // Parts of one call count separately, and the protocol wants progress only ever to rise.
      if (progress <= reported) return;
      reported = progress;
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

/** For resources and completions, which only read. */
export const readerOf = ({ principal }: Backend, context?: ServerContext): Caller => ({
  tool: "none",
  client: "unknown",
  principal,
  signal: context?.mcpReq.signal ?? new AbortController().signal,
  progress() {},
  approve: () => Promise.reject(new Error("A read needs no approval")),
});

export async function beginCall(backend: Backend, caller: Caller): Promise<Call> {
  const call = new Call(await backend.workspace(), caller);
  if (call.policy.hidden.size > 0) call.policy.assertUnderstood(await call.schema());
  return call;
}
