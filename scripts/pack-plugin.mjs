// One folder that Claude Code, Codex and Gemini CLI can each install: the built server, the skills, and their manifests.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FOLDER = "plugin";
const {
  name: product,
  version,
  description,
  license,
  keywords,
} = JSON.parse(readFileSync("package.json", "utf8"));

// Short, as Claude Code builds each tool's name from it, and a name may have 64 characters.
const name = "servicenow";
const author = { name: `The ${product} authors` };
const about = { name, version, description, author, license, keywords };

const server = (root, more) => ({
  servicenow: { command: "node", args: [`${root}/dist/cli.js`, "--user-config", "--pinned"], ...more },
});

const MANIFESTS = {
  "package.json": { type: "module" },
  ".claude-plugin/plugin.json": { ...about, mcpServers: server(`\${CLAUDE_PLUGIN_ROOT}`) },
  ".claude-plugin/marketplace.json": {
    name: product,
    description,
    owner: author,
    plugins: [{ name, description, source: "./" }],
  },
  ".codex-plugin/plugin.json": { ...about, skills: "./skills/", mcpServers: "./.codex-plugin/mcp.json" },
  // Codex expands no placeholder in `args`, but counts `cwd` from the plugin. It passes on only the variables named.
  ".codex-plugin/mcp.json": {
    mcpServers: server(".", { cwd: ".", env_vars: ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "APPDATA"] }),
  },
  ".agents/plugins/marketplace.json": {
    name: product,
    plugins: [{ name, source: { source: "local", path: "./" } }],
  },
  "gemini-extension.json": { name, version, description, mcpServers: server(`\${extensionPath}`) },
};

rmSync(FOLDER, { recursive: true, force: true });
for (const part of ["dist", "skills", "LICENSE"]) cpSync(part, join(FOLDER, part), { recursive: true });
for (const [path, manifest] of Object.entries(MANIFESTS)) {
  mkdirSync(dirname(join(FOLDER, path)), { recursive: true });
  writeFileSync(join(FOLDER, path), `${JSON.stringify(manifest, null, 2)}\n`);
}
console.log(`The plugin is in ${FOLDER}/. docs/clients.md says how to install it.`);
