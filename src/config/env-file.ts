import { readFileSync, statSync } from "node:fs";
import { parse } from "dotenv";
import { Failure } from "../core/failure.ts";
import { PREFIX } from "./schema.ts";
import { readSettingFile } from "./setting-file.ts";
import { isSet } from "./settings.ts";

export interface EnvFile {
  path: string;
  variables: Record<string, string>;
  /** By variable: why its value may not be what the user meant. Shown when a sign-in is refused. */
  doubts: Record<string, string>;
}

const ASSIGNMENT = /^\s*(?:export\s+)?(servicenow_\w+)\s*[=:]\s*(.*)$/i;

const MENTIONS_US = /^[^#=\n]*\bservicenow_/im;

function doubtAbout(written: string): string | undefined {
  if (/^["'`]/.test(written)) {
    if (!written.includes(written.charAt(0), 1)) return "has an opening quote and no closing one";
    return /^".*\\[nr]/.test(written)
      ? "has \\n or \\r in double quotes, which becomes a line break"
      : undefined;
  }
  if (/^[“”‘’]/.test(written)) return "is in curly quotes, which become part of the value";
  return written.includes("#") ? "is unquoted and was cut at #" : undefined;
}

export function readEnvFile(path: string): EnvFile {
  const text = readSettingFile("the settings file", path);
  const variables = parse(text);
  const doubts: Record<string, string> = {};
  const written = new Map<string, string>();
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
    const problem = (what: string) => new Failure("config", `Line ${index + 1} of ${path} ${what}.`);
    if (!name || !(name in variables)) {
      // Skipping a line that was meant as a restriction would leave the server unrestricted.
      if (/^[^#=]*\bservicenow_/i.test(line)) throw problem("is not in the form NAME=value");
      continue;
    }
    const [own] = Object.values(parse(line));
    if (isSet(own, name) && written.has(name) && written.get(name) !== own) {
      throw problem(`sets ${name} a second time, to another value; keep one`);
    }
    if (isSet(own, name)) written.set(name, own);
    const doubt = doubtAbout(value);
    if (doubt) doubts[name] = `${name} in ${path} ${doubt}; put it in straight single quotes.`;
  }
  // A blank line further down, left over from the example file, does not undo a value.
  for (const [name, value] of written) variables[name] ||= value;
  return { path, variables, doubts };
}

/** The file, if it holds one of our settings. */
export function readIfOurs(path: string): EnvFile | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  // Another program's file is not parsed, so that its faults cannot stop this one.
  if (!MENTIONS_US.test(readFileSync(path, "latin1").replaceAll("\0", ""))) return undefined;
  const file = readEnvFile(path);
  const isOurs = Object.entries(file.variables).some(
    ([name, value]) => name.toUpperCase().startsWith(PREFIX) && isSet(value, name),
  );
  return isOurs ? file : undefined;
}
