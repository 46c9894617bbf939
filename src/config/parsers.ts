import { homedir } from "node:os";
import * as z from "zod";
import { Failure } from "../core/failure.ts";
import { isLoopback } from "./instance-url.ts";

export const text = z.string().optional();

/** No shell expands a path in a host's configuration, a settings file or an answer to a prompt. */
export function expandPath(typed: string): string {
  // Windows' "Copy as path" adds the quotes.
  const path = typed
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replace(/^~(?=$|[/\\])/, homedir);
  const [placeholder] = /\$\{[^}]*\}|^\$\w+|%[a-z_]\w{2,}%|^~\w+(?=[/\\])/i.exec(path) ?? [];
  if (placeholder)
    throw new Failure(
      "config",
      `The path ${path} holds ${placeholder}, which was not expanded. Write it out in full.`,
    );
  return path;
}

export function parsedBy<T>(parse: (value: string) => T) {
  return z.string("is not set").transform((value, context) => {
    try {
      return parse(value);
    } catch (error) {
      context.addIssue((error as Error).message);
      return z.NEVER;
    }
  });
}

export function oneOf<const T extends readonly string[]>(values: T) {
  const spelling = (value: string) => value.toLowerCase().replace(/[-_ ]/g, "");
  return parsedBy((value): T[number] => {
    const match = values.find((candidate) => spelling(candidate) === spelling(value));
    if (!match) throw new Error(`must be one of ${values.join(", ")}`);
    return match;
  });
}

export function number(rule: string, holds: (value: number) => boolean) {
  return parsedBy((value) => {
    if (!/^\d*\.?\d+$/.test(value) || !holds(Number(value))) throw new Error(`must be ${rule}`);
    return Number(value);
  });
}

export function list(rule: string, item: RegExp, normalise = (value: string) => value) {
  return parsedBy((value) => {
    const items = value
      .split(",")
      .map((part) => normalise(part.trim()))
      .filter(Boolean);
    if (items.length === 0 || !items.every((part) => item.test(part))) {
      throw new Error(`must be ${rule}, separated by commas`);
    }
    return items;
  });
}

export const flag = oneOf(["true", "false", "1", "0", "yes", "no", "on", "off"]).transform((value) =>
  ["true", "1", "yes", "on"].includes(value),
);

export const timeZone = parsedBy((value) => {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: value }).resolvedOptions().timeZone;
  } catch {
    throw new Error("must be an IANA name such as Europe/London");
  }
});

export const positiveWhole = number(
  "a whole number above 0",
  (value) => Number.isInteger(value) && value > 0,
);

export const secureUrl = parsedBy((value) => {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol !== "https:" && !(url?.protocol === "http:" && isLoopback(url.hostname)))
    throw new Error("must be an https URL");
  return value;
});

const MIN_TOKEN_LENGTH = 16;

export const namedTokens = parsedBy((value) => {
  const tokens = value
    .split(/[,\n]/)
    .filter((entry) => entry.trim())
    .map((entry) => {
      const [, name, token = ""] = /^\s*([^:\s][^:]*?)\s*:\s*([\x21-\x7e]+)\s*$/.exec(entry) ?? [];
      if (!name || token.length < MIN_TOKEN_LENGTH)
        throw new Error(
          `must be name:token pairs with commas between, each token of ${MIN_TOKEN_LENGTH} characters or more`,
        );
      return { name, token };
    });
  if (tokens.length === 0 || new Set(tokens.map(({ token }) => token)).size < tokens.length)
    throw new Error("must give each name a token of its own");
  return tokens;
});

/** These carry the sign-in or frame the request, so a gateway's header cannot take their place. */
const OWN_HEADERS =
  /^(authorization|x-sn-apikey|cookie|host|accept|connection|transfer-encoding|content-.*)$/;

/** A variable cannot easily hold a line break, so a written `\n` counts as one. No message quotes a value. */
export function headerLines(text: string): Record<string, string> {
  const lines = text.split(/\r?\n|\\n(?=\s*[\w-]+:)/).filter((line) => line.trim() !== "");
  const headers = lines.map((line, index) => {
    const [, name = "", value] = /^([\w-]+)\s*:\s*([!-~][ -~]*)$/.exec(line.trim()) ?? [];
    if (!value)
      throw new Error(`must hold lines like x-api-key: value, in ASCII, and line ${index + 1} is not one`);
    if (OWN_HEADERS.test(name.toLowerCase()))
      throw new Error(`cannot set ${name}, which the server sends itself`);
    return [name.toLowerCase(), value];
  });
  return Object.fromEntries(headers);
}
