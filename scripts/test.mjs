// Node 20's test runner expands no globs, and a Windows shell does not either.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const files = readdirSync("test", { recursive: true }).filter((name) => name.endsWith(".test.ts"));
const reporter = process.stdout.isTTY ? "spec" : "tap";
const words = [
  "--import",
  "tsx",
  "--test",
  `--test-reporter=${reporter}`,
  "--test-concurrency=2",
  ...files.map((name) => join("test", name)),
];
process.exitCode = spawnSync(process.execPath, words, { stdio: "inherit" }).status ?? 1;
