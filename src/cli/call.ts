import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { HOUR } from "../core/clock.ts";
import { invalid } from "../core/failure.ts";
import { PRODUCT } from "../core/product.ts";
import { didYouMean, nearMiss } from "../core/words.ts";
import type { Backend } from "../mcp/backend.ts";
import { createServer } from "../mcp/server.ts";
import { withRests } from "../output/parts.ts";
import { print } from "../output/terminal.ts";
import { isObject } from "../servicenow/row.ts";
import type { PortableSchema } from "../tools/arguments.ts";
import { toolsFor } from "../tools/index.ts";

async function withClient(backend: Backend, use: (client: Client) => Promise<void>) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "servicenow-mcp call", version: PRODUCT.version });
  await createServer(backend).connect(far);
  await client.connect(near);
  await use(client).finally(() => client.close());
}

function parseArguments(json: string): Record<string, unknown> {
  const example = `'{"identifier":"INC0010001"}'`;
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch (error) {
    throw invalid(`The arguments are not JSON (${(error as Error).message}). Write them like ${example}.`);
  }
  if (!isObject(parsed)) throw invalid(`The arguments must be a JSON object, like ${example}.`);
  return parsed;
}

export async function callTool(backend: Backend, name: string, json: string, asJson: boolean) {
  const given = parseArguments(json);
  const names = toolsFor(backend.surface).map((tool) => tool.name);
  if (!names.includes(name))
    throw invalid(
      `There is no tool "${name}"${didYouMean(nearMiss(name, names))} \`servicenow-mcp tools\` lists them.`,
    );
  const surface = asJson ? { ...backend.surface, RESULTS: "both" as const } : backend.surface;
  await withClient({ ...backend, surface }, async (client) => {
    const { content, structuredContent, isError } = await client.callTool(
      { name, arguments: given },
      { timeout: HOUR },
    );
    const text = content
      .map((part) => (part.type === "text" ? withRests(part.text) : `[${part.type} content]`))
      .join("\n");
    if (isError) process.exitCode = 1;
    print(asJson && !isError ? JSON.stringify(structuredContent, null, 2) : text);
  });
}

export function printTools(backend: Backend, asJson: boolean) {
  return withClient(backend, async (client) => {
    const { tools } = await client.listTools();
    const describe = ({
      name,
      description,
      inputSchema: { properties = {}, required = [] },
    }: (typeof tools)[number]) => {
      const parameters = Object.entries(properties as unknown as Record<string, PortableSchema>).map(
        ([key, { type, description: meaning }]) =>
          `    ${key}${required.includes(key) ? "" : "?"} (${type})${meaning ? `: ${meaning}` : ""}`,
      );
      return [name, `  ${description}`, ...parameters].join("\n");
    };
    print(asJson ? JSON.stringify(tools, null, 2) : tools.map(describe).join("\n\n"));
  });
}
