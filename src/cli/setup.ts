import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as prompts from "@clack/prompts";
import { configuredAccount } from "../app/account.ts";
import { commandLine } from "../app/command-line.ts";
import { deploymentOf } from "../app/deployment.ts";
import { type GlobalOptions, realVariables, shadowNote } from "../app/environment.ts";
import { configFolder, ownLaunch, savedSettingsPath } from "../app/paths.ts";
import { realPlatform } from "../app/runtime.ts";
import { readEnvFile } from "../config/env-file.ts";
import { expandPath } from "../config/parsers.ts";
import { saveEnvFile } from "../config/save-env-file.ts";
import {
  PREFIX,
  SETTING_GROUPS,
  SETTINGS,
  type Setting,
  type SettingName,
  USUAL_TASK_WRITES,
} from "../config/schema.ts";
import { isPathVariable, isSet, readSettings, type Variables } from "../config/settings.ts";
import { Failure, invalid, orFailure } from "../core/failure.ts";
import { describeMe } from "../instance/identity.ts";
import { printToStderr } from "../output/terminal.ts";
import { servesRequester } from "../policy/tools.ts";
import { HOSTS, type Host } from "./hosts.ts";
import { logIn, logOut, usesBrowser } from "./login.ts";
import { QUESTIONS, type Question, WAYS } from "./sign-in-ways.ts";

export interface SetupFlags {
  instance?: string;
  auth?: string;
  username?: string;
  clientId?: string;
  proxy?: string;
  caFile?: string;
  exportDir?: string;
  taskWrites?: string;
  userIs?: string;
  client?: string;
  browser: boolean;
}

const MODE_SETTING = "MODE";
const TASK_SETTING = "TASK_WRITES";
const LOGIN_OPTIONS = ["REDIRECT_URI", "OAUTH_SCOPE", "TOKEN_STORE", "TOKEN_DIR"];

const hasTerminal = () => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Questions go to stderr, so that stdout holds only the entry. */
const SCREEN = { output: process.stderr };

function answered(answer: string | symbol): string {
  if (typeof answer === "symbol") throw invalid("Cancelled; nothing was saved.");
  return answer;
}

async function choose(
  flag: string,
  given: string | undefined,
  message: string,
  options: Record<string, { title: string }>,
): Promise<string> {
  const bare = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");
  const [meant, other] = Object.keys(options).filter((name) => given && bare(name).startsWith(bare(given)));
  if (meant && !other) return meant;
  if (given || !hasTerminal()) throw invalid(`Give ${flag}, as one of ${Object.keys(options).join(", ")}.`);
  return answered(
    await prompts.select({
      message,
      options: Object.entries(options).map(([value, { title }]) => ({ value, label: title })),
      ...SCREEN,
    }),
  );
}

async function ask(name: Question, isOptional = false): Promise<string | undefined> {
  const { schema, secret }: Setting = SETTINGS[name];
  if (!hasTerminal()) {
    if (isOptional) return undefined;
    throw invalid(
      `There is no terminal to ask in. Set ${PREFIX}${name} in the environment${secret ? "" : ", or give its flag (setup --help)"}.`,
    );
  }
  const validate = (value = "") =>
    isSet(value)
      ? schema.safeParse(value.trim()).error?.issues[0]?.message
      : isOptional
        ? undefined
        : "This is needed.";
  const question = {
    message: `${QUESTIONS[name]}${isOptional ? " (Enter for none)" : ""}`,
    validate,
    ...SCREEN,
  };
  return answered(await (secret ? prompts.password(question) : prompts.text(question))) || undefined;
}

async function askAboutTasks(): Promise<string | undefined> {
  if (!hasTerminal()) return undefined;
  const options = {
    no: { title: "No, only incidents" },
    yes: { title: "Yes: catalog tasks, requested items, incident tasks, problems and my own approvals" },
  };
  const answer = await choose(
    "--task-writes",
    undefined,
    "May the assistant change other tasks too?",
    options,
  );
  return answer === "yes" ? USUAL_TASK_WRITES : undefined;
}

const USERS = {
  agent: { title: "An agent or lead: I work on other people's tickets" },
  requester: { title: "An employee: I only raise and follow my own" },
};

