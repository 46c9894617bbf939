import { systemClock } from "../core/clock.ts";
import { createLog } from "../core/log.ts";
import type { Fetch } from "../servicenow/network.ts";
import { type Environment, type GlobalOptions, readEnvironment, unusedProxyNote } from "./environment.ts";
import type { Surroundings } from "./wiring.ts";

export interface Runtime {
  environment: Environment;
  around: Surroundings;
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
  const log = createLog(environment.surface.LOG_LEVEL, (line) => process.stderr.write(line));
  return {
    environment,
    around: {
      clock: systemClock,
      log,
      fetch,
      doubts: environment.doubts,
      unusedProxyNote: unusedProxyNote(),
    },
  };
}
