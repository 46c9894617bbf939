// How environment variables combine with the settings file. Gemini CLI and direnv turn the open project's .env into
// variables, so a variable may not be the user's own. It wins over the file, with two exceptions: it cannot send the
// file's credentials somewhere else, and it cannot loosen the file's policy.
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Failure } from "../core/failure.ts";
import type { EnvFile } from "./env-file.ts";
import { PREFIX, SETTING_GROUPS, SETTINGS, type Setting, type SettingName, type Settings } from "./schema.ts";
import { isPathVariable, isSet, readSetting, type Variables } from "./settings.ts";

/** A client ID counts, because it selects a saved sign-in. */
const CREDENTIALS: SettingName[] = [
  "PASSWORD",
  "ACCESS_TOKEN",
  "API_KEY",
  "CLIENT_ID",
  "CLIENT_SECRET",
  "JWT_KEY_FILE",
  "CLIENT_KEY_FILE",
  "HEADERS",
];
/** These decide where credentials and tokens are sent or kept. */
const DESTINATIONS: SettingName[] = [
  "INSTANCE_URL",
  "BASE_PATH",
  "BROWSER_URL",
  "REDIRECT_URI",
  "TOKEN_DIR",
  "PROXY",
  "HEADERS",
  "CA_FILE",
];
const POLICY = Object.keys(SETTING_GROUPS.Policy) as SettingName[];

const inOrder = (loosestFirst: string[]) => (given: string, filed: string) =>
  loosestFirst.indexOf(given) > loosestFirst.indexOf(filed);
const isSubset = (given: string[] = [], filed?: string[]) =>
  !filed || given.every((item) => filed.some((other) => other.toLowerCase() === item.toLowerCase()));

/** Whether a variable's value is stricter than the file's. A policy setting that is not listed must be equal. */
const IS_STRICTER: { [Name in SettingName]?: (given: Settings[Name], filed: Settings[Name]) => boolean } = {
  // Requesters read less than the other modes allow, and write more than some.
  MODE: (given, filed) => filed === "full" || (filed === "notes-only" && given === "read-only"),
  CONFIRM: inOrder(["none", "auto", "customer-visible", "all"]),
  READ_ONLY: (given, filed) => given || !filed,
  MASK_SECRETS: (given) => given,
  FOLLOW_UPS: (given) => !given,
  ALERTS: (given) => !given,
  GROUPS: isSubset,
  TASK_TABLES: isSubset,
  TASK_WRITES: (given, filed = []) => isSubset(given, filed),
  // The two lists are joined.
  HIDDEN_FIELDS: () => true,
  MAX_WRITES_PER_HOUR: (given = 0, filed = Number.POSITIVE_INFINITY) => given < filed,
  AUDIT_LOG: (_, filed) => !filed,
};

/** A secret and its `_FILE` form are one setting. */
function formsOf(variable: string): string[] {
  const plain = variable.replace(/_FILE$/, "");
  const setting: Setting | undefined = SETTINGS[plain.slice(PREFIX.length) as SettingName];
  return setting?.secret ? [plain, `${plain}_FILE`] : [variable];
}

const setIn = (variables: Variables, name: SettingName) =>
  formsOf(PREFIX + name).filter((form) => isSet(variables[form], form));
export const isOverridden = (variable: string, real: Variables) =>
  formsOf(variable).some((form) => form in real);

/** The file's variables. Its relative paths count from its own folder, as the working directory is the open project. */
function variablesOf({ path, variables }: EnvFile): Variables {
  const isRelativePath = (name: string, value: string) =>
    isPathVariable(name) && /^[^~$%"]/.test(value.trim());
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [
      name,
      isRelativePath(name, value) ? resolve(dirname(path), value.trim()) : value,
    ]),
  );
}

function isAllowed<Name extends SettingName>(name: Name, real: Variables, filed: Variables): boolean {
  const [given, own] = [readSetting(name, real), readSetting(name, filed)];
  // An invalid variable is let through, to be reported as such.
  if (given instanceof Failure || isDeepStrictEqual(given, own)) return true;
  return (
    !(own instanceof Failure) && Boolean(IS_STRICTER[name]?.(given as Settings[Name], own as Settings[Name]))
  );
}

/** The variables that would redirect the file's credentials or loosen its policy. */
export function clashingVariables(file: EnvFile, real: Variables): string[] {
  const filed = variablesOf(file);
  const usesFiledCredential = CREDENTIALS.some(
    (name) =>
      setIn(filed, name).length > 0 &&
      (setIn(real, name).length === 0 ||
        isDeepStrictEqual(readSetting(name, real), readSetting(name, filed))),
  );
  // With the file's credentials comes all of its policy, even where it leaves a setting at the default.
  const guarded = usesFiledCredential
    ? [...DESTINATIONS, ...POLICY]
    : POLICY.filter((name) => setIn(filed, name).length > 0);
  return guarded.filter((name) => !isAllowed(name, real, filed)).flatMap((name) => setIn(real, name));
}

export function merge(file: EnvFile, real: Variables): Variables {
  const filed = variablesOf(file);
  const hidden = `${PREFIX}HIDDEN_FIELDS`;
  return {
    ...Object.fromEntries(Object.entries(filed).filter(([name]) => !isOverridden(name, real))),
    ...real,
    [hidden]: [filed[hidden], real[hidden]].filter((list) => isSet(list, hidden)).join(),
  };
}
