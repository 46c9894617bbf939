import { readdir, realpath } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { Failure } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";

export function isInside(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner !== ".." && !inner.startsWith(`..${sep}`) && !isAbsolute(inner);
}

export const realLocation = (path: string) => realpath(path).catch(() => undefined);

/** Removes the quotes, `file:` prefix or escapes that Explorer's “Copy as path”, a browser or a terminal adds. */
function unwrapped(typed: string): string {
  const path = typed
    .replace(/\p{Cf}/gu, "")
    .trim()
    .replace(/^["'“‘](.*)["'”’]$/, "$1");
  if (!path.startsWith("file:")) return sep === "/" ? path.replace(/\\([ ()&'])/g, "$1") : path;
  try {
    return fileURLToPath(path);
  } catch {
    return path;
  }
}

/** macOS puts a narrow no-break space in a screenshot's name, and stores accents apart from their letters. */
const asItLooks = (name: string) => name.normalize("NFC").replace(/\s/g, " ");

/** Finds a path whose names differ only in how spaces and accents are stored. It lists no folder outside `folder`. */
async function findLookalike(folder: string, path: string): Promise<string | undefined> {
  let found = folder;
  for (const name of relative(folder, path).split(sep)) {
    const real = await realLocation(found);
    const entries: string[] = real && isInside(folder, real) ? await readdir(real).catch(() => []) : [];
    const alike = entries.includes(name)
      ? [name]
      : entries.filter((entry) => asItLooks(entry) === asItLooks(name));
    if (alike.length > 1)
      throw new Failure(
        "ambiguous",
        `${alike.length} names look like ${quoted(name)}, and differ only in how a space or an accent is stored. Rename the one that is meant.`,
      );
    if (!alike[0]) return undefined;
    found = join(found, alike[0]);
  }
  return found;
}

/** Resolves a path as a person typed or pasted it. A file with exactly that name is preferred. */
export async function resolveTypedPath(folder: string, typed: string): Promise<string> {
  const exact = resolve(folder, typed);
  if (await realLocation(exact)) return exact;
  const path = resolve(folder, unwrapped(typed));
  return (await findLookalike(folder, path)) ?? path;
}
