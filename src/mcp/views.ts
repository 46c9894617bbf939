import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ClientCapabilities, McpServer } from "@modelcontextprotocol/server";
import type { Page } from "../tools/tool.ts";

const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";
const PAGE_META = { ui: { prefersBorder: true } };

/** Both are served from one file, as a chart opens a board and a board opens a card. */
const PAGES: Record<Page, string> = { incidents: "Incident card and queue board", charts: "Incident charts" };

export const pageUri = (page: string) => `ui://servicenow/${page}.html`;

/** An older client over HTTP states its capabilities once, to a server that is gone by its next request. */
export function mayShowViews(capabilities: ClientCapabilities | undefined): boolean {
  const mimeTypes = capabilities?.extensions?.[EXTENSION]?.mimeTypes;
  return capabilities === undefined || (Array.isArray(mimeTypes) && mimeTypes.includes(MIME_TYPE));
}

export const VIEW_EXTENSIONS = { [EXTENSION]: {} };

export function registerPages(server: McpServer, folder: string) {
  for (const [name, title] of Object.entries(PAGES)) {
    const uri = pageUri(name);
    server.registerResource(name, uri, { title, mimeType: MIME_TYPE }, async () => ({
      contents: [
        {
          uri,
          mimeType: MIME_TYPE,
          text: await readFile(join(folder, "views.html"), "utf8"),
          _meta: PAGE_META,
        },
      ],
    }));
  }
  // A host finds a page through its tool. In a list it would be offered to people as something to attach.
  server.server.setRequestHandler("resources/list", () => ({ resources: [] }));
}
