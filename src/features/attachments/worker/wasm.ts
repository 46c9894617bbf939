import { readFileSync } from "node:fs";

/** All of the worker's chunks lie in one folder, so a path from one is a path from any. */
export const wasmBytes = (path: string) => readFileSync(new URL(path, import.meta.url));
