// The requests of the protocol that reach the instance: tool calls, resources and completions.
import {
  type CallToolRequest,
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { Failure, failedWith } from "../core/failure.ts";
import { completeGroup, completeNumber } from "../features/incidents/completions.ts";
import { getIncident } from "../features/incidents/get.ts";
import { firstPart } from "../output/parts.ts";
import { oneLine } from "../output/quoting.ts";
import { withoutHostExtras } from "../tools/host-extras.ts";
import { TOOLS } from "../tools/index.ts";
import { incidentText } from "../tools/text/incident.ts";
import { type Backend, clientOf } from "./backend.ts";
import { callFor, readerOf, requesterOf } from "./requester.ts";
import { runTool } from "./run-tool.ts";
import { mayShowViews } from "./views.ts";

export function callTool(
  server: McpServer,
  backend: Backend,
  { name, arguments: sent }: CallToolRequest["params"],
  context: ServerContext,
) {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${name}`);
  const given = withoutHostExtras(name, sent);
  return runTool(
    backend,
    tool,
    given,
    requesterOf(server, backend, context, name, given),
    mayShowViews(clientOf(server, context).capabilities),
  );
}

export async function incidentAsText(
  backend: Backend,
  uri: URL,
  identifier: string,
  context: ServerContext,
): Promise<string> {
  try {
    const call = await callFor(await backend.account(), readerOf(backend, context));
    const incident = await getIncident(call, { identifier });
    return firstPart(await incidentText(incident, await call.metadata.view(), call.metadata), call.metadata);
  } catch (error) {
    if (failedWith(error, "not_found", "invalid_input")) throw new ResourceNotFoundError(uri.href);
    throw error instanceof Failure
      ? new ProtocolError(ProtocolErrorCode.InternalError, oneLine(`${error.code}: ${error.message}`))
      : error;
  }
}

/** Completions read the instance under the same policy as tools. */
export async function complete(
  backend: Backend,
  kind: "incident" | "group",
  typed: string,
): Promise<string[]> {
  return { incident: completeNumber, group: completeGroup }[kind](
    await callFor(await backend.account(), readerOf(backend)),
    typed,
  );
}
