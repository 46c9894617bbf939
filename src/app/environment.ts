import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type EnvFile, readEnvFile, readIfOurs } from "../config/env-file.ts";
import { clashingVariables, isOverridden, merge } from "../config/merge.ts";
import { expandPath } from "../config/parsers.ts";
import { PREFIX, SETTING_GROUPS } from "../config/schema.ts";
import { type Configuration, isSet, readSettings, unusable, type Variables } from "../config/settings.ts";
import { Failure } from "../core/failure.ts";
import { unique } from "../core/words.ts";
import { commandLine } from "./command-line.ts";
import { configFolder, packageRoot, savedSettingsPath } from "./paths.ts";

export interface GlobalOptions {
  demo?: string;
  config?: string;
  /** Read the file that `setup` saves, if there is one, and look for no other. */
  userConfig?: boolean;
  /** Take the instance, sign-in and network settings from the file alone. It implies `userConfig`. */
  pinned?: boolean;
}

export interface Environment extends Configuration {
  file?: EnvFile;
  /** Why a credential from the file may not be what the user meant. */
  doubts: string[];
  /** The real variables that `--pinned` set aside. */
  ignored?: string[];
}

const CONNECTION_SETTINGS = Object.keys({
  ...SETTING_GROUPS["Instance and sign-in"],
  ...SETTING_GROUPS.Network,
});

/** Whether a variable has a say in where requests go, or with what credentials. */
export const isConnectionVariable = (name: string) =>
  CONNECTION_SETTINGS.some((setting) => name.startsWith(PREFIX + setting));

export const realVariables = (): Variables =>
  Object.fromEntries(
    Object.entries(process.env).filter(
      ([name, value]) => name.toUpperCase().startsWith(PREFIX) && isSet(value, name),
    ),
  );

/** Never the working directory: a host starts the server in whatever project is open. */
const searchedPaths = () => unique([packageRoot(), configFolder()].map((folder) => join(folder, ".env")));

/** Says so where the file that `setup` saves is passed over for one found before it. */
export function shadowNote(): string | undefined {
  const saved = savedSettingsPath();
  const first = searchedPaths().find((path) => {
    try {
      return readIfOurs(path) !== undefined;
    } catch {
      return true; // A broken file stops the search too.
    }
  });
  return first && first !== saved && existsSync(saved)
    ? `${first} is found first, so ${saved} is read only with --config; the two are never merged.`
    : undefined;
}

/** `adjust` has the last word on the variables; with it, no file is read unless one is named. */
export function readEnvironment(
  { config, userConfig, pinned }: GlobalOptions,
  adjust?: (variables: Variables) => Variables,
): Environment {
  const real = realVariables();
  const refusal = (failure: Failure): Environment => ({ ...unusable(failure, real), doubts: [] });
  const paths = userConfig || pinned ? [savedSettingsPath()] : searchedPaths();
  let file: EnvFile | undefined;
  try {
    if (config) file = readEnvFile(resolve(expandPath(config)));
    else if (!adjust) for (const path of paths) file ??= readIfOurs(path);
  } catch (error) {
    if (error instanceof Failure) return refusal(error);
    const { code, path } = error as NodeJS.ErrnoException;
    return refusal(
      new Failure("config", `${path} cannot be read: ${code}. Name another file with --config.`),
    );
  }

  const setAside = (names: string[]) => {
    for (const name of names) delete real[name];
    return names;
  };
  const ignored = pinned ? setAside(Object.keys(real).filter(isConnectionVariable)) : [];
  const clashing = file ? clashingVariables(file, real) : [];
  if (pinned) ignored.push(...setAside(clashing));
  else if (clashing.length > 0) {
    const clash = `${clashing.join(", ")} in the environment would redirect the credentials or loosen the policy of ${file?.path}.`;
    const remedy = "Put the value that you want in that file, or give --pinned to ignore such variables.";
    return refusal(new Failure("config", `${clash} ${remedy}`));
  }

  const variables = file ? merge(file, real) : real;
  const { surface, settings } = readSettings(adjust?.(variables) ?? variables);
  const doubts = Object.entries(file?.doubts ?? {})
    .filter(([name]) => /PASSWORD|SECRET|TOKEN|KEY$|USERNAME/.test(name) && !isOverridden(name, real))
    .map(([, doubt]) => doubt);
  const environment = { surface, settings, file, doubts, ignored };
  if (!(settings instanceof Failure)) return environment;

  const source = file
    ? (!config && paths.length > 1 && shadowNote()) || `Settings come from the environment and ${file.path}.`
    : `No settings file was found (${paths.join(", ")}); \`${commandLine(["setup"])}\` writes one.`;
  const pinning = ignored.length > 0 ? ` --pinned ignores ${ignored.join(", ")} from the environment.` : "";
  const message = `${settings.message} ${source}${pinning} Mend that and restart the server.`;
  return { ...environment, settings: new Failure("config", message) };
}

/** People expect these to work, so an error says that they do not. */
export function unusedProxyNote(): string | undefined {
  const name = ["HTTPS_PROXY", "https_proxy"].find((variable) => process.env[variable]);
  return name && `${name} is set but is not used; to go through a proxy, set SERVICENOW_PROXY.`;
}
