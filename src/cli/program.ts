import { Command, InvalidArgumentError } from "commander";
import { deploymentOf } from "../app/deployment.ts";
import type { GlobalOptions } from "../app/environment.ts";
import { loadRuntime } from "../app/runtime.ts";
import { createBackend } from "../app/wiring.ts";
import { HOUR, SECOND } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import { PRODUCT } from "../core/product.ts";
import { printToStderr } from "../output/terminal.ts";
import { withFilters } from "./filter-options.ts";

import { HOSTS } from "./hosts.ts";
import { serveStdio } from "./serve-stdio.ts";
import { WAYS } from "./sign-in-ways.ts";

const DEFAULT_PROFILE = "itil";

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("A port is a number from 0 to 65535.");
  return Number(text);
}

const program = new Command("servicenow-mcp")
  .description("An MCP server for ServiceNow incidents. With no command, it serves on stdio.")
  .version(PRODUCT.version)
  .option(
    "--demo [profile]",
    "use the built-in simulator; --demo=custom-pt-br or --demo=locked-down picks another profile, and --demo=requester plays an employee",
  )
  .option("--config <path>", "read settings from this .env file")
  .option("--user-config", "read settings from the file that setup saves, and search for no other")
  .option("--pinned", "take the instance, sign-in and network settings from that file alone")
  .showHelpAfterError("Run servicenow-mcp --help for the commands.");

const options = () => program.opts<GlobalOptions>();

async function backend() {
  const { environment, platform } = await loadRuntime(options());
  // A one-off command prints its own outcome, so a log line would only repeat it.
  const isSilent = environment.surface.LOG_LEVEL !== "debug";
  const { settings } = environment;
  // No host is waiting, so a report may take its time.
  const withLongReports =
    settings instanceof Failure
      ? settings
      : { ...settings, REPORT_TIMEOUT: settings.REPORT_TIMEOUT ?? HOUR / SECOND };
  return createBackend(
    { ...environment, settings: withLongReports },
    isSilent ? { ...platform, log: () => {} } : platform,
  );
}

program.action(() => serveStdio(options()));

program
  .command("call")
  .description("run one tool and print its result")
  .argument("<tool>", "a name from `tools`")
  .argument("[json]", "its arguments", "{}")
  .option("--json", "print the structured result")
  .action(async (tool: string, json: string, flags: { json?: true }) => {
    const { callTool } = await import("./call.ts");
    await callTool(await backend(), tool, json, flags.json ?? false);
  });

program
  .command("tools")
  .description("list the tools")
  .option("--json", "print them as tools/list gives them")
  .action(async (flags: { json?: true }) => {
    const { printTools } = await import("./call.ts");
    await printTools(await backend(), flags.json ?? false);
  });

withFilters(program.command("export"))
  .description("write incidents to a CSV file for Excel")
  .argument("[file]", "a new file, or a folder; by default a dated name in SERVICENOW_EXPORT_DIR, or here")
  .option("--period <name>", "such as last_month")
  .option("--since <time>", "a date, or a span such as 7d")
  .option("--until <time>", "a date includes that day")
  .option("--date-field <name>", "opened (default), updated, resolved or closed")
  .option("--fields <names>", "column names, with commas between")
  .option("--sort <field>", "such as -opened_at")
  .option("--separator <name>", "comma or semicolon; by default your locale's")
  .action(async (file, flags) => (await import("./export.ts")).exportToFile(await backend(), file, flags));

withFilters(program.command("watch"))
  .description(
    "print a line when an incident enters or leaves a filter, changes, gets a note or nears a breach",
  )
  .argument("[numbers...]", "these incidents")
  .option("--json", "print each event as one line of JSON")
  .option("--once", "print what has happened since the last run, and end")
  .option("--from-now", "do not resume where this watch stopped")
  .action(async (numbers, flags) => (await import("./watch.ts")).watch(await backend(), numbers, flags));

program
  .command("simulate")
  .description("serve a simulated instance on loopback, and print the settings that reach it")
  .option("--port <number>", "0 picks a free one", port, 0)
  .action(async (flags: { port: number }) => {
    const { simulate } = await import("../app/demo.ts");
    await simulate(options().demo ?? DEFAULT_PROFILE, flags.port);
  });

program
  .command("serve")
  .description("serve a team over Streamable HTTP, at /mcp")
  .option("--port <number>", "0 picks a free one", port, 8080)
  .option("--host <address>", "any but loopback needs authentication", "127.0.0.1")
  .action(async (flags) => (await import("./serve.ts")).serve(await loadRuntime(options()), flags));

async function deployment() {
  const { environment, platform } = await loadRuntime(options());
  if (options().demo) throw new Failure("config", "The demo is always signed in, and saves no tokens.");
  if (environment.settings instanceof Failure) throw environment.settings;
  return deploymentOf(environment.settings, platform);
}

const NO_BROWSER = ["--no-browser", "print the sign-in address without opening it"] as const;

program
  .command("setup")
  .description("ask for the instance and sign-in, test and save them, and print the entry for your assistant")
  .option("--instance <name>", "such as acme, or a URL")
  .option("--auth <way>", Object.keys(WAYS).join(", "))
  .option("--username <name>", "the ServiceNow user")
  .option("--client-id <id>", "the OAuth application")
  .option("--proxy <url>", "one with a password is safer in SERVICENOW_PROXY")
  .option("--ca-file <path>", "a private CA, as PEM")
  .option("--user-is <who>", "agent, or requester for someone who only raises tickets")
  .option("--export-dir <path>", "the one folder to which the assistant may export")
  .option("--task-writes <tables>", "the kinds of task that the assistant may change")
  .option("--client <host>", Object.keys(HOSTS).join(", "))
  .option(...NO_BROWSER)
  .addHelpText("after", "\nWithout a terminal, give secrets as variables, such as SERVICENOW_PASSWORD.")
  .action(async (flags) => (await import("./setup.ts")).setUp(options(), flags));

program
  .command("doctor")
  .description("check the settings, network, sign-in, rights and assumptions; it only reads")
  .option("--json", "print the findings as JSON")
  .option("--report <file>", "also write a report with no host, name, id or ticket text, to share")
  .option("--write-test", "create one test incident, try what the product assumes, and cancel it")
  .option("--yes", "do not ask before the write test")
  .action(async (flags) => (await import("./doctor.ts")).doctor(await loadRuntime(options()), flags));

program
  .command("login")
  .description("sign in as yourself, in the browser")
  .option(...NO_BROWSER)
  .action(async (flags) => (await import("./login.ts")).logIn(await deployment(), flags));

program
  .command("logout")
  .description("revoke and delete the tokens from login")
  .action(async () => (await import("./login.ts")).logOut(await deployment()));

/** Otherwise a bare `--demo` would take the word after it for a profile. */
const withProfile = (word: string) => (word === "--demo" ? `--demo=${DEFAULT_PROFILE}` : word);

try {
  await program.parseAsync(process.argv.map(withProfile));
} catch (error) {
  const { code, message } = error as NodeJS.ErrnoException;
  if (!(error instanceof Failure) && !code) throw error;
  printToStderr(error instanceof Failure ? `${code}: ${message}` : message);
  process.exitCode = 1;
}
