import { type McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import type { Backend } from "./backend.ts";
import { complete, readIncidentResource } from "./handlers.ts";

const ABOUT = {
  title: "Incident",
  description: "An incident by number, with its journal and SLAs",
  mimeType: "text/markdown",
};

export function registerResources(server: McpServer, backend: Backend) {
  const template = new ResourceTemplate("servicenow://incident/{number}", {
    list: undefined,
    complete: { number: (typed) => complete(backend, "incident", typed) },
  });
  server.registerResource("incident", template, ABOUT, (uri, { number }, context) =>
    readIncidentResource(backend, { uri: uri.href, mimeType: ABOUT.mimeType }, String(number), context),
  );
}
