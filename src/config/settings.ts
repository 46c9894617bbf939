import { Failure } from "../core/failure.ts";
import { nearMiss } from "../core/words.ts";
import { expandPath } from "./parsers.ts";
import { PREFIX, SETTING_GROUPS, SETTINGS, type Setting, type SettingName, type Settings } from "./schema.ts";
import { readSettingFile } from "./setting-file.ts";

export type Variables = Record<string, string | undefined>;

/** What the server needs in order to start and list its tools, even when other settings are wrong. */
export type Surface = Pick<
  Settings,
  "MODE" | "READ_ONLY" | "RESULTS" | "LOG_LEVEL" | "ALERTS" | "FOLLOW_UPS" | "TASK_WRITES"
>;

export interface Configuration {
  surface: Surface;
  settings: Settings | Failure;
}

export const isPathVariable = (name: string) => /_(FILE|DIR|LOG)$/.test(name);

const RESTRICTIONS = Object.keys({ ...SETTING_GROUPS.Policy, ...SETTING_GROUPS["Team server"] });
const PLACEHOLDER = /^\s*\$\{[^}]*\}\s*$/;

/**
 * A host passes on `${user_config.x}` for an option left blank, and `${X}` for a variable that it does not have. Both
 * mean unset, except that the second may stand for a restriction or a path: that counts as set, and is then refused.
 */
export function isSet(value: string | undefined, name = ""): value is string {
  if (value === undefined || /^\s*(\$\{user_config\.\w+\})?\s*$/.test(value)) return false;
  return !PLACEHOLDER.test(value) || isPathVariable(name) || RESTRICTIONS.includes(name.slice(PREFIX.length));
}

const KNOWN_NAMES = Object.entries<Setting>(SETTINGS).flatMap(([name, { secret }]) =>
  secret ? [name, `${name}_FILE`] : [name],
);

function rawValue(name: string, setting: Setting, variables: Variables): string | undefined {
  const value = variables[PREFIX + name];
  const file = setting.secret ? variables[`${PREFIX}${name}_FILE`] : undefined;
  if (isSet(file, `${name}_FILE`)) {
    if (isSet(value)) throw new Failure("config", `Set ${PREFIX}${name} or ${PREFIX}${name}_FILE, not both.`);
    return readSettingFile(`${PREFIX}${name}_FILE`, expandPath(file)).replace(/[\r\n]+$/, "") || undefined;
  }
  if (!isSet(value, PREFIX + name)) return setting.default;
  if (isPathVariable(name)) return expandPath(value);
  if (PLACEHOLDER.test(value))
    throw new Failure(
      "config",
      `${PREFIX}${name} is a placeholder that was not expanded; write its value out.`,
    );
  return name === "PASSWORD" ? value : value.trim();
}

/** One setting's parsed value, or a `Failure` that says what is wrong with it. */
export function readSetting(name: SettingName, variables: Variables): unknown {
  const setting: Setting = SETTINGS[name];
  try {
    const { success, data, error } = setting.schema.safeParse(rawValue(name, setting, variables));
    return success ? data : new Failure("config", `${PREFIX}${name} ${error.issues[0]?.message}.`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error.message.includes(PREFIX + name)
      ? error
      : new Failure("config", `${PREFIX}${name}: ${error.message}`);
  }
}

export function unknownNames(variables: Variables): string[] {
  return Object.keys(variables).filter(
    (key) =>
      key.toUpperCase().startsWith(PREFIX) &&
      isSet(variables[key]) &&
      !KNOWN_NAMES.some((name) => key === PREFIX + name),
  );
}

/** A misspelt restriction must not leave the server unrestricted. */
function misspeltPolicy(unknown: string[]): string[] {
  return unknown.flatMap((key) => {
    const meant = nearMiss(key.slice(PREFIX.length), Object.keys(SETTING_GROUPS.Policy));
    return meant ? [`${key} is not a setting; did you mean ${PREFIX}${meant}?`] : [];
  });
}

export function readSettings(variables: Variables): Configuration {
  const unknown = unknownNames(variables);
  const problems = misspeltPolicy(unknown);
  const values: Record<string, unknown> = {};
  for (const name of Object.keys(SETTINGS) as SettingName[]) {
    const value = readSetting(name, variables);
    if (value instanceof Failure) problems.push(value.message);
    else values[name] = value;
  }
  const read = values as Partial<Settings>;
  // One gateway can serve several instances, so the path is part of the address by which sign-ins and writes are kept.
  if (read.INSTANCE_URL && read.BASE_PATH) read.INSTANCE_URL += read.BASE_PATH;
  const mayWrite = "READ_ONLY" in read && !read.READ_ONLY;
  const surface: Surface = {
    // A requester who may not write must not become an agent who may only read.
    MODE: ((mayWrite || read.MODE === "requester") && read.MODE) || "read-only",
    READ_ONLY: !mayWrite,
    ALERTS: read.ALERTS,
    FOLLOW_UPS: read.FOLLOW_UPS,
    TASK_WRITES: read.TASK_WRITES?.length ? read.TASK_WRITES : undefined,
    RESULTS: read.RESULTS ?? "auto",
    LOG_LEVEL: read.LOG_LEVEL ?? "info",
  };
  if (problems.length === 0) return { surface, settings: { ...(read as Settings), ...surface } };
  if (unknown.length > 0) problems.push(`Set but unknown: ${unknown.join(", ")}.`);
  return { surface, settings: new Failure("config", problems.join(" ")) };
}

/** The configuration when the settings file cannot be used. Its policy is unknown, so no write tool is listed. */
export const unusable = (failure: Failure, variables: Variables): Configuration => ({
  surface: { ...readSettings(variables).surface, MODE: "read-only" },
  settings: failure,
});
