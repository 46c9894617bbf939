// docs/architecture.md says what the linter holds. Each claim is tried here by planting the fault in a copy.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT, tempFolder } from "./support/files.ts";

const LAYERS = "cli app mcp tools features writes records store instance servicenow auth config core".split(
  " ",
);
const importOf = (path) => `export * from "${path}";\n`;
const AROUND_RECORDS = [
  "servicenow/api.ts",
  "servicenow/aggregate.ts",
  "servicenow/attachments.ts",
  "policy/redaction.ts",
];

const forbidden = [
  ...LAYERS.flatMap((layer, index) =>
    LAYERS.slice(0, index).map((above) => [`src/${layer}`, importOf(`../${above}/x.ts`)]),
  ),
  ...["cli", "app", "mcp", "tools", "features"].flatMap((layer) =>
    AROUND_RECORDS.map((file) => [`src/${layer}`, importOf(`../${file}`)]),
  ),
  ...LAYERS.map((layer) => ["src/simulator", importOf(`../${layer}/x.ts`)]),
  ["src/features/reports", importOf("../../servicenow/connection.ts")],
  ["src/features", importOf("../simulator/index.ts")],
  ["src/tools", importOf("@modelcontextprotocol/server")],
  ["src/cli", "export const home = process.env.HOME;\n"],
  ["ui", importOf("../src/core/words.ts")],
];
const allowed = [
  ["src/features", importOf("../records/reader.ts")],
  ["src/writes", importOf("../policy/redaction.ts")],
  ["src/app", "export const home = process.env.HOME;\n"],
];

test("the linter refuses an import that runs upward or goes around records/", () => {
  const folder = tempFolder();
  const { $schema: _, vcs: __, ...config } = JSON.parse(readFileSync(join(ROOT, "biome.json"), "utf8"));
  writeFileSync(join(folder, "biome.json"), JSON.stringify(config));
  const cases = [...forbidden, ...allowed];
  for (const [index, [place, code]] of cases.entries()) {
    const path = join(folder, place, `planted${index}.ts`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
  }
  const biome = join(ROOT, "node_modules/@biomejs/biome/bin/biome");
  const { stdout } = spawnSync(
    process.execPath,
    [biome, "lint", "--reporter=github", "--max-diagnostics=none"],
    { cwd: folder, encoding: "utf8" },
  );
  assert.deepEqual(
    cases.filter((_, index) => stdout.includes(`planted${index}.ts`)),
    forbidden,
  );
});
