import { readFileSync, statSync } from "node:fs";
import { Failure } from "../core/failure.ts";

const MAX_BYTES = 1024 * 1024;

/** The text of a file that a setting or flag names. */
export function readSettingFile(namedBy: string, path: string): string {
  const problem = (what: string) => new Failure("config", `${path} (${namedBy}) ${what}.`);
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= MAX_BYTES) bytes = readFileSync(path);
  } catch (error) {
    throw problem(`cannot be read: ${(error as NodeJS.ErrnoException).code}`);
  }
  if (!bytes) throw problem("is larger than 1 MB");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw problem("is not UTF-8 text (UTF-16 or a Windows code page, perhaps); save it as UTF-8");
  }
}
