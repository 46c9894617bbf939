import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ClientCapabilities, McpServer } from "@modelcontextprotocol/server";
import { Failure, orFailure } from "../core/failure.ts";
import type { Call } from "../incidents/call.ts";
import type { Incident, IncidentCount, IncidentList, ViewFacts } from "../incidents/results.ts";
import { fieldOf } from "../instance/schema.ts";
import type { Backend } from "./caller.ts";
import { formFields } from "./text/incident.ts";

const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";
const PAGE_META = { ui: { prefersBorder: true } };

const PAGES = { incidents: "Incident card and queue board", charts: "Incident charts" };
export type Page = keyof typeof PAGES;

export const pageUri = (page: Page) => `ui://servicenow/${page}.html`;

/** An older client over HTTP states its capabilities once, to a server that is gone by its next request. */
export function mayShowViews(capabilities: ClientCapabilities | undefined): boolean {
  const mimeTypes = capabilities?.extensions?.[EXTENSION]?.mimeTypes;
  return capabilities === undefined || (Array.isArray(mimeTypes) && mimeTypes.includes(MIME_TYPE));
}

export const VIEW_EXTENSIONS = { [EXTENSION]: {} };

export function registerPages(server: McpServer, folder: string) {
  for (const [name, title] of Object.entries(PAGES)) {
    const uri = pageUri(name as Page);
    server.registerResource(name, uri, { title, mimeType: MIME_TYPE }, async () => ({
      contents: [
        {
          uri,
          mimeType: MIME_TYPE,
          text: await readFile(join(folder, `${name}.html`), "utf8"),
          _meta: PAGE_META,
        },
      ],
    }));
  }
  // A host finds a page through its tool. In a list it would be offered to people as something to attach.
  server.server.setRequestHandler("resources/list", () => ({ resources: [] }));
}

export async function viewMeta(
  { surface, mayWrite = true }: Backend,
  call: Call,
  value: object,
  wereFieldsNamed: boolean,
): Promise<Record<string, ViewFacts>> {
  const view = await call.view();
  const { records = [], group_by = [] } = value as Partial<IncidentList & IncidentCount>;
  const form = "_labels" in value ? formFields(value as Incident, view, wereFieldsNamed) : undefined;
  const me = form && (await orFailure(call.instance.identity()));
  const describe = (name: string) => {
    const { label, kind } = fieldOf(view.schema, name);
    return [name, { label, isTime: kind === "time" || kind === "unknown" }];
  };
  const allows = (field: string, ...modes: string[]) =>
    mayWrite && modes.includes(surface.MODE) && !call.policy.hides(field);
  return {
    "servicenow/view": {
      fields: Object.fromEntries(
        [...new Set([...(form ?? []), ...records.flatMap(Object.keys), ...group_by])].map(describe),
      ),
      form,
      mayAssign: allows("assigned_to", "full"),
      mayAddNote: allows("work_notes", "full", "notes-only"),
      me: me instanceof Failure ? undefined : me?.id,
      value: surface.RESULTS === "text" ? value : undefined,
    },
  };
}
