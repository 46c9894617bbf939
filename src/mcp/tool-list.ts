import type { Tool as Listing } from "@modelcontextprotocol/server";
import type { Surface } from "../config/settings.ts";
import { listsTool } from "../policy/tools.ts";
import { inputSchemaOf } from "../tools/arguments.ts";
import { toolsFor } from "../tools/index.ts";
import { annotationsOf, type Tool } from "../tools/tool.ts";
import { VIEWS_URI } from "./views.ts";

function definitionOf(tool: Tool) {
  const { name, title, description, unlisted } = tool;
  const schema = inputSchemaOf(tool);
  const shown = Object.entries(schema.properties).filter(([argument]) => !unlisted?.includes(argument));
  const inputSchema = { ...schema, properties: Object.fromEntries(shown) };
  return { name, title, description, inputSchema, annotations: annotationsOf(tool) };
}

const definitions = new Map<Tool, ReturnType<typeof definitionOf>>();

function described(tool: Tool) {
  const definition = definitions.get(tool) ?? definitionOf(tool);
  definitions.set(tool, definition);
  return { tool, definition };
}

/** What tools/list answers. */
export const toolList = (surface: Surface, showsViews: boolean) =>
  toolsFor(surface)
    .filter((tool) => listsTool(surface, tool))
    .map(described)
    .map(({ tool: { output, hasView }, definition }) => ({
      ...definition,
      ...(surface.RESULTS === "both" && { outputSchema: output }),
      ...(showsViews && hasView && { _meta: { ui: { resourceUri: VIEWS_URI } } }),
    })) as unknown as Listing[];
