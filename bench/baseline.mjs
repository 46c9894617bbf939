// How such servers are commonly built: the SDK unbundled, one Table API request, indented JSON.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const { SERVICENOW_INSTANCE_URL, SERVICENOW_ACCESS_TOKEN } = process.env;

serveStdio(() => {
  const server = new McpServer({ name: "baseline", version: "1" });
  const inputSchema = z.object({ query: z.string(), fields: z.array(z.string()), limit: z.number() });
  server.registerTool(
    "list_incidents",
    { description: "List incidents", inputSchema },
    async ({ query, fields, limit }) => {
      const search = new URLSearchParams({
        sysparm_query: query,
        sysparm_fields: fields.join(),
        sysparm_limit: limit,
      });
      const headers = { accept: "application/json", authorization: `Bearer ${SERVICENOW_ACCESS_TOKEN}` };
      const response = await fetch(`${SERVICENOW_INSTANCE_URL}/api/now/table/incident?${search}`, {
        headers,
      });
      return { content: [{ type: "text", text: JSON.stringify((await response.json()).result, null, 2) }] };
    },
  );
  return server;
});
