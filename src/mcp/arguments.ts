import * as z from "zod";
import { invalid } from "../core/failure.ts";
import { didYouMean, nearMiss, quoted } from "../core/words.ts";
import { isObject } from "../servicenow/row.ts";
import type { Tool } from "./tool.ts";

/** The few keywords that every host understands. Limits on length are enforced, but not worth their tokens. */
export type PortableSchema = {
  type: string;
  description?: string;
  enum?: string[];
  items?: PortableSchema;
  minimum?: number;
  maximum?: number;
};

export type InputSchema = { type: "object"; properties: Record<string, PortableSchema>; required?: string[] };

const WORTH_STATING = 1000;

function portable(schema: Record<string, unknown>): PortableSchema {
  const { type, description, enum: options, items, minimum, maximum } = schema as unknown as PortableSchema;
  const bound = (value?: number) =>
    value !== undefined && Math.abs(value) <= WORTH_STATING ? value : undefined;
  const kept = {
    type,
    description,
    enum: options,
    items: items && portable({ ...items }),
    minimum: bound(minimum),
    maximum: bound(maximum),
  };
  return Object.fromEntries(
    Object.entries(kept).filter(([, value]) => value !== undefined),
  ) as unknown as PortableSchema;
}

const prepared = new WeakMap<Tool, { parser: z.ZodObject; schema: InputSchema }>();

function prepare(tool: Tool) {
  let entry = prepared.get(tool);
  if (!entry) {
    const parser = z.object(tool.input);
    const { properties = {}, required } = z.toJSONSchema(parser, { io: "input" });
    const flat = Object.entries(properties).map(([name, property]) => [
      name,
      portable({ ...(property as object) }),
    ]);
    entry = {
      parser,
      schema: { type: "object", properties: Object.fromEntries(flat), ...(required && { required }) },
    };
    prepared.set(tool, entry);
  }
  return entry;
}

export const inputSchemaOf = (tool: Tool) => prepare(tool).schema;

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Hosts send numbers, booleans, arrays and objects as strings, and a single item for an array. */
function coerce(value: unknown, schema: PortableSchema): unknown {
  const { type, items } = schema;
  if (type === "string") {
    const text = typeof value === "number" ? String(value) : value;
    const spelling =
      typeof text === "string" && schema.enum && text.trim().toLowerCase().replace(/[ -]/g, "_");
    return schema.enum?.find((option) => option === spelling) ?? text;
  }
  if (!items)
    return typeof value === "string" ? fromJson(type === "boolean" ? value.toLowerCase() : value) : value;
  let list = value;
  if (typeof value === "string")
    list = value.trimStart().startsWith("[")
      ? fromJson(value)
      : value
          .split(",")
          .map((item) => item.trim())
          .filter(Boolean);
  if (typeof value === "number") list = [value];
  return Array.isArray(list) ? list.map((item) => coerce(item, items)) : list;
}

const isEmpty = (value: unknown) =>
  value === null ||
  (typeof value === "string" && value.trim() === "") ||
  (typeof value === "object" && Object.keys(value).length === 0);

/** The arguments as the tool wants them. `warn` hears of one that was dropped on a guess. */
export function readArguments(tool: Tool, given: unknown, warn: (warning: string) => void) {
  const { parser, schema } = prepare(tool);
  const names = Object.keys(schema.properties);
  const cleaned: Record<string, unknown> = {};
  for (const [name, raw] of Object.entries(isObject(given) ? given : {})) {
    const property = names.includes(name) ? schema.properties[name] : undefined;
    if (!property) {
      const elsewhere =
        schema.properties.fields?.type === "object" ? " Incident fields go inside `fields`." : "";
      throw invalid(
        `${tool.name} has no argument ${quoted(name)}${didYouMean(nearMiss(name, names))} It takes: ${names.join(", ")}.${elsewhere}`,
      );
    }
    const isOptional = !schema.required?.includes(name);
    const value = coerce(raw, property);
    if (isOptional && raw === "null" && property.type === "string")
      warn(`\`${name}\` was "null", which is taken as omitted.`);
    if (!(isOptional && (raw === "null" || isEmpty(value)))) cleaned[name] = value;
  }
  const parsed = parser.safeParse(cleaned);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 5).map(({ path, message }) => {
    const [name = ""] = path.map(String);
    const isMissing = cleaned[name] === undefined || cleaned[name] === null;
    return isMissing
      ? `\`${name}\` is required (${schema.properties[name]?.description}).`
      : `\`${path.join(".").slice(0, 80)}\`: ${message}.`;
  });
  throw invalid(problems.join(" "));
}
