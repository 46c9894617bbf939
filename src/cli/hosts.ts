import { type Launch, shellWord } from "../app/command-line.ts";

const json = (value: object) => JSON.stringify(value, null, 2);

/** VS Code is reported to show the model only the structured result, and the name that it gives is untried. */
const env = { SERVICENOW_RESULTS: "text" };

const inMcpServers = (launch: Launch) => json({ mcpServers: { servicenow: launch } });

/** Each host's entry, and where it goes. */
export const HOSTS = {
  "claude-desktop": {
    title: "Claude Desktop",
    where: "Add this to claude_desktop_config.json (Settings > Developer > Edit Config):",
    entry: inMcpServers,
  },
  "claude-code": {
    title: "Claude Code",
    where: "Run this:",
    entry: ({ command, args }: Launch) =>
      `claude mcp add servicenow --scope user  -- ${[command, ...args].map(shellWord).join(" ")}`,
  },
  cursor: {
    title: "Cursor",
    where: "Add this to ~/.cursor/mcp.json:",
    entry: inMcpServers,
  },
  vscode: {
    title: "VS Code",
    where: "Add this to mcp.json (command palette: MCP: Open User Configuration):",
    entry: (launch: Launch) => json({ servers: { servicenow: { type: "stdio", ...launch, env } } }),
  },
  codex: {
    title: "Codex",
    where: "Add this to ~/.codex/config.toml:",
    entry: ({ command, args }: Launch) =>
      [
        "[mcp_servers.servicenow]",
        `command = ${JSON.stringify(command)}`,
        `args = ${JSON.stringify(args)}`,
      ].join("\n"),
  },
  "gemini-cli": {
    title: "Gemini CLI",
    where: "Add this to ~/.gemini/settings.json:",
    entry: inMcpServers,
  },
  plugin: {
    title: "The plugin for Claude Code, Codex and Gemini CLI",
    where: "The plugin reads the saved settings, and needs no entry. Restart your assistant.",
    entry: undefined,
  },
};

export type Host = keyof typeof HOSTS;
