import {
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  ResourceTemplate,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { Failure, failedWith } from "../core/failure.ts";
import type { Call } from "../incidents/call.ts";
import { completeNumber } from "../incidents/read/completions.ts";
import { getIncident } from "../incidents/read/get.ts";
import { incidentText } from "./text/incident.ts";
import { oneLine } from "./text/quoting.ts";

export function registerResources(server: McpServer, newCall: (context?: ServerContext) => Promise<Call>) {
  const template = new ResourceTemplate("servicenow://incident/{number}", {
    list: undefined,
    complete: { number: async (typed) => completeNumber(await newCall(), typed) },
  });
  const about = {
    title: "Incident",
    description: "An incident by number, with its journal and SLAs",
    mimeType: "text/markdown",
  };
  server.registerResource("incident", template, about, async (uri, { number }, context) => {
    try {
      const call = await newCall(context);
      const incident = await getIncident(call, { identifier: String(number) });
      const text = incidentText(incident, await call.view());
      return { contents: [{ uri: uri.href, mimeType: about.mimeType, text }] };
    } catch (error) {
      if (failedWith(error, "not_found", "invalid_input")) throw new ResourceNotFoundError(uri.href);
      throw error instanceof Failure
        ? new ProtocolError(ProtocolErrorCode.InternalError, oneLine(`${error.code}: ${error.message}`))
        : error;
    }
  });
}
