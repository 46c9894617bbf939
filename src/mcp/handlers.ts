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
import type { Call } from "../features/call.ts";
import { completeGroup, completeNumber } from "../features/incidents/completions.ts";
import { getIncident } from "../features/incidents/get.ts";
import { getTicket } from "../features/requester/tickets.ts";
import { resourceResult } from "../output/messages.ts";
import { Output } from "../output/output.ts";
import { withoutHostExtras } from "../tools/host-extras.ts";
import { toolsFor } from "../tools/index.ts";
import { ticketText } from "../tools/requester/text.ts";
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
  const tool = toolsFor(backend.surface).find((candidate) => candidate.name === name);
  if (!tool)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, new Output().text(`Unknown tool: ${name}`));
  const given = withoutHostExtras(name, sent);
  return runTool(
    backend,
    tool,
    given,
    requesterOf(server, backend, context, name, given),
    mayShowViews(clientOf(server, context).capabilities),
  );
}

/** The SDK would send any error's message as it is, and that of a fault of our own may quote an incident. */
async function reading<T>(
  backend: Backend,
  context: ServerContext | undefined,
  read: (call: Call, output: Output) => Promise<T>,
): Promise<T> {
  let call: Call | undefined;
  try {
    call = await callFor(await backend.account(), readerOf(backend, context));
    return await read(call, new Output(call));
  } catch (error) {
    if (error instanceof ResourceNotFoundError) throw error;
    const message =
      error instanceof Failure ? new Output(call).failure(error) : "The server met a fault of its own.";
    throw new ProtocolError(ProtocolErrorCode.InternalError, message);
  }
}

export const readIncidentResource = (
  backend: Backend,
  resource: { uri: string; mimeType: string },
  identifier: string,
  context: ServerContext,
) =>
  reading(backend, context, async (call, output) => {
    const incident = await (call.policy.isRequester ? getTicket : getIncident)(call, { identifier }).catch(
      (error) => {
        throw failedWith(error, "not_found", "invalid_input")
          ? new ResourceNotFoundError(resource.uri)
          : error;
      },
    );
    const view = await call.metadata.view();
    return resourceResult(
      output,
      resource,
      await (call.policy.isRequester ? ticketText : incidentText)(
        await output.result(incident),
        view,
        output,
      ),
    );
  });

/** Completions read the instance under the same policy as tools. */
export const complete = (backend: Backend, kind: "incident" | "group", typed: string): Promise<string[]> =>
  reading(backend, undefined, async (call, output) =>
    output.value(await { incident: completeNumber, group: completeGroup }[kind](call, typed)),
  );
