import { systemClock } from "../core/clock.ts";
import { createLog, type LogLevel } from "../core/log.ts";
import type { Fetch } from "../servicenow/network.ts";
import { commandLine } from "./command-line.ts";
import type { Platform } from "./deployment.ts";
import {
  type Environment,
  type GlobalOptions,
  readEnvironment,
  realVariables,
  unusedProxyNote,
} from "./environment.ts";
import { configFolder, stateFolder } from "./paths.ts";

export interface Runtime {
  environment: Environment;
  platform: Platform;
}

/** The settings and the outside world for a command: the real ones, or with `--demo` the simulator. */
export async function loadRuntime(options: GlobalOptions): Promise<Runtime> {
  let environment: Environment;
  let fetch: Fetch | undefined;
  if (options.demo) {
    const { startDemo } = await import("./demo.ts");
    const demo = startDemo(options.demo);
    environment = readEnvironment(options, demo.redirect);
    fetch = demo.fetch;
  } else {
    environment = readEnvironment(options);
  }
  return {
    environment,
    platform: {
      ...realPlatform(environment.surface.LOG_LEVEL, environment.file?.path, environment.ignored),
      fetch,
      isDemo: Boolean(options.demo),
      doubts: environment.doubts,
    },
  };
}

export function realPlatform(
  level: LogLevel,
  settingsFile: string | undefined,
  ignored: string[] = [],
): Platform {
  const login = commandLine([...(settingsFile ? ["--config", settingsFile] : []), "login"]);
  // Settings that a host passes as variables are not in the person's terminal.
  const needed = Object.keys(realVariables()).filter(
    (name) =>
      !ignored.includes(name) &&
      /_(INSTANCE_URL|BASE_PATH|BROWSER_URL|CLIENT_|OAUTH_|REDIRECT_|TOKEN_|PROXY|CA_)/.test(name),
  );
  return {
    clock: systemClock,
    log: createLog(level, (line) => process.stderr.write(line)),
    unusedProxyNote: unusedProxyNote(),
    configFolder: configFolder(),
    stateFolder: stateFolder(),
    loginCommand: `\`${login}\`${needed.length > 0 ? `, with ${needed.join(", ")} set as for this server` : ""}`,
  };
}
