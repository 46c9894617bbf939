import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const VIEW_CAPABILITIES = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

export const addressOf = (tool, given) =>
  `/?${new URLSearchParams({ tool, arguments: JSON.stringify(given) })}`;

const page = (
  examples,
) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>ServiceNow views</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>:root{color-scheme:light dark}body{max-width:860px;margin:auto;font:14px system-ui}
nav{display:flex;flex-wrap:wrap;gap:6px 16px}a,output{padding:12px 0}iframe{display:block;width:100%;border:0}</style>
<nav>${Object.entries(examples)
  .map(([title, call]) => `<a href="${addressOf(...call)}">${title}</a>`)
  .join("")}</nav>
<iframe title="View" sandbox="allow-scripts"></iframe><output></output><script type="module" src="/host.js"></script></html>`;

/** Serves the host page on loopback, and passes its calls to an MCP client. */
export async function startHost(client, examples = {}) {
  const entryPoints = [fileURLToPath(new URL("../ui/host/host.ts", import.meta.url))];
  const [script] = (await build({ entryPoints, bundle: true, format: "esm", write: false })).outputFiles;
  const { tools } = await client.listTools();
  const routes = {
    "GET /": () => ["text/html", page(examples)],
    "GET /host.js": () => ["text/javascript", script.text],
    "POST /call": async ({ name, arguments: given }) => [
      "application/json",
      JSON.stringify(await client.callTool({ name, arguments: given })),
    ],
    async "POST /view"({ name }) {
      const { contents } = await client.readResource({
        uri: tools.find((tool) => tool.name === name)._meta.ui.resourceUri,
      });
      return ["application/json", JSON.stringify({ html: contents[0].text })];
    },
  };
  const server = createServer(async (request, response) => {
    const route = routes[`${request.method} ${request.url.replace(/\?.*/, "")}`];
    try {
      const isPost = request.method === "POST";
      if (!route || (isPost && request.headers.origin !== origin)) throw new Error("Not served here");
      const [type, body] = await route(isPost && (await json(request)));
      response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
    } catch (error) {
      response.writeHead(400, { "content-type": "text/plain" }).end(error.message);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, close: () => server.close().closeAllConnections() };
}
