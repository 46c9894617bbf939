import type { McpServer, ServerContext } from "@modelcontextprotocol/server";
import { shorten } from "../core/words.ts";
import type { Account } from "../features/account.ts";
import { beginCall, type Call } from "../features/call.ts";
import { progressNotification } from "../output/messages.ts";
import type { Requester } from "../writes/context.ts";
import { type Backend, clientOf } from "./backend.ts";

export function requesterOf(
  server: McpServer,
  { approvals, principal, userAgent = "unknown" }: Backend,
  context: ServerContext,
  tool: string,
  given: unknown,
): Requester {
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
    isHosted: true,
    progress(progress, total) {
      // Parts of one call count separately, and the protocol wants progress only ever to rise.
      if (progress <= reported) return;
      reported = progress;
      const progressToken = _meta?.progressToken;
      if (progressToken === undefined) return;
      // A client that has gone away is no reason to fail the work.
      notify(progressNotification(progressToken, progress, total)).catch(() => {});
    },
    approve: canAsk
      ? async (summary) =>
          (await approvals()).require(context, { summary, binding: [principal, tool, given] })
      : undefined,
  };
}

/** For resources and completions, which only read. */
export const readerOf = ({ principal }: Backend, context?: ServerContext): Requester => ({
  tool: "none",
  client: "unknown",
  principal,
  signal: context?.mcpReq.signal ?? new AbortController().signal,
  progress() {},
});

export async function callFor(account: Account, requester: Requester, given?: unknown): Promise<Call> {
  const call = beginCall(account, requester, given);
  if (call.policy.hidesAnyField) call.policy.assertUnderstood(await call.metadata.schema());
  return call;
}
