import { isObject } from "../../servicenow/row.ts";

const withoutNullValues = (object: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));

/**
 * Clients in some languages write null for what they leave out, as in `"params": null` or `"cursor": null`, and the
 * SDK refuses such a request or does not answer it. A tool reads the nulls among its own arguments itself.
 */
export function withNullsOmitted(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(withNullsOmitted);
  if (!isObject(message) || !message.method) return message;
  const { params: given, ...rest } = message;
  if (!isObject(given)) return given === null ? rest : message;
  const params = withoutNullValues(given);
  if (message.method === "prompts/get" && isObject(params.arguments))
    params.arguments = withoutNullValues(params.arguments);
  return { ...rest, params };
}
