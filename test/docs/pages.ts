import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/files.ts";

export const read = (path) => readFileSync(join(ROOT, path), "utf8").replaceAll("\r\n", "\n");

/** Paths from the repository's root. */
export const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: folder !== "." })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name).replaceAll("\\", "/"));

export const PAGES = [".", "docs", "skills"].flatMap((folder) => filesIn(folder, /\.md$/));
