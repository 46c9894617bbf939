// The Claude Desktop bundle: the built server and its manifest, and nothing else.
import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const stage = mkdtempSync(join(tmpdir(), "mcpb-"));
for (const name of ["dist", "manifest.json", "LICENSE"]) cpSync(name, join(stage, name), { recursive: true });
writeFileSync(join(stage, "package.json"), '{ "type": "module" }\n');
execSync(`npx --no mcpb pack "${stage}" servicenow-incidents-mcp.mcpb`, { stdio: "inherit" });
rmSync(stage, { recursive: true });
