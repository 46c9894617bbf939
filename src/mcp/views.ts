import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ClientCapabilities, McpServer } from "@modelcontextprotocol/server";
import { viewResource } from "../output/messages.ts";

const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";

/** One document holds all the views, as a chart opens a board and a board opens a card. */
export const VIEWS_URI = "ui://servicenow/incidents.html";

/** An older client over HTTP states its capabilities only when it connects, so later they may be unknown. */
export function mayShowViews(capabilities: ClientCapabilities | undefined): boolean {
  const mimeTypes = capabilities?.extensions?.[EXTENSION]?.mimeTypes;
  return capabilities === undefined || (Array.isArray(mimeTypes) && mimeTypes.includes(MIME_TYPE));
}

export const VIEW_EXTENSIONS = { [EXTENSION]: {} };

export function registerViews(server: McpServer, folder: string) {
  server.registerResource(
    "incidents",
    VIEWS_URI,
    { title: "Incident views", mimeType: MIME_TYPE },
    async () =>
      viewResource(
        { uri: VIEWS_URI, mimeType: MIME_TYPE },
        await readFile(join(folder, "views.html"), "utf8"),
      ),
  );
  // A host finds the views through a tool. In a list they would be offered to people as something to attach.
  server.server.setRequestHandler("resources/list", () => ({ resources: [] }));
}