/** Flags first, then the environment, then the person. */
async function gather(flags: SetupFlags, saved: Variables): Promise<Record<string, string>> {
  const real = realVariables();
  const flagged: Partial<Record<SettingName, string>> = {
    INSTANCE_URL: flags.instance,
    USERNAME: flags.username,
    CLIENT_ID: flags.clientId,
    PROXY: flags.proxy,
    CA_FILE: flags.caFile,
    EXPORT_DIR: flags.exportDir,
    [TASK_SETTING]: flags.taskWrites,
  };
  const variables: Record<string, string> = {};
  const take = async (name: SettingName, otherwise?: () => Promise<string | undefined>) => {
    const key = !flagged[name] && real[`${PREFIX}${name}_FILE`] ? `${PREFIX}${name}_FILE` : PREFIX + name;
    const value = flagged[name] ?? real[key] ?? (await otherwise?.());
    // A host starts the server in a folder of its own choosing.
    if (value) variables[key] = isPathVariable(key) ? resolve(expandPath(value)) : value;
  };
  await take("INSTANCE_URL", () => ask("INSTANCE_URL"));
  for (const name of ["BASE_PATH", "BROWSER_URL"] as const) await take(name);
  const way = WAYS[await choose("--auth", flags.auth, "How do you sign in?", WAYS)];
  for (const [name, value] of Object.entries(way?.fixed ?? {})) variables[PREFIX + name] = value;
  for (const name of way?.asks ?? []) await take(name, () => ask(name));
  for (const name of way?.optional ?? []) await take(name, () => ask(name, true));
  // A host passes on neither these variables nor the one that places the config folder.
  if (way === WAYS.browser) variables[`${PREFIX}TOKEN_DIR`] = configFolder();
  const { Network, Behaviour, Policy } = SETTING_GROUPS;
  for (const name of [...LOGIN_OPTIONS, ...Object.keys({ ...Network, ...Behaviour, ...Policy })])
    await take(name as SettingName);
  const mode = PREFIX + MODE_SETTING;
  const isRequester = () => servesRequester(readSettings({ ...saved, ...variables }).surface);
  if (flags.userIs || (hasTerminal() && !variables[mode])) {
    const user = await choose("--user-is", flags.userIs, "Who are you?", USERS);
    // An agent keeps a stricter mode that was saved before.
    if (user === "requester") variables[mode] = user;
    else if (isRequester()) variables[mode] = "full";
  }
  if (isRequester()) return variables;
  await take("EXPORT_DIR", () => ask("EXPORT_DIR", true));
  await take(TASK_SETTING, askAboutTasks);
  return variables;
}

const CREDENTIALS = Object.keys(SETTING_GROUPS["Instance and sign-in"])
  .filter((name) => !LOGIN_OPTIONS.includes(name))
  .flatMap((name) => [PREFIX + name, `${PREFIX}${name}_FILE`]);

async function prove(variables: Record<string, string>, path: string, browser: boolean) {
  const { surface, settings } = readSettings(variables);
  if (settings instanceof Failure) throw settings;
  const deployment = deploymentOf(settings, realPlatform(surface.LOG_LEVEL, path));
  if (settings.OAUTH_GRANT === "authorization_code") await logIn(deployment, { browser });
  const { instance } = await (await configuredAccount(deployment))();
  await instance.assertReachable();
  const me = await instance.identity();
  printToStderr(`Connected to ${settings.INSTANCE_URL}${me ? ` as ${describeMe(me)}` : ""}.`);
}

/** Once its settings are replaced, `logout` could no longer reach an earlier browser sign-in. */
async function endReplacedLogin(before: Variables, after: Variables, path: string) {
  const [{ settings: old, surface }, { settings: current }] = [readSettings(before), readSettings(after)];
  if (old instanceof Failure || current instanceof Failure || !old.CLIENT_ID || !usesBrowser(old)) return;
  const isSameLogin = old.INSTANCE_URL === current.INSTANCE_URL && old.CLIENT_ID === current.CLIENT_ID;
  if (isSameLogin) return;
  printToStderr(`Ending the earlier browser sign-in to ${old.INSTANCE_URL}.`);
  await logOut(deploymentOf(old, realPlatform(surface.LOG_LEVEL, path)));
}

function printEntry(host: string, words: string[]) {
  const { where, entry } = HOSTS[host as Host];
  printToStderr(`\n${where}\n`);
  if (entry) console.log(entry(ownLaunch(words)));
}

export async function setUp(options: GlobalOptions, flags: SetupFlags) {
  const { plugin: _, ...withEntries } = HOSTS;
  // The plugin reads the default file, and no other.
  const hosts = options.demo || options.config ? withEntries : HOSTS;
  const chooseHost = () => choose("--client", flags.client, "Which assistant do you use?", hosts);
  if (options.demo) return printEntry(await chooseHost(), [`--demo=${options.demo}`]);
  const path = resolve(expandPath(options.config ?? savedSettingsPath()));
  const before = existsSync(path) ? readEnvFile(path).variables : {};
  const variables = await gather(flags, before);
  const host = await chooseHost();
  // The plugin has no keychain module, which is native code.
  if (host === "plugin") variables[`${PREFIX}TOKEN_STORE`] = "file";

  const kept = Object.entries(before).filter(([name]) => !CREDENTIALS.includes(name));
  const after = { ...Object.fromEntries(kept), ...variables };
  await prove(after, path, flags.browser).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    const flagsHint = error.code === "connection" ? " setup takes --proxy and --ca-file." : "";
    throw new Failure(error.code, `${error.message}${flagsHint} No settings were saved.`);
  });
  await saveEnvFile(path, variables, CREDENTIALS);
  printToStderr(
    `Saved in ${path}, which only you can read. To check the rest, run: ${commandLine(["--config", path, "doctor"])}`,
  );
  const ended = await orFailure(endReplacedLogin(before, after, path));
  if (ended instanceof Failure) printToStderr(ended.message);
  const shadow = !options.config && shadowNote();
  if (shadow) printToStderr(shadow);
  printEntry(host, ["--config", path, "--pinned"]);
}
