import { probablyExceeds } from "./tokens.ts";

/** Where Claude Code is reported to refuse a result. */
const HOST_LIMIT = 25_000;

const REMEDIES: Record<string, string> = {
  fields: "fewer `fields`",
  limit: "a lower `limit`",
  include: "less in `include`",
  group_by: "fewer columns in `group_by`",
};

/** Stored values are never cut, so a structured result can be larger than a host accepts. */
export function oversizeWarning(value: object, readArguments: string[]): string | undefined {
  if (!probablyExceeds(JSON.stringify(value), HOST_LIMIT)) return undefined;
  const remedies = readArguments.flatMap((name) => REMEDIES[name] ?? []);
  const narrower = remedies.length > 0 ? `Ask again with ${remedies.join(" or ")}. ` : "";
  return `The structured result is probably over 25,000 tokens, which some hosts cut or refuse. ${narrower}The setting SERVICENOW_RESULTS=text gives text alone, in parts that fit.`;
}

/** The warnings move to the front, so that they remain if a host cuts the result. */
export function withFirstWarning(warning: string, value: object): Record<string, unknown> {
  const key = "_warnings" in value ? "_warnings" : "warnings";
  const { [key]: others, ...rest } = value as Record<string, unknown>;
  return { [key]: [warning, ...(Array.isArray(others) ? others : [])], ...rest };
}
