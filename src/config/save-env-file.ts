import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { parse } from "dotenv";
import { Failure } from "../core/failure.ts";
import { replaceFile } from "../core/replace-file.ts";
import { readSettingFile } from "./setting-file.ts";

/** The format has no escapes, so the quotes are chosen to suit the value. */
function lineFor(name: string, value: string): string {
  const line = ["'", "`", '"']
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((candidate) => !/[\r\n]/.test(value) && parse(candidate)[name] === value);
  if (!line)
    throw new Failure(
      "config",
      `${name} cannot be written in a .env file. Put it in a file of its own, and name that in ${name}_FILE.`,
    );
  return line;
}

/** Sets some variables and removes others, owner-only. Every other line stays as it is. */
export async function saveEnvFile(path: string, variables: Record<string, string>, removed: string[]) {
  const old = existsSync(path) ? readSettingFile("the settings file", path).split(/\r\n?|\n/) : [];
  const kept = old.filter(
    (line) => !Object.keys(parse(line)).some((name) => name in variables || removed.includes(name)),
  );
  const text = [
    kept.join("\n").trimEnd(),
    ...Object.entries(variables).map(([name, value]) => lineFor(name, value)),
  ]
    .filter(Boolean)
    .join("\n");
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await replaceFile(path, `${text}\n`);
}
